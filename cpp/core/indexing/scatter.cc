#include "core/indexing/scatter.h"

#include <atomic>
#include <vector>

#include "core/indexing/bulk.h"

namespace ortops {
namespace {

// Copies the corner of size `extent` from one array to another of the same rank.
void CopyCorner(const std::byte* from, const Shape& from_shape, std::byte* to,
                const Shape& to_shape, const Shape& extent, int64_t element_bytes,
                int64_t axis = 0) {
  const int64_t from_stride = from_shape.Elements(axis + 1) * element_bytes;
  const int64_t to_stride = to_shape.Elements(axis + 1) * element_bytes;
  if (from_stride == to_stride) {
    std::copy_n(from, extent[axis] * to_stride, to);
    return;
  }
  for (int64_t i = 0; i < extent[axis]; ++i) {
    CopyCorner(from + i * from_stride, from_shape, to + i * to_stride, to_shape, extent,
               element_bytes, axis + 1);
  }
}

std::vector<std::byte> Corner(const std::byte* from, const Shape& shape, const Shape& extent,
                              int64_t element_bytes) {
  std::vector<std::byte> corner(extent.Elements() * element_bytes);
  CopyCorner(from, shape, corner.data(), extent, extent, element_bytes);
  return corner;
}

// Threads take different slabs or columns, so each element sees its updates in order.
bool ScatterAll(const Scatterer& scatter, ScatterLayout layout, const std::byte* data,
                const std::byte* indices, const std::byte* updates, std::byte* y,
                const Threads& threads) {
  const int64_t slab_bytes = layout.size * layout.inner * scatter.element_bytes;
  const int64_t slab_updates = layout.count * layout.inner;
  std::atomic<bool> in_range = true;
  const auto apply = [&](int64_t slab, int64_t slabs, int64_t column, int64_t columns) {
    const int64_t first = slab * slab_updates + column;
    if (!scatter.part(layout, slabs, columns, indices + first * scatter.index_bytes,
                      updates + first * scatter.element_bytes,
                      y + slab * slab_bytes + column * scatter.element_bytes)) {
      in_range = false;
    }
  };

  if (layout.outer > 1) {
    // Slabs are updated while their copy is still in the cache.
    const int64_t step = 1 + (16 << 10) / (slab_bytes + 1);
    const double cost =
        static_cast<double>(slab_bytes) * kNanosecondsPerByte + static_cast<double>(slab_updates);
    threads.For(layout.outer, cost, [&](int64_t begin, int64_t end) {
      for (int64_t slab = begin; slab < end; slab += step) {
        const int64_t slabs = std::min(step, end - slab);
        std::copy_n(data + slab * slab_bytes, slabs * slab_bytes, y + slab * slab_bytes);
        apply(slab, slabs, 0, layout.inner);
      }
    });
    return in_range;
  }
  CopyBytes({data, data + slab_bytes}, y, threads);
  // Narrower strips would have threads write to the same cache lines.
  const int64_t strip = 256 / scatter.element_bytes;
  const int64_t strips = (layout.inner + strip - 1) / strip;
  threads.For(strips, static_cast<double>(layout.count * strip), [&](int64_t begin, int64_t end) {
    apply(0, 1, begin * strip, std::min(end * strip, layout.inner) - begin * strip);
  });
  return in_range;
}

}  // namespace

bool Scatterer::operator()(const std::byte* data, const Shape& data_shape, const std::byte* indices,
                           const Shape& indices_shape, const std::byte* updates,
                           const Shape& updates_shape, int64_t axis, std::byte* y,
                           const Threads& threads) const {
  if (data_shape[axis] == 0) return false;
  std::vector<std::byte> used_updates;
  if (updates_shape != indices_shape) {
    used_updates = Corner(updates, updates_shape, indices_shape, element_bytes);
    updates = used_updates.data();
  }
  const int64_t inner = indices_shape.Elements(axis + 1);
  const ScatterLayout layout{indices_shape.Elements() / indices_shape.Elements(axis),
                             data_shape[axis], indices_shape[axis], inner};
  Shape reached = indices_shape;
  reached[axis] = data_shape[axis];
  if (reached == data_shape) return ScatterAll(*this, layout, data, indices, updates, y, threads);

  // Only a corner of the data can change, so that is cut out, updated and put back.
  const std::vector<std::byte> before = Corner(data, data_shape, reached, element_bytes);
  std::vector<std::byte> after(before.size());
  if (!ScatterAll(*this, layout, before.data(), indices, updates, after.data(), threads)) {
    return false;
  }
  CopyBytes({data, data + data_shape.Elements() * element_bytes}, y, threads);
  CopyCorner(after.data(), reached, y, data_shape, reached, element_bytes);
  return true;
}

}  // namespace ortops
