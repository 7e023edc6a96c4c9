#include "core/geometry/images.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "core/error.h"
#include "core/resample/resize.h"
#include "generated/max_crop_bytes.h"
#include "generated/max_sampled_side.h"

namespace ortops {
namespace {

template <class Sizes>
ImageSize SizeIn(const Sizes& shape, Layout layout) {
  const int first = layout == Layout::kNHWC ? 0 : 1;
  return {shape[first], shape[first + 1]};
}

// `name` is the parts of what the message calls the image.
ImageSize CheckedSize(const Shape& shape, Layout layout, const auto&... name) {
  const int64_t channels = shape[layout == Layout::kNHWC ? 2 : 0];
  const auto [height, width] = SizeIn(shape, layout);
  Require(channels == 3, name..., " must have 3 channels, got ", channels);
  Require(std::min(height, width) >= 1 && std::max(height, width) <= kMaxSampledSide, name...,
          " must have sides from 1 to ", kMaxSampledSide, ", got the shape ", shape);
  return {height, width};
}

// Copies the pixel before `row` over the `bytes` from there on.
void RepeatColourPixel(uint8_t* row, int64_t bytes) {
  // Whole pixels and whole vectors. Reading back from `row` instead would stall on the stores.
  std::array<uint8_t, 48> pattern;
  for (size_t i = 0; i < pattern.size(); i += 3) std::memcpy(&pattern[i], row - 3, 3);
  for (; bytes >= std::ssize(pattern); bytes -= pattern.size(), row += pattern.size()) {
    std::memcpy(row, pattern.data(), pattern.size());
  }
  std::memcpy(row, pattern.data(), bytes);
}

}  // namespace

ColourImage<const uint8_t> CheckedImage(const uint8_t* data, const Shape& shape, Layout layout) {
  return {data, CheckedSize(shape, layout, "img"), layout};
}

PackedImages::PackedImages(std::span<const uint8_t> data, std::span<const int32_t> offsets,
                           std::span<const int32_t> shapes, Layout layout)
    : data_(data), offsets_(offsets), shapes_(shapes), layout_(layout) {
  Require(shapes.size() == 3 * offsets.size(), "imgs_size must have the length of imgs_offset, ",
          offsets.size(), ", got ", shapes.size() / 3);
  for (int64_t i = 0; i < size(); ++i) {
    const Shape shape = {shapes[3 * i], shapes[3 * i + 1], shapes[3 * i + 2]};
    const int64_t begin = offsets[i], end = begin + CheckedSize(shape, layout, "image ", i).bytes();
    Require(begin >= 0 && end <= std::ssize(data), "image ", i, " must lie within the ",
            data.size(), " bytes of imgs_data, but runs from ", begin, " to ", end);
  }
}

ColourImage<const uint8_t> PackedImages::operator[](int64_t i) const {
  return {data_.data() + offsets_[i], SizeIn(shapes_.subspan(3 * i), layout_), layout_};
}

void CheckResultBytes(int64_t count, int64_t bytes) {
  Require(SaturatingProduct(count, bytes) <= kMaxCropBytes,
          "the resulting images are above the limit of ", kMaxCropBytes, " bytes");
}

void ResizeInto(const ColourImage<const uint8_t>& source, ImageSize size,
                const ColourImage<uint8_t>& canvas, const Threads& threads) {
  for (int64_t i = 0; i < source.planes(); ++i) {
    Resize(source.Plane(i), canvas.Plane(i).Crop(0, 0, size.height, size.width),
           Interpolation::kBilinear, threads);
  }
}

void FillColumns(const ColourImage<uint8_t>& canvas, int64_t first, Filler filler) {
  if (first == canvas.size.width) return;
  for (int64_t i = 0; i < canvas.planes(); ++i) {
    const ImageView<uint8_t> plane = canvas.Plane(i);
    const int64_t bytes = (plane.width - first) * plane.channels;
    for (int64_t y = 0; y < plane.height; ++y) {
      uint8_t* rest = plane.Pixel(y, first);
      if (filler == Filler::kLastColumn && plane.channels == 3) {
        RepeatColourPixel(rest, bytes);
      } else {
        std::memset(rest, filler == Filler::kZero ? 0 : rest[-1], bytes);
      }
    }
  }
}

}  // namespace ortops
