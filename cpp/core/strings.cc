#include "core/strings.h"

#include <algorithm>

namespace ortops {

Strings Strings::Unpack(std::span<const uint8_t> data, std::span<const int64_t> offsets,
                        Shape shape) {
  Require(!offsets.empty() && offsets.front() == 0, "offsets must start with 0");
  if (const auto drop = std::ranges::is_sorted_until(offsets); drop != offsets.end()) {
    Fail("offsets must not decrease, but string ", drop - offsets.begin() - 1, " runs from ",
         drop[-1], " to ", drop[0]);
  }
  Require(offsets.back() == std::ssize(data), "offsets must end with the byte count ", data.size(),
          ", got ", offsets.back());

  const int64_t count = std::ssize(offsets) - 1;
  const Shape declared = shape;
  Require(std::ranges::count(shape, -1) <= 1, "packed_shape may hold only one -1, got ", shape);
  if (const auto axis = std::ranges::find(shape, -1) - shape.begin(); axis < shape.rank()) {
    shape[axis] = 1;
    shape[axis] = count / std::max<int64_t>(shape.Elements(), 1);
  }
  Require(shape.Elements() == count, count, " packed strings do not fit the shape ", declared);
  return {shape, reinterpret_cast<const char*>(data.data()), offsets};
}

}  // namespace ortops
