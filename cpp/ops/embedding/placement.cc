#include "core/embedding/placement.h"

#include "generated/EmbeddingLocalIndex.h"
#include "generated/EmbeddingRankId.h"
#include "ops/indexing/_limits.h"

namespace ortops {
namespace {

Placement PlacementOf(const Tensor& table, const auto& attrs) {
  const Shape& shape = table.shape();
  Require(shape[0] > 0, "addr_table must have at least 1 row, got 0");
  Require(shape[1] == 3, "addr_table must have 3 columns, got ", shape[1]);
  const auto* servers = reinterpret_cast<const MemoryRegion*>(table.as<uint64_t>().data());
  return Placement({servers, servers + shape[0]}, attrs.row_memory, attrs.mode == "order");
}

}  // namespace

EmbeddingRankId::Kernel EmbeddingRankId::Load(const Attrs& attrs, const Node&) {
  return [attrs](const Inputs& in, const Outputs& out, const Threads& threads) {
    auto* descriptors = reinterpret_cast<MemoryRegion*>(
        out.rank_id.Allocate<uint64_t>({in.index.size(), 3}).data());
    Dispatch<int32_t, int64_t, uint64_t>(in.index.dtype(), [&]<class Index>(Index) {
      PlacementOf(in.addr_table, attrs).Describe(in.index.as<Index>(), descriptors, threads);
    });
  };
}

EmbeddingLocalIndex::Kernel EmbeddingLocalIndex::Load(const Attrs& attrs, const Node&) {
  return [attrs](const Inputs& in, const Outputs& out, const Threads& threads) {
    CheckIndexable("index", in.index);
    const Placement placement = PlacementOf(in.addr_table, attrs);
    Dispatch<int32_t, int64_t, uint32_t, uint64_t>(in.index.dtype(), [&]<class Index>(Index) {
      placement.Group(in.index.as<Index>(), out.local_idx.Allocate<Index>(in.index.shape()).data(),
                      out.nums.Allocate<Index>({in.addr_table.shape()[0]}).data(),
                      out.recover_idx.Allocate<Index>(in.index.shape()).data(), threads);
    });
  };
}

}  // namespace ortops
