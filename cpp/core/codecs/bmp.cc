#include <algorithm>
#include <array>
#include <bit>
#include <optional>
#include <string>
#include <vector>

#include "core/codecs/file.h"
#include "core/codecs/formats.h"
#include "core/codecs/pixel_rows.h"

namespace ortops::codecs {
namespace {

enum Compression : uint32_t { kPlain, kRuns8, kRuns4, kBitFields, kAlphaBitFields = 6 };

constexpr size_t kOs2HeaderSize = 12, kWindowsHeaderSize = 40, kLargestHeaderSize = 124;

// The bits of red, green, blue and alpha in a pixel.
using Masks = std::array<uint32_t, 4>;

bool IsSupported(uint32_t compression, int bits) {
  switch (compression) {
    case kPlain:
      return bits == 24 || (bits <= 32 && std::has_single_bit<unsigned>(bits));
    case kRuns8:
      return bits == 8;
    case kRuns4:
      return bits == 4;
    case kBitFields:
      return bits == 16 || bits == 24 || bits == 32;
    default:
      return compression == kAlphaBitFields && (bits == 16 || bits == 32);
  }
}

// Scales one channel's bits to a byte.
class BitField {
 public:
  BitField(uint32_t mask, uint8_t absent)
      : shift_(mask ? std::countr_zero(mask) : 0), top_(mask >> shift_), levels_{absent} {
    for (uint32_t level = 1; level <= std::min(top_, 255u); ++level) levels_[level] = Scale(level);
  }

  uint8_t operator()(uint32_t pixel) const {
    const uint32_t level = pixel >> shift_ & top_;
    return top_ < 256 ? levels_[level] : Scale(level);
  }

 private:
  uint8_t Scale(uint64_t level) const { return level * 255 / top_; }

  int shift_;
  uint32_t top_;
  std::array<uint8_t, 256> levels_;
};

template <int kBytes>
void ExtractFields(const uint8_t* row, int64_t pixels, std::span<const BitField> fields,
                   uint8_t* output) {
  for (int64_t x = 0; x < pixels; ++x, row += kBytes) {
    const uint32_t pixel = LittleEndian({reinterpret_cast<const char*>(row), kBytes});
    for (const BitField& field : fields) *output++ = field(pixel);
  }
}

class BmpDecoder final : public Decoder {
 public:
  BmpDecoder(std::string_view data, const DecodeOptions& options) : file_("BMP", data) {
    file_.CheckChannels(options.channels, {0, 3, 4});
    const size_t offset = LittleEndian(file_.Take(14).substr(10));
    const size_t header_size = LittleEndian(file_.Take(4));
    const bool is_os2 = header_size == kOs2HeaderSize;
    file_.Check(is_os2 || (header_size >= 16 && header_size <= kLargestHeaderSize),
                "its header has ", header_size, " bytes");
    std::string header(file_.Take(header_size - 4));
    const auto field = [&](size_t at, size_t size) {
      return LittleEndian(std::string_view(header).substr(std::min(at, header.size()), size));
    };
    const int64_t width = static_cast<int32_t>(field(0, is_os2 ? 2 : 4));
    const int64_t height = static_cast<int32_t>(is_os2 ? field(2, 2) : field(4, 4));
    bits_ = static_cast<int>(field(is_os2 ? 6 : 10, 2));
    const uint32_t compression = field(12, 4);
    Require(IsSupported(compression, bits_), "a BMP with ", bits_, " bits and the compression ",
            compression, " is not supported");
    file_.CheckSize(std::abs(height), width);
    is_top_down_ = height < 0;
    has_runs_ = compression == kRuns8 || compression == kRuns4;
    int stored_channels = 0;
    if (bits_ <= 8) {
      stored_channels = ReadPalette(field(28, 4), is_os2 ? 3 : 4, offset);
    } else {
      if (compression != kPlain && header_size == kWindowsHeaderSize) {
        header += file_.Take(compression == kBitFields ? 12 : 16);
      }
      masks_ = {field(36, 4), field(40, 4), field(44, 4), field(48, 4)};
      if (compression == kPlain || masks_ == Masks{}) {
        masks_ = bits_ == 16 ? Masks{0x7c00, 0x3e0, 0x1f, 0}
                             : Masks{0xff0000, 0xff00, 0xff, bits_ == 32 ? 0xff000000 : 0};
      }
      stored_channels = bits_ == 32 || masks_[3] ? 4 : 3;
    }
    layout_ = {.height = std::abs(height),
               .width = width,
               .channels = options.channels ? options.channels : stored_channels};
    file_.Check(offset == 0 || offset >= file_.position(), "its pixels start inside its header");
    if (offset > 0) file_.Take(offset - file_.position());
    if (has_runs_) return;
    // The last row may lack its padding.
    stride_ = (width * bits_ + 31) / 32 * 4;
    rows_ = Bytes(file_.Take((layout_.height - 1) * stride_ + (width * bits_ + 7) / 8));
  }

