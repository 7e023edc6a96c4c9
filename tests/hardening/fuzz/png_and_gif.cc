#include <libdeflate.h>

#include "decoding.h"

namespace {

// No mutation would get past the checksums otherwise.
void MendChecksums(std::vector<uint8_t>& file) {
  for (size_t at = 8; at + 12 <= file.size();) {
    uint32_t word;
    std::memcpy(&word, &file[at], 4);
    const size_t length = __builtin_bswap32(word);
    if (length > file.size() - at - 12) return;
    word = __builtin_bswap32(libdeflate_crc32(0, &file[at + 4], length + 4));
    std::memcpy(&file[at + 8 + length], &word, 4);
    at += 12 + length;
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const bool is_png = ortops::TextOf(data, size).starts_with("\x89PNG");
  if (!is_png && !ortops::TextOf(data, size).starts_with("GIF")) return -1;
  std::vector<uint8_t> file(data, data + size);
  if (is_png) MendChecksums(file);
  ortops::DecodeIfSmall(ortops::TextOf(file.data(), size));
  return 0;
}
