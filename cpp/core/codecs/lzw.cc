#include "core/codecs/lzw.h"

#include <array>
#include <cstring>
#include <string>

#include "core/codecs/file.h"

namespace ortops::codecs {
namespace {

constexpr uint32_t kMostCodes = 4096;
constexpr int kWidestCode = 12;

// Every word of the table has been written before, so it is kept as its place in the output.
struct Word {
  uint32_t start;
  uint32_t length;
};

std::string Join(std::string_view blocks) {
  std::string stream;
  stream.reserve(blocks.size() + sizeof(uint32_t));
  for (size_t at = 0; at < blocks.size(); at += 1 + Bytes(blocks)[at]) {
    stream += blocks.substr(at + 1, Bytes(blocks)[at]);
  }
  return stream;
}

}  // namespace

bool DecompressLzw(std::string_view blocks, int code_bits, uint32_t count, uint8_t* indices) {
  std::string stream = Join(blocks);
  const size_t stream_bits = 8 * stream.size();
  const char* const bytes = stream.append(sizeof(uint32_t), '\0').data();
  const uint32_t clear = 1 << code_bits, first_free = clear + 2;
  std::array<Word, kMostCodes> table;
  uint32_t free = first_free, written = 0, previous_length = 0;
  int width = code_bits + 1;
  for (size_t position = 0; written < count;) {
    uint32_t window;
    std::memcpy(&window, bytes + position / 8, sizeof window);
    const uint32_t code = window >> position % 8 & ((1 << width) - 1);
    position += width;
    if (position > stream_bits || code == clear + 1) return false;
    if (code == clear) {
      free = first_free;
      previous_length = 0;
      width = code_bits + 1;
      continue;
    }
    if (previous_length > 0 && free < kMostCodes) {
      table[free++] = {written - previous_length, previous_length + 1};
    }
    width += free >> width && width < kWidestCode;
    uint8_t* const output = indices + written;
    if (code < clear) {
      *output = static_cast<uint8_t>(code);
      previous_length = 1;
    } else {
      if (code >= free) return false;
      const auto [start, length] = table[code];
      for (uint32_t i = 0; i < length; i += 16) std::memmove(output + i, indices + start + i, 16);
      // The newest word ends with the index that has only just been written.
      output[length - 1] = indices[start + length - 1];
      previous_length = length;
    }
    written += previous_length;
  }
  return true;
}

}  // namespace ortops::codecs
