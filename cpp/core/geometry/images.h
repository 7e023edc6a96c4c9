// Images of three channels, in either layout, alone or packed.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "core/resample/image.h"
#include "core/shape.h"
#include "core/threads.h"

namespace ortops {

enum class Layout { kNHWC, kNCHW };

struct ImageSize {
  int64_t height, width;

  int64_t bytes() const { return 3 * height * width; }
  Shape ShapeIn(Layout layout) const {
    return layout == Layout::kNHWC ? Shape{height, width, 3} : Shape{3, height, width};
  }
};

// `length` times a fraction, rounded half up, and at least 1.
inline int64_t ScaledLength(int64_t length, int64_t numerator, int64_t denominator) {
  return std::max<int64_t>((2 * length * numerator + denominator) / (2 * denominator), 1);
}

inline int64_t RoundUp(int64_t size, int64_t multiple) {
  return size + (multiple - size % multiple) % multiple;
}

// An image as planes: one of three channels, or three of one.
template <class Byte>
struct ColourImage {
  Byte* data;
  ImageSize size;
  Layout layout;

  int64_t planes() const { return layout == Layout::kNHWC ? 1 : 3; }
  ImageView<Byte> Plane(int64_t i) const {
    return {data + i * size.height * size.width, size.height, size.width, 3 / planes()};
  }
};

// Images of one size, end to end.
struct ImageBatch {
  uint8_t* data;
  ImageSize size;
  Layout layout;

  ColourImage<uint8_t> operator[](int64_t i) const {
    return {data + i * size.bytes(), size, layout};
  }
};

// A user's image, whose shape has rank 3. Refuses one that is empty, too large or not of three
// channels.
ColourImage<const uint8_t> CheckedImage(const uint8_t* data, const Shape& shape, Layout layout);

// A user's packed images, checked.
class PackedImages {
 public:
  // `shapes` has three values for each image.
  PackedImages(std::span<const uint8_t> data, std::span<const int32_t> offsets,
               std::span<const int32_t> shapes, Layout layout);

  int64_t size() const { return std::ssize(offsets_); }
  ColourImage<const uint8_t> operator[](int64_t i) const;

 private:
  std::span<const uint8_t> data_;
  std::span<const int32_t> offsets_, shapes_;
  Layout layout_;
};

// Refuses a result of `count` times `bytes` that is above kMaxCropBytes.
void CheckResultBytes(int64_t count, int64_t bytes);

// Resizes `source` bilinearly to `size`, in the top left corner of `canvas`.
void ResizeInto(const ColourImage<const uint8_t>& source, ImageSize size,
                const ColourImage<uint8_t>& canvas, const Threads& threads);

enum class Filler { kZero, kLastColumn };

// Fills the columns of `canvas` from `first` on. kLastColumn repeats the one before.
void FillColumns(const ColourImage<uint8_t>& canvas, int64_t first, Filler filler);

}  // namespace ortops
