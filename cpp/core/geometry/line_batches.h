// Text lines made ready for a classifier or a recogniser.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/geometry/images.h"
#include "core/threads.h"

namespace ortops {

// Stretches each image over its place in `result`.
void StretchLines(const PackedImages& images, const ImageBatch& result, const Threads& threads);

struct PieceSettings {
  // `height` and `width` are at most kMaxSampledSide. A width of 0 leaves lines whole.
  int64_t height, width, overlap, batch_size;
  Filler filler;
};

// Lines of one height, cut into pieces and grouped by language into whole batches.
class LinePieces {
 public:
  // Plans the rows, and refuses a result above the limits. `languages` has one for each image.
  LinePieces(const PackedImages& images, std::span<const int32_t> languages,
             const PieceSettings& settings);

  ImageSize piece_size() const { return {settings_.height, settings_.width}; }
  int64_t rows() const { return rows_; }

  // `relation` and `fillers` take a value for each row, and `languages` one for each batch.
  void Describe(std::span<int32_t> relation, std::span<int32_t> languages,
                std::span<int32_t> fillers) const;
  void Write(const ImageBatch& result, const Threads& threads) const;

 private:
  struct Line {
    int32_t image, language;
    int64_t width, first_row = 0, pieces = 0;
    // The rows after the pieces that complete the language's last batch.
    int64_t padding = 0;
  };

  int64_t Step() const { return settings_.width - settings_.overlap; }
  int64_t Columns(const Line& line, int64_t piece) const;
  void WriteLine(const Line& line, const ImageBatch& result, const Threads& threads) const;

  PackedImages images_;
  PieceSettings settings_;
  std::vector<Line> lines_;
  int64_t rows_ = 0;
};

}  // namespace ortops
