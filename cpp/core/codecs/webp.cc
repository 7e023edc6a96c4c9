#include <webp/decode.h>
#include <webp/demux.h>

#include <algorithm>

#include "core/codecs/file.h"
#include "core/codecs/formats.h"

namespace ortops::codecs {
namespace {

class WebPDecoder final : public Decoder {
 public:
  WebPDecoder(std::string_view data, const DecodeOptions& options)
      : file_("WebP", data), data_{Bytes(data), data.size()} {
    Require(!options.wide, "dtype must be uint8 for a WebP");
    file_.Take(LittleEndian(file_.Take(8).substr(4)));
    if (data.size() >= 30 && data.substr(12, 4) == "VP8X") {
      file_.CheckSize(LittleEndian(data.substr(27, 3)) + 1, LittleEndian(data.substr(24, 3)) + 1);
    }
    WebPBitstreamFeatures features;
    file_.Check(WebPGetFeatures(data_.bytes, data_.size, &features) == VP8_STATUS_OK,
                kDamagedPixels);
    is_animated_ = features.has_animation;
    const int channels = is_animated_ || features.has_alpha ? 4 : 3;
    file_.CheckChannels(options.channels, {0, channels});
    layout_ = {.frames = is_animated_ && options.all_frames ? CountFrames() : 1,
               .height = features.height,
               .width = features.width,
               .channels = channels,
               .animatable = true};
    file_.CheckSize(layout_.height, layout_.width, layout_.frames);
  }

 private:
  int64_t CountFrames() const {
    const std::unique_ptr<WebPDemuxer, decltype(&WebPDemuxDelete)> demuxer(WebPDemux(&data_),
                                                                           WebPDemuxDelete);
    file_.Check(demuxer != nullptr, kDamagedPixels);
    return WebPDemuxGetI(demuxer.get(), WEBP_FF_FRAME_COUNT);
  }

  void Read(uint8_t* pixels, const Threads&) override {
    if (is_animated_) return ReadAnimation(pixels);
    const auto decode = layout_.channels == 3 ? WebPDecodeRGBInto : WebPDecodeRGBAInto;
    const auto row_bytes = static_cast<int>(layout_.width * layout_.channels);
    file_.Check(decode(data_.bytes, data_.size, pixels, layout_.size(), row_bytes), kDamagedPixels);
  }

  void ReadAnimation(uint8_t* pixels) const {
    const std::unique_ptr<WebPAnimDecoder, decltype(&WebPAnimDecoderDelete)> animation(
        WebPAnimDecoderNew(&data_, nullptr), WebPAnimDecoderDelete);
    for (int64_t frame = 0; frame < layout_.frames; ++frame) {
      uint8_t* canvas = nullptr;
      int timestamp = 0;
      file_.Check(animation && WebPAnimDecoderGetNext(animation.get(), &canvas, &timestamp),
                  kDamagedPixels);
      pixels = std::copy_n(canvas, layout_.size() / layout_.frames, pixels);
    }
  }

  File file_;
  WebPData data_;
  bool is_animated_;
};

}  // namespace

std::unique_ptr<Decoder> OpenWebP(std::string_view data, const DecodeOptions& options) {
  return std::make_unique<WebPDecoder>(data, options);
}

}  // namespace ortops::codecs
