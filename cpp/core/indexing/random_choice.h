#pragma once

#include <cstdint>

#include "core/indexing/non_zeros.h"
#include "core/shape.h"

namespace ortops {

// SplitMix64. Seeded results depend on every detail here, which the op's page specifies.
class SplitMix {
 public:
  // What each output adds to the state.
  static constexpr uint64_t kStep = 0x9e3779b97f4a7c15;

  explicit SplitMix(uint64_t state) : state_(state) {}

  uint64_t Next() {
    uint64_t mixed = state_ += kStep;
    mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9;
    mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111eb;
    return mixed ^ mixed >> 31;
  }

  // Uniform in [0, bound), by Lemire's method.
  uint32_t Below(uint32_t bound) {
    for (;;) {
      const uint64_t product = (Next() >> 32) * bound;
      const auto low = static_cast<uint32_t>(product);
      if (low >= bound || low >= -bound % bound) return static_cast<uint32_t>(product >> 32);
    }
  }

 private:
  uint64_t state_;
};

// Writes the coordinates in `shape` of `count` distinct non-zero elements, a row for each.
void ChooseCoordinates(const NonZeros& candidates, const Shape& shape, uint32_t count,
                       SplitMix random, int32_t* coordinates, const Threads& threads);

}  // namespace ortops
