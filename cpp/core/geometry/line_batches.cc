#include "core/geometry/line_batches.h"

#include <algorithm>
#include <cstring>
#include <memory>

#include "core/error.h"
#include "generated/max_sampled_side.h"

namespace ortops {
namespace {

// Calls `write(i, threads)` for each line. The pool goes to the lines, or else to the only one.
template <class Write>
void ForEachLine(int64_t count, int64_t total_bytes, const Threads& threads, const Write& write) {
  if (count == 0) return;
  if (count == 1) return write(0, threads);
  const double nanoseconds = 500 + 0.15 * static_cast<double>(total_bytes / count);
  threads.For(count, nanoseconds, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) write(i, Threads());
  });
}

void CopyColumns(const ColourImage<uint8_t>& line, int64_t first, int64_t columns,
                 const ColourImage<uint8_t>& piece) {
  for (int64_t i = 0; i < line.planes(); ++i) {
    const ImageView<uint8_t> from = line.Plane(i), to = piece.Plane(i);
    for (int64_t y = 0; y < to.height; ++y) {
      std::memcpy(to.Row(y), from.Pixel(y, first), columns * to.channels);
    }
  }
}

}  // namespace

void StretchLines(const PackedImages& images, const ImageBatch& result, const Threads& threads) {
  ForEachLine(
      images.size(), images.size() * result.size.bytes(), threads,
      [&](int64_t i, const Threads& own) { ResizeInto(images[i], result.size, result[i], own); });
}

LinePieces::LinePieces(const PackedImages& images, std::span<const int32_t> languages,
                       const PieceSettings& settings)
    : images_(images), settings_(settings) {
  int64_t longest = 1;
  lines_.reserve(images.size());
  for (int64_t i = 0; i < images.size(); ++i) {
    const int64_t width =
        ScaledLength(images[i].size.width, settings.height, images[i].size.height);
    Require(width <= kMaxSampledSide, "image ", i, " would be ", width,
            " wide, which is above the limit of ", kMaxSampledSide);
    lines_.push_back({static_cast<int32_t>(i), languages[i], width});
    longest = std::max(longest, width);
  }
  if (settings.width == 0) settings_.width = RoundUp(longest, 8);

  std::ranges::stable_sort(lines_, {}, &Line::language);
  for (auto line = lines_.begin(); line != lines_.end(); ++line) {
    line->first_row = rows_;
    line->pieces =
        1 + RoundUp(std::max<int64_t>(line->width - settings_.width, 0), Step()) / Step();
    rows_ += line->pieces;
    if (line + 1 == lines_.end() || line[1].language != line->language) {
      line->padding = RoundUp(rows_, settings.batch_size) - rows_;
      rows_ += line->padding;
    }
    CheckResultBytes(rows_, piece_size().bytes());
  }
}

int64_t LinePieces::Columns(const Line& line, int64_t piece) const {
  return std::min(line.width - piece * Step(), settings_.width);
}

void LinePieces::Describe(std::span<int32_t> relation, std::span<int32_t> languages,
                          std::span<int32_t> fillers) const {
  for (const Line& line : lines_) {
    for (int64_t k = 0; k < line.pieces + line.padding; ++k) {
      const int64_t row = line.first_row + k;
      relation[row] = k < line.pieces ? line.image : -1;
      fillers[row] =
          static_cast<int32_t>(settings_.width - (k < line.pieces ? Columns(line, k) : 0));
      languages[row / settings_.batch_size] = line.language;
    }
  }
}

void LinePieces::WriteLine(const Line& line, const ImageBatch& result,
                           const Threads& threads) const {
  const ImageSize size = {settings_.height, line.width};
  const ColourImage<uint8_t> last = result[line.first_row + line.pieces - 1];
  if (line.pieces == 1) {
    ResizeInto(images_[line.image], size, last, threads);
  } else {
    const auto memory = std::make_unique_for_overwrite<uint8_t[]>(size.bytes());
    const ColourImage<uint8_t> whole = {memory.get(), size, result.layout};
    ResizeInto(images_[line.image], size, whole, threads);
    for (int64_t k = 0; k < line.pieces; ++k) {
      CopyColumns(whole, k * Step(), Columns(line, k), result[line.first_row + k]);
    }
  }
  FillColumns(last, Columns(line, line.pieces - 1), settings_.filler);

  const int64_t bytes = result.size.bytes();
  for (int64_t k = 1; k <= line.padding; ++k) {
    if (settings_.filler == Filler::kZero) {
      std::memset(last.data + k * bytes, 0, bytes);
    } else {
      std::memcpy(last.data + k * bytes, last.data, bytes);
    }
  }
}

void LinePieces::Write(const ImageBatch& result, const Threads& threads) const {
  ForEachLine(std::ssize(lines_), rows_ * result.size.bytes(), threads,
              [&](int64_t i, const Threads& own) { WriteLine(lines_[i], result, own); });
}

}  // namespace ortops
