#include "generated/SparseConcat.h"
#include "generated/SparseFillEmptyRows.h"
#include "generated/SparseReorder.h"
#include "generated/SparseReshape.h"
#include "generated/SparseSlice.h"
#include "generated/SparseTensorDenseMatMul.h"
#include "generated/SparseToDense.h"
#include "ops/sparse/elements.h"
#include "ops/sparse/indices.h"
#include "ops/sparse/sparse_input.h"

namespace ortops {
namespace {

std::span<int64_t> PickIndices(const Coordinates& where, IndexSpan picks, const Output& output) {
  const auto indices = output.Allocate<int64_t>({std::ssize(picks), where.rank()});
  auto next = indices.begin();
  for (const int64_t pick : picks) {
    for (const int64_t index : where[pick]) *next++ = index;
  }
  return indices;
}

// Appends the indices of `part` to those of `joined`, moved along `axis`.
void Join(const Coordinates& part, const Shape& first, int64_t axis, Shape& joined,
          std::vector<int64_t>& indices) {
  const int64_t offset = joined[axis];
  Shape expected = first;
  expected[axis] = part.rank() == first.rank() ? part.shape[axis] : -1;
  Require(part.shape == expected && part.shape[axis] <= INT64_MAX - offset,
          "cannot join the shapes ", first, " and ", part.shape);
  part.RequireInside();
  const size_t start = indices.size();
  indices.insert(indices.end(), part.data, part.data + part.count * part.rank());
  for (size_t i = start + axis; i < indices.size(); i += part.rank()) indices[i] += offset;
  joined[axis] += part.shape[axis];
}

}  // namespace

SparseToDense::Kernel SparseToDense::Load(const Attrs& attrs, const Node&) {
  return [attrs](const Inputs& in, const Outputs& out, const Threads&) {
    const Tensor& given = in.sparse_indices;
    const Indices indices(given), sizes(in.output_shape);
    const int64_t step = in.sparse_values.rank();
    const Coordinates where =
        ReadSparse(given.rank() == 2 ? given.shape() : Shape{given.size(), 1}, indices.values(),
                   step ? &in.sparse_values : nullptr, in.output_shape.shape(), sizes.values());
    const int64_t size = where.shape.Elements();
    if (size == 0) where.RequireInside();
    WithElements(out.dense, [&](const auto& read, const auto& allocate) {
      const auto write = allocate(where.shape);
      const auto values = read(in.sparse_values);
      // Distinct indices that are as many as the elements leave nothing to fill.
      if (!attrs.validate_indices || where.count < size) {
        const auto fillers = read(in.default_value);
        const auto filler = fillers[0];
        for (int64_t i = 0; i < size; ++i) write(i, filler);
      }
      for (int64_t i = 0, previous = -1; i < where.count; ++i) {
        const int64_t position = where.Position(i);
        if (attrs.validate_indices && position <= previous) {
          where.RequireInside();
          Fail("index ", i, " is ", Shape(where[i]), ", which is repeated or out of order");
        }
        write(position, values[i * step]);
        previous = position;
      }
    });
  };
}

SparseReshape::Kernel SparseReshape::Load(const Attrs&, const Node&) {
  return [](const Inputs& in, const Outputs& out, const Threads& threads) {
    const Coordinates where = ReadSparse(in.input_indices, nullptr, in.input_shape);
    const Shape shape = SettleShape(where.shape, in.new_shape.as<int64_t>());
    ReshapeIndices(where, shape, out.output_indices.Allocate<int64_t>({where.count, shape.rank()}),
                   threads);
    out.output_shape.Assign(shape.sizes());
  };
}

SparseFillEmptyRows::Kernel SparseFillEmptyRows::Load(const Attrs&, const Node&) {
  return [](const Inputs& in, const Outputs& out, const Threads&) {
    const Coordinates where = ReadSparse(in.indices, &in.values, in.dense_shape);
    Require(where.rank() > 0, "dense_shape must not be empty");
    const int64_t rows = where.shape[0], rank = where.rank();
    CheckOutputSize(DType::kInt64, {rows, rank});
    const RowGroups groups = GroupByRow(where);
    const auto is_empty = out.empty_row_indicator.Allocate<bool>({rows});
    for (int64_t row = 0; row < rows; ++row) {
      is_empty[row] = groups.splits[row] == groups.splits[row + 1];
    }
    const int64_t count = where.count + std::ranges::count(is_empty, true);
    const auto indices = out.output_indices.Allocate<int64_t>({count, rank});
    const auto places = out.reverse_index_map.Allocate<int64_t>({where.count});
    std::ranges::fill(indices, 0);
    WithElements(out.output_values, [&](const auto& read, const auto& allocate) {
      const auto values = read(in.values), filler = read(in.default_value);
      const auto write = allocate({count});
      for (int64_t row = 0, place = 0; row < rows; ++row) {
        if (is_empty[row]) {
          indices[place * rank] = row;
          write(place++, filler[0]);
        }
        for (int64_t i = groups.splits[row]; i < groups.splits[row + 1]; ++i, ++place) {
          const int64_t source = groups.order.empty() ? i : groups.order[i];
          for (int64_t axis = 0; axis < rank; ++axis)
            indices[place * rank + axis] = where.data[source * rank + axis];
          write(place, values[source]);
          places[source] = place;
        }
      }
    });
  };
}

SparseReorder::Kernel SparseReorder::Load(const Attrs&, const Node&) {
  return [](const Inputs& in, const Outputs& out, const Threads&) {
    const Coordinates where = ReadSparse(in.input_indices, &in.input_values, in.input_shape);
    const std::vector<int64_t> order = RowMajorOrder(where);
    PickIndices(where, order, out.output_indices);
    PickElements(in.input_values, order, out.output_values);
  };
}

SparseSlice::Kernel SparseSlice::Load(const Attrs&, const Node&) {
  return [](const Inputs& in, const Outputs& out, const Threads&) {
    const Coordinates where = ReadSparse(in.indices, &in.values, in.shape);
    const auto read = [&](std::string_view name, const Tensor& sizes) {
      RequireShape(name, sizes.shape(), in.shape.shape());
      RequireSizes(name, sizes.as<int64_t>());
      return sizes.as<int64_t>();
    };
    const IndexSpan start = read("start", in.start), size = read("size", in.size);
    std::vector<int64_t> kept;
    for (int64_t i = 0; i < where.count; ++i) {
      bool is_inside = true;
      for (int64_t axis = 0; axis < where.rank(); ++axis) {
        is_inside &= where[i][axis] >= start[axis] && where[i][axis] - start[axis] < size[axis];
      }
      if (is_inside) kept.push_back(i);
    }
    const auto indices = PickIndices(where, kept, out.output_indices);
    const auto shape = out.output_shape.Allocate<int64_t>({where.rank()});
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      shape[axis] = std::clamp<int64_t>(where.shape[axis] - start[axis], 0, size[axis]);
      for (size_t i = axis; i < indices.size(); i += shape.size()) indices[i] -= start[axis];
    }
    PickElements(in.values, kept, out.output_values);
  };
}

