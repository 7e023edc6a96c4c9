#pragma once

#include "core/geometry/images.h"
#include "core/threads.h"

namespace ortops {

// How a page is fitted to a text detector.
class DetectorInput {
 public:
  DetectorInput(const ColourImage<const uint8_t>& page, bool keep_aspect_ratio);

  // The resized page, and the same with its padding.
  ImageSize content() const { return content_; }
  ImageSize canvas() const { return canvas_; }

  void Write(uint8_t* data, const Threads& threads) const;

 private:
  ColourImage<const uint8_t> page_;
  ImageSize content_, canvas_;
};

}  // namespace ortops
