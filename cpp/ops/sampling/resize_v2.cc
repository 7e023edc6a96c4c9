#include "core/resample/resize.h"
#include "generated/ResizeV2.h"
#include "ops/sampling/images.h"

namespace ortops {

ResizeV2::Kernel ResizeV2::Load(const Attrs& attrs, const Node&) {
  const Interpolation interpolation = InterpolationNamed(attrs.interpolation);
  return [=](const Inputs& in, const Outputs& out, const Threads& threads) {
    WithImages(in.x, in.dst_size, out.y,
               [&](auto source, auto result) { Resize(source, result, interpolation, threads); });
  };
}

}  // namespace ortops
