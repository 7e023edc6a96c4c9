// ScaleAndTranslate's kernels.
#pragma once

#include <string_view>

namespace ortops::resizing {

struct Kernel {
  std::string_view name;
  float radius;
  float (*weight)(float distance);
};

const Kernel& KernelNamed(std::string_view name);

}  // namespace ortops::resizing
