#include "core/example/varints.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/example/varints.cc"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ortops::example::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr size_t kWindow = 64;

// A bit for each byte of the window at `at` that a varint continues after.
HWY_INLINE uint64_t Continuations(const char* at) {
  const hn::CappedTag<int8_t, kWindow> d;
  uint64_t bits = 0;
  for (size_t i = 0; i < kWindow; i += hn::Lanes(d)) {
    const auto bytes = hn::LoadU(d, reinterpret_cast<const int8_t*>(at + i));
    uint64_t part = 0;
    hn::StoreMaskBits(d, hn::Lt(bytes, hn::Zero(d)), reinterpret_cast<uint8_t*>(&part));
    bits |= part << i;
  }
  return bits;
}

HWY_INLINE uint64_t FirstBits(size_t count) {
  return count >= kWindow ? ~uint64_t{0} : (uint64_t{1} << count) - 1;
}

uint32_t Count(std::string_view packed) {
  // Windows overlap, so that any ten bytes lie within one.
  constexpr size_t kStride = kWindow - kMaxVarintBytes + 1;
  size_t continuations = 0;
  uint64_t overlong = 0;
  for (size_t at = 0; at < packed.size(); at += kStride) {
    const uint64_t bits = Continuations(packed.data() + at) & FirstBits(packed.size() - at);
    continuations += hwy::PopCount(bits & FirstBits(kStride));
    const uint64_t two = bits & bits >> 1, four = two & two >> 2;
    overlong |= four & four >> 4 & two >> 8;
  }
  if (overlong != 0 || (!packed.empty() && ByteAt(&packed.back()) >= 0x80)) throw Malformed();
  return static_cast<uint32_t>(packed.size() - continuations);
}

// `low` holds each varint's first eight bytes, and `high`, if kLong, those from its third on.
template <bool kLong, class D>
HWY_INLINE auto Join(D d, const uint64_t* low, const uint64_t* high) {
  const auto constant = [d](uint64_t value) HWY_ATTR { return hn::Set(d, value); };
  const auto bytes = hn::LoadU(d, low);
  const auto stops = hn::AndNot(bytes, constant(kContinuationBits));
  const auto own = hn::AndNot(stops, hn::Sub(stops, constant(1)));
  auto v = hn::And(bytes, own);
  v = hn::Or(hn::And(v, constant(0x007f007f007f007f)),
             hn::ShiftRight<1>(hn::And(v, constant(0x7f007f007f007f00))));
  v = hn::Or(hn::And(v, constant(0x00003fff00003fff)),
             hn::ShiftRight<2>(hn::And(v, constant(0x3fff00003fff0000))));
  v = hn::Or(hn::And(v, constant(0x000000000fffffff)),
             hn::ShiftRight<4>(hn::And(v, constant(0x0fffffff00000000))));
  if constexpr (kLong) {
    // The ninth byte's continuation bit lands on bit 63, and stays if the tenth byte is odd.
    const auto last = hn::LoadU(d, high);
    const auto ninth = hn::And(hn::ShiftLeft<8>(last), constant(0xff00000000000000));
    const auto top = hn::And(ninth, hn::Or(hn::ShiftLeft<7>(last), constant(INT64_MAX)));
    v = hn::Or(v, hn::IfThenElseZero(hn::Eq(stops, hn::Zero(d)), top));
  }
  return v;
}

// Gathers the words at the starts of the varints in a stretch of `packed`, then joins them as
// vectors. Returns how many it wrote.
template <bool kLong>
HWY_INLINE size_t DecodeStretch(const char* at, const uint64_t* starts, size_t windows,
                                uint64_t* out) {
  constexpr size_t kGroup = 8;
  HWY_ALIGN uint64_t low[8 * kWindow + kGroup], high[8 * kWindow + kGroup];
  size_t count = 0;
  for (size_t window = 0; window < windows; ++window, at += kWindow) {
    uint64_t bits = starts[window];
    size_t i = count;
    count += hwy::PopCount(bits);
    // Whole groups run past the last varint, which costs less than a mispredicted exit.
    for (; i < count; i += kGroup) {
#pragma GCC unroll 8
      for (size_t j = 0; j < kGroup; ++j, bits &= bits - 1) {
        const char* start = at + std::countr_zero(bits);
        low[i + j] = Load<uint64_t>(start);
        if constexpr (kLong) high[i + j] = Load<uint64_t>(start + 2);
      }
    }
  }
  const hn::CappedTag<uint64_t, kGroup> d;
  const size_t lanes = hn::Lanes(d);
  if (count < lanes) {
    const hn::CappedTag<uint64_t, 1> one;
    for (size_t i = 0; i < count; ++i)
      hn::StoreU(Join<kLong>(one, low + i, high + i), one, out + i);
    return count;
  }
  for (size_t next = 0; next < count; next += lanes) {
    const size_t i = std::min(next, count - lanes);
    hn::StoreU(Join<kLong>(d, low + i, high + i), d, out + i);
  }
  return count;
}

void Decode(std::string_view packed, int64_t* values) {
  auto* out = reinterpret_cast<uint64_t*>(values);
  uint64_t carry = 0;
  for (size_t at = 0; at < packed.size();) {
    const char* stretch = packed.data() + at;
    uint64_t starts[8], is_long = 0;
    size_t windows = 0;
    for (; windows < std::size(starts) && at < packed.size(); ++windows, at += kWindow) {
      const uint64_t valid = FirstBits(packed.size() - at);
      const uint64_t bits = Continuations(packed.data() + at) & valid;
      starts[windows] = ~(bits << 1 | carry) & valid;
      carry = bits >> 63;
      // Eight continuations in a row, within the window or from its last varint on.
      const uint64_t two = bits & bits >> 1, four = two & two >> 2;
      const char* last = packed.data() + at + 63 - std::countl_zero(starts[windows] | 1);
      is_long |= (four & four >> 4) | ((~Load<uint64_t>(last) & kContinuationBits) == 0);
    }
    out += is_long ? DecodeStretch<true>(stretch, starts, windows, out)
                   : DecodeStretch<false>(stretch, starts, windows, out);
  }
}

}  // namespace ortops::example::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ortops::example {

HWY_EXPORT(Count);
HWY_EXPORT(Decode);

uint32_t CountVarints(std::string_view packed) { return HWY_DYNAMIC_DISPATCH(Count)(packed); }

void DecodeVarints(std::string_view packed, int64_t* out) {
  HWY_DYNAMIC_DISPATCH(Decode)(packed, out);
}

}  // namespace ortops::example
#endif
