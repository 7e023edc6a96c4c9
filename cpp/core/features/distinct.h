#pragma once

#include <bit>
#include <cstdint>
#include <optional>
#include <vector>

namespace ortops {

struct Distinct {
  // Where each distinct value first occurs.
  std::vector<int64_t> firsts;
  // The number of each value among the distinct ones.
  std::vector<int64_t> places;
};

// `hash(i)` is well mixed in its low bits, or nothing for a value that equals no other.
template <class Hash, class Equal>
Distinct FindDistinct(int64_t count, const Hash& hash, const Equal& equal) {
  Distinct result{{}, std::vector<int64_t>(count)};
  std::vector<int64_t> slots(std::bit_ceil(2 * static_cast<uint64_t>(count) + 1), -1);
  const uint64_t mask = slots.size() - 1;
  for (int64_t i = 0; i < count; ++i) {
    int64_t first = i;
    if (const std::optional<uint64_t> start = hash(i)) {
      uint64_t slot = *start & mask;
      while (slots[slot] >= 0 && !equal(slots[slot], i)) slot = (slot + 1) & mask;
      if (slots[slot] < 0) slots[slot] = i;
      first = slots[slot];
    }
    result.places[i] = first == i ? std::ssize(result.firsts) : result.places[first];
    if (first == i) result.firsts.push_back(i);
  }
  return result;
}

}  // namespace ortops
