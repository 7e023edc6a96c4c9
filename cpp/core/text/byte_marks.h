// Finding the bytes of a set in a text, 64 at a time.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <string_view>
#include <vector>

namespace ortops {

inline constexpr std::string_view kAsciiWhitespace = " \t\n\v\f\r";

class ByteSet {
 public:
  explicit ByteSet(std::string_view members) {
    for (const uint8_t byte : members) table_[Slot(byte)] |= Bit(byte);
  }

  bool Contains(uint8_t byte) const { return table_[Slot(byte)] & Bit(byte); }

  // Two tables that a byte shuffle can index by the low four bits: for ASCII, and for the rest.
  const uint8_t* table() const { return table_.data(); }

 private:
  static size_t Slot(uint8_t byte) { return (byte >> 7) * 16 + (byte & 15); }
  static uint8_t Bit(uint8_t byte) { return 1 << (byte >> 4 & 7); }

  alignas(16) std::array<uint8_t, 32> table_{};
};

class ByteMarks {
 public:
  ByteMarks(std::string_view text, const ByteSet& set);

  // The first position from `from` on whose byte is in the set, or is not. At most `end`.
  int64_t NextMember(int64_t from, int64_t end) const { return Next(from, end, 0); }
  int64_t NextOther(int64_t from, int64_t end) const { return Next(from, end, ~uint64_t{0}); }

 private:
  int64_t Next(int64_t from, int64_t end, uint64_t flip) const {
    for (; from < end; from = (from | 63) + 1) {
      const uint64_t ahead = (words_[from >> 6] ^ flip) >> (from & 63);
      if (ahead) return std::min<int64_t>(from + std::countr_zero(ahead), end);
    }
    return end;
  }

  std::vector<uint64_t> words_;
};

}  // namespace ortops
