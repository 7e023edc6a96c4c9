#pragma once

#include <cstdint>
#include <type_traits>

namespace ortops {

// Rows of pixels with interleaved channels, in memory that someone else owns.
template <class T>
struct ImageView {
  T* data;
  int64_t height;
  int64_t width;
  int64_t channels;
  // Values from the start of one row to the start of the next.
  int64_t row_stride = width * channels;

  int64_t row_size() const { return width * channels; }
  T* Row(int64_t y) const { return data + y * row_stride; }
  T* Pixel(int64_t y, int64_t x) const { return Row(y) + x * channels; }

  ImageView Crop(int64_t top, int64_t left, int64_t rows, int64_t columns) const {
    return {Pixel(top, left), rows, columns, channels, row_stride};
  }

  operator ImageView<const T>() const
    requires(!std::is_const_v<T>)
  {
    return {data, height, width, channels, row_stride};
  }
};

enum class Interpolation { kNearest, kBilinear, kCubic, kArea };

}  // namespace ortops
