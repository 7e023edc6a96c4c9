// The structure of a PNG file.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "core/codecs/file.h"

namespace ortops::codecs {

struct PngChunks {
  enum ColourType { kGrey = 0, kRgb = 2, kPalette = 3, kGreyAlpha = 4, kRgba = 6 };

  // Reads the whole file, and checks its header and checksums.
  explicit PngChunks(File& file);

  // The samples stored for each pixel.
  int samples() const { return std::array{1, 0, 3, 1, 2, 0, 4}[colour_type]; }

  int64_t height = 0;
  int64_t width = 0;
  int bits = 0;
  int colour_type = kGrey;
  bool interlaced = false;
  std::string_view palette;
  // Alpha for the palette's first colours, or a colour key. Empty unless it is well formed.
  std::string_view transparency;
  // In units of 0.00001. Both are 0 if the file does not state them.
  int64_t gamma = 0;
  int significant_bits = 0;
  // Together, one zlib stream.
  std::vector<std::string_view> pixel_data;

 private:
  void ReadHeader(const File& file, std::string_view body);
};

}  // namespace ortops::codecs
