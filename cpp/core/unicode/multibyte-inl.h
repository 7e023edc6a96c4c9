// The characters beyond ASCII in valid UTF-8, found and decoded without a branch on their length.
#if defined(ORTOPS_MULTIBYTE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef ORTOPS_MULTIBYTE_INL_H
#undef ORTOPS_MULTIBYTE_INL_H
#else
#define ORTOPS_MULTIBYTE_INL_H
#endif

#include <bit>
#include <cstring>
#include <string_view>

#include "core/text/word_masks-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ortops::HWY_NAMESPACE {

// Calls `visit(position, code_point, length)` for each, in order.
template <class Visit>
HWY_INLINE void ForEachMultibyte(std::string_view valid_utf8, const Visit& visit) {
  namespace hn = hwy::HWY_NAMESPACE;
  // Four bytes are read at each of a word's 64.
  constexpr size_t kReach = 64 + 3;
  const ByteTag d;
  uint8_t padded[kReach];
  for (size_t base = 0; base < valid_utf8.size(); base += 64) {
    const auto* bytes = reinterpret_cast<const uint8_t*>(valid_utf8.data() + base);
    if (const size_t left = valid_utf8.size() - base; left < kReach) {
      std::memset(padded, 0, kReach);
      bytes = static_cast<uint8_t*>(std::memcpy(padded, bytes, left));
    }
    const auto is_lead = [&](size_t i)
                             HWY_ATTR { return hn::Gt(hn::LoadU(d, bytes + i), hn::Set(d, 0xbf)); };
    for (uint64_t leads = WordMask(is_lead); leads; leads &= leads - 1) {
      const int position = std::countr_zero(leads);
      const uint8_t* const at = bytes + position;
      const int length = 2 + (at[0] >= 0xe0) + (at[0] >= 0xf0);
      const int32_t as_four = (at[0] & 0x7f >> length) << 18 | (at[1] & 0x3f) << 12 |
                              (at[2] & 0x3f) << 6 | (at[3] & 0x3f);
      visit(base + position, as_four >> 6 * (4 - length), length);
    }
  }
}

}  // namespace ortops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
