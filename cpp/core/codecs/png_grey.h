// Colour to grey as libpng does it: in linear light if the file states its gamma.
#pragma once

#include <cstdint>
#include <vector>

#include "core/codecs/png_chunks.h"

namespace ortops::codecs {

class PngGrey {
 public:
  // `wide` says whether all 16 bits of the result are wanted.
  PngGrey(const PngChunks& chunks, bool wide);

  // From RGB or RGBA of 8 bits, or of 16 in big-endian order, to bytes or native words.
  void Convert(const uint8_t* input, int64_t pixels, int channels, uint8_t* output) const;

 private:
  uint16_t Mix(uint32_t red, uint32_t green, uint32_t blue) const;

  bool has_words_;
  bool wide_;
  // The tables are indexed by a sample's leading bits, and are empty if gamma plays no part.
  int dropped_bits_ = 0;
  std::vector<uint16_t> to_linear_;
  std::vector<uint16_t> from_linear_;
  std::vector<uint16_t> neutral_;
};

}  // namespace ortops::codecs
