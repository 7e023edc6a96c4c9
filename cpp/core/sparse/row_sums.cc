#include "core/sparse/row_sums.h"

#include <algorithm>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/sparse/row_sums.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ortops::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr int64_t kItemsAhead = 16;

float Divisor(const Bags& bags, Combiner combiner, int64_t first, int64_t last) {
  if (combiner == Combiner::kSum) return 1;
  float total = bags.weights ? 0 : static_cast<float>(last - first);
  for (int64_t i = first; bags.weights && i < last; ++i) {
    total += combiner == Combiner::kMean ? bags.weights[i] : bags.weights[i] * bags.weights[i];
  }
  return combiner == Combiner::kMean ? total : std::sqrt(total);
}

// Combines whole vectors of columns from `column` on, and returns the first column left.
template <size_t kMostLanes>
HWY_INLINE int64_t CombineColumns(const float* matrix, int64_t width, const Bags& bags,
                                  int64_t first, int64_t last, float divisor, int64_t column,
                                  float* output) {
  const hn::CappedTag<float, kMostLanes> d;
  const auto lanes = static_cast<int64_t>(hn::Lanes(d));
  for (; column + lanes <= width; column += lanes) {
    auto sum = hn::Zero(d);
    for (int64_t i = first; i < last; ++i) {
      const auto row = hn::LoadU(d, matrix + (bags.rows ? bags.rows[i] : i) * width + column);
      sum = hn::Add(sum, bags.weights ? hn::Mul(row, hn::Set(d, bags.weights[i])) : row);
    }
    hn::StoreU(divisor == 1 ? sum : hn::Div(sum, hn::Set(d, divisor)), d, output + column);
  }
  return column;
}

template <size_t kMostLanes>
HWY_INLINE int64_t CopyColumns(const float* row, int64_t width, int64_t column, float* output) {
  const hn::CappedTag<float, kMostLanes> d;
  const auto lanes = static_cast<int64_t>(hn::Lanes(d));
  for (; column + lanes <= width; column += lanes) {
    hn::StoreU(row ? hn::LoadU(d, row + column) : hn::Zero(d), d, output + column);
  }
  return column;
}

}  // namespace

void CopyRows(const float* matrix, int64_t width, const int64_t* rows, int64_t size, int64_t begin,
              int64_t end, float* output, int64_t stride) {
  for (int64_t bag = begin, i = begin * size; bag < end; ++bag) {
    for (float* target = output + (bag - begin) * stride; i < (bag + 1) * size;
         ++i, target += width) {
      const int64_t ahead = std::min(i + kItemsAhead, end * size - 1);
      __builtin_prefetch(matrix + std::max<int64_t>(rows[ahead], 0) * width);
      const float* row = rows[i] < 0 ? nullptr : matrix + rows[i] * width;
      const int64_t column = CopyColumns<16>(row, width, 0, target);
      CopyColumns<1>(row, width, CopyColumns<4>(row, width, column, target), target);
    }
  }
}

void CombineRows(const float* matrix, int64_t width, const Bags& bags, Combiner combiner,
                 int64_t begin, int64_t end, float* output, int64_t stride) {
  int64_t fetched = bags.Start(begin);
  for (int64_t bag = begin; bag < end; ++bag) {
    const int64_t first = bags.Start(bag), last = bags.Start(bag + 1);
    for (; bags.rows && fetched < std::min(last + kItemsAhead, bags.Start(end)); ++fetched) {
      __builtin_prefetch(matrix + bags.rows[fetched] * width);
    }
    float* row = output + (bag - begin) * stride;
    const float divisor = Divisor(bags, combiner, first, last);
    if (divisor == 0) {
      std::fill_n(row, width, 0.0f);
      continue;
    }
    int64_t column = CombineColumns<16>(matrix, width, bags, first, last, divisor, 0, row);
    column = CombineColumns<8>(matrix, width, bags, first, last, divisor, column, row);
    column = CombineColumns<4>(matrix, width, bags, first, last, divisor, column, row);
    CombineColumns<1>(matrix, width, bags, first, last, divisor, column, row);
  }
}

}  // namespace ortops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ortops {

HWY_EXPORT(CopyRows);
HWY_EXPORT(CombineRows);

void CopyRows(const float* matrix, int64_t width, const int64_t* rows, int64_t size, int64_t begin,
              int64_t end, float* output, int64_t stride) {
  HWY_DYNAMIC_DISPATCH(CopyRows)(matrix, width, rows, size, begin, end, output, stride);
}

void CombineRows(const float* matrix, int64_t width, const Bags& bags, Combiner combiner,
                 int64_t begin, int64_t end, float* output, int64_t stride) {
  HWY_DYNAMIC_DISPATCH(CombineRows)(matrix, width, bags, combiner, begin, end, output, stride);
}

}  // namespace ortops
#endif
