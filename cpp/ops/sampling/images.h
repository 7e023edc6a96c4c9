// What the sampling kernels share.
#pragma once

#include "core/resample/image.h"
#include "core/resample/maps.h"
#include "generated/max_sampled_side.h"
#include "generated/max_warped_pixels.h"
#include "runtime/kernel.h"

namespace ortops {

inline void CheckSides(std::string_view name, int64_t height, int64_t width) {
  Require(std::max(height, width) <= kMaxSampledSide, name, " of height ", height, " and width ",
          width, " is above the limit of ", kMaxSampledSide, " a side");
}

inline void CheckWarpedPixels(std::string_view name, int64_t height, int64_t width) {
  Require(SaturatingProduct(height, width) <= kMaxWarpedPixels, name, " of height ", height,
          " and width ", width, " is above the limit of ", kMaxWarpedPixels, " pixels");
}

inline void CheckShape(std::string_view name, const Tensor& tensor, const Shape& expected) {
  Require(tensor.shape() == expected, name, " must have the shape ", expected, ", got ",
          tensor.shape());
}

inline ConstReals RealsOf(const Tensor& tensor) {
  if (tensor.dtype() == DType::kFloat16) return tensor.as<Float16>().data();
  return tensor.as<float>().data();
}

inline Reals AllocateReals(const Output& output, const Shape& shape) {
  if (output.dtype() == DType::kFloat16) return output.Allocate<Float16>(shape).data();
  return output.Allocate<float>(shape).data();
}

inline Interpolation InterpolationNamed(std::string_view name) {
  if (name == "nearest") return Interpolation::kNearest;
  if (name == "cubic") return Interpolation::kCubic;
  return name == "area" ? Interpolation::kArea : Interpolation::kBilinear;
}

// Checks the image `x`, allocates `y` with the size `dst_size`, and calls `body` on views of both.
template <class Body>
void WithImages(const Tensor& x, const Tensor& dst_size, const Output& y, const Body& body) {
  const Shape& shape = x.shape();
  Require(x.size() > 0, "x must not be empty, got the shape ", shape);
  CheckSides("x", shape[0], shape[1]);
  Require(dst_size.size() == 2 && dst_size.shape()[dst_size.rank() - 1] == 2,
          "dst_size must have the shape [2] or [1, 2], got ", dst_size.shape());
  Shape size;
  Dispatch<int32_t, int64_t>(dst_size.dtype(), [&]<class Size>(Size) {
    for (const Size side : dst_size.as<Size>()) size.Append(side);
  });
  Require(size[0] > 0 && size[1] > 0, "dst_size must be positive, got ", size);
  CheckSides("dst_size", size[0], size[1]);
  Dispatch<uint8_t, float>(x.dtype(), [&]<class T>(T) {
    body(ImageView<const T>{x.as<T>().data(), shape[0], shape[1], shape[2]},
         ImageView<T>{y.Allocate<T>(size.Append(shape[2])).data(), size[0], size[1], shape[2]});
  });
}

}  // namespace ortops
