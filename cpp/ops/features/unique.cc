#include <cstring>
#include <random>

#include "core/features/distinct.h"
#include "core/features/hashes.h"
#include "generated/Unique.h"
#include "generated/UniqueWithCounts.h"
#include "ops/sparse/elements.h"

namespace ortops {
namespace {

Distinct DistinctValues(const Tensor& x) {
  // Without a secret, a request could choose values that all collide. Results do not depend on it.
  static const uint64_t secret = uint64_t{std::random_device()()} << 32 | std::random_device()();
  if (x.dtype() == DType::kString) {
    const Strings texts = x.strings();
    return FindDistinct(
        x.size(),
        [&](int64_t i) { return util::Hash64WithSeed(texts[i].data(), texts[i].size(), secret); },
        [&](int64_t a, int64_t b) { return texts[a] == texts[b]; });
  }
  Distinct distinct;
  DispatchNumeric(x.dtype(), [&]<class T>(T) {
    const std::span<const T> values = x.as<T>();
    const auto hash = [&](int64_t i) -> std::optional<uint64_t> {
      if (values[i] != values[i]) return std::nullopt;
      uint64_t bits = 0;
      if (values[i] != 0) std::memcpy(&bits, &values[i], sizeof(T));
      return CombineFingerprints(bits ^ secret, 0);
    };
    distinct =
        FindDistinct(x.size(), hash, [&](int64_t a, int64_t b) { return values[a] == values[b]; });
  });
  return distinct;
}

void AssignIndices(const std::vector<int64_t>& values, const Output& output) {
  Dispatch<int32_t, int64_t>(output.dtype(), [&]<class Index>(Index) {
    std::ranges::copy(values, output.Allocate<Index>({std::ssize(values)}).begin());
  });
}

Distinct WriteDistinct(const Tensor& x, const Output& y, const Output& places) {
  Distinct distinct = DistinctValues(x);
  PickElements(x, distinct.firsts, y);
  AssignIndices(distinct.places, places);
  return distinct;
}

}  // namespace

Unique::Kernel Unique::Load(const Attrs&, const Node&) {
  return [](const Inputs& in, const Outputs& out, const Threads&) {
    WriteDistinct(in.x, out.y, out.idx);
  };
}

UniqueWithCounts::Kernel UniqueWithCounts::Load(const Attrs&, const Node&) {
  return [](const Inputs& in, const Outputs& out, const Threads&) {
    const Distinct distinct = WriteDistinct(in.x, out.y, out.idx);
    std::vector<int64_t> counts(distinct.firsts.size());
    for (const int64_t place : distinct.places) ++counts[place];
    AssignIndices(counts, out.count);
  };
}

}  // namespace ortops
