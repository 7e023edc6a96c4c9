#include "core/indexing/random_choice.h"

#include <memory_resource>
#include <unordered_map>
#include <utility>

namespace ortops {
namespace {

using Positions = std::unique_ptr<uint32_t[]>;

// The first `count` steps of a Fisher-Yates shuffle of all the positions.
Positions ShuffleList(const NonZeros& candidates, uint32_t count, SplitMix random,
                      const Threads& threads) {
  const auto total = static_cast<uint32_t>(candidates.count());
  Positions list = std::make_unique_for_overwrite<uint32_t[]>(total);
  candidates.ForEachBlock(threads, [&](int64_t rank, std::span<const uint32_t> positions) {
    std::ranges::copy(positions, &list[rank]);
  });
  // Drawing ahead lets the reads of a long list overlap.
  constexpr uint32_t kAhead = 64;
  uint32_t partners[kAhead];
  for (uint32_t first = 0; first < count; first += kAhead) {
    const uint32_t steps = std::min(kAhead, count - first);
    for (uint32_t i = 0; i < steps; ++i) {
      partners[i] = first + i + random.Below(total - first - i);
      __builtin_prefetch(&list[partners[i]]);
    }
    for (uint32_t i = 0; i < steps; ++i) std::swap(list[first + i], list[partners[i]]);
  }
  return list;
}

// The same result without the list: only the entries that have moved are stored.
Positions ShuffleFew(const NonZeros& candidates, uint32_t count, SplitMix random) {
  const auto total = static_cast<uint32_t>(candidates.count());
  std::pmr::monotonic_buffer_resource arena;
  std::pmr::unordered_map<uint32_t, uint32_t> moved(4 * count, &arena);
  Positions chosen = std::make_unique_for_overwrite<uint32_t[]>(count);
  for (uint32_t i = 0; i < count; ++i) {
    const uint32_t partner = i + random.Below(total - i);
    const auto here = moved.find(i);
    const uint32_t displaced = here == moved.end() ? i : here->second;
    uint32_t& there = moved.try_emplace(partner, partner).first->second;
    chosen[i] = candidates.Position(std::exchange(there, displaced));
  }
  return chosen;
}

}  // namespace

void ChooseCoordinates(const NonZeros& candidates, const Shape& shape, uint32_t count,
                       SplitMix random, int32_t* coordinates, const Threads& threads) {
  if (count == 0) return;
  const Positions chosen = count < candidates.count() / 256
                               ? ShuffleFew(candidates, count, random)
                               : ShuffleList(candidates, count, random, threads);
  const int64_t rank = shape.rank();
  threads.For(count, 0.5 * static_cast<double>(rank), [&](int64_t begin, int64_t end) {
    constexpr int64_t kRows = 512;
    uint32_t remainders[kRows];
    for (int64_t first = begin; first < end; first += kRows) {
      const int64_t rows = std::min(kRows, end - first);
      uint32_t* quotients = &chosen[first];
      for (int64_t axis = rank - 1; axis >= 0; --axis) {
        if (axis > 0) {
          DividePositions(quotients, rows, static_cast<uint32_t>(shape[axis]), quotients,
                          remainders);
        }
        const uint32_t* column = axis > 0 ? remainders : quotients;
        for (int64_t row = 0; row < rows; ++row) {
          coordinates[(first + row) * rank + axis] = static_cast<int32_t>(column[row]);
        }
      }
    }
  });
}

}  // namespace ortops
