// The framing of TFRecord files: a length, its checksum, the data, and the data's checksum.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace ortops::records {

// Where a piece of a file starts, for error messages.
struct Position {
  uint64_t record;
  uint64_t byte;
};

// Checks every whole record in `piece`, and returns their offsets once the framing is taken out.
std::vector<int64_t> FindRecords(std::span<const uint8_t> piece, Position start);

// Lays the records that FindRecords found end to end.
void CopyRecords(std::span<const uint8_t> piece, std::span<const int64_t> offsets, uint8_t* data);

}  // namespace ortops::records
