// Which source pixels make up each result pixel along one axis of a resize.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace ortops {

// Result pixel d is the sum over k < count of Weight(d, k) times the source pixel Source(d, k).
struct Taps {
  Taps(int64_t source_size, int64_t size, int64_t taps)
      : last_source(source_size - 1), count(taps), first(size), weights(size * taps) {}

  int64_t Source(int64_t d, int64_t k) const {
    return std::clamp<int64_t>(first[d] + k, 0, last_source);
  }
  float Weight(int64_t d, int64_t k) const { return weights[d * count + k]; }

  int64_t last_source;
  int64_t count;
  std::vector<int64_t> first;  // Never decreases.
  std::vector<float> weights;
};

enum class Axis { kRows, kColumns };

Taps NearestTaps(int64_t source_size, int64_t size);
Taps LinearTaps(int64_t source_size, int64_t size, Axis axis);
Taps CubicTaps(int64_t source_size, int64_t size);

// The mean over each result pixel's extent, for an axis that does not grow. Taps of weight 0 are
// padding, and are to be left out even if their pixel is not finite.
Taps MeanTaps(int64_t source_size, int64_t size);

// Two taps, weighted by how much of the result pixel each covers.
Taps CoverageTaps(int64_t source_size, int64_t size, Axis axis);

}  // namespace ortops
