// Conversions of a run of pixels. None reads or writes beyond the run, and none works in place.
#pragma once

#include <array>
#include <cstdint>
#include <span>

namespace ortops::codecs {

// Makes each output pixel from chosen bytes of an input pixel. Both have at most 8 bytes.
class ByteShuffle {
 public:
  // As a source: the constant 255.
  static constexpr int kOpaque = -1;

  ByteShuffle() = default;
  ByteShuffle(int input_bytes, std::span<const int> sources);

  void operator()(const uint8_t* input, int64_t pixels, uint8_t* output) const;

  int input_bytes = 0;
  int output_bytes = 0;
  // For as many pixels as fit in 16 bytes: the source of each byte, and the bits to set in it.
  std::array<uint8_t, 16> indices = {};
  std::array<uint8_t, 16> constants = {};
};

// The output pixel of each index, in its leading bytes.
using Palette = std::array<std::array<uint8_t, 4>, 256>;

void LookUpPixels(const uint8_t* indices, int64_t pixels, const Palette& palette, int channels,
                  uint8_t* output);

// Gives a byte to each sample of 1, 2 or 4 bits, most significant first.
void UnpackSamples(const uint8_t* packed, int64_t count, int bits, uint8_t* output);

// libpng's weights for red, green and blue, in units of 2^-15.
inline constexpr std::array<uint32_t, 3> kGreyWeights = {9797, 19234, 3737};

// From RGB or RGBA, rounding down.
void ColourToGrey(const uint8_t* input, int64_t pixels, int channels, uint8_t* output);

void BytesToWords(const uint8_t* input, int64_t count, uint16_t factor, uint16_t* output);
void BytesToFloats(const uint8_t* input, int64_t count, int factor, float scale, float* output);
void LookUpLevels(const uint8_t* input, int64_t count, const float* levels, float* output);
void WordsToFloats(const uint16_t* input, int64_t count, float scale, float* output);

}  // namespace ortops::codecs
