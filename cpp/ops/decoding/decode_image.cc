#include "generated/DecodeImageV3.h"
#include "ops/decoding/options.h"

namespace ortops {

DecodeImageV3::Kernel DecodeImageV3::Load(const Attrs& attrs, const Node&) {
  return [options = DecodeOptionsOf(attrs, attrs.dtype), rank = attrs.rank](
             const Inputs& in, const Outputs& out, const Threads& threads) {
    const auto decoder = codecs::Decoder::Open(in.contents[0], options);
    const codecs::ImageLayout& layout = decoder->layout();
    if (rank == 3) RequireStill(layout);
    Shape shape;
    if (rank == 4 || (rank == 0 && layout.animatable && options.all_frames)) {
      shape.Append(layout.frames);
    }
    shape.Append(layout.height).Append(layout.width).Append(layout.channels);
    Dispatch<uint8_t, uint16_t, float>(out.image.dtype(), [&]<class Sample>(Sample) {
      decoder->Decode(out.image.Allocate<Sample>(shape).data(), threads);
    });
  };
}

}  // namespace ortops
