// Where one row of a crop lies in its source.
#pragma once

#include <array>
#include <cstdint>

#include "core/geometry/polygons.h"
#include "core/resample/image.h"

namespace ortops {

// A coordinate that drifts evenly from pixel to pixel, in fixed point. It must stay below 2^22, and
// is off by at most 2^-41 for each step.
class Track {
 public:
  Track(double start, double drift);

  int64_t cell() const { return position_ >> kBits; }
  float fraction() const { return static_cast<float>(position_ & kFraction) * kUnit; }
  float drift() const { return static_cast<float>(drift_) * kUnit; }

  // How many pixels, this one included, are sure to stay in the cell. At least 1.
  int64_t StepsInCell() const {
    const int64_t room = (drift_ < 0 ? position_ : ~position_) & kFraction;
    return 1 + (room * steps_per_cell_ >> (kBits + kStepBits));
  }
  void Advance(int64_t steps) { position_ += steps * drift_; }

 private:
  static constexpr int kBits = 41, kStepBits = 8;
  static constexpr int64_t kFraction = (int64_t{1} << kBits) - 1;
  static constexpr float kUnit = 1.f / (kFraction + 1);

  int64_t position_, drift_;
  // With kStepBits after the point, rounded down, and capped so that products fit.
  int64_t steps_per_cell_;
};

class QuadRow {
 public:
  QuadRow(ImageView<const uint8_t> source, const std::array<Point, 4>& corners, int64_t row,
          int64_t height, int64_t width);

  const ImageView<const uint8_t>& source() const { return source_; }
  int64_t width() const { return width_; }

  // The source's x less the crop's column, and the source's y.
  Track TrackX() const { return {X(0), (X(1) - X(0)) / Steps(width_) - 1}; }
  Track TrackY() const { return {Y(0), (Y(1) - Y(0)) / Steps(width_)}; }

  // One pixel, exactly as OCRDetectionPostHandle defines it.
  void Sample(int64_t column, uint8_t* pixel) const;

 private:
  static double Steps(int64_t size) { return static_cast<double>(size > 1 ? size - 1 : 1); }
  double Coordinate(int32_t Point::* axis, double u) const;
  double X(double u) const { return Coordinate(&Point::x, u); }
  double Y(double u) const { return Coordinate(&Point::y, u); }

  ImageView<const uint8_t> source_;
  std::array<Point, 4> corners_;
  double v_;
  int64_t width_;
};

}  // namespace ortops
