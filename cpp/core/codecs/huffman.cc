#include "core/codecs/huffman.h"

#include <algorithm>
#include <numeric>

namespace ortops::codecs {
namespace {

struct Code {
  // In the order of the stream, which is the reverse of the code's own.
  uint32_t bits;
  HuffmanEntry entry;
};

uint32_t Reversed(uint32_t code, int length) {
  static constexpr auto kBytes = [] {
    std::array<uint8_t, 256> bytes{};
    for (int i = 1; i < 256; ++i) bytes[i] = bytes[i / 2] >> 1 | (i & 1) << 7;
    return bytes;
  }();
  return (kBytes[code & 255] << 8 | kBytes[code >> 8]) >> (16 - length);
}

// Runs of literals that fit in a table's index, by their total length.
template <int kBits>
class LiteralRuns {
 public:
  std::span<const Code> OfLength(int length) const {
    return {runs_.data() + starts_[length], runs_.data() + starts_[length + 1]};
  }

  // Lengths must be added in rising order.
  void Add(Code run) { runs_[count_++] = run; }
  void EndLength(int length) { starts_[length + 1] = count_; }

  // Calls `found` for each run of `length` bits that is one of `singles` and then one of these.
  template <int kLiterals, class Found>
  void ForEachLonger(const LiteralRuns& singles, int length, const Found& found) const {
    for (int first = 1; first < length; ++first) {
      for (const Code head : singles.OfLength(first)) {
        for (const Code tail : OfLength(length - first)) {
          const uint32_t word = tail.entry.literals() << 16 | head.entry.literals() << 8;
          found(Code{head.bits | tail.bits << first, {word | kLiterals << 6 | length}});
        }
      }
    }
  }

 private:
  // Runs of equally many literals make a prefix code.
  std::array<Code, 1 << kBits> runs_;
  std::array<uint32_t, kBits + 2> starts_ = {};
  uint32_t count_ = 0;
};

}  // namespace

template <int kBits, int kSymbols>
bool HuffmanTable<kBits, kSymbols>::Build(std::span<const uint8_t> lengths,
                                          std::span<const HuffmanEntry, kSymbols> meanings) {
  std::array<uint32_t, kLongestCode + 1> counts = {}, places;
  for (const uint8_t length : lengths) ++counts[length];
  int64_t unused = 1;
  for (int length = 1; length <= kLongestCode; ++length) unused = 2 * unused - counts[length];
  const bool is_trivial = counts[1] <= 1 && counts[0] + counts[1] == lengths.size();
  if (unused != 0 && !is_trivial) return false;

  std::array<uint16_t, kSymbols> by_length;
  std::exclusive_scan(counts.begin(), counts.end(), places.begin(), 0);
  for (size_t symbol = 0; symbol < lengths.size(); ++symbol) {
    by_length[places[lengths[symbol]]++] = static_cast<uint16_t>(symbol);
  }

  // The table doubles for each length, and what takes exactly that many bits is written over it.
  LiteralRuns<kBits> singles, pairs;
  const auto write = [&](Code code) { entries_[code.bits] = code.entry; };
  const uint16_t* symbol = by_length.data() + counts[0];
  uint32_t code = 0, used = kSize;
  entries_[0] = {HuffmanEntry::kInvalid};
  for (int length = 1; length <= kBits; ++length, code *= 2) {
    std::copy_n(&entries_[0], 1 << (length - 1), &entries_[1 << (length - 1)]);
    for (uint32_t i = 0; i < counts[length]; ++i) {
      const Code single = {Reversed(code++, length), {meanings[*symbol++].word + length}};
      write(single);
      if (single.entry.literal_count() > 0) singles.Add(single);
    }
    singles.template ForEachLonger<2>(singles, length, [&](Code pair) {
      write(pair);
      pairs.Add(pair);
    });
    pairs.template ForEachLonger<3>(singles, length, write);
    singles.EndLength(length);
    pairs.EndLength(length);
  }

  // Longer codes come in the order of their prefixes.
  for (uint32_t length = kBits + 1, prefix = kSize; length <= kLongestCode; ++length, code *= 2) {
    for (uint32_t i = 0; i < counts[length]; ++i, ++symbol) {
      const uint32_t bits = Reversed(code++, length);
      if (bits % kSize != prefix) {
        prefix = bits % kSize;
        entries_[prefix] = {HuffmanEntry::Value(used).word | HuffmanEntry::kSubtable};
        used += kSubtableSize;
      }
      for (uint32_t rest = bits >> kBits; rest < kSubtableSize; rest += 1 << (length - kBits)) {
        entries_[used - kSubtableSize + rest] = {meanings[*symbol].word + length};
      }
    }
  }
  return true;
}

template class HuffmanTable<11, 288>;
template class HuffmanTable<10, 32>;

}  // namespace ortops::codecs
