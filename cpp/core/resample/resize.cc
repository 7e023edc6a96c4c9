#include "core/resample/resize.h"

#include <cmath>

#include "core/resample/taps.h"

namespace ortops {
namespace {

template <class T, class Value>
void Fill(ImageView<T> result, const Threads& threads, const Value& value) {
  threads.For(result.height, 4.0 * result.row_size(), [&](int64_t begin, int64_t end) {
    for (int64_t y = begin; y < end; ++y) {
      for (int64_t x = 0; x < result.width; ++x) {
        for (int64_t c = 0; c < result.channels; ++c) result.Pixel(y, x)[c] = value(y, x, c);
      }
    }
  });
}

template <class Read>
float Sum(const Taps& taps, int64_t d, bool padded, const Read& read) {
  float sum = 0;
  for (int64_t k = 0; k < taps.count; ++k) {
    if (!padded || taps.Weight(d, k) != 0) sum += read(taps.Source(d, k)) * taps.Weight(d, k);
  }
  return sum;
}

template <class T>
void Blend(ImageView<const T> source, ImageView<T> result, const Taps& rows, const Taps& columns,
           bool rows_first, bool padded, const Threads& threads) {
  Fill(result, threads, [&](int64_t y, int64_t x, int64_t c) -> T {
    const auto down = [&](int64_t j) {
      return Sum(rows, y, padded, [&](int64_t i) { return source.Pixel(i, j)[c]; });
    };
    const auto across = [&](int64_t i) {
      return Sum(columns, x, padded, [&](int64_t j) { return source.Pixel(i, j)[c]; });
    };
    const float sum = rows_first ? Sum(columns, x, padded, down) : Sum(rows, y, padded, across);
    return sizeof(T) == 1 ? std::clamp(std::rint(sum), 0.f, 255.f) : sum;
  });
}

void TwoTaps(ImageView<const float> source, ImageView<float> result, const Taps& rows,
             const Taps& columns, const Threads& threads) {
  Blend(source, result, rows, columns, false, false, threads);
}

void TwoTaps(ImageView<const uint8_t> source, ImageView<uint8_t> result, const Taps& rows,
             const Taps& columns, const Threads& threads) {
  const auto fixed = [](float weight) { return static_cast<int>(std::rint(weight * 2048)); };
  Fill(result, threads, [&](int64_t y, int64_t x, int64_t c) {
    int sum = 2;
    for (int i = 0; i < 2; ++i) {
      int row = 0;
      for (int j = 0; j < 2; ++j) {
        row +=
            source.Pixel(rows.Source(y, i), columns.Source(x, j))[c] * fixed(columns.Weight(x, j));
      }
      sum += fixed(rows.Weight(y, i)) * (row >> 4) >> 16;
    }
    return static_cast<uint8_t>(sum >> 2);
  });
}

template <class T>
void ResizeImage(ImageView<const T> source, ImageView<T> result, Interpolation interpolation,
                 const Threads& threads) {
  const int64_t h = source.height, w = source.width, height = result.height, width = result.width;
  if (interpolation == Interpolation::kNearest || (h == height && w == width)) {
    Blend(source, result, NearestTaps(h, height), NearestTaps(w, width), false, false, threads);
  } else if (interpolation == Interpolation::kCubic) {
    Blend(source, result, CubicTaps(h, height), CubicTaps(w, width), height < h, false, threads);
  } else if (interpolation == Interpolation::kBilinear || (h == 2 * height && w == 2 * width)) {
    TwoTaps(source, result, LinearTaps(h, height, Axis::kRows),
            LinearTaps(w, width, Axis::kColumns), threads);
  } else if (height > h || width > w) {
    TwoTaps(source, result, CoverageTaps(h, height, Axis::kRows),
            CoverageTaps(w, width, Axis::kColumns), threads);
  } else {
    Blend(source, result, MeanTaps(h, height), MeanTaps(w, width), true, true, threads);
  }
}

}  // namespace

void Resize(ImageView<const uint8_t> source, ImageView<uint8_t> result, Interpolation interpolation,
            const Threads& threads) {
  ResizeImage(source, result, interpolation, threads);
}

void Resize(ImageView<const float> source, ImageView<float> result, Interpolation interpolation,
            const Threads& threads) {
  ResizeImage(source, result, interpolation, threads);
}

}  // namespace ortops