SparseConcat::Kernel SparseConcat::Load(const Attrs& attrs, const Node&) {
  return [dim = attrs.concat_dim](const Inputs& in, const Outputs& out, const Threads&) {
    const size_t parts = in.parts.size() / 3;
    Require(parts > 0 && in.parts.size() == 3 * parts, "expected 3 inputs a tensor, got ",
            in.parts.size());
    const auto part = [&](size_t i) {
      return ReadSparse(in.parts[i], &in.parts[parts + i], in.parts[2 * parts + i]);
    };
    const Shape first = part(0).shape;
    const int64_t rank = first.rank();
    Require(dim >= -rank && dim < rank, "concat_dim must be in [", -rank, ", ", rank, "), got ",
            dim);
    const int64_t axis = dim < 0 ? dim + rank : dim;
    Shape shape = first;
    shape[axis] = 0;
    std::vector<int64_t> indices;
    for (size_t i = 0; i < parts; ++i) Join(part(i), first, axis, shape, indices);

    const Coordinates joined{indices.data(), std::ssize(indices) / rank, shape};
    const std::vector<int64_t> order = RowMajorOrder(joined);
    std::vector<int64_t> places(order.size());
    for (int64_t i = 0; i < joined.count; ++i) places[order[i]] = i;
    PickIndices(joined, order, out.output_indices);
    WithElements(out.output_values, [&](const auto& read, const auto& allocate) {
      const auto write = allocate({joined.count});
      auto place = places.begin();
      for (const Tensor& tensor : std::span(in.parts).subspan(parts, parts)) {
        const auto values = read(tensor);
        for (int64_t i = 0; i < tensor.size(); ++i) write(*place++, values[i]);
      }
    });
    out.output_shape.Assign(shape.sizes());
  };
}

SparseTensorDenseMatMul::Kernel SparseTensorDenseMatMul::Load(const Attrs& attrs, const Node&) {
  return [attrs](const Inputs& in, const Outputs& out, const Threads&) {
    const Coordinates where = ReadSparse(in.a_indices, &in.a_values, in.a_shape);
    RequireShape("a_shape", in.a_shape.shape(), {2});
    where.RequireInside();
    const int outer = attrs.adjoint_a, inner = !attrs.adjoint_a;
    const Shape a{where.shape[outer], where.shape[inner]};
    const Shape b{in.b.shape()[attrs.adjoint_b], in.b.shape()[!attrs.adjoint_b]};
    Require(a[1] == b[0], "cannot multiply ", a, " by ", b);
    const int64_t width = b[1];
    const int64_t row_step = attrs.adjoint_b ? 1 : width, column_step = attrs.adjoint_b ? b[0] : 1;
    Dispatch<float, double>(in.b.dtype(), [&]<class T>(T) {
      const auto product = out.product.Allocate<T>({a[0], width});
      std::ranges::fill(product, T{0});
      const std::span<const T> values = in.a_values.as<T>(), matrix = in.b.as<T>();
      for (int64_t i = 0; i < where.count; ++i) {
        const T* __restrict row = matrix.data() + where.data[2 * i + inner] * row_step;
        T* __restrict sums = product.data() + where.data[2 * i + outer] * width;
        const T value = values[i];
        if (column_step == 1) {
          for (int64_t j = 0; j < width; ++j) sums[j] += value * row[j];
        } else {
          for (int64_t j = 0; j < width; ++j) sums[j] += value * row[j * column_step];
        }
      }
    });
  };
}

}  // namespace ortops
