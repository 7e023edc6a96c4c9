#include "core/geometry/score_map.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/geometry/score_map.cc"
#include <hwy/foreach_target.h>  // Must precede highway.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ortops::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

double SumScores(const float* HWY_RESTRICT values, int64_t count) {
  // The number of partial sums is fixed, whatever the width of a vector.
  constexpr int64_t kSums = 16;
  const hn::CappedTag<double, kSums> d;
  const hn::Rebind<float, decltype(d)> narrow;
  HWY_ALIGN double sums[kSums] = {};
  int64_t i = 0;
  for (; i + kSums <= count; i += kSums) {
    for (size_t lane = 0; lane < kSums; lane += hn::Lanes(d)) {
      const auto wide = hn::PromoteTo(d, hn::LoadU(narrow, values + i + lane));
      hn::Store(hn::Add(hn::Load(d, sums + lane), wide), d, sums + lane);
    }
  }
  double total = 0;
  if (i > 0) {
    for (int k = 0; k < 4; ++k) total += (sums[k] + sums[k + 8]) + (sums[k + 4] + sums[k + 12]);
  }
  for (; i < count; ++i) total += values[i];
  return total;
}

}  // namespace ortops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ortops {

HWY_EXPORT(SumScores);

double ScoreMap::AddUp(int64_t y, int64_t begin, int64_t end) const {
  return HWY_DYNAMIC_DISPATCH(SumScores)(values_ + y * width_ + begin, end - begin);
}

void ScoreMap::Index(const Threads& threads) {
  const int64_t blocks = width_ / kBlock;
  trees_.resize(height_ * 2 * blocks);
  threads.For(height_, 0.1 * static_cast<double>(width_), [&](int64_t begin, int64_t end) {
    for (int64_t y = begin; y < end; ++y) {
      double* tree = trees_.data() + y * 2 * blocks;
      for (int64_t i = 0; i < blocks; ++i)
        tree[blocks + i] = AddUp(y, i * kBlock, (i + 1) * kBlock);
      for (int64_t i = blocks - 1; i > 0; --i) tree[i] = tree[2 * i] + tree[2 * i + 1];
    }
  });
}

double ScoreMap::Sum(int64_t y, int64_t begin, int64_t end) const {
  int64_t first = (begin + kBlock - 1) / kBlock, last = end / kBlock;
  if (trees_.empty() || first >= last) return AddUp(y, begin, end);
  double sum = AddUp(y, begin, first * kBlock) + AddUp(y, last * kBlock, end);
  const int64_t blocks = width_ / kBlock;
  const double* tree = trees_.data() + y * 2 * blocks;
  for (first += blocks, last += blocks; first < last; first /= 2, last /= 2) {
    if (first % 2) sum += tree[first++];
    if (last % 2) sum += tree[--last];
  }
  return sum;
}

}  // namespace ortops
#endif
