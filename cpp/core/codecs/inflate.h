// PNG's decompression. It is ours because the libraries decode one literal at a time, on one
// thread.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

#include "core/threads.h"

namespace ortops::codecs {

// The first `size` bytes of the zlib stream that `parts` make together, or null if it is damaged or
// holds fewer. A modest surplus is allowed, because some writers leave one.
std::unique_ptr<uint8_t[]> Inflate(std::span<const std::string_view> parts, size_t size,
                                   const Threads& threads);

}  // namespace ortops::codecs
