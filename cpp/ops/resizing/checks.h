// The checks that the resizes share with DecodeAndResizeImages.
#pragma once

#include <algorithm>

#include "core/resizing/resize.h"
#include "generated/max_resize_side.h"
#include "runtime/tensor.h"

namespace ortops {

struct Alignment {
  Alignment(bool corners = false, bool half_pixels = false)
      : align_corners(corners), half_pixel_centers(half_pixels) {
    Require(!corners || !half_pixels, "align_corners and half_pixel_centers exclude each other");
  }

  bool align_corners;
  bool half_pixel_centers;
};

inline std::span<const int32_t> CheckedSize(const Tensor& tensor) {
  const std::span<const int32_t> size = tensor.as<int32_t>();
  const auto is_valid = [](int32_t side) { return side > 0 && side <= kMaxResizeSide; };
  if (size.size() == 2 && std::ranges::all_of(size, is_valid)) return size;
  Shape shown;
  for (const int32_t side : size.first(std::min<size_t>(size.size(), 8))) shown.Append(side);
  Fail("size must be two numbers from 1 to ", kMaxResizeSide, ", got ", shown);
}

inline resizing::Geometry GeometryOf(const Shape& images, std::span<const int32_t> size,
                                     Alignment alignment) {
  Require(images.Elements(1) > 0 && std::max(images[1], images[2]) <= kMaxResizeSide,
          "images must have channels, and sides from 1 to ", kMaxResizeSide, ", got the shape ",
          images);
  const auto [corners, half_pixels] = alignment;
  return {images[0],
          {images[1], size[0], corners, half_pixels},
          {images[2], size[1], corners, half_pixels},
          images[3]};
}

}  // namespace ortops
