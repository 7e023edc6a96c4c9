// Which server holds which row of an embedding table.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/divisor.h"
#include "core/threads.h"

namespace ortops {

// A row of `addr_table`, and of the descriptors made from it.
struct MemoryRegion {
  uint64_t rank_id;
  uint64_t address;
  uint64_t bytes;
};

// `Index` is int32, int64, uint32 or uint64. The first bad index is the one reported.
class Placement {
 public:
  // There must be a server. With `blocks` they hold consecutive rows, and otherwise take turns.
  Placement(std::span<const MemoryRegion> servers, uint64_t row_bytes, bool blocks);

  template <class Index>
  void Describe(std::span<const Index> indices, MemoryRegion* descriptors,
                const Threads& threads) const;

  // Sorts the indices by server, stably, and writes the local row and the input position of each.
  template <class Index>
  void Group(std::span<const Index> indices, Index* rows, Index* group_sizes, Index* positions,
             const Threads& threads) const;

 private:
  // Calls `visit(i, server, row)` for each i in [begin, end).
  template <class Index, class Visit>
  void Walk(const Index* indices, int64_t begin, int64_t end, const Visit& visit) const;

  std::span<const MemoryRegion> servers_;
  uint64_t row_bytes_;
  bool blocks_;
  // For blocks: the first index of each server that uint64 can reach, and the end of the last.
  std::vector<uint64_t> starts_;
  __uint128_t total_rows_ = 0;
};

}  // namespace ortops
