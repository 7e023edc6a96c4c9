#pragma once

#include "core/sparse/coordinates.h"
#include "runtime/tensor.h"

namespace ortops {

// Checks that the parts of a sparse tensor fit each other. `values` may be null.
inline Coordinates ReadSparse(const Shape& indices_shape, IndexSpan indices, const Tensor* values,
                              const Shape& shape_shape, IndexSpan shape) {
  Require(indices_shape.rank() == 2 && shape_shape == Shape{indices_shape[1]}, "indices of shape ",
          indices_shape, " do not fit a dense shape of shape ", shape_shape);
  if (values != nullptr) RequireShape("values", values->shape(), {indices_shape[0]});
  RequireSizes("the dense shape", shape);
  return {indices.data(), indices_shape[0], shape};
}

inline Coordinates ReadSparse(const Tensor& indices, const Tensor* values, const Tensor& shape) {
  return ReadSparse(indices.shape(), indices.as<int64_t>(), values, shape.shape(),
                    shape.as<int64_t>());
}

}  // namespace ortops
