// Decodes the blocks of a deflate stream, from its start or from any block on.
#pragma once

#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

#include "core/codecs/huffman.h"

namespace ortops::codecs {

// One step of decoding may read and write this far past the ends, which are checked between steps.
inline constexpr size_t kInputSlack = 64, kOutputSlack = 512;

class BitReader {
 public:
  BitReader(const uint8_t* start, int64_t skipped_bits) : next_(start + skipped_bits / 8) {
    Refill();
    Drop(skipped_bits % 8);
  }

  // Makes at least 56 bits available.
  void Refill() {
    uint64_t word;
    std::memcpy(&word, next_, sizeof word);
    bits_ |= word << count_;
    next_ += 7 - count_ / 8;
    count_ |= 56;
  }
  uint64_t bits() const { return bits_; }
  void Drop(uint32_t count) {
    bits_ >>= count;
    count_ -= count;
  }
  uint32_t Take(uint32_t count) {
    const auto taken = static_cast<uint32_t>(bits_) & ((1u << count) - 1);
    Drop(count);
    return taken;
  }
  uint32_t TakeValue(HuffmanEntry entry) {
    const uint32_t value = entry.ValueIn(bits_);
    Drop(entry.total_bits());
    return value;
  }

  // The first byte of which no bit has been taken.
  const uint8_t* position() const { return next_ - count_ / 8; }
  int64_t BitsSince(const uint8_t* start) const { return 8 * (next_ - start) - count_; }

 private:
  const uint8_t* next_;
  uint64_t bits_ = 0;
  uint64_t count_ = 0;
};

// A match whose source is not known yet. The output has a gap for it.
struct OpenMatch {
  uint32_t position;
  uint16_t distance;
  uint16_t length;
};

// Repeats earlier output, and may overwrite 48 bytes more.
inline void CopyMatch(uint8_t* output, size_t distance, size_t length) {
  const uint8_t* source = output - distance;
  const uint8_t* const end = output + length;
  if (distance == 1) {
    for (const uint8_t byte = *source; output < end; output += 32) std::memset(output, byte, 32);
    return;
  }
  // A short period doubles with each copy.
  for (; output - source < 16 && output < end; output += output - source) {
    std::memmove(output, source, 16);
  }
  do {
    std::memmove(output, source, 16);
    std::memmove(output + 16, source + 16, 16);
    source += 32;
  } while ((output += 32) < end);
}

class DeflateBlocks {
 public:
  // With `open_matches`, matches are listed there instead of copied, so the output that comes
  // before `output` need not exist yet.
  DeflateBlocks(std::span<const uint8_t> stream, std::span<uint8_t> output,
                std::vector<OpenMatch>* open_matches = nullptr)
      : stream_(stream), output_(output), open_matches_(open_matches) {}

  // Goes to the first block with codes of its own that seems to start within these bits.
  bool Seek(int64_t first_bit, int64_t end_bit);

  // Decodes blocks until one ends at or after `end_bit`, or the last. Returns false for damage, and
  // if the output is full.
  bool DecodeUntil(int64_t end_bit);

  // Takes over the work of a decoder with open matches, which started where this one stands.
  bool Append(const DeflateBlocks& next);

  int64_t bit() const { return input_.BitsSince(stream_.data()); }
  bool has_ended() const { return has_ended_; }
  size_t written() const { return written_; }
  bool is_full() const { return written_ > output_.size(); }

 private:
  bool CopyStored();
  bool UseFixedCodes();
  bool ReadCodes();
  bool BuildTables(std::span<const uint8_t> lengths, size_t literals);
  template <bool kListsMatches>
  bool DecodeBlock();

  std::span<const uint8_t> stream_;
  BitReader input_{stream_.data(), 0};
  std::span<uint8_t> output_;
  size_t written_ = 0;
  std::vector<OpenMatch>* open_matches_;
  bool has_ended_ = false;
  bool has_fixed_codes_ = false;
  LiteralTable literals_;
  DistanceTable distances_;
};

}  // namespace ortops::codecs
