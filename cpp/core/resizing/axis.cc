#include "core/resizing/axis.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>

#include "core/error.h"
#include "generated/max_resize_weights.h"

namespace ortops::resizing {
namespace {

float Position(const Axis& axis, int64_t i) {
  const float half = axis.half_pixel_centers ? 0.5f : 0;
  return (static_cast<float>(i) + half) * axis.step() - half;
}

int32_t Inside(const Axis& axis, double source) {
  return static_cast<int32_t>(std::clamp<double>(source, 0, axis.old_size - 1));
}

// Ends a pixel's taps, after scaling them to add up to 1 if `normalise` is set.
void Finish(WeightedSums& sums, bool normalise) {
  if (normalise) {
    const std::span taps = std::span(sums.taps).subspan(sums.starts.back());
    float total = 0;
    for (const Tap& tap : taps) total += tap.weight;
    const float factor =
        std::abs(total) >= 1000 * std::numeric_limits<float>::min() ? 1 / total : 0;
    for (Tap& tap : taps) tap.weight *= factor;
  }
  sums.starts.push_back(std::ssize(sums.taps));
}

}  // namespace

std::vector<int32_t> NearestSources(const Axis& axis) {
  std::vector<int32_t> sources(axis.new_size);
  for (int64_t i = 0; i < axis.new_size; ++i) {
    const float position = (static_cast<float>(i) + 0.5f * axis.half_pixel_centers) * axis.step();
    sources[i] = Inside(axis, position + 0.5 * axis.align_corners);
  }
  return sources;
}

std::vector<Lerp> LinearSources(const Axis& axis) {
  std::vector<Lerp> sources(axis.new_size);
  for (int64_t i = 0; i < axis.new_size; ++i) {
    const float position = Position(axis, i), low = std::floor(position);
    sources[i] = {Inside(axis, low), Inside(axis, std::ceil(position)), position - low};
  }
  return sources;
}

WeightedSums CubicSums(const Axis& axis) {
  const double a = axis.half_pixel_centers ? -0.5 : -0.75;
  WeightedSums sums;
  for (int64_t i = 0; i < axis.new_size; ++i) {
    const float position = Position(axis, i);
    const double low = std::floor(position);
    const double fraction = std::rint(static_cast<float>(position - low) * 1024) / 1024;
    for (int tap = -1; tap < 3; ++tap) {
      const double x = std::abs(fraction - tap);
      const double weight =
          x <= 1 ? ((a + 2) * x - (a + 3)) * x * x + 1 : ((a * x - 5 * a) * x + 8 * a) * x - 4 * a;
      const int32_t source = Inside(axis, low + tap);
      const bool is_left_out = axis.half_pixel_centers && source != low + tap;
      sums.taps.push_back({source, is_left_out ? 0 : static_cast<float>(weight)});
    }
    Finish(sums, axis.half_pixel_centers);
  }
  return sums;
}

WeightedSums AreaSums(const Axis& axis) {
  WeightedSums sums;
  for (int64_t i = 0; i < axis.new_size; ++i) {
    const float begin = static_cast<float>(i) * axis.step();
    const float end = static_cast<float>(i + 1) * axis.step();
    for (double cell = std::floor(begin); cell < end; ++cell) {
      const double covered = std::min<double>(cell + 1, end) - std::max<double>(cell, begin);
      const bool is_within = cell < begin && cell + 1 > end;
      sums.taps.push_back(
          {Inside(axis, cell), is_within ? axis.step() : static_cast<float>(covered)});
    }
    Finish(sums, false);
  }
  return sums;
}

WeightedSums KernelSums(const Axis& axis, const Kernel& kernel, bool antialias, float scale,
                        float translation) {
  const float step = 1 / scale, stretch = antialias ? std::max(step, 1.0f) : 1;
  const float reach = kernel.radius * stretch;
  const int64_t count = Inside(axis, 2.0 * std::ceil(reach)) + 1;
  Require(count * axis.new_size <= kMaxResizeWeights, "an axis needs ", count * axis.new_size,
          " weights, above the limit of ", kMaxResizeWeights);
  WeightedSums sums;
  sums.taps.reserve(count * axis.new_size);
  for (int64_t i = 0; i < axis.new_size; ++i) {
    const float centre = (static_cast<float>(i) + 0.5f) * step - step * translation;
    const bool is_inside = centre >= 0 && centre <= static_cast<float>(axis.old_size);
    const int32_t first = is_inside ? Inside(axis, std::ceil(centre - reach - 0.5f)) : 0;
    const int32_t last = is_inside ? Inside(axis, std::floor(centre + reach - 0.5f)) : -1;
    // TensorFlow pads to `count` taps with weights of 0, which still pass on a NaN.
    for (int32_t source = first; source < std::min(first + count, axis.old_size); ++source) {
      const float distance = (static_cast<float>(source) + 0.5f - centre) * (1 / stretch);
      sums.taps.push_back({source, source <= last ? kernel.weight(std::abs(distance)) : 0});
    }
    Finish(sums, true);
  }
  return sums;
}

}  // namespace ortops::resizing
