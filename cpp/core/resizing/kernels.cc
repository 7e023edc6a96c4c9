#include "core/resizing/kernels.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/error.h"

namespace ortops::resizing {
namespace {

template <int kRadius>
float Lanczos(float x) {
  constexpr float kPi = std::numbers::pi_v<float>;
  if (x > kRadius) return 0;
  if (x <= 1e-3) return 1;
  return kRadius * std::sin(kPi * x) * std::sin(kPi * x / kRadius) / (kPi * kPi * x * x);
}

float Gaussian(float x) { return x < 1.5f ? static_cast<float>(std::exp(-x * x / 0.5)) : 0; }

float Box(float x) { return x < 0.5f ? 1 : x == 0.5f ? 0.5f : 0; }

float Triangle(float x) { return std::max(1 - x, 0.0f); }

float Keys(float x) {
  if (x < 1) return (1.5f * x - 2.5f) * x * x + 1;
  return x < 2 ? ((-0.5f * x + 2.5f) * x - 4) * x + 2 : 0;
}

float Mitchell(float x) {
  if (x < 1) return (7.0f / 6 * x - 2) * x * x + 8.0f / 9;
  return x < 2 ? ((-7.0f / 18 * x + 2) * x - 10.0f / 3) * x + 16.0f / 9 : 0;
}

constexpr Kernel kKernels[] = {
    {"lanczos1", 1, Lanczos<1>},
    {"lanczos3", 3, Lanczos<3>},
    {"lanczos5", 5, Lanczos<5>},
    {"gaussian", 1.5, Gaussian},
    {"box", 1, Box},
    {"triangle", 1, Triangle},
    {"keyscubic", 2, Keys},
    {"mitchellcubic", 2, Mitchell},
};

}  // namespace

const Kernel& KernelNamed(std::string_view name) {
  const Kernel* const found = std::ranges::find(kKernels, name, &Kernel::name);
  Require(found != std::end(kKernels), "there is no kernel ", Quoted{name});
  return *found;
}

}  // namespace ortops::resizing
