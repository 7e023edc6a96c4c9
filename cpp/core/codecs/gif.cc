#include <algorithm>
#include <cstring>
#include <utility>
#include <vector>

#include "core/codecs/file.h"
#include "core/codecs/formats.h"
#include "core/codecs/lzw.h"
#include "core/codecs/pixel_rows.h"
#include "generated/max_image_frames.h"

namespace ortops::codecs {
namespace {

constexpr int kToBackground = 2, kToPrevious = 3;
constexpr uint8_t kHasPalette = 0x80, kIsInterlaced = 0x40, kControlLabel = 0xf9;

struct Frame {
  int64_t left = 0, top = 0, width = 0, height = 0;
  bool interlaced = false;
  std::string_view palette;
  int transparent = -1;
  int disposal = 0;
  int code_bits = 0;
  std::string_view blocks;

  // Where row `y` is stored. Interlacing starts with every 8th row, and then halves the gaps.
  int64_t StoredRow(int64_t y) const {
    if (!interlaced) return y;
    if (y % 8 == 0) return y / 8;
    const int64_t step = 2 * (y & -y);
    return (height + step - 1) / step + y / step;
  }
};

class GifDecoder final : public Decoder {
 public:
  GifDecoder(std::string_view data, const DecodeOptions& options) : file_("GIF", data) {
    file_.CheckChannels(options.channels, {0, 3});
    const std::string_view header = file_.Take(13);
    ReadFrames(ReadPalette(header[10]), options.all_frames ? kMaxImageFrames + 1 : 1);
    file_.Check(!frames_.empty(), "it has no frame");
    const Frame& first = frames_[0];
    layout_ = {
        .frames = std::ssize(frames_),
        .height = std::max<int64_t>(LittleEndian(header.substr(8, 2)), first.top + first.height),
        .width = std::max<int64_t>(LittleEndian(header.substr(6, 2)), first.left + first.width),
        .channels = 3,
        .animatable = true};
    file_.CheckSize(layout_.height, layout_.width, layout_.frames);
    // Frames that reach beyond the screen are decompressed whole.
    file_.CheckSize(std::max(layout_.height, std::ranges::max(frames_, {}, &Frame::height).height),
                    std::max(layout_.width, std::ranges::max(frames_, {}, &Frame::width).width),
                    layout_.frames);
  }

 private:
  std::string_view ReadPalette(uint8_t flags) {
    return file_.Take(flags & kHasPalette ? 6 << (flags & 7) : 0);
  }

  std::string_view ReadBlocks() {
    const size_t start = file_.position();
    while (const uint8_t length = file_.TakeByte()) file_.Take(length);
    return file_.data().substr(start, file_.position() - start);
  }

  void ReadFrames(std::string_view shared_palette, size_t most) {
    Frame frame;
    // Many files lack the closing semicolon.
    while (frames_.size() < most && !file_.at_end()) {
      const uint8_t kind = file_.TakeByte();
      if (kind == ';') return;
      file_.Check(kind == '!' || kind == ',', "a block has the type ", kind);
      if (kind == '!') {
        const uint8_t label = file_.TakeByte();
        const std::string_view blocks = ReadBlocks();
        if (label != kControlLabel || blocks.size() != 6) continue;
        frame.transparent = blocks[1] & 1 ? Bytes(blocks)[4] : -1;
        frame.disposal = blocks[1] >> 2 & 7;
        continue;
      }
      for (int64_t* field : {&frame.left, &frame.top, &frame.width, &frame.height}) {
        *field = LittleEndian(file_.Take(2));
      }
      const uint8_t flags = file_.TakeByte();
      frame.interlaced = flags & kIsInterlaced;
      frame.palette = flags & kHasPalette ? ReadPalette(flags) : shared_palette;
      frame.code_bits = file_.TakeByte();
      frame.blocks = ReadBlocks();
      file_.Check(!frame.palette.empty(), "a frame has no palette");
      file_.Check(frame.code_bits <= 8, "a frame has indices of ", frame.code_bits, " bits");
      frames_.push_back(std::exchange(frame, {}));
    }
  }

  // Calls `body(y, offset, count)` for the part of each of a frame's rows that is on the screen.
  template <class Body>
  void ForVisibleRows(const Frame& frame, const Body& body) const {
    const int64_t count = std::min(frame.width, layout_.width - frame.left);
    for (int64_t y = 0; count > 0 && y < std::min(frame.height, layout_.height - frame.top); ++y) {
      body(y, 3 * ((frame.top + y) * layout_.width + frame.left), count);
    }
  }

  void Draw(const Frame& frame, const uint8_t* indices, uint8_t* image) const {
    const int colours = static_cast<int>(frame.palette.size() / 3), clear = frame.transparent;
    Palette palette = {};
    for (int i = 0; i < colours; ++i) std::memcpy(&palette[i], &frame.palette[3 * i], 3);
    ForVisibleRows(frame, [&](int64_t y, int64_t offset, int64_t count) {
      const uint8_t* const row = indices + frame.StoredRow(y) * frame.width;
      uint8_t highest = 0;
      for (int64_t x = 0; x < count; ++x) {
        highest = std::max<uint8_t>(highest, row[x] == clear ? 0 : row[x]);
      }
      file_.Check(highest < colours, "a pixel is outside its palette");
      uint8_t* pixel = image + offset;
      if (clear < 0) return LookUpPixels(row, count, palette, 3, pixel);
      for (int64_t x = 0; x < count; ++x, pixel += 3) {
        std::memmove(pixel, row[x] == clear ? pixel : palette[row[x]].data(), 3);
      }
    });
  }

  void Read(uint8_t* pixels, const Threads& threads) override {
    // Frames decompress independently, but each is drawn over those before it.
    std::vector<int64_t> starts = {0};
    for (const Frame& frame : frames_) {
      starts.push_back(starts.back() + frame.height * frame.width + kLzwSlack);
    }
    const auto indices = std::make_unique_for_overwrite<uint8_t[]>(starts.back());
    const double nanoseconds = 3.0 * file_.position() / layout_.frames;
    threads.For(layout_.frames, nanoseconds, [&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i) {
        const Frame& frame = frames_[i];
        const auto count = static_cast<uint32_t>(frame.height * frame.width);
        file_.Check(DecompressLzw(frame.blocks, frame.code_bits, count, &indices[starts[i]]),
                    kDamagedPixels);
      }
    });
    const int64_t image_bytes = layout_.size() / layout_.frames;
    std::fill_n(pixels, image_bytes, 0);
    for (int64_t i = 0; i < layout_.frames; ++i, pixels += image_bytes) {
      const Frame& frame = frames_[i];
      uint8_t* const next = i + 1 < layout_.frames ? pixels + image_bytes : nullptr;
      if (next && frame.disposal == kToPrevious) std::copy_n(pixels, image_bytes, next);
      Draw(frame, &indices[starts[i]], pixels);
      if (!next || frame.disposal == kToPrevious) continue;
      std::copy_n(pixels, image_bytes, next);
      if (frame.disposal != kToBackground) continue;
      ForVisibleRows(frame, [&](int64_t, int64_t offset, int64_t count) {
        std::fill_n(next + offset, 3 * count, 0);
      });
    }
  }

  File file_;
  std::vector<Frame> frames_;
};

}  // namespace

std::unique_ptr<Decoder> OpenGif(std::string_view data, const DecodeOptions& options) {
  return std::make_unique<GifDecoder>(data, options);
}

}  // namespace ortops::codecs
