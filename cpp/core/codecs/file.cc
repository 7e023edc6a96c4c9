#include "core/codecs/file.h"

#include <functional>

#include "core/shape.h"
#include "generated/max_image_frames.h"
#include "generated/max_image_pixels.h"

namespace ortops::codecs {

void File::FailTruncated() const {
  Fail("the ", format_name_, " is truncated after ", data_.size(), " bytes");
}

void File::CheckChannels(int channels, std::initializer_list<int> allowed) const {
  if (std::ranges::find(allowed, channels) != allowed.end()) return;
  Fail("channels must be ", Either(allowed, std::identity()), " for this ", format_name_, ", got ",
       channels);
}

void File::CheckSize(int64_t height, int64_t width, int64_t frames) const {
  Check(height > 0 && width > 0, "its size is ", width, " x ", height);
  Require(frames <= kMaxImageFrames, "the ", format_name_, " has more frames than the limit of ",
          kMaxImageFrames);
  if (Shape{frames, height, width}.Elements() <= kMaxImagePixels) return;
  Fail("the ", format_name_, " has ", frames > 1 ? ToText(frames) + " frames of " : "", width,
       " x ", height, " pixels, above the limit of ", kMaxImagePixels);
}

}  // namespace ortops::codecs
