#pragma once

#include <cstdint>
#include <vector>

#include "core/threads.h"

namespace ortops {

// A map of floats that sums stretches of its rows, in double and in an order that is the same on
// every instruction set.
class ScoreMap {
 public:
  ScoreMap(const float* values, int64_t height, int64_t width)
      : values_(values), height_(height), width_(width) {}

  int64_t height() const { return height_; }
  int64_t width() const { return width_; }

  // After this pass over the map a sum takes logarithmic time, which pays if stretches overlap.
  void Index(const Threads& threads);

  double Sum(int64_t y, int64_t begin, int64_t end) const;

 private:
  static constexpr int64_t kBlock = 64;

  double AddUp(int64_t y, int64_t begin, int64_t end) const;

  const float* values_;
  int64_t height_, width_;
  // A segment tree over the whole blocks of each row. With prefix sums, one NaN or huge value
  // would spoil the stretches to its right.
  std::vector<double> trees_;
};

}  // namespace ortops
