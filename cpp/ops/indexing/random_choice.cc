#include "core/indexing/random_choice.h"

#include <atomic>
#include <random>

#include "core/indexing/bulk.h"
#include "generated/RandomChoiceWithMask.h"
#include "ops/indexing/_limits.h"

namespace ortops {
namespace {

uint64_t FirstState(int64_t seed, int64_t seed2) {
  if (seed != 0 || seed2 != 0) return SplitMix(seed).Next() ^ seed2;
  std::random_device device;
  return uint64_t{device()} << 32 | device();
}

}  // namespace

RandomChoiceWithMask::Kernel RandomChoiceWithMask::Load(const Attrs& attrs, const Node&) {
  const auto state = std::make_shared<std::atomic<uint64_t>>(FirstState(attrs.seed, attrs.seed2));
  return
      [state, count = attrs.count](const Inputs& in, const Outputs& out, const Threads& threads) {
        CheckIndexable("x", in.x);
        const NonZeros candidates(in.x.bytes(), 1, false, threads);
        const int64_t rows = count > 0 ? count : candidates.count();
        const int64_t chosen = std::min(rows, candidates.count());
        const std::span<int32_t> y = out.y.Allocate<int32_t>({rows, in.x.rank()});
        const std::span<bool> mask = out.mask.Allocate<bool>({rows});
        const SplitMix random(SplitMix(state->fetch_add(SplitMix::kStep)).Next());
        ChooseCoordinates(candidates, in.x.shape(), static_cast<uint32_t>(chosen), random, y.data(),
                          threads);
        ClearBytes(std::as_writable_bytes(y.subspan(chosen * in.x.rank())), threads);
        std::fill(std::fill_n(mask.begin(), chosen, true), mask.end(), false);
      };
}

}  // namespace ortops
