// The two 16-bit float types, as storage. Arithmetic is done in float and rounded to nearest even.
#pragma once

#include <bit>
#include <cstdint>

namespace ortops {

struct Float16 {
  uint16_t bits;

  Float16() = default;
  explicit Float16(float value) {
    const auto wide = std::bit_cast<uint32_t>(value);
    const uint32_t magnitude = wide & 0x7fffffff;
    uint32_t narrow;
    if (magnitude >= 0x47800000) {
      narrow = magnitude > 0x7f800000 ? 0x7e00 : 0x7c00;
    } else if (magnitude < 0x38800000) {
      // Adding 0.5 leaves the subnormal's bits at the bottom of the mantissa, correctly rounded.
      narrow = std::bit_cast<uint32_t>(std::bit_cast<float>(magnitude) + 0.5f) - 0x3f000000;
    } else {
      narrow = (magnitude - (112u << 23) + 0xfff + ((magnitude >> 13) & 1)) >> 13;
    }
    bits = static_cast<uint16_t>(((wide >> 16) & 0x8000) | narrow);
  }

  operator float() const {
    const uint32_t magnitude = bits & 0x7fffu;
    const uint32_t wide = magnitude < 0x400
                              ? std::bit_cast<uint32_t>(static_cast<float>(magnitude) * 0x1p-24f)
                              : (magnitude << 13) + ((magnitude >= 0x7c00 ? 224u : 112u) << 23);
    return std::bit_cast<float>(((bits & 0x8000u) << 16) | wide);
  }
};

struct Bfloat16 {
  uint16_t bits;

  Bfloat16() = default;
  explicit Bfloat16(float value) {
    const auto wide = std::bit_cast<uint32_t>(value);
    const bool is_nan = (wide & 0x7fffffff) > 0x7f800000;
    bits = static_cast<uint16_t>((is_nan ? wide | 0x400000 : wide + 0x7fff + ((wide >> 16) & 1)) >>
                                 16);
  }

  operator float() const { return std::bit_cast<float>(uint32_t{bits} << 16); }
};

}  // namespace ortops
