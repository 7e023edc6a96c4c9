#pragma once

#include <array>

namespace ortops {

// The weights of the pixels at -1, 0, 1 and 2 for the position `t` in [0, 1), by Keys' kernel.
inline std::array<float, 4> CubicWeights(float t) {
  constexpr float a = -0.75f;
  const float far = t + 1, near = 1 - t;
  const float first = ((a * far - 5 * a) * far + 8 * a) * far - 4 * a;
  const float second = ((a + 2) * t - (a + 3)) * t * t + 1;
  const float third = ((a + 2) * near - (a + 3)) * near * near + 1;
  return {first, second, third, 1 - first - second - third};
}

}  // namespace ortops
