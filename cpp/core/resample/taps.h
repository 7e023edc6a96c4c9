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

// The taps of the result pixels [begin, end) of a row, counted from the first of them.
struct Strip {
  Strip(const Taps& columns, int64_t begin, int64_t end, int64_t channels_per_pixel)
      : width(end - begin),
        channels(channels_per_pixel),
        taps(columns.count),
        source_begin(columns.Source(begin, 0) * channels),
        source_size((columns.Source(end - 1, taps - 1) + 1) * channels - source_begin),
        first_(&columns.first[begin]),
        weights_(&columns.weights[begin * taps]) {}

  // Where a tap's pixel lies, in values from `source_begin`. It is in the source for any k.
  int64_t Offset(int64_t x, int64_t k) const {
    const int64_t offset = (first_[x] + std::min(k, taps - 1)) * channels - source_begin;
    return std::min(std::max<int64_t>(offset, 0), source_size - channels);
  }
  float Weight(int64_t x, int64_t k) const { return weights_[x * taps + k]; }
  int64_t size() const { return width * channels; }

  int64_t width;
  int64_t channels;
  int64_t taps;
  // The values of a source row that the taps reach.
  int64_t source_begin;
  int64_t source_size;

 private:
  const int64_t* first_;
  const float* weights_;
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
