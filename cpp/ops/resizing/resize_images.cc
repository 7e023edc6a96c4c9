#include <cmath>

#include "generated/ResizeArea.h"
#include "generated/ResizeBicubic.h"
#include "generated/ResizeBilinear.h"
#include "generated/ResizeNearestNeighbor.h"
#include "generated/ScaleAndTranslate.h"
#include "ops/resizing/checks.h"

namespace ortops {
namespace {

using resizing::Geometry;

Shape NewShape(const Geometry& geometry) {
  return {geometry.batch, geometry.down.new_size, geometry.across.new_size, geometry.channels};
}

// Calls `resize(geometry, rows, output, threads)`, unless the batch is empty.
template <class Inputs, class Outputs, class Resize>
void ResizeToFloats(const Inputs& in, const Outputs& out, const Threads& threads,
                    Alignment alignment, const Resize& resize) {
  const Tensor& images = in.images;
  const Geometry geometry = GeometryOf(images.shape(), CheckedSize(in.size), alignment);
  const std::span<float> output = out.resized_images.template Allocate<float>(NewShape(geometry));
  if (output.empty()) return;
  resizing::RowReader rows;
  Dispatch<uint8_t, float, int8_t, int16_t, int32_t, int64_t, uint16_t, Float16, double>(
      images.dtype(),
      [&]<class T>(T) { rows = resizing::RowsOf(images.as<T>(), geometry.old_row_size()); });
  resize(geometry, rows, output.data(), threads);
}

template <class Resize>
auto KernelOf(Alignment alignment, Resize resize) {
  return [=](const auto& in, const auto& out, const Threads& threads) {
    ResizeToFloats(in, out, threads, alignment, resize);
  };
}

}  // namespace

ResizeBilinear::Kernel ResizeBilinear::Load(const Attrs& attrs, const Node&) {
  return KernelOf({attrs.align_corners, attrs.half_pixel_centers}, resizing::Bilinear);
}

ResizeBicubic::Kernel ResizeBicubic::Load(const Attrs& attrs, const Node&) {
  return KernelOf({attrs.align_corners, attrs.half_pixel_centers}, resizing::Bicubic);
}

ResizeArea::Kernel ResizeArea::Load(const Attrs& attrs, const Node&) {
  return KernelOf({attrs.align_corners}, resizing::Area);
}

ResizeNearestNeighbor::Kernel ResizeNearestNeighbor::Load(const Attrs& attrs, const Node&) {
  return [alignment = Alignment(attrs.align_corners, attrs.half_pixel_centers)](
             const Inputs& in, const Outputs& out, const Threads& threads) {
    const Geometry geometry = GeometryOf(in.images.shape(), CheckedSize(in.size), alignment);
    const auto output = out.resized_images.AllocateBytes(in.images.dtype(), NewShape(geometry));
    if (output.empty()) return;
    resizing::Nearest(geometry, SizeOf(in.images.dtype()), in.images.bytes().data(), output.data(),
                      threads);
  };
}

ScaleAndTranslate::Kernel ScaleAndTranslate::Load(const Attrs& attrs, const Node&) {
  return [&kernel = resizing::KernelNamed(attrs.kernel_type), antialias = attrs.antialias](
             const Inputs& in, const Outputs& out, const Threads& threads) {
    const std::span<const float> scale = in.scale.as<float>(), shift = in.translation.as<float>();
    const auto is_scale = [](float x) { return x > 0 && std::isfinite(x) && std::isfinite(1 / x); };
    Require(scale.size() == 2 && std::ranges::all_of(scale, is_scale),
            "scale must be two positive, finite numbers");
    Require(shift.size() == 2 && std::isfinite(shift[0]) && std::isfinite(shift[1]),
            "translation must be two finite numbers");
    const auto resize = [&](const Geometry& geometry, const auto& rows, float* output, auto&) {
      resizing::WithKernel(geometry, kernel, antialias, {scale[0], shift[0]}, {scale[1], shift[1]},
                           rows, output, threads);
    };
    ResizeToFloats(in, out, threads, {}, resize);
  };
}

}  // namespace ortops
