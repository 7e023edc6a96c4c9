#include "core/geometry/bit_mask.h"

#include <algorithm>
#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/geometry/bit_mask.cc"
#include <hwy/foreach_target.h>  // Must precede highway.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ortops::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

HWY_INLINE uint64_t PackWord(const uint8_t* pixels) {
  const hn::CappedTag<uint8_t, 64> d;
  uint64_t word = 0;
  for (size_t i = 0; i < 64; i += hn::Lanes(d)) {
    uint64_t bits = 0;
    const auto foreground = hn::Ne(hn::LoadU(d, pixels + i), hn::Zero(d));
    hn::StoreMaskBits(d, foreground, reinterpret_cast<uint8_t*>(&bits));
    word |= bits << i;
  }
  return word;
}

void PackMaskRow(const uint8_t* pixels, int64_t width, uint64_t* words) {
  const int64_t whole = width / 64, rest = width % 64;
  for (int64_t i = 0; i < whole; ++i) words[i] = PackWord(pixels + 64 * i);
  words[whole] = 0;
  if (whole == 0) {
    for (int64_t x = 0; x < rest; ++x) words[0] |= uint64_t{pixels[x] != 0} << x;
  } else if (rest != 0) {
    words[whole] = PackWord(pixels + width - 64) >> (64 - rest);
  }
}

}  // namespace ortops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ortops {

static_assert(std::endian::native == std::endian::little, "windows are read across words");

HWY_EXPORT(PackMaskRow);

BitMask::BitMask(const uint8_t* pixels, int64_t height, int64_t width, const Threads& threads)
    : stride_(width / 64 + 2),
      words_(std::make_unique_for_overwrite<uint64_t[]>((height + 2) * stride_ + 1)) {
  std::fill_n(RowStart(-1) - 1, stride_, 0);
  std::fill_n(RowStart(height) - 1, stride_ + 1, 0);
  threads.For(height, 5 + 0.015 * static_cast<double>(width), [&](int64_t begin, int64_t end) {
    for (int64_t y = begin; y < end; ++y) {
      RowStart(y)[-1] = 0;
      HWY_DYNAMIC_DISPATCH(PackMaskRow)(pixels + y * width, width, RowStart(y));
    }
  });
}

}  // namespace ortops
#endif
