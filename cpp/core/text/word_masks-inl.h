// A bit for each of 64 bytes, whatever the width of the target's vectors.
#if defined(ORTOPS_WORD_MASKS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef ORTOPS_WORD_MASKS_INL_H
#undef ORTOPS_WORD_MASKS_INL_H
#else
#define ORTOPS_WORD_MASKS_INL_H
#endif

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ortops::HWY_NAMESPACE {

using ByteTag = hwy::HWY_NAMESPACE::CappedTag<uint8_t, 64>;

// `test(i)` gives the mask of the vector of bytes from `i` on.
template <class Test>
HWY_INLINE uint64_t WordMask(const Test& test) {
  const ByteTag d;
  uint64_t word = 0;
  for (size_t i = 0; i < 64; i += hwy::HWY_NAMESPACE::Lanes(d)) {
    uint64_t part = 0;
    hwy::HWY_NAMESPACE::StoreMaskBits(d, test(i), reinterpret_cast<uint8_t*>(&part));
    word |= part << i;
  }
  return word;
}

}  // namespace ortops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
