// Writing elements at given positions along one axis.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "core/shape.h"
#include "core/threads.h"

namespace ortops {

// The data is [outer, size, inner]; the indices and the updates are [outer, count, inner].
struct ScatterLayout {
  int64_t outer;
  int64_t size;
  int64_t count;
  int64_t inner;
};

enum class Reduction { kNone, kAdd, kMul, kMax, kMin };

template <Reduction kReduction, class T>
T Reduce(T present, T update) {
  // Integers wrap, which only unsigned arithmetic does.
  using Wide = std::conditional_t<std::is_integral_v<T>, uint64_t, decltype(+present)>;
  if constexpr (kReduction == Reduction::kAdd) return T(Wide(present) + Wide(update));
  if constexpr (kReduction == Reduction::kMul) return T(Wide(present) * Wide(update));
  if constexpr (kReduction == Reduction::kNone) return update;
  const T kept =
      (kReduction == Reduction::kMax ? update > present : update < present) ? update : present;
  return update != update ? update : kept;
}

// Applies the updates of slabs [0, slabs) and of their first `columns` columns. Returns false at
// an index that is out of range.
template <Reduction kReduction, class T, class Index>
bool ScatterPart(ScatterLayout layout, int64_t slabs, int64_t columns, const void* index_data,
                 const void* update_data, void* result) {
  const auto* indices = static_cast<const Index*>(index_data);
  const auto* updates = static_cast<const T*>(update_data);
  auto* y = static_cast<T*>(result);
  const auto size = static_cast<uint64_t>(layout.size);
  const auto position = [size](Index index) {
    return static_cast<uint64_t>(index) + (index < 0 ? size : 0);
  };
  const auto apply = [&](Index index, T update, T* first, int64_t stride) {
    const uint64_t at = position(index);
    if (at >= size) [[unlikely]]
      return false;
    first[at * stride] = Reduce<kReduction>(first[at * stride], update);
    return true;
  };
  for (int64_t slab = 0; slab < slabs; ++slab, y += layout.size * layout.inner) {
    if (layout.inner == 1) {
      for (int64_t i = 0; i < layout.count; ++i) {
        if (!apply(*indices++, *updates++, y, 1)) return false;
      }
      continue;
    }
    for (int64_t i = 0; i < layout.count; ++i, indices += layout.inner, updates += layout.inner) {
      // Often one index is broadcast along a row, which then needs one check and vectorises.
      if (columns >= 8 && indices[0] == indices[1] &&
          std::equal(indices + 1, indices + columns, indices)) {
        const uint64_t at = position(indices[0]);
        if (at >= size) return false;
        T* row = y + at * layout.inner;
        std::transform(row, row + columns, updates, row,
                       [](T present, T update) { return Reduce<kReduction>(present, update); });
        continue;
      }
      for (int64_t column = 0; column < columns; ++column) {
        if (!apply(indices[column], updates[column], y + column, layout.inner)) return false;
      }
    }
  }
  return true;
}

// One instance of ScatterPart, and the sizes of its types.
struct Scatterer {
  template <Reduction kReduction, class T, class Index>
  static Scatterer Of() {
    return {&ScatterPart<kReduction, T, Index>, sizeof(T), sizeof(Index)};
  }

  // Copies `data` to `y` and applies the updates. The shapes are checked, and there is at least
  // one index. Returns false if an index is out of range.
  bool operator()(const std::byte* data, const Shape& data_shape, const std::byte* indices,
                  const Shape& indices_shape, const std::byte* updates, const Shape& updates_shape,
                  int64_t axis, std::byte* y, const Threads& threads) const;

  bool (*part)(ScatterLayout, int64_t, int64_t, const void*, const void*, void*);
  int64_t element_bytes;
  int64_t index_bytes;
};

}  // namespace ortops
