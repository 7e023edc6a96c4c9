// A crop has the scale of its source and is seldom tilted much. So a run of its pixels reads
// consecutive pixels of two source rows, which vectors can load without gathering. Runs are blended
// in float, and the few values that come too near a rounding tie are done again in double.
#include "core/geometry/quad_sampler.h"

#include <hwy/cache_control.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "core/geometry/quad_row.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/geometry/quad_sampler.cc"
#include <hwy/foreach_target.h>  // Must precede highway.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ortops::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// Values are computed in 2048ths, and are off by less than one of those.
constexpr int kValueBits = 11;

template <int kChannels>
void SampleRow(const QuadRow& row, uint8_t* HWY_RESTRICT result) {
  const hn::CappedTag<float, 16> d;
  const hn::RebindToSigned<decltype(d)> ints;
  const hn::Rebind<uint8_t, decltype(d)> bytes;
  constexpr int64_t kMostValues = 32;
  const int64_t lanes = hn::Lanes(d), values = std::max<int64_t>(2 * lanes, 4);
  HWY_ALIGN static constexpr auto kPixelOfValue = [] {
    std::array<float, kMostValues> pixels{};
    for (int i = 0; i < kMostValues; ++i) pixels[i] = static_cast<float>(i / kChannels);
    return pixels;
  }();

  const ImageView<const uint8_t> source = row.source();
  const int64_t width = row.width(), stride = source.row_stride;
  const int64_t last_offset = (source.height - 2) * stride + source.row_size() - kChannels - values;
  Track x = row.TrackX(), y = row.TrackY();
  const auto x_drift = hn::Set(d, x.drift()), y_drift = hn::Set(d, y.drift());
  const auto load = [&](const uint8_t* from) HWY_ATTR {
    return hn::ConvertTo(d, hn::PromoteTo(ints, hn::LoadU(bytes, from)));
  };
  const auto mix = [](auto a, auto b, auto share)
                       HWY_ATTR { return hn::MulAdd(share, hn::Sub(b, a), a); };

  for (int64_t j = 0, run; j < width; j += run, x.Advance(run), y.Advance(run)) {
    const int64_t left = x.cell() + j, offset = y.cell() * stride + left * kChannels;
    const int64_t most = std::min({values / kChannels, width - j, source.width - 1 - left});
    uint8_t* const pixel = result + j * kChannels;
    if (HWY_UNLIKELY(left < 0 || y.cell() < 0 || most <= 0 || offset > last_offset)) {
      row.Sample(j, pixel);
      run = 1;
      continue;
    }
    run = std::min({most, x.StepsInCell(), y.StepsInCell()});
    // For a later row: the hardware cannot foresee a path that keeps changing rows.
    hwy::Prefetch(source.data + std::min(offset + 4 * stride, last_offset));

    // What is written past the run is overwritten by the next, except at the row's end.
    uint8_t spare[kMostValues];
    uint8_t* const target = (width - j) * kChannels >= values ? pixel : spare;
    uint32_t doubtful = 0;
    for (int64_t i = 0; i < values; i += lanes) {
      const auto steps = hn::Load(d, kPixelOfValue.data() + i);
      const auto fx = hn::MulAdd(steps, x_drift, hn::Set(d, x.fraction()));
      const auto fy = hn::MulAdd(steps, y_drift, hn::Set(d, y.fraction()));
      const uint8_t* const upper = source.data + offset + i;
      const auto top = mix(load(upper), load(upper + kChannels), fx);
      const auto bottom = mix(load(upper + stride), load(upper + stride + kChannels), fx);
      // Adding a half rounds. Adding one more unit leaves a value near a tie with 0 or 1 units
      // over.
      constexpr int kUnits = 1 << kValueBits;
      const auto units = hn::ConvertTo(
          ints, hn::MulAdd(mix(top, bottom, fy), hn::Set(d, kUnits), hn::Set(d, kUnits / 2 + 1)));
      hn::StoreU(hn::DemoteTo(bytes, hn::ShiftRight<kValueBits>(units)), bytes, target + i);
      const auto near_tie = hn::Eq(hn::And(units, hn::Set(ints, kUnits - 2)), hn::Zero(ints));
      uint64_t bits = 0;
      hn::StoreMaskBits(ints, near_tie, reinterpret_cast<uint8_t*>(&bits));
      doubtful |= static_cast<uint32_t>(bits << i);
    }
    if (HWY_UNLIKELY(target == spare)) std::memcpy(pixel, spare, run * kChannels);
    for (; HWY_UNLIKELY(doubtful != 0); doubtful &= doubtful - 1) {
      const int64_t k = std::countr_zero(doubtful) / kChannels;
      if (k < run) row.Sample(j + k, pixel + k * kChannels);
    }
  }
}

void SampleQuadRow(const QuadRow& row, uint8_t* result) {
  (row.source().channels == 3 ? SampleRow<3> : SampleRow<1>)(row, result);
}

}  // namespace ortops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ortops {

HWY_EXPORT(SampleQuadRow);

void SampleQuad(ImageView<const uint8_t> source, const std::array<Point, 4>& corners,
                ImageView<uint8_t> result, int64_t begin, int64_t end) {
  for (int64_t i = begin; i < end; ++i) {
    const QuadRow row(source, corners, i, result.height, result.width);
    HWY_DYNAMIC_DISPATCH(SampleQuadRow)(row, result.Row(i));
  }
}

}  // namespace ortops
#endif
