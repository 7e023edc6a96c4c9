#include "core/unicode/utf8.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/unicode/utf8.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ortops::unicode::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// Short vectors, so that the ASCII between two accented letters still fills some.
using Bytes = hn::CappedTag<int8_t, 16>;

// Calls `ascii(position, count)` for whole vectors of bytes that stand for themselves, and
// `other(position, code_point)` for each code point elsewhere. Returns the first invalid byte.
template <class Ascii, class Other>
HWY_INLINE int64_t Walk(std::string_view text, const Repair& repair, Ascii ascii, Other other) {
  const Bytes d;
  const int64_t lanes = hn::Lanes(d), size = std::ssize(text);
  const int8_t least = repair.controls ? 0x20 : 0;
  const auto* bytes = reinterpret_cast<const int8_t*>(text.data());
  int64_t first_invalid = -1;
  for (int64_t i = 0; i < size;) {
    if (i + lanes <= size && hn::AllFalse(d, hn::Lt(hn::LoadU(d, bytes + i), hn::Set(d, least)))) {
      ascii(i, lanes);
      i += lanes;
      continue;
    }
    for (const int64_t stop = std::min(i + 16, size); i < stop;) {
      const auto [code_point, length] = ReadSequence(text.data() + i, text.data() + size);
      if (code_point >= least) [[likely]] {
        other(i, code_point);
      } else {
        if (code_point == kInvalid && first_invalid < 0) first_invalid = i;
        if (!repair.drop) other(i, repair.replacement);
      }
      i += length;
    }
  }
  return first_invalid;
}

}  // namespace

Census Survey(std::string_view text, const Repair& repair) {
  int64_t total = 0;
  const int64_t first_invalid = Walk(
      text, repair, [&](int64_t, int64_t count) { total += count; },
      [&](int64_t, int32_t) { ++total; });
  return {total, first_invalid};
}

void Decode(std::string_view text, const Repair& repair, int32_t* code_points, int64_t* starts) {
  const auto* bytes = reinterpret_cast<const uint8_t*>(text.data());
  Walk(
      text, repair,
      [&](int64_t position, int64_t count) HWY_ATTR {
        const hn::CappedTag<int32_t, 16> words;
        const hn::Rebind<uint8_t, decltype(words)> narrow;
        for (int64_t i = 0; i < count; i += hn::Lanes(words)) {
          hn::StoreU(hn::PromoteTo(words, hn::LoadU(narrow, bytes + position + i)), words,
                     code_points + i);
        }
        code_points += count;
        for (int64_t i = 0; starts && i < count; ++i) *starts++ = position + i;
      },
      [&](int64_t position, int32_t code_point) {
        *code_points++ = code_point;
        if (starts) *starts++ = position;
      });
}

char* Encode(std::span<const int32_t> code_points, const Repair& repair, char* text) {
  const hn::CappedTag<int32_t, 8> d;
  const hn::Rebind<uint8_t, decltype(d)> narrow;
  const size_t lanes = hn::Lanes(d);
  for (size_t i = 0; i < code_points.size(); i += lanes) {
    const auto block = code_points.subspan(i, std::min(lanes, code_points.size() - i));
    if (block.size() == lanes) {
      const auto values = hn::LoadU(d, block.data());
      if (hn::AllTrue(d, hn::Eq(hn::And(values, hn::Set(d, 0x7f)), values))) {
        hn::StoreU(hn::DemoteTo(narrow, values), narrow, reinterpret_cast<uint8_t*>(text));
        text += lanes;
        continue;
      }
    }
    for (const int32_t code_point : block) {
      if (IsScalarValue(code_point)) {
        text = WriteSequence(code_point, text);
      } else if (!repair.drop) {
        text = WriteSequence(repair.replacement, text);
      }
    }
  }
  return text;
}

int64_t CountLeads(std::string_view text) {
  // As signed numbers, continuation bytes are the lowest.
  constexpr int8_t kLastContinuation = static_cast<int8_t>(0xbf);
  const hn::ScalableTag<int8_t> d;
  const auto* bytes = reinterpret_cast<const int8_t*>(text.data());
  int64_t count = 0;
  size_t i = 0;
  for (; i + hn::Lanes(d) <= text.size(); i += hn::Lanes(d)) {
    count += hn::CountTrue(d, hn::Gt(hn::LoadU(d, bytes + i), hn::Set(d, kLastContinuation)));
  }
  for (; i < text.size(); ++i) count += bytes[i] > kLastContinuation;
  return count;
}

}  // namespace ortops::unicode::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
#include <simdjson.h>

namespace ortops::unicode {

HWY_EXPORT(Survey);
HWY_EXPORT(Decode);
HWY_EXPORT(Encode);
HWY_EXPORT(CountLeads);

bool IsValidUtf8(std::string_view text) { return simdjson::validate_utf8(text); }

Census SurveyUtf8(std::string_view text, const Repair& repair) {
  return HWY_DYNAMIC_DISPATCH(Survey)(text, repair);
}

void DecodeUtf8(std::string_view text, const Repair& repair, int32_t* code_points,
                int64_t* starts) {
  HWY_DYNAMIC_DISPATCH(Decode)(text, repair, code_points, starts);
}

char* EncodeUtf8(std::span<const int32_t> code_points, const Repair& repair, char* text) {
  return HWY_DYNAMIC_DISPATCH(Encode)(code_points, repair, text);
}

int64_t CountLeadBytes(std::string_view text) { return HWY_DYNAMIC_DISPATCH(CountLeads)(text); }

}  // namespace ortops::unicode
#endif
