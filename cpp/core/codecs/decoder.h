// Image files to pixels. Opening a file checks its header and the limits, and allocates no pixels.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

#include "core/threads.h"

namespace ortops::codecs {

struct JpegOptions {
  int ratio = 1;
  bool accurate_dct = false;
  bool fancy_upscaling = true;
  bool recover = false;
  float acceptable_fraction = 1;
};

struct DecodeOptions {
  // 0 takes the file's own.
  int channels = 0;
  // Whether the samples are wanted as uint16 or float.
  bool wide = false;
  bool all_frames = true;
  JpegOptions jpeg = {};
};

// How a format's samples become uint16, which TensorFlow does in more than one way.
enum class Samples { kBytesTimes256, kBytesTimes257, kWords };

struct ImageLayout {
  int64_t frames = 1;
  int64_t height = 0;
  int64_t width = 0;
  int64_t channels = 0;
  // Whether the format has frames, even if this file has only one.
  bool animatable = false;
  Samples samples = Samples::kBytesTimes256;

  int64_t size() const { return frames * height * width * channels; }
};

class Decoder {
 public:
  // `file` must outlive the decoder.
  static std::unique_ptr<Decoder> Open(std::string_view file, const DecodeOptions& options);
  virtual ~Decoder() = default;

  const ImageLayout& layout() const { return layout_; }

  // Writes `layout().size()` samples. Call one of them, once: the first unless `wide` was set.
  void Decode(uint8_t* pixels, const Threads& threads) { Read(pixels, threads); }
  void Decode(uint16_t* pixels, const Threads& threads);
  void Decode(float* pixels, const Threads& threads);

 protected:
  // Writes bytes or native words, as `layout_.samples` says.
  virtual void Read(uint8_t* pixels, const Threads& threads) = 0;

  ImageLayout layout_;
};

}  // namespace ortops::codecs
