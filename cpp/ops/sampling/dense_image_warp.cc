#include "core/resample/dense_warp.h"
#include "generated/DenseImageWarp.h"
#include "generated/DenseImageWarpGrad.h"
#include "ops/sampling/images.h"

namespace ortops {
namespace {

DenseWarp CheckedWarp(const Tensor& image, const Tensor& flow) {
  const Shape& shape = image.shape();
  const MapSizes sizes{shape[0], shape[1], shape[2], shape[3]};
  Require(sizes.height >= 2 && sizes.width >= 2,
          "image must be at least 2 high and 2 wide, got the shape ", shape);
  CheckSides("image", sizes.height, sizes.width);
  CheckWarpedPixels("image", sizes.height, sizes.width);
  CheckShape("flow", flow, {sizes.batch, sizes.height, sizes.width, 2});
  return {sizes, RealsOf(image), RealsOf(flow)};
}

}  // namespace

DenseImageWarp::Kernel DenseImageWarp::Load(const Attrs&, const Node&) {
  return [](const Inputs& in, const Outputs& out, const Threads& threads) {
    const DenseWarp warp = CheckedWarp(in.image, in.flow);
    WarpDensely(warp, AllocateReals(out.y, in.image.shape()), threads);
  };
}

DenseImageWarpGrad::Kernel DenseImageWarpGrad::Load(const Attrs&, const Node&) {
  return [](const Inputs& in, const Outputs& out, const Threads& threads) {
    const DenseWarp warp = CheckedWarp(in.image, in.flow);
    CheckShape("grad", in.grad, in.image.shape());
    FindDenseWarpGradients(warp, RealsOf(in.grad), AllocateReals(out.grad_image, in.image.shape()),
                           AllocateReals(out.grad_flow, in.flow.shape()), threads);
  };
}

}  // namespace ortops
