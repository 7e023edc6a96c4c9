#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "core/threads.h"

namespace ortops {

// Which elements of an array are not zero, as a bit for each. There are fewer than 2^31.
class NonZeros {
 public:
  // The elements are handled in blocks of this many.
  static constexpr int64_t kBlock = 4096;

  // Elements are 1, 2, 4 or 8 bytes wide. `floats` disregards their sign bit, so -0.0 is zero.
  NonZeros(std::span<const std::byte> elements, int64_t width, bool floats, const Threads& threads);

  int64_t count() const { return ranks_.back(); }

  // The position of the non-zero element that has `rank` others before it.
  uint32_t Position(int64_t rank) const;

  // Calls `visit(rank, positions)` for each block, in parallel. `rank` is that of its first.
  void ForEachBlock(const Threads& threads,
                    const std::function<void(int64_t, std::span<const uint32_t>)>& visit) const;

 private:
  std::unique_ptr<uint64_t[]> words_;
  std::vector<uint32_t> ranks_;  // The non-zero elements before each block, then in all.
};

// Splits each of `count` positions into `position / size` and `position % size`. `quotients` may
// be `positions` itself.
void DividePositions(const uint32_t* positions, size_t count, uint32_t size, uint32_t* quotients,
                     uint32_t* remainders);

}  // namespace ortops
