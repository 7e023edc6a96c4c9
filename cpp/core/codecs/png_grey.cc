#include "core/codecs/png_grey.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "core/codecs/pixel_rows.h"

namespace ortops::codecs {
namespace {

// Gammas are in units of 0.00001.
constexpr int64_t kLinear = 100'000;

int64_t Reciprocal(int64_t gamma) { return static_cast<int64_t>(1e10 / gamma + 0.5); }

bool Matters(int64_t gamma) { return std::abs(gamma - kLinear) > 5000; }

std::vector<uint16_t> Powers(int top_in, int top_out, int64_t gamma) {
  std::vector<uint16_t> table(top_in + 1);
  for (int level = 0; level <= top_in; ++level) {
    const double fraction = static_cast<double>(level) / top_in;
    const double power = Matters(gamma) ? std::pow(fraction, gamma * 1e-5) : fraction;
    table[level] = static_cast<uint16_t>(top_out * power + 0.5);
  }
  return table;
}

}  // namespace

PngGrey::PngGrey(const PngChunks& chunks, bool wide) : has_words_(chunks.bits == 16), wide_(wide) {
  const int64_t gamma = chunks.gamma;
  if (gamma < 16 || gamma > 625'000'000 || !(Matters(gamma) || Matters(Reciprocal(gamma)))) return;
  const int bits = has_words_ ? 16 : 8;
  const int significant = chunks.significant_bits > 0 ? std::max(chunks.significant_bits, 8) : 16;
  const int kept = std::min({significant, bits, wide ? 16 : 11});
  const int top_in = (1 << kept) - 1, top_out = (1 << bits) - 1;
  dropped_bits_ = bits - kept;
  to_linear_ = Powers(top_in, top_out, Reciprocal(gamma));
  from_linear_ = Powers(top_in, top_out, Reciprocal(Reciprocal(gamma)));
  neutral_ = Powers(top_in, top_out, kLinear);
  if (!has_words_ || wide) return;
  for (int level = 0, byte = 0; level <= top_in; ++level) {
    while (byte < 255 && level > ((byte * 257 + 128) * top_in + 32768) / 65535) ++byte;
    neutral_[level] = byte * 257;
  }
}

uint16_t PngGrey::Mix(uint32_t red, uint32_t green, uint32_t blue) const {
  const auto weighted = [](uint32_t r, uint32_t g, uint32_t b) {
    return (kGreyWeights[0] * r + kGreyWeights[1] * g + kGreyWeights[2] * b + 16384) >> 15;
  };
  if (to_linear_.empty()) return weighted(red, green, blue);
  if (red == green && red == blue) return neutral_[red >> dropped_bits_];
  const auto linear = [&](uint32_t sample) { return to_linear_[sample >> dropped_bits_]; };
  return from_linear_[weighted(linear(red), linear(green), linear(blue)) >> dropped_bits_];
}

void PngGrey::Convert(const uint8_t* input, int64_t pixels, int channels, uint8_t* output) const {
  if (!has_words_ && to_linear_.empty()) return ColourToGrey(input, pixels, channels, output);
  for (int64_t i = 0; i < pixels; ++i, input += channels << has_words_) {
    if (!has_words_) {
      output[i] = Mix(input[0], input[1], input[2]);
      continue;
    }
    const uint16_t grey =
        Mix(input[0] << 8 | input[1], input[2] << 8 | input[3], input[4] << 8 | input[5]);
    if (wide_) {
      std::memcpy(output + 2 * i, &grey, 2);
    } else {
      output[i] = grey >> 8;
    }
  }
}

}  // namespace ortops::codecs
