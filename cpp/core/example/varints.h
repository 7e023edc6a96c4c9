// Packed lists of varints. Everything here needs the slack of wire.h.
#pragma once

#include <algorithm>
#include <array>

#include "core/example/wire.h"

namespace ortops::example {

inline constexpr uint64_t kContinuationBits = 0x8080808080808080;

// A mask of the first `count` bytes of a word, or of all if there are more.
constexpr uint64_t FirstBytes(size_t count) {
  return count >= 8 ? ~uint64_t{0} : (uint64_t{1} << (8 * count)) - 1;
}

// Closes up the seven value bits of each byte.
inline uint64_t JoinSeptets(uint64_t word) {
  word = (word & 0x007f007f007f007f) | (word & 0x7f007f007f007f00) >> 1;
  word = (word & 0x00003fff00003fff) | (word & 0x3fff00003fff0000) >> 2;
  return (word & 0x000000000fffffff) | (word & 0x0fffffff00000000) >> 4;
}

// Throws Malformed unless `packed` is whole varints.
uint32_t CountVarints(std::string_view packed);

// `packed` must have been counted.
void DecodeVarints(std::string_view packed, int64_t* out);

}  // namespace ortops::example
