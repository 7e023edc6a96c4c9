// The indices of a sparse tensor, and the ways to rearrange them.
#pragma once

#include <span>
#include <vector>

#include "core/sparse/checks.h"
#include "core/threads.h"

namespace ortops {

// `count` indices, one after another, and the dense shape.
struct Coordinates {
  const int64_t* data;
  int64_t count;
  Shape shape;

  int64_t rank() const { return shape.rank(); }
  IndexSpan operator[](int64_t i) const { return {data + i * rank(), data + (i + 1) * rank()}; }

  // Where index `i` is in the flattened dense tensor, whose size must fit in an int64.
  int64_t Position(int64_t i) const {
    if (rank() == 2) {
      const uint64_t row = data[2 * i], column = data[2 * i + 1];
      if (row >= static_cast<uint64_t>(shape[0]) || column >= static_cast<uint64_t>(shape[1]))
        FailOutside(i);
      return static_cast<int64_t>(row * shape[1] + column);
    }
    int64_t position = 0;
    for (int64_t axis = 0; axis < rank(); ++axis) {
      const int64_t index = data[i * rank() + axis];
      if (index < 0 || index >= shape[axis]) FailOutside(i);
      position = position * shape[axis] + index;
    }
    return position;
  }

  void RequireInside() const;
  [[noreturn]] void FailOutside(int64_t i) const;
};

// The numbers of the indices, sorted stably into row-major order.
std::vector<int64_t> RowMajorOrder(const Coordinates& where);

// The values of a sparse tensor, by row.
struct RowGroups {
  // Where each row starts in `order`, then the number of values.
  std::vector<int64_t> splits;
  // The numbers of the values, sorted stably by row. Empty if they already are.
  std::vector<int64_t> order;
};

// Refuses a row outside the shape, and looks at no other axis.
RowGroups GroupByRow(const Coordinates& where);

// `wanted` with its -1 settled, so that it has as many elements as `shape`.
Shape SettleShape(const Shape& shape, const Shape& wanted);

// Writes the indices that the same elements have in `new_shape`.
void ReshapeIndices(const Coordinates& where, const Shape& new_shape, std::span<int64_t> output,
                    const Threads& threads);

}  // namespace ortops
