#include "core/example/scalars.h"

#include "core/example/values.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/example/scalars.cc"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include "core/example/varints-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ortops::example::HWY_NAMESPACE {

// The tags and lengths of the entry's value, the Feature's list and the packed numbers.
constexpr size_t kHeaderBytes = 6;

// The rows whose entries are a header and then `size` bytes.
template <class D>
HWY_INLINE auto HasHeader(D d, Kind kind, hn::Vec<D> words, hn::Vec<D> size) {
  const uint64_t empty =
      Tag(kValueField) | 4 << 8 | uint64_t{TagOf(kind)} << 16 | 2 << 24 | uint64_t{Tag(1)} << 32;
  const auto sizes =
      hn::Or3(hn::ShiftLeft<8>(size), hn::ShiftLeft<24>(size), hn::ShiftLeft<40>(size));
  return hn::Eq(hn::And(words, hn::Set(d, FirstBytes(kHeaderBytes))),
                hn::Add(hn::Set(d, empty), sizes));
}

// The rows whose bytes are one varint of exactly that size.
template <class D>
HWY_INLINE auto IsOneVarint(D d, hn::Vec<D> words, hn::Vec<D> later, hn::Vec<D> size) {
  const auto one = hn::Set(d, 1), zero = hn::Zero(d);
  const auto is_long = hn::Eq(Stops(d, words), zero);
  const auto stops = Stops(d, hn::IfThenElse(is_long, later, words));
  const auto last = hn::Sub(size, hn::IfThenElse(is_long, hn::Set(d, 3), one));
  const auto expected = hn::Shl(hn::Set(d, 0x80), hn::ShiftLeft<3>(hn::And(last, hn::Set(d, 7))));
  return hn::And(hn::Eq(hn::And(stops, hn::Sub(zero, stops)), expected),
                 hn::Eq(hn::ShiftRight<3>(last), zero));
}

// Reads a vector of rows from `row` on. Nothing branches on whether a feature is missing, which is
// as unpredictable as a coin.
template <class D, class T>
HWY_INLINE uint32_t ReadRows(D d, const Entries& entries, uint32_t row, const T* fallback, T* out) {
  const auto gather = [&](auto word_of) HWY_ATTR {
    HWY_ALIGN uint64_t words[hn::MaxLanes(D())];
    for (uint32_t i = 0; i < hn::Lanes(d); ++i) words[i] = word_of(entries[row + i]);
    return hn::Load(d, words);
  };
  const auto word_at = [&](size_t offset) HWY_ATTR {
    return gather([=](Entry entry) { return Load<uint64_t>(entry.data() + offset); });
  };
  const auto entry_size = gather([](Entry entry) { return entry.size(); });
  const auto size = hn::Sub(entry_size, hn::Set(d, kHeaderBytes));
  const auto head = word_at(0), later = word_at(8);
  const auto words = hn::Or(hn::ShiftRight<48>(head), hn::ShiftLeft<16>(later));
  const auto missing = hn::Eq(entry_size, hn::Set(d, fallback ? 0 : UINT64_MAX));

  hn::Mask<D> is_scalar;
  if constexpr (std::is_same_v<T, float>) {
    is_scalar =
        hn::And(HasHeader(d, Kind::kFloat, head, size), hn::Eq(size, hn::Set(d, sizeof(T))));
    const auto padding = hn::Set(d, fallback ? std::bit_cast<uint32_t>(*fallback) : 0);
    const hn::Rebind<uint32_t, D> narrow;
    const hn::Rebind<float, D> floats;
    const auto bits = hn::TruncateTo(narrow, hn::IfThenElse(missing, padding, words));
    hn::StoreU(hn::BitCast(floats, bits), floats, out + row);
  } else {
    is_scalar = hn::And(HasHeader(d, Kind::kInt64, head, size), IsOneVarint(d, words, later, size));
    const auto padding = hn::Set(d, fallback ? static_cast<uint64_t>(*fallback) : 0);
    hn::StoreU(hn::IfThenElse(missing, padding, Join(d, words, later)), d,
               reinterpret_cast<uint64_t*>(out + row));
  }
  uint8_t others[8];
  hn::StoreMaskBits(d, hn::Not(hn::Or(is_scalar, missing)), others);
  return uint32_t{others[0]} << row;
}

template <class T>
HWY_INLINE uint32_t ReadAll(const Entries entries, const T* fallback, T* out) {
  const hn::CappedTag<uint64_t, 8> d;
  uint32_t others = 0, row = 0;
  for (; row + hn::Lanes(d) <= entries.rows; row += hn::Lanes(d)) {
    others |= ReadRows(d, entries, row, fallback, out);
  }
  for (; row < entries.rows; ++row) {
    others |= ReadRows(hn::CappedTag<uint64_t, 1>(), entries, row, fallback, out);
  }
  return others;
}

uint32_t ReadFloats(const Entries& entries, const float* fallback, float* out) {
  return ReadAll(entries, fallback, out);
}

uint32_t ReadInt64s(const Entries& entries, const int64_t* fallback, int64_t* out) {
  return ReadAll(entries, fallback, out);
}

}  // namespace ortops::example::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ortops::example {

HWY_EXPORT(ReadFloats);
HWY_EXPORT(ReadInt64s);

uint32_t ReadScalars(const Entries& entries, const float* fallback, float* out) {
  return HWY_DYNAMIC_DISPATCH(ReadFloats)(entries, fallback, out);
}

uint32_t ReadScalars(const Entries& entries, const int64_t* fallback, int64_t* out) {
  return HWY_DYNAMIC_DISPATCH(ReadInt64s)(entries, fallback, out);
}

}  // namespace ortops::example
#endif
