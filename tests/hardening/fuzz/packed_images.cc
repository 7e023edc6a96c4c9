#include "core/geometry/line_batches.h"
#include "fuzzing.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace ortops;
  FuzzedDataProvider input(data, size);
  const auto upto = [&](int64_t least, int64_t most) {
    return input.ConsumeIntegralInRange(least, most);
  };
  const Layout layout = input.ConsumeBool() ? Layout::kNHWC : Layout::kNCHW;
  const size_t count = upto(0, 3);
  const auto offsets = DrawNumbers<int32_t>(input, count),
             shapes = DrawNumbers<int32_t>(input, 3 * count);
  const auto languages = DrawNumbers<int32_t>(input, count);
  const std::vector<uint8_t> bytes(upto(0, 255));
  const int64_t width = upto(0, 20);
  const PieceSettings settings = {upto(1, 4), width, upto(0, std::max<int64_t>(width - 1, 0)),
                                  upto(1, 3),
                                  input.ConsumeBool() ? Filler::kZero : Filler::kLastColumn};
  Accepts([&] {
    const LinePieces pieces(PackedImages(bytes, offsets, shapes, layout), languages, settings);
    if (pieces.rows() * pieces.piece_size().bytes() > 2000) return;
    std::vector<int32_t> relation(pieces.rows()), batches(pieces.rows() / settings.batch_size),
        fillers(relation);
    pieces.Describe(relation, batches, fillers);
    std::vector<uint8_t> result(pieces.rows() * pieces.piece_size().bytes());
    pieces.Write({result.data(), pieces.piece_size(), layout}, {});
  });
  return 0;
}
