#include "core/codecs/png_chunks.h"

#include <libdeflate.h>

#include <algorithm>
#include <bit>
#include <optional>

namespace ortops::codecs {
namespace {

constexpr int64_t kSrgbGamma = 45455;

bool IsLetter(char c) { return (c | 32) >= 'a' && (c | 32) <= 'z'; }

}  // namespace

PngChunks::PngChunks(File& file) {
  std::optional<std::string_view> header, colours, alpha, stated_gamma, srgb, significant;
  bool pixels_ended = false;
  file.Take(8);
  for (std::string_view kind; kind != "IEND";) {
    const size_t length = BigEndian(file.Take(4));
    const std::string_view chunk = file.Take(4 + length), body = chunk.substr(4);
    const uint32_t checksum = BigEndian(file.Take(4));
    kind = chunk.substr(0, 4);
    const bool is_critical = (kind[0] & 32) == 0;
    const auto is_intact = [&] {
      return libdeflate_crc32(0, chunk.data(), chunk.size()) == checksum;
    };
    file.Check(!is_critical || is_intact(), "chunk ", Quoted{kind}, " fails its checksum");
    file.Check(header || (kind == "IHDR" && length == 13), "it does not start with a header");
    const bool is_known = kind == "IDAT" || kind == "IHDR" || kind == "PLTE" || kind == "IEND";
    file.Check(std::ranges::all_of(kind, IsLetter) && (is_known || !is_critical), "chunk ",
               Quoted{kind}, " is unknown");
    // As in libpng, chunks that are damaged, repeated or out of place do not count.
    const auto keep = [&](std::string_view name, std::optional<std::string_view>& kept) {
      if (kind == name && !kept && is_intact()) kept = body;
    };
    if (kind == "IDAT" && !pixels_ended) {
      pixel_data.push_back(body);
    } else if (!pixel_data.empty()) {
      pixels_ended = true;
    } else {
      keep("IHDR", header);
      keep("PLTE", colours);
      keep("tRNS", alpha);
      if (colours) continue;
      keep("gAMA", stated_gamma);
      keep("sRGB", srgb);
      keep("sBIT", significant);
    }
  }
  ReadHeader(file, *header);
  transparency = alpha.value_or("");
  if (colour_type == kPalette) {
    palette = colours.value_or("");
    file.Check(!palette.empty() && palette.size() % 3 == 0 && palette.size() <= 768,
               "its palette is missing or malformed");
    palette = palette.substr(0, 3 << bits);
    if (transparency.size() > palette.size() / 3) transparency = {};
  } else if (samples() % 2 == 0 || std::ssize(transparency) != 2 * samples()) {
    transparency = {};
  }
  gamma = srgb ? kSrgbGamma : BigEndian(stated_gamma.value_or(""));
  for (const uint8_t count : significant.value_or("").substr(0, 3)) {
    significant_bits = std::max<int>(significant_bits, count);
  }
}

void PngChunks::ReadHeader(const File& file, std::string_view body) {
  width = BigEndian(body.substr(0, 4));
  height = BigEndian(body.substr(4, 4));
  bits = Bytes(body)[8];
  colour_type = Bytes(body)[9];
  const bool is_valid = colour_type <= kRgba && samples() > 0 &&
                        std::has_single_bit<unsigned>(bits) && bits >= (samples() > 1 ? 8 : 1) &&
                        bits <= (colour_type == kPalette ? 8 : 16);
  file.Check(is_valid, "there is no colour type ", colour_type, " with ", bits, " bits");
  const uint32_t methods = BigEndian(body.substr(10));
  file.Check(methods < 2, "its header names an unknown method");
  interlaced = methods == 1;
  file.CheckSize(height, width);
}

}  // namespace ortops::codecs
