#pragma once

#include "generated/max_indexed_elements.h"
#include "runtime/tensor.h"

namespace ortops {

inline void CheckIndexable(std::string_view name, const Tensor& tensor) {
  Require(tensor.size() <= kMaxIndexedElements, name, " may have at most ", kMaxIndexedElements,
          " elements, got ", tensor.size());
}

}  // namespace ortops
