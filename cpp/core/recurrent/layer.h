// LSTM and GRU layers over masked sequences.
#pragma once

#include <cstdint>

#include "core/threads.h"

namespace ortops::recurrent {

enum class Cell { kLstm, kGru };

inline constexpr int64_t GatesOf(Cell cell) { return cell == Cell::kLstm ? 4 : 3; }

struct Layer {
  Cell cell;
  int64_t features;
  int64_t units;
  const float* kernel;            // [features, gates * units]
  const float* recurrent_kernel;  // [units, gates * units]
  const float* bias;              // [2, gates * units]
};

struct Sequences {
  int64_t count;
  int64_t steps;
  const float* x;    // [count, steps, features]
  const bool* mask;  // [count, mask_width], or null if every step counts
  int64_t mask_width;
  bool zero_masked_outputs;
  float* outputs;  // [count, steps, units], or null
  float* last;     // [count, units]
  float* h;        // [count, units]: the initial state, then the final one
  float* c;        // The same, or null for a GRU
};

void Run(const Layer& layer, const Sequences& sequences, const Threads& threads);

}  // namespace ortops::recurrent
