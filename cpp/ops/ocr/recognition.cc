#include "core/geometry/line_batches.h"
#include "generated/OCRIdentifyPreHandle.h"
#include "generated/OCRRecognitionPreHandle.h"
#include "generated/max_sampled_side.h"
#include "ops/ocr/arguments.h"

namespace ortops {
namespace {

PackedImages ReadImages(const Tensor& data, const Tensor& offsets, const Tensor& shapes,
                        Layout layout) {
  Require(shapes.shape()[1] == 3, "imgs_size must have 3 columns, got ", shapes.shape()[1]);
  return {data.as<uint8_t>(), offsets.as<int32_t>(), shapes.as<int32_t>(), layout};
}

ImageBatch AllocateBatch(const Output& output, int64_t count, ImageSize size, Layout layout) {
  CheckResultBytes(count, size.bytes());
  return {output.Allocate<uint8_t>(Shape{count}.Append(size.ShapeIn(layout).sizes())).data(), size,
          layout};
}

int64_t CheckedSide(std::string_view name, int64_t side) {
  Require(side <= kMaxSampledSide, "attribute ", name, " must be at most ", kMaxSampledSide,
          ", got ", side);
  return side;
}

void CheckLength(std::string_view name, const Tensor& values, const PackedImages& images) {
  Require(values.size() == images.size(), name, " must have the length of imgs_offset, ",
          images.size(), ", got ", values.size());
}

}  // namespace

OCRIdentifyPreHandle::Kernel OCRIdentifyPreHandle::Load(const Attrs& attrs, const Node&) {
  Require(attrs.size.size() == 2, "attribute size must hold a height and a width, got ",
          attrs.size.size(), " values");
  const ImageSize size = {CheckedSide("size", attrs.size[0]), CheckedSide("size", attrs.size[1])};
  return [size, layout = ReadLayout(attrs.data_format)](const Inputs& in, const Outputs& out,
                                                        const Threads& threads) {
    const PackedImages images = ReadImages(in.imgs_data, in.imgs_offset, in.imgs_size, layout);
    StretchLines(images, AllocateBatch(out.resized_imgs, images.size(), size, layout), threads);
  };
}

OCRRecognitionPreHandle::Kernel OCRRecognitionPreHandle::Load(const Attrs& attrs, const Node&) {
  const PieceSettings settings = {
      .height = CheckedSide("piece_height", attrs.piece_height),
      .width = CheckedSide("piece_width", attrs.piece_width),
      .overlap = attrs.piece_overlap,
      .batch_size = attrs.batch_size,
      .filler = attrs.pad_mode == "ZERO" ? Filler::kZero : Filler::kLastColumn,
  };
  Require(settings.overlap == 0 || settings.overlap < settings.width,
          "attribute piece_overlap must be 0 or less than piece_width, ", settings.width, ", got ",
          settings.overlap);
  return [settings, layout = ReadLayout(attrs.data_format)](const Inputs& in, const Outputs& out,
                                                            const Threads& threads) {
    const PackedImages images = ReadImages(in.imgs_data, in.imgs_offset, in.imgs_size, layout);
    CheckLength("langs", in.langs, images);
    CheckLength("langs_score", in.langs_score, images);
    const LinePieces pieces(images, in.langs.as<int32_t>(), settings);
    const int64_t rows = pieces.rows();
    pieces.Describe(out.imgs_relation.Allocate<int32_t>({rows}),
                    out.imgs_lang.Allocate<int32_t>({rows / settings.batch_size}),
                    out.imgs_piece_fillers.Allocate<int32_t>({rows}));
    pieces.Write(AllocateBatch(out.imgs, rows, pieces.piece_size(), layout), threads);
  };
}

}  // namespace ortops
