#include "core/text/byte_marks.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/text/byte_marks.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "core/text/word_masks-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ortops::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

void MarkMembers(const uint8_t* bytes, size_t count, const ByteSet& set, uint64_t* words) {
  const ByteTag d;
  for (size_t word = 0; word < count; ++word, bytes += 64) {
    words[word] = WordMask([&](size_t i) HWY_ATTR {
#if HWY_TARGET == HWY_SCALAR
      return hn::FirstN(d, set.Contains(bytes[i]));
#else
      alignas(16) static constexpr uint8_t kBits[16] = {1, 2, 4, 8, 16, 32, 64, 128,
                                                        1, 2, 4, 8, 16, 32, 64, 128};
      const auto v = hn::LoadU(d, bytes + i), low = hn::And(v, hn::Set(d, 15));
      const auto slots =
          hn::IfThenElse(hn::TestBit(v, hn::Set(d, 0x80)),
                         hn::TableLookupBytes(hn::LoadDup128(d, set.table() + 16), low),
                         hn::TableLookupBytes(hn::LoadDup128(d, set.table()), low));
      return hn::TestBit(slots,
                         hn::TableLookupBytes(hn::LoadDup128(d, kBits), hn::ShiftRight<4>(v)));
#endif
    });
  }
}

}  // namespace ortops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ortops {

HWY_EXPORT(MarkMembers);

ByteMarks::ByteMarks(std::string_view text, const ByteSet& set) : words_(text.size() / 64 + 1) {
  const size_t whole = text.size() / 64;
  std::array<uint8_t, 64> tail{};
  std::ranges::copy(text.substr(whole * 64), tail.begin());
  const auto* bytes = reinterpret_cast<const uint8_t*>(text.data());
  HWY_DYNAMIC_DISPATCH(MarkMembers)(bytes, whole, set, words_.data());
  HWY_DYNAMIC_DISPATCH(MarkMembers)(tail.data(), 1, set, &words_.back());
}

}  // namespace ortops
#endif
