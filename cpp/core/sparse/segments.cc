#include "core/sparse/segments.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "core/sparse/row_sums.h"
#include "core/sparse/wrapping.h"

namespace ortops {
namespace {

// Calls `body(start, combine)`. A maximum or minimum keeps any NaN.
template <class T, class Body>
void WithOperation(Reduction reduction, const Body& body) {
  using Limits = std::numeric_limits<T>;
  switch (reduction) {
    case Reduction::kProd:
      return body(T{1}, [](T a, T b) { return WrappingProduct(a, b); });
    case Reduction::kMax:
      return body(Limits::lowest(), [](T a, T b) { return b > a || b != b ? b : a; });
    case Reduction::kMin:
      return body(Limits::max(), [](T a, T b) { return b < a || b != b ? b : a; });
    default:
      return body(T{0}, [](T a, T b) { return WrappingSum(a, b); });
  }
}

template <class T, class Combine>
void Accumulate(const T* __restrict row, int64_t width, const Combine& combine,
                T* __restrict result) {
  for (int64_t i = 0; i < width; ++i) result[i] = combine(result[i], row[i]);
}

std::vector<int64_t> SplitsOf(IndexSpan sorted_ids, int64_t segments) {
  std::vector<int64_t> splits(segments + 1);
  for (size_t i = 0; i < sorted_ids.size(); ++i) splits[sorted_ids[i] + 1] = i + 1;
  for (int64_t i = 0; i < segments; ++i) splits[i + 1] = std::max(splits[i + 1], splits[i]);
  return splits;
}

template <class T>
void ReduceBags(Reduction reduction, const T* data, int64_t width, const Bags& bags, int64_t begin,
                int64_t end, T* output) {
  if constexpr (std::is_same_v<T, float>) {
    if (reduction <= Reduction::kSqrtN) {
      const Combiner combiner = reduction == Reduction::kSum    ? Combiner::kSum
                                : reduction == Reduction::kMean ? Combiner::kMean
                                                                : Combiner::kSqrtN;
      return CombineRows(data, width, bags, combiner, begin, end, output + begin * width, width);
    }
  }
  WithOperation<T>(reduction, [&](T, const auto& combine) {
    const auto row = [&](int64_t i) { return data + (bags.rows ? bags.rows[i] : i) * width; };
    for (int64_t bag = begin; bag < end; ++bag) {
      const int64_t first = bags.splits[bag], count = bags.splits[bag + 1] - first;
      const std::span result(output + bag * width, width);
      if (count == 0) {
        std::ranges::fill(result, static_cast<T>(reduction == Reduction::kProd));
        continue;
      }
      std::copy_n(row(first), width, result.begin());
      for (int64_t i = 1; i < count; ++i) Accumulate(row(first + i), width, combine, result.data());
      if (reduction == Reduction::kMean || reduction == Reduction::kSqrtN) {
        const auto divisor =
            static_cast<T>(reduction == Reduction::kMean ? count : std::sqrt(count));
        for (T& value : result) value /= divisor;
      }
    }
  });
}

}  // namespace

template <class T>
void ReduceSortedSegments(Reduction reduction, std::span<const T> data, int64_t width,
                          const int64_t* picks, IndexSpan ids, std::span<T> output,
                          const Threads& threads) {
  if (output.empty()) return;
  const int64_t segments = std::ssize(output) / width;
  const std::vector<int64_t> splits = SplitsOf(ids, segments);
  const double rows_each = 1 + static_cast<double>(ids.size()) / segments;
  threads.For(segments, rows_each * (1 + width / 8.0), [&](int64_t begin, int64_t end) {
    ReduceBags(reduction, data.data(), width, {splits.data(), 0, picks, nullptr}, begin, end,
               output.data());
  });
}

template <class T>
void ReduceUnsortedSegments(Reduction reduction, std::span<const T> data, int64_t width,
                            IndexSpan ids, std::span<T> output, const Threads& threads) {
  // Pooling a ragged tensor gives sorted ids, and then each sum can stay in registers.
  if (reduction == Reduction::kSum && (ids.empty() || ids[0] >= 0) && std::ranges::is_sorted(ids)) {
    return ReduceSortedSegments(reduction, data, width, nullptr, ids, output, threads);
  }
  WithOperation<T>(reduction, [&](T start, const auto& combine) {
    std::ranges::fill(output, start);
    for (size_t i = 0; i < ids.size(); ++i) {
      if (ids[i] < 0) continue;
      Accumulate(data.data() + i * width, width, combine, output.data() + ids[i] * width);
    }
  });
}

template void ReduceSortedSegments(Reduction, std::span<const float>, int64_t, const int64_t*,
                                   IndexSpan, std::span<float>, const Threads&);
template void ReduceUnsortedSegments(Reduction, std::span<const float>, int64_t, IndexSpan,
                                     std::span<float>, const Threads&);
template void ReduceSortedSegments(Reduction, std::span<const double>, int64_t, const int64_t*,
                                   IndexSpan, std::span<double>, const Threads&);
template void ReduceUnsortedSegments(Reduction, std::span<const double>, int64_t, IndexSpan,
                                     std::span<double>, const Threads&);
template void ReduceSortedSegments(Reduction, std::span<const int32_t>, int64_t, const int64_t*,
                                   IndexSpan, std::span<int32_t>, const Threads&);
template void ReduceUnsortedSegments(Reduction, std::span<const int32_t>, int64_t, IndexSpan,
                                     std::span<int32_t>, const Threads&);
template void ReduceSortedSegments(Reduction, std::span<const int64_t>, int64_t, const int64_t*,
                                   IndexSpan, std::span<int64_t>, const Threads&);
template void ReduceUnsortedSegments(Reduction, std::span<const int64_t>, int64_t, IndexSpan,
                                     std::span<int64_t>, const Threads&);

}  // namespace ortops
