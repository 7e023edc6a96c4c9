#include "core/indexing/bulk.h"
#include "core/indexing/scatter.h"
#include "generated/ScatterElements.h"
#include "generated/ScatterElementsV2.h"

namespace ortops {
namespace {

Scatterer ChooseScatterer(std::string_view reduction, DType dtype, DType index_type) {
  Scatterer chosen;
  DispatchNumeric(dtype, [&]<class T>(T) {
    Dispatch<int32_t, int64_t>(index_type, [&]<class Index>(Index) {
      if constexpr (!std::is_same_v<T, bool>) {
        chosen = reduction == "add"   ? Scatterer::Of<Reduction::kAdd, T, Index>()
                 : reduction == "mul" ? Scatterer::Of<Reduction::kMul, T, Index>()
                 : reduction == "max" ? Scatterer::Of<Reduction::kMax, T, Index>()
                 : reduction == "min" ? Scatterer::Of<Reduction::kMin, T, Index>()
                                      : Scatterer::Of<Reduction::kNone, T, Index>();
      }
    });
  });
  return chosen;
}

Shape AtLeastVector(const Tensor& tensor) { return tensor.rank() == 0 ? Shape{1} : tensor.shape(); }

void CheckSizes(const Shape& data, const Shape& indices, const Shape& updates, int64_t axis) {
  for (int64_t other = 0; other < data.rank(); ++other) {
    Require(other == axis || indices[other] <= data[other], "indices must be no larger than data ",
            data, " off axis ", axis, ", got ", indices);
    Require(updates[other] >= indices[other], "updates must be no smaller than indices ", indices,
            ", got ", updates);
  }
}

// Reports the first index that is out of range, whichever a thread came upon.
void CheckIndices(const Tensor& indices, int64_t size) {
  Dispatch<int32_t, int64_t>(indices.dtype(), [&]<class Index>(Index) {
    for (const Index index : indices.as<Index>()) {
      Require(index >= -size && index < size, "indices must be in [", -size, ", ", size, "), got ",
              index);
    }
  });
}

auto MakeKernel(int64_t signed_axis, std::string_view reduction, const Node& node) {
  return [signed_axis,
          scatter = ChooseScatterer(reduction, node.input_types()[0], node.input_types()[1])](
             const auto& in, const auto& out, const Threads& threads) {
    const Shape data = AtLeastVector(in.data), indices = AtLeastVector(in.indices),
                updates = AtLeastVector(in.updates);
    const int64_t rank = data.rank();
    Require(indices.rank() == rank && updates.rank() == rank,
            "indices and updates must have the rank of data, ", rank, ", got ", indices.rank(),
            " and ", updates.rank());
    Require(signed_axis >= -rank && signed_axis < rank, "attribute axis must be in [", -rank, ", ",
            rank, "), got ", signed_axis);
    const int64_t axis = (signed_axis + rank) % rank;
    if (in.updates.size() > 0) CheckSizes(data, indices, updates, axis);

    std::byte* y = out.y.AllocateBytes(in.data.dtype(), in.data.shape()).data();
    if (in.updates.size() == 0 || in.indices.size() == 0) {
      CopyBytes(in.data.bytes(), y, threads);
    } else if (!scatter(in.data.bytes().data(), data, in.indices.bytes().data(), indices,
                        in.updates.bytes().data(), updates, axis, y, threads)) {
      CheckIndices(in.indices, data[axis]);
    }
  };
}

}  // namespace

ScatterElements::Kernel ScatterElements::Load(const Attrs& attrs, const Node& node) {
  return MakeKernel(attrs.axis, "none", node);
}

ScatterElementsV2::Kernel ScatterElementsV2::Load(const Attrs& attrs, const Node& node) {
  return MakeKernel(attrs.axis, attrs.reduction, node);
}

}  // namespace ortops
