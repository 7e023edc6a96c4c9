#include "core/geometry/quad_row.h"

#include <algorithm>
#include <cstdlib>

namespace ortops {

Track::Track(double start, double drift)
    : position_(static_cast<int64_t>(start / kUnit)), drift_(static_cast<int64_t>(drift / kUnit)) {
  const int64_t steps = (int64_t{1} << (kBits + kStepBits)) / (std::abs(drift_) + 1);
  steps_per_cell_ = std::min(steps, int64_t{1} << (63 - kBits));
}

QuadRow::QuadRow(ImageView<const uint8_t> source, const std::array<Point, 4>& corners, int64_t row,
                 int64_t height, int64_t width)
    : source_(source),
      corners_(corners),
      v_(static_cast<double>(row) / Steps(height)),
      width_(width) {}

double QuadRow::Coordinate(int32_t Point::* axis, double u) const {
  const auto along = [&](int from, int to) {
    return (1 - u) * (corners_[from].*axis) + u * (corners_[to].*axis);
  };
  return (1 - v_) * along(0, 1) + v_ * along(3, 2);
}

void QuadRow::Sample(int64_t column, uint8_t* pixel) const {
  const double u = static_cast<double>(column) / Steps(width_);
  const double x = std::clamp<double>(X(u), 0, source_.width - 1);
  const double y = std::clamp<double>(Y(u), 0, source_.height - 1);
  const auto x0 = static_cast<int64_t>(x), y0 = static_cast<int64_t>(y);
  const int64_t x1 = std::min(x0 + 1, source_.width - 1), y1 = std::min(y0 + 1, source_.height - 1);
  const auto mix = [](double a, double b, double share) { return a + share * (b - a); };
  for (int64_t c = 0; c < source_.channels; ++c) {
    const auto across = [&](int64_t row) {
      return mix(source_.Pixel(row, x0)[c], source_.Pixel(row, x1)[c], x - x0);
    };
    pixel[c] = static_cast<uint8_t>(mix(across(y0), across(y1), y - y0) + 0.5);
  }
}

}  // namespace ortops
