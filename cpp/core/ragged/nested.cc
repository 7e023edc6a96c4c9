#include "core/ragged/nested.h"

namespace ortops {

Shape BoundingShape(std::span<const Splits> levels) {
  Shape shape{std::ssize(levels[0]) - 1};
  for (const Splits splits : levels) shape.Append(LongestRow(splits));
  return shape;
}

void WriteCoordinates(std::span<const Splits> levels, const Shape& item, int64_t* coordinates) {
  const int64_t depth = std::ssize(levels), item_size = item.Elements();
  if (item_size == 0) return;
  const int64_t rank = depth + 1 + item.rank();
  if (rank == 2) {
    const Splits splits = levels[0];
    for (int64_t row = 0; row + 1 < std::ssize(splits); ++row) {
      for (int64_t column = 0, length = splits[row + 1] - splits[row]; column < length; ++column) {
        *coordinates++ = row;
        *coordinates++ = column;
      }
    }
    return;
  }
  std::vector<int64_t> rows(depth), position(rank);
  for (int64_t value = 0; value < levels.back().back(); ++value) {
    int64_t index = value;
    for (int64_t level = depth - 1; level >= 0; --level) {
      while (levels[level][rows[level] + 1] <= index) ++rows[level];
      position[level + 1] = index - levels[level][rows[level]];
      index = rows[level];
    }
    position[0] = index;
    for (int64_t element = 0; element < item_size; ++element) {
      for (const int64_t coordinate : position) *coordinates++ = coordinate;
      for (int64_t axis = rank - 1; axis > depth; --axis) {
        if (++position[axis] < item[axis - depth - 1]) break;
        position[axis] = 0;
      }
    }
  }
}

}  // namespace ortops
