// Shuffles across two vectors, and a multiplication of byte pairs.
#if defined(ORTOPS_RESAMPLE_SHUFFLES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef ORTOPS_RESAMPLE_SHUFFLES_INL_H
#undef ORTOPS_RESAMPLE_SHUFFLES_INL_H
#else
#define ORTOPS_RESAMPLE_SHUFFLES_INL_H
#endif

#include "core/resample/floats-inl.h"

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

template <class D>
HWY_INLINE hn::Vec<D> PickFrom(D d, const uint8_t* window, const uint8_t* indices) {
  return PickBytes(d, hn::LoadU(d, window), hn::LoadU(d, window + kByteLanes),
                   hn::Load(d, indices));
}

// How PickFloats wants a lane named: 128-bit targets shuffle its four bytes.
using FloatIndex = std::conditional_t<kLanes == 4, int32_t, uint8_t>;
constexpr FloatIndex IndexOfFloat(int64_t lane) {
  return static_cast<FloatIndex>(kLanes == 4 ? 0x03020100 + 0x04040404 * lane : lane);
}

template <class D, class V>
HWY_INLINE V PickFloats([[maybe_unused]] D d, V low, V high, const FloatIndex* table) {
  const auto stored = hn::LoadU(hn::Rebind<FloatIndex, D>(), table);
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
  return V{_mm512_permutex2var_ps(low.raw, hn::PromoteTo(Ints(), stored).raw, high.raw)};
#elif HWY_TARGET == HWY_AVX2
  const auto indices = hn::PromoteTo(Ints(), stored);
  const auto lanes = hn::IndicesFromVec(d, hn::And(indices, hn::Set(Ints(), 7)));
  return hn::IfThenElse(hn::RebindMask(d, hn::Lt(indices, hn::Set(Ints(), 8))),
                        hn::TableLookupLanes(low, lanes), hn::TableLookupLanes(high, lanes));
#else
  const hn::Repartition<uint8_t, D> bytes;
  return hn::BitCast(d, PickBytes(bytes, hn::BitCast(bytes, low), hn::BitCast(bytes, high),
                                  hn::BitCast(bytes, stored)));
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

}  // namespace ortops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
