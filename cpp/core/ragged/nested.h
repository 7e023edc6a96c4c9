// Walks over ragged tensors of any depth. Levels are checked row splits, outermost first.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "core/ragged/splits.h"
#include "core/shape.h"

namespace ortops {

// The number of rows, then the longest row of each level.
Shape BoundingShape(std::span<const Splits> levels);

// Writes the coordinates of each element, where a value is a tensor of the shape `item`.
void WriteCoordinates(std::span<const Splits> levels, const Shape& item, int64_t* coordinates);

// Lays the items from `first` up to `last` of the outermost level out as a dense array of the
// shape `sizes`, which has an axis more than there are levels. In the array's order, it calls
// `copy(first_value, count)` for values and `pad(count)` for the places left over.
template <class Copy, class Pad>
void LayOutDensely(std::span<const Splits> levels, std::span<const int64_t> sizes, int64_t first,
                   int64_t last, const Copy& copy, const Pad& pad) {
  const int64_t kept = std::min(last - first, sizes[0]);
  if (levels.empty()) {
    copy(first, kept);
  } else {
    for (int64_t row = first; row < first + kept; ++row) {
      LayOutDensely(levels.subspan(1), sizes.subspan(1), levels[0][row], levels[0][row + 1], copy,
                    pad);
    }
  }
  int64_t places = sizes[0] - kept;
  for (const int64_t size : sizes.subspan(1)) places *= size;
  pad(places);
}

}  // namespace ortops
