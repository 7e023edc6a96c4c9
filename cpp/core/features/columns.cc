#include "core/features/columns.h"

#include <algorithm>

#include "core/error.h"
#include "core/sparse/row_sums.h"

namespace ortops {
namespace {

template <class T>
void Permute(std::vector<T>& items, const std::vector<int64_t>& order) {
  const std::vector<T> before = items;
  for (size_t i = 0; i < items.size(); ++i) items[i] = before[order[i]];
}

}  // namespace

void ColumnBatch::Reorder(const std::vector<int64_t>& order) {
  Permute(ids, order);
  Permute(weights, order);
}

bool ColumnBatch::CheckIds(const IdPolicy& policy) {
  bool skips = false;
  for (size_t i = 0; i < ids.size(); ++i) {
    const bool counts = !policy.skips_unweighted || weights[i] > 0;
    if (counts && static_cast<uint64_t>(ids[i]) < static_cast<uint64_t>(id_limit)) continue;
    if (counts && policy.negative == Stray::kWrap && ids[i] < 0 && ids[i] >= -id_limit) {
      ids[i] += id_limit;
      continue;
    }
    Require(!counts || (ids[i] < 0 ? policy.negative : policy.large) == Stray::kSkip,
            "ids must be in [0, ", id_limit, "), got ", ids[i]);
    ids[i] = -1;
    skips = true;
  }
  return skips;
}

void ColumnBatch::DropSkipped() {
  const bool is_dense = splits.empty();
  splits.resize(rows + 1);
  for (int64_t row = 0, i = 0, kept = 0; row < rows; ++row) {
    for (const int64_t end = is_dense ? i + per_row : splits[row + 1]; i < end; ++i) {
      if (!weights.empty()) weights[kept] = weights[i];
      ids[kept] = ids[i];
      kept += ids[i] >= 0;
    }
    splits[row + 1] = kept;
  }
}

void ColumnBatch::Write(int64_t begin, int64_t end, float* output, int64_t stride) const {
  const Bags bags{splits.empty() ? nullptr : splits.data(), per_row, ids.data(),
                  weights.empty() ? nullptr : weights.data()};
  const auto for_each_row = [&](const auto& write) {
    for (int64_t row = begin; row < end; ++row) write(row, output + (row - begin) * stride);
  };
  switch (encoding) {
    case Encoding::kCopy:
      return for_each_row([&](int64_t row, float* result) {
        for (int64_t i = 0; i < width; ++i) result[i] = numbers[row * width + i];
      });
    case Encoding::kNormalize:
      return for_each_row([&](int64_t row, float* result) {
        for (int64_t i = 0; i < width; ++i) {
          result[i] = (numbers[row * width + i] - shift[i]) / scale[i];
        }
      });
    case Encoding::kEmbed:
      return CopyRows(matrix, matrix_width, ids.data(), per_row, begin, end, output, stride);
    case Encoding::kSum:
      return CombineRows(matrix, width, bags, Combiner::kSum, begin, end, output, stride);
    case Encoding::kMean:
      return CombineRows(matrix, width, bags, Combiner::kMean, begin, end, output, stride);
    case Encoding::kSqrtN:
      return CombineRows(matrix, width, bags, Combiner::kSqrtN, begin, end, output, stride);
    case Encoding::kCount:
    case Encoding::kMultiHot:
      return for_each_row([&](int64_t row, float* result) {
        std::fill_n(result, width, 0.0f);
        for (int64_t i = bags.Start(row); i < bags.Start(row + 1); ++i) {
          float& total = result[ids[i]];
          total = encoding == Encoding::kMultiHot ? 1 : total + (bags.weights ? weights[i] : 1);
        }
      });
  }
}

}  // namespace ortops
