#include "core/codecs/deflate_blocks.h"

#include <algorithm>
#include <bit>
#include <memory>
#include <utility>

namespace ortops::codecs {
namespace {

constexpr size_t kWindow = 32768;

constexpr auto kLiteralMeanings = [] {
  std::array<HuffmanEntry, 288> meanings;
  meanings.fill({HuffmanEntry::kInvalid});
  for (uint32_t byte = 0; byte < 256; ++byte) meanings[byte] = HuffmanEntry::Literal(byte);
  meanings[256] = {HuffmanEntry::kEndOfBlock};
  for (uint32_t i = 0, base = 3; i < 28; ++i) {
    const uint32_t extra_bits = i < 4 ? 0 : i / 4 - 1;
    meanings[257 + i] = HuffmanEntry::Value(base, extra_bits);
    base += 1 << extra_bits;
  }
  meanings[285] = HuffmanEntry::Value(258);
  return meanings;
}();

// The codes that have no meaning get a distance of 0.
constexpr auto kDistanceMeanings = [] {
  std::array<HuffmanEntry, 32> meanings = {};
  for (uint32_t i = 0, base = 1; i < 30; ++i) {
    const uint32_t extra_bits = i < 2 ? 0 : i / 2 - 1;
    meanings[i] = HuffmanEntry::Value(base, extra_bits);
    base += 1 << extra_bits;
  }
  return meanings;
}();

constexpr auto kLengthMeanings = [] {
  std::array<HuffmanEntry, 32> meanings;
  for (uint32_t i = 0; i < 32; ++i) meanings[i] = HuffmanEntry::Value(i);
  return meanings;
}();

// Whether the lengths of the code for code lengths, which `header` leads to, make a whole code.
bool HasWholeLengthCode(BitReader header) {
  // What four lengths of three bits take of the code's 128 parts.
  static constexpr auto kParts = [] {
    std::array<uint16_t, 4096> parts = {};
    for (int i = 1; i < 4096; ++i) parts[i] = parts[i / 8] + (128 >> i % 8) % 128;
    return parts;
  }();
  const uint32_t count = 4 + (header.Take(17) >> 13);
  header.Refill();
  const uint64_t lengths = header.bits() & ((uint64_t{1} << 3 * count) - 1);
  int total = 0;
  for (int shift = 0; shift < 60; shift += 12) total += kParts[(lengths >> shift) % 4096];
  return total == 128;
}

}  // namespace

bool DeflateBlocks::UseFixedCodes() {
  if (std::exchange(has_fixed_codes_, true)) return true;
  std::array<uint8_t, 288 + 32> lengths;
  for (int i = 0; i < std::ssize(lengths); ++i) {
    lengths[i] = i < 144 ? 8 : i < 256 ? 9 : i < 280 ? 7 : i < 288 ? 8 : 5;
  }
  return BuildTables(lengths, 288);
}

bool DeflateBlocks::ReadCodes() {
  constexpr uint8_t kOrder[] = {16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15};
  has_fixed_codes_ = false;
  const uint32_t literals = 257 + input_.Take(5), distances = 1 + input_.Take(5);
  std::array<uint8_t, std::size(kOrder)> length_lengths = {};
  for (const uint8_t symbol : std::span(kOrder, 4 + input_.Take(4))) {
    input_.Refill();
    length_lengths[symbol] = input_.Take(3);
  }
  // The distances' table is free until the lengths have been read.
  if (literals > 286 || distances > 30 || !distances_.Build(length_lengths, kLengthMeanings)) {
    return false;
  }
  std::array<uint8_t, 286 + 30> lengths;
  for (uint32_t i = 0; i < literals + distances;) {
    if (input_.position() > std::to_address(stream_.end())) return false;
    input_.Refill();
    const HuffmanEntry entry = distances_.Find(input_.bits());
    const uint32_t symbol = input_.TakeValue(entry);
    if (entry.has(HuffmanEntry::kInvalid) || (symbol == 16 && i == 0)) return false;
    if (symbol < 16) {
      lengths[i++] = symbol;
      continue;
    }
    const uint32_t count = symbol == 18 ? 11 + input_.Take(7) : 3 + input_.Take(symbol - 14);
    if (i + count > literals + distances) return false;
    std::memset(&lengths[i], symbol == 16 ? lengths[i - 1] : 0, count);
    i += count;
  }
  return BuildTables(std::span(lengths).first(literals + distances), literals);
}

bool DeflateBlocks::BuildTables(std::span<const uint8_t> lengths, size_t literals) {
  return literals_.Build(lengths.first(literals), kLiteralMeanings) &&
         distances_.Build(lengths.subspan(literals), kDistanceMeanings);
}

template <bool kListsMatches>
bool DeflateBlocks::DecodeBlock() {
  // Copies, because any byte that is written might otherwise be one of the members.
  BitReader input = input_;
  uint8_t* const start = output_.data();
  uint8_t* output = start + written_;
  const uint8_t* const input_end = std::to_address(stream_.end());
  const uint8_t* const output_end = start + output_.size();
  const auto write_literals = [&](HuffmanEntry entry) {
    const uint32_t literals = entry.literals();
    std::memcpy(output, &literals, sizeof literals);
    output += entry.literal_count();
    input.Drop(entry.total_bits());
  };
  bool is_whole = false;
  input.Refill();
  // Each entry is found before the bits are refilled, so that the two overlap.
  HuffmanEntry entry = literals_.Find(input.bits());
  while (input.position() <= input_end && output <= output_end) {
    input.Refill();
    if (entry.literal_count() > 0) {
#pragma GCC unroll 4
      for (int i = 0; i < 4; ++i) {
        write_literals(entry);
        entry = literals_.Find(input.bits());
        if (entry.literal_count() == 0) break;
      }
      if (entry.literal_count() > 0) continue;
      input.Refill();
    }
    if (entry.has(HuffmanEntry::kSubtable)) entry = literals_.FindLong(entry, input.bits());
    if (entry.literal_count() > 0) {
      write_literals(entry);
      entry = literals_.Find(input.bits());
      continue;
    }
    const size_t length = input.TakeValue(entry);
    if (entry.has(HuffmanEntry::kEndOfBlock | HuffmanEntry::kInvalid)) {
      is_whole = entry.has(HuffmanEntry::kEndOfBlock);
      break;
    }
    entry = distances_.Find(input.bits());
    if (entry.has(HuffmanEntry::kSubtable)) entry = distances_.FindLong(entry, input.bits());
    const size_t distance = input.TakeValue(entry);
    if (distance - 1 >= (kListsMatches ? kWindow : output - start)) break;
    // A refill loads all 64 bits, and a match takes at most 48.
    entry = literals_.Find(input.bits());
    if constexpr (kListsMatches) {
      OpenMatch& match = open_matches_->emplace_back();
      match.position = static_cast<uint32_t>(output - start);
      match.distance = static_cast<uint16_t>(distance);
      match.length = static_cast<uint16_t>(length);
    } else {
      CopyMatch(output, distance, length);
    }
    output += length;
  }
  input_ = input;
  written_ = output - start;
  return is_whole && !is_full();
}

bool DeflateBlocks::CopyStored() {
  const size_t at = (bit() + 7) / 8 + 4;
  if (at > stream_.size()) return false;
  const uint8_t* const bytes = stream_.data() + at;
  const size_t size = bytes[-4] | bytes[-3] << 8;
  if ((size ^ (bytes[-2] | bytes[-1] << 8)) != 0xffff || size > stream_.size() - at) return false;
  uint8_t* const output = output_.data() + written_;
  written_ += size;
  if (is_full()) return false;
  std::copy_n(bytes, size, output);
  input_ = BitReader(bytes + size, 0);
  return true;
}

bool DeflateBlocks::DecodeUntil(int64_t end_bit) {
  while (!has_ended_ && bit() < end_bit) {
    input_.Refill();
    has_ended_ = input_.Take(1);
    const uint32_t kind = input_.Take(2);
    if (kind == 0) {
      if (!CopyStored()) return false;
    } else if (kind == 3 || !(kind == 1 ? UseFixedCodes() : ReadCodes()) ||
               !(open_matches_ ? DecodeBlock<true>() : DecodeBlock<false>())) {
      return false;
    }
  }
  return true;
}

bool DeflateBlocks::Seek(int64_t first_bit, int64_t end_bit) {
  constexpr int kBitsAtOnce = 48;
  for (int64_t base = first_bit; base < end_bit; base += kBitsAtOnce) {
    // A block that is not the last, and has its own codes, starts with the bits 0, 0, 1.
    const uint64_t bits = BitReader(stream_.data(), base).bits();
    uint64_t starts = ~bits & ~bits >> 1 & bits >> 2 & ((uint64_t{1} << kBitsAtOnce) - 1);
    for (; starts != 0; starts &= starts - 1) {
      const BitReader header(stream_.data(), base + std::countr_zero(starts));
      if (!HasWholeLengthCode(header)) continue;
      input_ = header;
      input_.Drop(3);
      if (!ReadCodes()) continue;
      input_ = header;
      return true;
    }
  }
  return false;
}

bool DeflateBlocks::Append(const DeflateBlocks& next) {
  const size_t base = std::exchange(written_, written_ + next.written_);
  if (is_full()) return false;
  uint8_t* const output = output_.data() + base;
  const uint8_t* const literals = next.output_.data();
  size_t done = 0;
  for (const auto [position, distance, length] : *next.open_matches_) {
    if (distance > base + position) return false;
    do {
      std::memcpy(output + done, literals + done, 32);
    } while ((done += 32) < position);
    CopyMatch(output + position, distance, length);
    done = position + length;
  }
  std::copy(literals + done, literals + next.written_, output + done);
  input_ = next.input_;
  has_ended_ = next.has_ended_;
  return true;
}

}  // namespace ortops::codecs
