#include "core/codecs/pixel_rows.h"

#include <algorithm>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/codecs/pixel_rows.cc"
#include <hwy/foreach_target.h>  // Must come before highway.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ortops::codecs::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

void Shuffle(const ByteShuffle& shuffle, const uint8_t* input, int64_t pixels, uint8_t* output) {
  const int from = shuffle.input_bytes, to = shuffle.output_bytes;
#if HWY_TARGET != HWY_SCALAR
  const hn::Full128<uint8_t> d;
  const auto indices = hn::LoadU(d, shuffle.indices.data());
  const auto constants = hn::LoadU(d, shuffle.constants.data());
  const int step = 16 / std::max(from, to), narrower = std::min(from, to);
  for (; pixels * narrower >= 16; pixels -= step, input += step * from, output += step * to) {
    hn::StoreU(hn::Or(hn::TableLookupBytes(hn::LoadU(d, input), indices), constants), d, output);
  }
#endif
  for (; pixels > 0; --pixels, input += from) {
    for (int i = 0; i < to; ++i) *output++ = input[shuffle.indices[i]] | shuffle.constants[i];
  }
}

void GatherLevels(const uint8_t* input, int64_t count, const float* levels, float* output) {
  const hn::ScalableTag<float> d;
  const hn::RebindToSigned<decltype(d)> indices;
  const hn::Rebind<uint8_t, decltype(d)> bytes;
  const int64_t lanes = hn::Lanes(d);
  int64_t i = 0;
  for (; i + lanes <= count; i += lanes) {
    const auto samples = hn::PromoteTo(indices, hn::LoadU(bytes, input + i));
    hn::StoreU(hn::GatherIndex(d, levels, samples), d, output + i);
  }
  for (; i < count; ++i) output[i] = levels[input[i]];
}

// The compiler vectorises the plain loops below for each target.

template <int kChannels>
void GreyOf(const uint8_t* HWY_RESTRICT input, int64_t pixels, uint8_t* HWY_RESTRICT output) {
  for (int64_t i = 0; i < pixels; ++i, input += kChannels) {
    output[i] =
        (kGreyWeights[0] * input[0] + kGreyWeights[1] * input[1] + kGreyWeights[2] * input[2]) >>
        15;
  }
}

void Grey(const uint8_t* input, int64_t pixels, int channels, uint8_t* output) {
  (channels == 3 ? GreyOf<3> : GreyOf<4>)(input, pixels, output);
}

void WidenBytes(const uint8_t* input, int64_t count, uint16_t factor, uint16_t* output) {
  for (int64_t i = 0; i < count; ++i) output[i] = input[i] * factor;
}

void ScaleBytes(const uint8_t* input, int64_t count, int factor, float scale, float* output) {
  for (int64_t i = 0; i < count; ++i) output[i] = static_cast<float>(input[i] * factor) * scale;
}

void ScaleWords(const uint16_t* input, int64_t count, float scale, float* output) {
  for (int64_t i = 0; i < count; ++i) output[i] = static_cast<float>(input[i]) * scale;
}

}  // namespace ortops::codecs::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ortops::codecs {
namespace {

HWY_EXPORT(Shuffle);
HWY_EXPORT(GatherLevels);
HWY_EXPORT(Grey);
HWY_EXPORT(WidenBytes);
HWY_EXPORT(ScaleBytes);
HWY_EXPORT(ScaleWords);

template <int kChannels>
void LookUp(const uint8_t* indices, int64_t pixels, const Palette& palette, uint8_t* output) {
  // The next pixel overwrites the fourth byte.
  constexpr int kCopied = kChannels == 3 ? 4 : kChannels;
#pragma GCC unroll 4
  for (int64_t i = 0; i < pixels - 1; ++i) {
    std::memcpy(output + i * kChannels, &palette[indices[i]], kCopied);
  }
  std::memcpy(output + (pixels - 1) * kChannels, &palette[indices[pixels - 1]], kChannels);
}

template <int kBits>
void Unpack(const uint8_t* packed, int64_t count, uint8_t* output) {
  constexpr int kPerByte = 8 / kBits;
  static constexpr auto kSamples = [] {
    std::array<std::array<uint8_t, kPerByte>, 256> samples{};
    for (int byte = 0; byte < 256; ++byte) {
      for (int i = 0; i < kPerByte; ++i) {
        samples[byte][i] = static_cast<uint8_t>(byte << kBits * i) >> (8 - kBits);
      }
    }
    return samples;
  }();
  for (; count >= kPerByte; count -= kPerByte, output += kPerByte) {
    std::memcpy(output, &kSamples[*packed++], kPerByte);
  }
  if (count > 0) std::memcpy(output, &kSamples[*packed], count);
}

}  // namespace

ByteShuffle::ByteShuffle(int input_bytes, std::span<const int> sources)
    : input_bytes(input_bytes), output_bytes(static_cast<int>(sources.size())) {
  for (int i = 0; i < 16 / std::max(input_bytes, output_bytes) * output_bytes; ++i) {
    const int source = sources[i % output_bytes];
    indices[i] = source == kOpaque ? 0 : i / output_bytes * input_bytes + source;
    constants[i] = source == kOpaque ? 255 : 0;
  }
}

void ByteShuffle::operator()(const uint8_t* input, int64_t pixels, uint8_t* output) const {
  HWY_DYNAMIC_DISPATCH(Shuffle)(*this, input, pixels, output);
}

void LookUpPixels(const uint8_t* indices, int64_t pixels, const Palette& palette, int channels,
                  uint8_t* output) {
  if (pixels == 0) return;
  (channels == 1   ? LookUp<1>
   : channels == 3 ? LookUp<3>
                   : LookUp<4>)(indices, pixels, palette, output);
}

void UnpackSamples(const uint8_t* packed, int64_t count, int bits, uint8_t* output) {
  (bits == 1 ? Unpack<1> : bits == 2 ? Unpack<2> : Unpack<4>)(packed, count, output);
}

void ColourToGrey(const uint8_t* input, int64_t pixels, int channels, uint8_t* output) {
  HWY_DYNAMIC_DISPATCH(Grey)(input, pixels, channels, output);
}

void BytesToWords(const uint8_t* input, int64_t count, uint16_t factor, uint16_t* output) {
  HWY_DYNAMIC_DISPATCH(WidenBytes)(input, count, factor, output);
}

void BytesToFloats(const uint8_t* input, int64_t count, int factor, float scale, float* output) {
  HWY_DYNAMIC_DISPATCH(ScaleBytes)(input, count, factor, scale, output);
}

void LookUpLevels(const uint8_t* input, int64_t count, const float* levels, float* output) {
  HWY_DYNAMIC_DISPATCH(GatherLevels)(input, count, levels, output);
}

void WordsToFloats(const uint16_t* input, int64_t count, float scale, float* output) {
  HWY_DYNAMIC_DISPATCH(ScaleWords)(input, count, scale, output);
}

}  // namespace ortops::codecs
#endif
