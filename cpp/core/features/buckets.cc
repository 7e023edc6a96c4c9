#include "core/features/buckets.h"

#include <algorithm>

#include "core/error.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/features/buckets.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ortops::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// Every lane takes the same steps: halving while the range is long, then counting.
template <class D>
HWY_INLINE size_t SearchVectors(D d, std::span<const float> boundaries,
                                std::span<const float> values, size_t at, int32_t* buckets) {
  constexpr int32_t kMostCounted = 32;
  const hn::RebindToSigned<D> di;
  const auto count = static_cast<int32_t>(boundaries.size());
  for (; at + hn::Lanes(d) <= values.size(); at += hn::Lanes(d)) {
    const auto value = hn::LoadU(d, values.data() + at);
    auto bucket = hn::Zero(di);
    const auto advance = [&](auto boundary, int32_t step) HWY_ATTR {
      const auto is_below = hn::RebindMask(di, hn::Lt(value, boundary));
      bucket = hn::Add(bucket, hn::IfThenZeroElse(is_below, hn::Set(di, step)));
    };
    if (count <= kMostCounted && hn::Lanes(d) > 1) {
      for (const float boundary : boundaries) advance(hn::Set(d, boundary), 1);
    } else {
      for (int32_t left = count; left > 0; left /= 2) {
        const int32_t step = left - left / 2;
        advance(hn::GatherIndex(d, boundaries.data() + step - 1, bucket), step);
      }
    }
    hn::StoreU(bucket, di, buckets + at);
  }
  return at;
}

}  // namespace

void FindBuckets(std::span<const float> boundaries, std::span<const float> values,
                 int32_t* buckets) {
  const size_t done = SearchVectors(hn::ScalableTag<float>(), boundaries, values, 0, buckets);
  SearchVectors(hn::CappedTag<float, 1>(), boundaries, values, done, buckets);
}

}  // namespace ortops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ortops {

void RequireAscending(std::span<const float> boundaries) {
  Require(std::ranges::all_of(boundaries, [](float x) { return x == x; }) &&
              std::ranges::is_sorted(boundaries),
          "boundaries must be in ascending order");
}

HWY_EXPORT(FindBuckets);

void FindBuckets(std::span<const float> boundaries, std::span<const float> values,
                 int32_t* buckets) {
  HWY_DYNAMIC_DISPATCH(FindBuckets)(boundaries, values, buckets);
}

}  // namespace ortops
#endif
