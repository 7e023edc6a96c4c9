#include "core/records/tf_record.h"

#include <isa-l/crc.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "core/error.h"
#include "generated/max_record_bytes.h"

namespace ortops::records {
namespace {

constexpr size_t kHeaderBytes = 12;
constexpr size_t kFramingBytes = 16;

template <class T>
T Read(const uint8_t* bytes) {
  static_assert(std::endian::native == std::endian::little);
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

// Whether the `size` bytes are followed by their masked CRC-32C.
bool IsIntact(const uint8_t* bytes, size_t size) {
  const uint32_t crc = ~crc32_iscsi(const_cast<uint8_t*>(bytes), static_cast<int>(size), ~0u);
  return std::rotr(crc, 15) + 0xA282EAD8 == Read<uint32_t>(bytes + size);
}

}  // namespace

std::vector<int64_t> FindRecords(std::span<const uint8_t> piece, Position start) {
  std::vector<int64_t> offsets = {0};
  for (size_t at = 0; at + kHeaderBytes <= piece.size();) {
    const auto require = [&](bool condition, const auto&... problem) {
      Require(condition, "record ", start.record + offsets.size() - 1, " at byte ", start.byte + at,
              ": ", problem...);
    };
    require(IsIntact(&piece[at], sizeof(uint64_t)), "the checksum of its length is wrong");
    const auto length = Read<uint64_t>(&piece[at]);
    require(length <= uint64_t{kMaxRecordBytes}, "its ", length, " bytes are above the limit of ",
            kMaxRecordBytes);
    if (at + kFramingBytes + length > piece.size()) break;
    require(IsIntact(&piece[at + kHeaderBytes], length), "the checksum of its data is wrong");
    offsets.push_back(offsets.back() + static_cast<int64_t>(length));
    at += kFramingBytes + length;
  }
  return offsets;
}

void CopyRecords(std::span<const uint8_t> piece, std::span<const int64_t> offsets, uint8_t* data) {
  for (size_t i = 0; i + 1 < offsets.size(); ++i) {
    std::copy_n(&piece[offsets[i] + i * kFramingBytes + kHeaderBytes], offsets[i + 1] - offsets[i],
                data + offsets[i]);
  }
}

}  // namespace ortops::records
