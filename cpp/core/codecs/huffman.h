// Decoding tables for deflate's Huffman codes.
#pragma once

#include <array>
#include <cstdint>
#include <span>

namespace ortops::codecs {

// What the next bits of a stream mean. The lowest byte holds how many bits that takes (6 bits) and
// how many literals they are (2 bits), and the literals follow. For anything else, the next byte
// holds the flags and the number of extra bits, and the upper half a value.
struct HuffmanEntry {
  enum Flag : uint32_t { kSubtable = 1 << 12, kEndOfBlock = 1 << 13, kInvalid = 1 << 14 };

  static constexpr HuffmanEntry Literal(uint32_t byte) { return {byte << 8 | 1 << 6}; }
  static constexpr HuffmanEntry Value(uint32_t base, uint32_t extra_bits = 0) {
    return {base << 16 | extra_bits << 8 | extra_bits};
  }

  uint32_t total_bits() const { return word & 63; }
  uint32_t literal_count() const { return word >> 6 & 3; }
  uint32_t literals() const { return word >> 8; }
  uint32_t extra_bits() const { return word >> 8 & 15; }
  uint32_t value() const { return word >> 16; }
  bool has(uint32_t flags) const { return word & flags; }

  // The value with its extra bits, where `bits` starts with this entry's code.
  uint32_t ValueIn(uint64_t bits) const {
    return value() + ((bits & ((uint64_t{1} << total_bits()) - 1)) >> ((word - extra_bits()) & 63));
  }

  uint32_t word;
};

// Indexed by the next `kBits` bits. A filtered photograph is nearly all literals with short codes,
// and each look-up must wait for the one before, so an entry holds as many literals as fit.
template <int kBits, int kSymbols>
class HuffmanTable {
 public:
  static constexpr int kLongestCode = 15;

  // `meanings` has an entry for each symbol, less its code's bits. Returns false unless the lengths
  // make a whole code, or one of the two partial ones that deflate allows: a single bit, or
  // nothing.
  bool Build(std::span<const uint8_t> lengths, std::span<const HuffmanEntry, kSymbols> meanings);

  HuffmanEntry Find(uint64_t bits) const { return entries_[bits % kSize]; }

  // The entry of a code longer than `kBits`, from the entry with `kSubtable` that Find gave.
  HuffmanEntry FindLong(HuffmanEntry link, uint64_t bits) const {
    return entries_[link.value() + (bits >> kBits) % kSubtableSize];
  }

 private:
  static constexpr uint32_t kSize = 1 << kBits, kSubtableSize = 1 << (kLongestCode - kBits);

  // Each subtable of a whole code serves at least two symbols.
  std::array<HuffmanEntry, kSize + kSymbols / 2 * kSubtableSize> entries_;
};

using LiteralTable = HuffmanTable<11, 288>;
using DistanceTable = HuffmanTable<10, 32>;

}  // namespace ortops::codecs
