#include "core/codecs/png_colours.h"

#include <bit>
#include <cstring>

namespace ortops::codecs {

static_assert(std::endian::native == std::endian::little);

PngColours::PngColours(const PngChunks& chunks, int channels, bool wide)
    : chunks_(chunks), channels_(channels), sample_bytes_(chunks.bits == 16 && wide ? 2 : 1) {
  const int samples = chunks.samples(), stored_bytes = chunks.bits / 8;
  const bool has_palette = chunks.colour_type == PngChunks::kPalette;
  is_identity_ = chunks.bits == 8 && !has_palette && channels == samples;
  if (channels == 1 && (has_palette || samples > 2)) grey_.emplace(chunks, wide);
  if (samples == 1 && chunks.bits <= 8) {
    FillPalette();
    return;
  }
  std::vector<int> sources;
  for (int channel = 0; channel < channels; ++channel) {
    const bool is_alpha = channels % 2 == 0 && channel == channels - 1;
    const int sample = is_alpha ? samples - 1 : samples > 2 ? channel : 0;
    for (int byte = sample_bytes_; byte-- > 0;) {
      sources.push_back(is_alpha && samples % 2 ? ByteShuffle::kOpaque
                                                : sample * stored_bytes + byte);
    }
  }
  shuffle_ = ByteShuffle(samples * stored_bytes, sources);
  for (size_t i = 0; channels == 4 && i < chunks.transparency.size(); i += 2) {
    key_ += chunks.transparency.substr(i + 2 - stored_bytes, stored_bytes);
  }
}

void PngColours::FillPalette() {
  Palette& palette = palette_.emplace();
  const std::string_view alpha = chunks_.transparency;
  const size_t top = (1 << chunks_.bits) - 1;
  for (size_t index = 0; index <= top; ++index) {
    std::array<uint8_t, 4> colour = {0, 0, 0, 255};
    if (chunks_.colour_type == PngChunks::kGrey) {
      colour[0] = colour[1] = colour[2] = index * 255 / top;
      if (!alpha.empty() && (BigEndian(alpha) & top) == index) colour[3] = 0;
    } else if (3 * index < chunks_.palette.size()) {
      std::memcpy(colour.data(), &chunks_.palette[3 * index], 3);
      if (index < alpha.size()) colour[3] = alpha[index];
    }
    palette[index] = colour;
    if (grey_) grey_->Convert(colour.data(), 1, 4, palette[index].data());
  }
}

void PngColours::ClearKeyedAlpha(const uint8_t* row, int64_t pixels, uint8_t* output) const {
  for (int64_t i = 0; i < pixels; ++i, row += key_.size()) {
    if (row[0] == Bytes(key_)[0] && std::memcmp(row, key_.data(), key_.size()) == 0) {
      std::memset(output + (4 * i + 3) * sample_bytes_, 0, sample_bytes_);
    }
  }
}

void PngColours::Convert(const uint8_t* row, int64_t pixels, uint8_t* output) {
  if (palette_) {
    if (chunks_.bits < 8) {
      indices_.resize(pixels);
      UnpackSamples(row, pixels, chunks_.bits, indices_.data());
      row = indices_.data();
    }
    LookUpPixels(row, pixels, *palette_, channels_, output);
  } else if (grey_) {
    grey_->Convert(row, pixels, chunks_.samples(), output);
  } else {
    shuffle_(row, pixels, output);
    if (!key_.empty()) ClearKeyedAlpha(row, pixels, output);
  }
}

}  // namespace ortops::codecs
