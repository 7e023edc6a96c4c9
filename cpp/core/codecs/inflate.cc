#include "core/codecs/inflate.h"

#include <libdeflate.h>

#include <new>
#include <string>

namespace ortops::codecs {

std::unique_ptr<uint8_t[]> Inflate(std::span<const std::string_view> parts, size_t size) {
  std::string joined;
  if (parts.size() > 1) {
    joined.reserve(parts.back().end() - parts.front().begin());
    for (const std::string_view part : parts) joined += part;
  }
  const std::string_view stream = parts.size() == 1 ? parts[0] : joined;
  const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> inflater(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  if (!inflater) throw std::bad_alloc();
  for (const size_t room : {size, 2 * size + 65536}) {
    auto data = std::make_unique_for_overwrite<uint8_t[]>(room);
    size_t written = 0;
    const libdeflate_result result = libdeflate_zlib_decompress(
        inflater.get(), stream.data(), stream.size(), data.get(), room, &written);
    if (result == LIBDEFLATE_SUCCESS && written >= size) return data;
    if (result != LIBDEFLATE_INSUFFICIENT_SPACE) break;
  }
  return nullptr;
}

}  // namespace ortops::codecs