 private:
  // Returns 1 if all colours are grey, else 3.
  int ReadPalette(size_t declared, size_t entry_bytes, size_t pixel_offset) {
    const size_t most = size_t{1} << bits_;
    size_t count = declared > 0 ? std::min(declared, most) : most;
    if (pixel_offset >= file_.position()) {
      count = std::min(count, (pixel_offset - file_.position()) / entry_bytes);
    }
    const uint8_t* entry = Bytes(file_.Take(count * entry_bytes));
    bool is_grey = true;
    for (size_t i = 0; i < most; ++i) {
      // Without a palette, the indices are grey levels.
      const auto level = static_cast<uint8_t>(count == 0 ? i * 255 / (most - 1) : 0);
      palette_[i] = {level, level, level, 255};
      if (i >= count) continue;
      palette_[i] = {entry[2], entry[1], entry[0], 255};
      is_grey &= entry[0] == entry[1] && entry[0] == entry[2];
      entry += entry_bytes;
    }
    return is_grey ? 1 : 3;
  }

  // Pixels that the runs skip have the index 0, and those beyond a row's end are dropped.
  std::vector<uint8_t> ExpandRuns() {
    const int64_t height = layout_.height, width = layout_.width;
    std::vector<uint8_t> indices;
    for (int64_t y = 0, x = 0; y < height && (y < height - 1 || x < width);) {
      const uint8_t repeats = file_.TakeByte(), value = file_.TakeByte();
      if (repeats > 0 || value > 2) {
        const int count = repeats > 0 ? repeats : value;
        const uint8_t* const literal =
            repeats > 0 ? nullptr : Bytes(file_.Take((count * bits_ + 15) / 16 * 2));
        indices.resize((y + 1) * width);
        for (int i = 0; i < std::min<int64_t>(count, width - x); ++i) {
          const uint8_t byte = literal ? literal[i * bits_ / 8] : value;
          indices[y * width + x + i] = bits_ == 8 ? byte : i % 2 ? byte & 15 : byte >> 4;
        }
        x += count;
      } else if (value == 0) {
        x = 0;
        ++y;
      } else if (value == 1) {
        break;
      } else {
        x += file_.TakeByte();
        y += file_.TakeByte();
      }
    }
    indices.resize(height * width);
    return indices;
  }

  // Nothing unless each channel that is wanted is a whole byte of the pixel.
  std::optional<ByteShuffle> AsShuffle() const {
    std::vector<int> sources;
    for (const uint32_t mask : std::span(masks_).first(layout_.channels)) {
      const int byte = std::countr_zero(mask) / 8;
      const bool is_byte = byte < bits_ / 8 && mask == 255u << 8 * byte;
      if (!is_byte && !(mask == 0 && sources.size() == 3)) return std::nullopt;
      sources.push_back(is_byte ? byte : ByteShuffle::kOpaque);
    }
    return ByteShuffle(bits_ / 8, sources);
  }

  void Read(uint8_t* pixels, const Threads& threads) override {
    const int64_t width = layout_.width, row_bytes = width * layout_.channels;
    const auto channels = static_cast<int>(layout_.channels);
    std::vector<uint8_t> expanded;
    if (has_runs_) {
      expanded = ExpandRuns();
      rows_ = expanded.data();
      stride_ = width;
      bits_ = 8;
    }
    const std::optional<ByteShuffle> shuffle = bits_ > 8 ? AsShuffle() : std::nullopt;
    std::vector<BitField> fields;
    for (int i = 0; bits_ > 8 && !shuffle && i < channels; ++i) {
      fields.emplace_back(masks_[i], i == 3 ? 255 : 0);
    }
    threads.For(
        layout_.height, (shuffle ? 0.05 : 0.3) * row_bytes, [&](int64_t begin, int64_t end) {
          std::vector<uint8_t> indices(bits_ < 8 ? width : 0);
          for (int64_t y = begin; y < end; ++y) {
            const uint8_t* const row =
                rows_ + (is_top_down_ ? y : layout_.height - 1 - y) * stride_;
            uint8_t* const output = pixels + y * row_bytes;
            if (shuffle) {
              (*shuffle)(row, width, output);
            } else if (bits_ > 8) {
              constexpr std::array kBySize = {ExtractFields<2>, ExtractFields<3>, ExtractFields<4>};
              kBySize[bits_ / 8 - 2](row, width, fields, output);
            } else {
              if (bits_ < 8) UnpackSamples(row, width, bits_, indices.data());
              LookUpPixels(bits_ < 8 ? indices.data() : row, width, palette_, channels, output);
            }
          }
        });
  }

  File file_;
  int bits_;
  bool is_top_down_;
  bool has_runs_;
  Palette palette_ = {};
  Masks masks_ = {};
  const uint8_t* rows_ = nullptr;
  int64_t stride_ = 0;
};

}  // namespace

std::unique_ptr<Decoder> OpenBmp(std::string_view data, const DecodeOptions& options) {
  return std::make_unique<BmpDecoder>(data, options);
}

}  // namespace ortops::codecs
