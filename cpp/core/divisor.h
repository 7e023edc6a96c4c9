#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace ortops {

// Exact division of many uint32 or uint64 values by one, as a multiplication and two shifts
// (Granlund and Montgomery's method). Unlike a division instruction, it vectorises.
template <class Word>
class Divisor {
 public:
  explicit Divisor(Word divisor) : divisor_(divisor) {
    const int width = std::bit_width(static_cast<Word>(divisor - 1));
    multiplier_ = static_cast<Word>((((Wide{1} << width) - divisor) << kBits) / divisor + 1);
    first_shift_ = std::min(width, 1);
    second_shift_ = width - first_shift_;
  }

  Word value() const { return divisor_; }

  Word Quotient(Word dividend) const {
    const auto high = static_cast<Word>(Wide{multiplier_} * dividend >> kBits);
    return (high + ((dividend - high) >> first_shift_)) >> second_shift_;
  }
  Word Remainder(Word dividend) const { return dividend - Quotient(dividend) * divisor_; }

 private:
  static constexpr int kBits = std::numeric_limits<Word>::digits;
  using Wide = std::conditional_t<kBits == 32, uint64_t, __uint128_t>;

  Word divisor_;
  Word multiplier_;
  int first_shift_;
  int second_shift_;
};

}  // namespace ortops
