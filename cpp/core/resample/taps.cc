#include "core/resample/taps.h"

#include "core/resample/cubic.h"

namespace ortops {
namespace {

// Two divisions, as in OpenCV: one would round some positions to another pixel.
double Scale(int64_t source_size, int64_t size) {
  return 1 / (static_cast<double>(size) / static_cast<double>(source_size));
}

// Sides are within kMaxSampledSide. With 32 bits, loops over positions can be vectorised.
struct Position {
  int32_t pixel;
  float fraction;
};

// Without SSE4, std::floor is a call.
Position Split(float position) {
  auto pixel = static_cast<int32_t>(position);
  pixel -= static_cast<float>(pixel) > position;
  return {pixel, position - static_cast<float>(pixel)};
}

Position Centre(int32_t d, double scale) {
  return Split(static_cast<float>((static_cast<double>(d) + 0.5) * scale - 0.5));
}

template <class Locate>
Taps TwoTaps(int64_t source_size, int64_t size, Axis axis, const Locate& locate) {
  Taps taps(source_size, size, 2);
  for (int32_t d = 0; d < static_cast<int32_t>(size); ++d) {
    const auto [pixel, t] = locate(d);
    taps.first[d] = pixel;
    taps.weights[2 * d] = 1 - t;
    taps.weights[2 * d + 1] = t;
  }
  if (axis == Axis::kRows) return taps;
  // OpenCV blends an edge row with itself, but not an edge column; the two round differently.
  const auto unblend = [&](int64_t d) {
    taps.weights[2 * d] = 1;
    taps.weights[2 * d + 1] = 0;
  };
  for (int64_t d = 0; d < size && taps.first[d] < 0; ++d) unblend(d);
  for (int64_t d = size - 1; d >= 0 && taps.first[d] >= taps.last_source; --d) unblend(d);
  return taps;
}

}  // namespace

Taps NearestTaps(int64_t source_size, int64_t size) {
  const double scale = Scale(source_size, size);
  Taps taps(source_size, size, 1);
  for (int64_t d = 0; d < size; ++d) {
    taps.first[d] = static_cast<int64_t>(static_cast<double>(d) * scale);
    taps.weights[d] = 1;
  }
  return taps;
}

Taps LinearTaps(int64_t source_size, int64_t size, Axis axis) {
  const double scale = Scale(source_size, size);
  return TwoTaps(source_size, size, axis, [=](int32_t d) { return Centre(d, scale); });
}

Taps CubicTaps(int64_t source_size, int64_t size) {
  const double scale = Scale(source_size, size);
  Taps taps(source_size, size, 4);
  for (int64_t d = 0; d < size; ++d) {
    const auto [pixel, t] = Centre(d, scale);
    taps.first[d] = pixel - 1;
    std::ranges::copy(CubicWeights(t), &taps.weights[4 * d]);
  }
  return taps;
}

Taps MeanTaps(int64_t source_size, int64_t size) {
  constexpr double kSliver = 1e-3;  // OpenCV leaves out a pixel that is overlapped no more.
  const double scale = Scale(source_size, size);
  const auto extent = [=](int64_t d) {
    const double start = static_cast<double>(d) * scale;
    return std::pair(start, std::min(start + scale, static_cast<double>(source_size)));
  };
  const auto first_pixel = [](double start) {
    const auto pixel = static_cast<int64_t>(start);
    return pixel + (static_cast<double>(pixel + 1) - start <= kSliver);
  };
  int64_t count = 1;
  for (int64_t d = 0; d < size; ++d) {
    const auto [start, end] = extent(d);
    while (end - static_cast<double>(first_pixel(start) + count) > kSliver) ++count;
  }
  Taps taps(source_size, size, count);
  for (int64_t d = 0; d < size; ++d) {
    const auto [start, end] = extent(d);
    taps.first[d] = first_pixel(start);
    for (int64_t k = 0; k < count; ++k) {
      const auto pixel = static_cast<double>(taps.first[d] + k);
      const double overlap = std::min(end, pixel + 1) - std::max(start, pixel);
      if (overlap > kSliver) {
        taps.weights[d * count + k] = static_cast<float>(overlap / (end - start));
      }
    }
  }
  return taps;
}

Taps CoverageTaps(int64_t source_size, int64_t size, Axis axis) {
  const double scale = Scale(source_size, size);
  const double growth = static_cast<double>(size) / static_cast<double>(source_size);
  return TwoTaps(source_size, size, axis, [=](int64_t d) {
    const auto pixel = static_cast<int64_t>(static_cast<double>(d) * scale);
    const auto t =
        static_cast<float>(static_cast<double>(d + 1) - static_cast<double>(pixel + 1) * growth);
    return Position{static_cast<int32_t>(pixel), t <= 0 ? 0 : Split(t).fraction};
  });
}

}  // namespace ortops
