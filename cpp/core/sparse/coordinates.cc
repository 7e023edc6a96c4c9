#include "core/sparse/coordinates.h"

#include <algorithm>
#include <numeric>

#include "core/divisor.h"

namespace ortops {

void Coordinates::FailOutside(int64_t i) const {
  Fail("index ", i, " is ", Shape((*this)[i]), ", outside the shape ", shape);
}

void Coordinates::RequireInside() const {
  if (rank() == 2) {
    for (int64_t i = 0; i < count; ++i) Position(i);
    return;
  }
  for (int64_t i = 0; i < count; ++i) {
    for (int64_t axis = 0; axis < rank(); ++axis) {
      if (const int64_t index = (*this)[i][axis]; index < 0 || index >= shape[axis]) FailOutside(i);
    }
  }
}

std::vector<int64_t> RowMajorOrder(const Coordinates& where) {
  std::vector<int64_t> order(where.count);
  std::iota(order.begin(), order.end(), 0);
  const auto before = [&](int64_t a, int64_t b) {
    const auto [x, y] = std::ranges::mismatch(where[a], where[b]);
    return x == where[a].end() ? a < b : *x < *y;
  };
  if (std::ranges::is_sorted(order, before)) return order;
  const auto has_row = [&](int64_t i) { return where[i][0] >= 0 && where[i][0] < where.shape[0]; };
  // Counting the values into their rows leaves only short sorts, unless most rows are empty.
  if (where.shape[0] > 8 * where.count || !std::ranges::all_of(order, has_row)) {
    std::ranges::sort(order, before);
    return order;
  }
  RowGroups groups = GroupByRow(where);
  if (!groups.order.empty()) order = std::move(groups.order);
  for (int64_t row = 0; row < where.shape[0]; ++row) {
    std::sort(order.begin() + groups.splits[row], order.begin() + groups.splits[row + 1], before);
  }
  return order;
}

RowGroups GroupByRow(const Coordinates& where) {
  const int64_t rows = where.shape[0];
  RowGroups groups{std::vector<int64_t>(rows + 1), {}};
  bool is_sorted = true;
  for (int64_t i = 0, previous = 0; i < where.count; ++i) {
    const int64_t row = where[i][0];
    Require(row >= 0 && row < rows, "rows[", i, "] must be in [0, ", rows, "), got ", row);
    ++groups.splits[row + 1];
    is_sorted &= row >= previous;
    previous = row;
  }
  std::partial_sum(groups.splits.begin(), groups.splits.end(), groups.splits.begin());
  if (!is_sorted) {
    std::vector<int64_t> next = groups.splits;
    groups.order.resize(where.count);
    for (int64_t i = 0; i < where.count; ++i) groups.order[next[where[i][0]]++] = i;
  }
  return groups;
}

Shape SettleShape(const Shape& shape, const Shape& wanted) {
  const int64_t count = shape.Elements();
  Require(count < INT64_MAX, "the shape ", shape, " has too many elements");
  Shape settled = wanted;
  const int64_t free_axis = std::ranges::find(wanted, -1) - wanted.begin();
  if (free_axis < wanted.rank()) settled[free_axis] = 1;
  const bool has_sizes = std::ranges::all_of(settled, [](int64_t size) { return size >= 0; });
  if (free_axis < wanted.rank()) {
    settled[free_axis] = count / std::max<int64_t>(settled.Elements(), 1);
  }
  Require(has_sizes && settled.Elements() == count, "cannot reshape ", shape, " to ", wanted);
  return settled;
}

void ReshapeIndices(const Coordinates& where, const Shape& new_shape, std::span<int64_t> output,
                    const Threads& threads) {
  if (new_shape == where.shape || new_shape.Elements() == 0 || new_shape.rank() == 0) {
    where.RequireInside();
    std::copy_n(where.data, output.size(), output.begin());
    return;
  }
  const std::vector<Divisor<uint64_t>> sizes(new_shape.begin(), new_shape.end());
  threads.For(where.count, 2, [&](int64_t begin, int64_t end) {
    const int64_t rank = std::ssize(sizes);
    for (int64_t i = begin; i < end; ++i) {
      uint64_t position = where.Position(i);
      for (int64_t axis = rank - 1; axis > 0; --axis) {
        const uint64_t outer = sizes[axis].Quotient(position);
        output[i * rank + axis] = position - outer * sizes[axis].value();
        position = outer;
      }
      output[i * rank] = position;
    }
  });
}

}  // namespace ortops
