// One step of a layer for some sequences.
#pragma once

#include <cstdint>
#include <span>

#include "core/recurrent/layer.h"

namespace ortops::recurrent {

// Units are computed this many at a time, and states are padded to a multiple of it.
inline constexpr int64_t kBlock = 16;

struct Row {
  const float* x;
  const float* h;
  float* next_h;
  const float* c;
  float* next_c;
};

// `panels` has, for each block of units, these rows of [gates, kBlock] weights: the first bias, the
// kernel, the second bias and the recurrent kernel. It is aligned for vectors, as the states are.
void Step(const Layer& layer, const float* panels, std::span<const Row> rows);

}  // namespace ortops::recurrent
