// Checks of indices, which name the first bad one.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "core/shape.h"

namespace ortops {

using IndexSpan = std::span<const int64_t>;

void RequireBelow(std::string_view name, IndexSpan values, int64_t limit, int64_t least = 0);
void RequireSorted(std::string_view name, IndexSpan values);
void RequireShape(std::string_view name, const Shape& got, const Shape& expected);
void RequireSizes(std::string_view name, IndexSpan sizes);
// The row splits of a ragged tensor with `count` values.
void RequireSplits(IndexSpan splits, int64_t count);

}  // namespace ortops
