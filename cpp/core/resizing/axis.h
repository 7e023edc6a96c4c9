// Which source pixels make up each new pixel along one axis, by TensorFlow's float arithmetic.
#pragma once

#include <cstdint>
#include <vector>

#include "core/resizing/kernels.h"

namespace ortops::resizing {

struct Axis {
  int64_t old_size;
  int64_t new_size;
  bool align_corners = false;
  bool half_pixel_centers = false;

  // Source pixels from one new pixel to the next.
  float step() const {
    const int trim = align_corners && old_size > 1 && new_size > 1;
    return static_cast<float>(old_size - trim) / static_cast<float>(new_size - trim);
  }
};

// The new pixel is low + (high - low) * fraction.
struct Lerp {
  int32_t low;
  int32_t high;
  float fraction;
};

struct Tap {
  int32_t source;
  float weight;
};

// New pixel i is the sum, in order, of the taps from `starts[i]` to `starts[i + 1]`.
struct WeightedSums {
  std::vector<Tap> taps;
  std::vector<int64_t> starts = {0};
};

std::vector<int32_t> NearestSources(const Axis& axis);
std::vector<Lerp> LinearSources(const Axis& axis);
WeightedSums CubicSums(const Axis& axis);
// The weights are the lengths covered, so they add up to `axis.step()`.
WeightedSums AreaSums(const Axis& axis);
// `scale`, its reciprocal and `translation` must be finite.
WeightedSums KernelSums(const Axis& axis, const Kernel& kernel, bool antialias, float scale,
                        float translation);

}  // namespace ortops::resizing
