#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "runtime/tensor.h"

namespace ortops {

// An int32 or int64 tensor, seen as int64, so that algorithms are compiled once.
class Indices {
 public:
  explicit Indices(const Tensor& tensor) {
    if (tensor.dtype() == DType::kInt32) {
      widened_.assign(tensor.as<int32_t>().begin(), tensor.as<int32_t>().end());
      values_ = widened_;
    } else {
      values_ = tensor.as<int64_t>();
    }
  }
  Indices(Indices&&) = default;

  std::span<const int64_t> values() const { return values_; }

 private:
  std::vector<int64_t> widened_;
  std::span<const int64_t> values_;
};

inline int64_t ScalarIndex(const Tensor& tensor, std::string_view name) {
  return tensor.dtype() == DType::kInt32 ? tensor.scalar<int32_t>(name)
                                         : tensor.scalar<int64_t>(name);
}

}  // namespace ortops
