// From a PNG's unfiltered rows to the channels and depth that are wanted.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/codecs/pixel_rows.h"
#include "core/codecs/png_chunks.h"
#include "core/codecs/png_grey.h"

namespace ortops::codecs {

class PngColours {
 public:
  // The result has native words if the file has 16 bits and `wide` is set, and otherwise bytes.
  PngColours(const PngChunks& chunks, int channels, bool wide);

  // Whether the rows are already what is wanted.
  bool is_identity() const { return is_identity_; }
  int pixel_bytes() const { return channels_ * sample_bytes_; }

  void Convert(const uint8_t* row, int64_t pixels, uint8_t* output);

 private:
  void FillPalette();
  void ClearKeyedAlpha(const uint8_t* row, int64_t pixels, uint8_t* output) const;

  const PngChunks& chunks_;
  int channels_;
  int sample_bytes_;
  bool is_identity_;
  // Grey of up to 8 bits counts as indices too.
  std::optional<Palette> palette_;
  std::vector<uint8_t> indices_;
  std::optional<PngGrey> grey_;
  ByteShuffle shuffle_;
  // The stored bytes of a transparent pixel.
  std::string key_;
};

}  // namespace ortops::codecs
