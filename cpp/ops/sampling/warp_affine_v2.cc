#include <cmath>

#include "core/resample/warp_affine.h"
#include "generated/WarpAffineV2.h"
#include "ops/sampling/images.h"

namespace ortops {

WarpAffineV2::Kernel WarpAffineV2::Load(const Attrs& attrs, const Node&) {
  const Interpolation interpolation = InterpolationNamed(attrs.interpolation);
  const auto border = static_cast<float>(attrs.border_value);
  return [=](const Inputs& in, const Outputs& out, const Threads& threads) {
    CheckShape("matrix", in.matrix, {2, 3});
    const auto matrix = in.matrix.as<float>().first<6>();
    for (int i = 0; i < 6; ++i) {
      Require(std::isfinite(matrix[i]), "matrix[", i / 3, ", ", i % 3, "] must be finite, got ",
              std::isnan(matrix[i]) ? "nan"
              : matrix[i] > 0       ? "inf"
                                    : "-inf");
    }
    CheckWarpedPixels("x", in.x.shape()[0], in.x.shape()[1]);
    WithImages(in.x, in.dst_size, out.y, [&](auto source, auto result) {
      WarpAffine(source, result, {matrix, interpolation, border}, threads);
    });
  };
}

}  // namespace ortops
