#include "core/resample/resize.h"

#include <array>
#include <cstring>

#include "core/resample/taps.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/resample/resize.cc"
#include <hwy/foreach_target.h>

#include "core/resample/columns-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ortops::HWY_NAMESPACE {
namespace {

template <class T>
struct Job {
  ImageView<const T> source;
  ImageView<T> result;
  const Taps& rows;
  const Taps& columns;
  const Threads& threads;
};

// Zeroed rows with room for a vector or a window past their end, each starting a cache line.
template <class T>
class Scratch {
 public:
  Scratch(int64_t rows, int64_t size)
      : lines_per_row_(size * sizeof(T) / sizeof(Line) + 3), lines_(rows * lines_per_row_) {}

  T* Row(int64_t row) { return reinterpret_cast<T*>(&lines_[row * lines_per_row_]); }

 private:
  struct alignas(64) Line {
    std::byte bytes[64];
  };

  int64_t lines_per_row_;
  std::vector<Line> lines_;
};

// Cuts the result into strips, which bounds the column tables, and each strip into bands of rows.
// Calls `body(columns, source, result, begin, end)` with views that start at the strip.
template <class Columns, class T, class Body>
void ForEachBand(const Job<T>& job, const Body& body) {
  constexpr int64_t kValuesPerStrip = 16384;
  // A band blends again the source rows that it shares with the band above.
  constexpr int64_t kRowsPerBandAndTap = 8;
  const int64_t height = job.result.height, width = job.result.width;
  const int64_t channels = job.result.channels;
  const int64_t step = std::max<int64_t>(kValuesPerStrip / channels, 1);
  const double rows_read =
      static_cast<double>(std::min(job.source.height, height * job.rows.count));
  for (int64_t left = 0; left < width; left += step) {
    const Strip strip(job.columns, left, std::min(left + step, width), channels);
    const Columns columns(strip);
    const auto source = job.source.Crop(0, strip.source_begin / channels, job.source.height,
                                        strip.source_size / channels);
    const auto result = job.result.Crop(0, left, height, strip.width);
    const double values =
        rows_read * strip.source_size + static_cast<double>(height) * strip.size();
    const int64_t most =
        std::max<int64_t>(job.source.height / kRowsPerBandAndTap / job.rows.count, 2);
    const int64_t bands =
        Threads::Chunks(std::min(most, height), 0.03 * sizeof(T) * values / std::min(most, height));
    job.threads.ForEach(bands, [&](int64_t band) {
      body(columns, source, result, height * band / bands, height * (band + 1) / bands);
    });
  }
}

// Blends the columns of each source row once, and calls `finish(y, rows, size, result_row)` with
// the kTaps blended rows that make up each result row.
template <class Columns, int64_t kTaps, class T, class Finish>
void ColumnsThenRows(const Job<T>& job, const Finish& finish) {
  using Source = typename Columns::Source;
  using Blended = typename Columns::Result;
  ForEachBand<Columns>(job, [&](const Columns& columns, ImageView<const T> source,
                                ImageView<T> result, int64_t begin, int64_t end) {
    const bool in_place = std::is_same_v<T, Source> && source.row_size() >= Columns::kWindow;
    Scratch<Source> copy(in_place ? 0 : 1, source.row_size());
    Scratch<Blended> cache(kTaps, result.row_size());
    int64_t newest = -1;
    for (int64_t y = begin; y < end; ++y) {
      std::array<const Blended*, kTaps> rows;
      for (int64_t k = 0; k < kTaps; ++k) {
        const int64_t row = job.rows.Source(y, k);
        Blended* blended = cache.Row(row % kTaps);
        rows[k] = blended;
        if (row <= newest) continue;
        newest = row;
        if constexpr (std::is_same_v<T, Source>) {
          if (!in_place) std::copy_n(source.Row(row), source.row_size(), copy.Row(0));
          columns(in_place ? source.Row(row) : copy.Row(0), blended);
        } else {
          Convert(source.Row(row), source.row_size(), copy.Row(0));
          columns(copy.Row(0), blended);
        }
      }
      finish(y, rows, result.row_size(), result.Row(y));
    }
  });
}

// The weighted sum of `rows`, in order.
template <class Rows, class Weights, class T>
HWY_INLINE void BlendRows(const Rows& rows, const Weights& weights, int64_t size,
                          T* HWY_RESTRICT result) {
  ForEachPart(0, size, [&](auto part, int64_t i) {
    auto sum = hn::Mul(part.Load(rows[0] + i), part.Set(weights[0]));
    for (size_t k = 1; k < rows.size(); ++k) {
      sum = hn::Add(sum, hn::Mul(part.Load(rows[k] + i), part.Set(weights[k])));
    }
    part.Store(sum, result + i);
  });
}

template <int64_t kTaps>
std::array<float, kTaps> WeightsOf(const Taps& taps, int64_t y) {
  std::array<float, kTaps> weights;
  for (int64_t k = 0; k < kTaps; ++k) weights[k] = taps.Weight(y, k);
  return weights;
}

template <int64_t kTaps, class T>
void FloatColumnsThenRows(const Job<T>& job) {
  ColumnsThenRows<FloatColumns<kTaps>, kTaps>(
      job, [&](int64_t y, auto rows, int64_t size, T* result) {
        BlendRows(rows, WeightsOf<kTaps>(job.rows, y), size, result);
      });
}

// The cheaper order when the result has fewer rows than the source.
template <int64_t kTaps, class T>
void FloatRowsThenColumns(const Job<T>& job) {
  using Columns = FloatColumns<kTaps>;
  ForEachBand<Columns>(job, [&](const Columns& columns, ImageView<const T> source,
                                ImageView<T> result, int64_t begin, int64_t end) {
    Scratch<float> wide(1, source.row_size()), narrow(1, result.row_size());
    std::vector<const T*> rows;
    for (int64_t y = begin; y < end; ++y) {
      if constexpr (kTaps == kPaddedTaps) {
        rows.clear();
        for (int64_t k = 0; k < job.rows.count && job.rows.Weight(y, k) > 0; ++k) {
          rows.push_back(source.Row(job.rows.Source(y, k)));
        }
        BlendRows(rows, &job.rows.weights[y * job.rows.count], source.row_size(), wide.Row(0));
      } else {
        std::array<const T*, kTaps> taps;
        for (int64_t k = 0; k < kTaps; ++k) taps[k] = source.Row(job.rows.Source(y, k));
        BlendRows(taps, WeightsOf<kTaps>(job.rows, y), source.row_size(), wide.Row(0));
      }
      columns(wide.Row(0), narrow.Row(0));
      Convert(narrow.Row(0), result.row_size(), result.Row(y));
    }
  });
}

void TwoTaps(const Job<float>& job) { FloatColumnsThenRows<2>(job); }

void TwoTaps(const Job<uint8_t>& job) {
  ColumnsThenRows<FixedColumns<>, 2>(job, [&](int64_t y, auto rows, int64_t size, uint8_t* result) {
    const int16_t b0 = FixedWeight(job.rows.Weight(y, 0)), b1 = FixedWeight(job.rows.Weight(y, 1));
    const auto blend = [&]<class D>(D d) {
      ForEachOverlapping(size, hn::Lanes(d), [&](int64_t i) {
        const auto upper = hn::MulHigh(hn::LoadU(d, rows[0] + i), hn::Set(d, b0));
        const auto lower = hn::MulHigh(hn::LoadU(d, rows[1] + i), hn::Set(d, b1));
        const auto sum = hn::ShiftRight<2>(hn::Add(hn::Add(upper, lower), hn::Set(d, 2)));
        const hn::Rebind<uint8_t, D> bytes;
        hn::StoreU(hn::DemoteTo(bytes, sum), bytes, result + i);
      });
    };
    if (size >= 2 * kLanes) return blend(hn::CappedTag<int16_t, 2 * kLanes>());
    blend(hn::CappedTag<int16_t, 1>());
  });
}

void Nearest(const Job<uint8_t>& job) {
  ColumnsThenRows<NearestColumns<>, 1>(job, [](int64_t, auto rows, int64_t size, uint8_t* result) {
    std::memcpy(result, rows[0], size);
  });
}

template <class T>
auto AsBytes(ImageView<T> image) {
  using Byte = std::conditional_t<std::is_const_v<T>, const uint8_t, uint8_t>;
  constexpr int64_t kSize = sizeof(T);
  return ImageView<Byte>{reinterpret_cast<Byte*>(image.data), image.height, image.width,
                         image.channels * kSize, image.row_stride * kSize};
}

template <class T>
void ResizeImage(ImageView<const T> source, ImageView<T> result, Interpolation interpolation,
                 const Threads& threads) {
  const int64_t h = source.height, w = source.width, height = result.height, width = result.width;
  const auto job = [&](const Taps& rows, const Taps& columns) {
    return Job<T>{source, result, rows, columns, threads};
  };
  if (interpolation == Interpolation::kNearest || (h == height && w == width)) {
    Nearest(
        {AsBytes(source), AsBytes(result), NearestTaps(h, height), NearestTaps(w, width), threads});
  } else if (interpolation == Interpolation::kCubic) {
    const auto blend = height < h ? FloatRowsThenColumns<4, T> : FloatColumnsThenRows<4, T>;
    blend(job(CubicTaps(h, height), CubicTaps(w, width)));
  } else if (interpolation == Interpolation::kBilinear || (h == 2 * height && w == 2 * width)) {
    // Halving is the same mean either way, and OpenCV rounds it as it does bilinear.
    TwoTaps(job(LinearTaps(h, height, Axis::kRows), LinearTaps(w, width, Axis::kColumns)));
  } else if (height > h || width > w) {
    TwoTaps(job(CoverageTaps(h, height, Axis::kRows), CoverageTaps(w, width, Axis::kColumns)));
  } else {
    FloatRowsThenColumns<kPaddedTaps>(job(MeanTaps(h, height), MeanTaps(w, width)));
  }
}

constexpr auto& ResizeBytes = ResizeImage<uint8_t>;
constexpr auto& ResizeFloats = ResizeImage<float>;

}  // namespace
}  // namespace ortops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ortops {

HWY_EXPORT(ResizeBytes);
HWY_EXPORT(ResizeFloats);

void Resize(ImageView<const uint8_t> source, ImageView<uint8_t> result, Interpolation interpolation,
            const Threads& threads) {
  HWY_DYNAMIC_DISPATCH(ResizeBytes)(source, result, interpolation, threads);
}

void Resize(ImageView<const float> source, ImageView<float> result, Interpolation interpolation,
            const Threads& threads) {
  HWY_DYNAMIC_DISPATCH(ResizeFloats)(source, result, interpolation, threads);
}

}  // namespace ortops
#endif
