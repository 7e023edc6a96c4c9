#include <algorithm>
#include <cstring>
#include <vector>

#include "core/codecs/formats.h"
#include "core/codecs/inflate.h"
#include "core/codecs/png_chunks.h"
#include "core/codecs/png_colours.h"
#include "core/codecs/png_filters.h"

namespace ortops::codecs {
namespace {

// The pixels of one interlacing pass, or of the whole image.
struct Pass {
  int64_t top, left, down, across;
  int64_t height = 0, width = 0, row_bytes = 0;
};

constexpr Pass kWhole[] = {{0, 0, 1, 1}};
constexpr Pass kInterlaced[] = {{0, 0, 8, 8}, {0, 4, 8, 8}, {4, 0, 8, 4}, {0, 2, 4, 4},
                                {2, 0, 4, 2}, {0, 1, 2, 2}, {1, 0, 2, 1}};

// Rows that are unfiltered together and then converted, while they are in the cache.
constexpr int64_t kBandRows = 32;
// The most bytes that one byte of a deflate stream can stand for.
constexpr size_t kMostInflation = 1032;

template <int kBytes>
void SpreadPixels(const uint8_t* input, int64_t count, int64_t step, uint8_t* output) {
  for (int64_t i = 0; i < count; ++i) {
    std::memcpy(output + i * step * kBytes, input + i * kBytes, kBytes);
  }
}

constexpr std::array kSpreadBySize = {SpreadPixels<1>, SpreadPixels<2>, SpreadPixels<3>,
                                      SpreadPixels<4>, SpreadPixels<5>, SpreadPixels<6>,
                                      SpreadPixels<7>, SpreadPixels<8>};

class PngDecoder final : public Decoder {
 public:
  PngDecoder(std::string_view data, const DecodeOptions& options)
      : file_("PNG", data), chunks_(file_), wide_(options.wide) {
    const int stored = chunks_.colour_type == PngChunks::kPalette
                           ? 3 + !chunks_.transparency.empty()
                           : chunks_.samples();
    layout_ = {.height = chunks_.height,
               .width = chunks_.width,
               .channels = options.channels ? options.channels : stored,
               .samples = chunks_.bits == 16 && wide_ ? Samples::kWords : Samples::kBytesTimes257};
    for (Pass pass : chunks_.interlaced ? std::span<const Pass>(kInterlaced) : kWhole) {
      pass.height = (chunks_.height - pass.top + pass.down - 1) / pass.down;
      pass.width = (chunks_.width - pass.left + pass.across - 1) / pass.across;
      pass.row_bytes = (pass.width * pixel_bits() + 7) / 8;
      if (pass.height == 0 || pass.width == 0) continue;
      passes_.push_back(pass);
      filtered_bytes_ += pass.height * (pass.row_bytes + 1);
    }
    file_.Check(filtered_bytes_ <= kMostInflation * data.size(), kDamagedPixels);
  }

 private:
  int pixel_bits() const { return chunks_.samples() * chunks_.bits; }

  FilteredRows Rows(const Pass& pass, const uint8_t* data, int64_t count) const {
    return {data, count, pass.row_bytes, std::max(pixel_bits() / 8, 1)};
  }

  void Read(uint8_t* pixels, const Threads& threads) override {
    const auto filtered = Inflate(chunks_.pixel_data, filtered_bytes_, threads);
    file_.Check(filtered != nullptr, kDamagedPixels);
    PngColours colours(chunks_, static_cast<int>(layout_.channels), wide_);
    const uint8_t* data = filtered.get();
    for (const Pass& pass : passes_) {
      std::vector<uint8_t> above(pass.row_bytes);
      if (colours.is_identity() && !chunks_.interlaced) {
        Unfilter(Rows(pass, data, pass.height), above.data(), pixels);
      } else {
        ReadInBands(pass, data, above, colours, pixels);
      }
      data += pass.height * (pass.row_bytes + 1);
    }
  }

  void ReadInBands(const Pass& pass, const uint8_t* data, std::span<uint8_t> above,
                   PngColours& colours, uint8_t* pixels) const {
    const int pixel_bytes = colours.pixel_bytes();
    std::vector<uint8_t> band(std::min(kBandRows, pass.height) * pass.row_bytes);
    std::vector<uint8_t> dense(pass.across > 1 ? pass.width * pixel_bytes : 0);
    for (int64_t first = 0; first < pass.height; first += kBandRows) {
      const int64_t count = std::min(kBandRows, pass.height - first);
      Unfilter(Rows(pass, data + first * (pass.row_bytes + 1), count), above.data(), band.data());
      std::copy_n(&band[(count - 1) * pass.row_bytes], pass.row_bytes, above.data());
      for (int64_t i = 0; i < count; ++i) {
        const int64_t y = pass.top + (first + i) * pass.down;
        uint8_t* const row = pixels + (y * layout_.width + pass.left) * pixel_bytes;
        colours.Convert(&band[i * pass.row_bytes], pass.width, dense.empty() ? row : dense.data());
        if (dense.empty()) continue;
        kSpreadBySize[pixel_bytes - 1](dense.data(), pass.width, pass.across, row);
      }
    }
  }

  File file_;
  PngChunks chunks_;
  bool wide_;
  std::vector<Pass> passes_;
  size_t filtered_bytes_ = 0;
};

}  // namespace

std::unique_ptr<Decoder> OpenPng(std::string_view data, const DecodeOptions& options) {
  return std::make_unique<PngDecoder>(data, options);
}

}  // namespace ortops::codecs
