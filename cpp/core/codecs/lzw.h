#pragma once

#include <cstdint>
#include <string_view>

namespace ortops::codecs {

// The bytes after the last index that DecompressLzw may overwrite.
inline constexpr int64_t kLzwSlack = 4096 + 16;

// Writes `count` indices from the data blocks of a GIF frame, each of which starts with its length.
// Returns false if they are damaged or hold fewer. `code_bits` is at most 8.
bool DecompressLzw(std::string_view blocks, int code_bits, uint32_t count, uint8_t* indices);

}  // namespace ortops::codecs
