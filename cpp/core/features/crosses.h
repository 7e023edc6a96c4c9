// Every combination of one value from each feature, row by row.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "core/shape.h"

namespace ortops {

class Crosses {
 public:
  // For each feature, where each row's values start, then their number. There is at least one.
  explicit Crosses(std::vector<std::vector<int64_t>> feature_splits)
      : features_(std::move(feature_splits)), splits_(features_[0].size()) {
    for (int64_t row = 0; row < rows(); ++row) {
      int64_t count = 1;
      for (const auto& splits : features_) {
        count = SaturatingProduct(count, splits[row + 1] - splits[row]);
      }
      longest_row_ = std::max(longest_row_, count);
      splits_[row + 1] = splits_[row] + std::min(count, INT64_MAX - splits_[row]);
    }
  }

  int64_t rows() const { return std::ssize(splits_) - 1; }
  int64_t size() const { return splits_.back(); }
  int64_t longest_row() const { return longest_row_; }

  // Calls `visit(number, row, column, picks)` for each combination in these rows. `picks` holds
  // the number of a value in each feature, and the last varies fastest.
  template <class Visit>
  void ForEach(int64_t begin, int64_t end, const Visit& visit) const {
    std::vector<int64_t> picks(features_.size());
    for (int64_t row = begin; row < end; ++row) {
      for (size_t i = 0; i < picks.size(); ++i) picks[i] = features_[i][row];
      for (int64_t number = splits_[row]; number < splits_[row + 1]; ++number) {
        visit(number, row, number - splits_[row], std::span<const int64_t>(picks));
        for (size_t i = picks.size(); i-- > 0 && ++picks[i] == features_[i][row + 1];) {
          picks[i] = features_[i][row];
        }
      }
    }
  }

 private:
  std::vector<std::vector<int64_t>> features_;
  std::vector<int64_t> splits_;
  int64_t longest_row_ = 0;
};

}  // namespace ortops
