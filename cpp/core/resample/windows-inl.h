// Fetching the taps of many narrow pixels at once, by shuffling a window of two vectors of a row.
#if defined(ORTOPS_RESAMPLE_WINDOWS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef ORTOPS_RESAMPLE_WINDOWS_INL_H
#undef ORTOPS_RESAMPLE_WINDOWS_INL_H
#else
#define ORTOPS_RESAMPLE_WINDOWS_INL_H
#endif

#include <vector>

#include "core/resample/floats-inl.h"
#include "core/resample/taps.h"

HWY_BEFORE_NAMESPACE();
namespace ortops::HWY_NAMESPACE {

// Only VBMI shuffles bytes across more than 128 bits. Highway 1.0.3 has no name for that, nor for
// the other instructions that this file calls directly.
inline constexpr int64_t kByteLanes = HWY_TARGET == HWY_AVX3_DL ? 64 : kLanes == 1 ? 1 : 16;
using Bytes = hn::CappedTag<uint8_t, kByteLanes>;

// Lane i of the result is byte `indices[i]` of `low` followed by `high`.
template <class D, class V>
HWY_INLINE V PickBytes([[maybe_unused]] D d, V low, V high, V indices) {
#if HWY_TARGET == HWY_AVX3_DL
  return V{_mm512_permutex2var_epi8(low.raw, indices.raw, high.raw)};
#else
  const auto within = hn::And(indices, hn::Set(d, 15));
  return hn::IfThenElse(hn::Eq(indices, within), hn::TableLookupBytes(low, within),
                        hn::TableLookupBytes(high, within));
#endif
}

// How PickFloats wants a lane named: 128-bit targets shuffle its four bytes.
constexpr int32_t FloatIndex(int64_t lane) {
  return static_cast<int32_t>(kLanes == 4 ? 0x03020100 + 0x04040404 * lane : lane);
}

template <class D, class V, class Indices>
HWY_INLINE V PickFloats([[maybe_unused]] D d, V low, V high, Indices indices) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
  return V{_mm512_permutex2var_ps(low.raw, indices.raw, high.raw)};
#elif HWY_TARGET == HWY_AVX2
  const auto lanes = hn::IndicesFromVec(d, hn::And(indices, hn::Set(Ints(), 7)));
  return hn::IfThenElse(hn::RebindMask(d, hn::Lt(indices, hn::Set(Ints(), 8))),
                        hn::TableLookupLanes(low, lanes), hn::TableLookupLanes(high, lanes));
#else
  const hn::Repartition<uint8_t, D> bytes;
  return hn::BitCast(d, PickBytes(bytes, hn::BitCast(bytes, low), hn::BitCast(bytes, high),
                                  hn::BitCast(bytes, indices)));
#endif
}

// The sum of each two neighbouring bytes times their weights, which are below 128.
template <class D, class V>
HWY_INLINE hn::Vec<D> WeighPairs([[maybe_unused]] D d, V bytes, V weights) {
#if HWY_TARGET == HWY_AVX3_DL
  return hn::Vec<D>{_mm512_maddubs_epi16(bytes.raw, weights.raw)};
#elif HWY_ARCH_X86 && HWY_TARGET <= HWY_SSSE3
  return hn::Vec<D>{_mm_maddubs_epi16(bytes.raw, weights.raw)};
#else
  const hn::RebindToUnsigned<D> du;
  const auto a = hn::BitCast(du, bytes), b = hn::BitCast(du, weights), low = hn::Set(du, 0xff);
  return hn::BitCast(d, hn::Add(hn::Mul(hn::And(a, low), hn::And(b, low)),
                                hn::Mul(hn::ShiftRight<8>(a), hn::ShiftRight<8>(b))));
#endif
}

// A strip cut into groups of whole pixels. A group's results fit in one vector, and each two of its
// taps lie in one window. No window passes the end of a source that is at least one window long.
struct Windows {
  Windows() = default;
  Windows(const Strip& strip, int64_t results_per_vector, int64_t window_size)
      : per_group((strip.taps + 1) / 2) {
    const int64_t most = results_per_vector / strip.channels;
    const int64_t last_start = std::max<int64_t>(strip.source_size - window_size, 0);
    for (int64_t x = 0; x < strip.width;) {
      int64_t last = std::min(x + most, strip.width) - 1;
      for (int64_t k = 0; k < strip.taps; k += 2) {
        const int64_t start = std::min(strip.Offset(x, k), last_start);
        while (strip.Offset(last, k + 1) + strip.channels > start + window_size) --last;
        starts.push_back(start);
      }
      sizes.push_back((last + 1 - x) * strip.channels);
      x = last + 1;
    }
  }

  // Calls `body(window, lane, x, k, first, second)` for each pixel x and each even tap k. `lane` is
  // the pixel's place in its group's vector, and the last two are its taps' places in the window.
  template <class Body>
  void ForEachPair(const Strip strip, const Body& body) const {
    int64_t x = 0, window = 0;
    for (const int64_t size : sizes) {
      for (int64_t lane = 0; lane < size; lane += strip.channels, ++x) {
        for (int64_t pair = 0; pair < per_group; ++pair) {
          const int64_t start = starts[window + pair], k = 2 * pair;
          body(window + pair, lane, x, k, strip.Offset(x, k) - start,
               strip.Offset(x, k + 1) - start);
        }
      }
      window += per_group;
    }
  }

  int64_t per_group = 0;
  std::vector<int64_t> starts;  // Of each window.
  std::vector<int64_t> sizes;   // The results of each group.
};

}  // namespace ortops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
