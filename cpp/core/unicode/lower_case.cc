#include "core/unicode/lower_case.h"

#include "core/unicode/properties.h"
#include "core/unicode/utf8.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/unicode/lower_case.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "core/unicode/multibyte-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ortops::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// Lowers whole vectors from `i` on, and returns whether they are ASCII.
template <class Tag>
HWY_INLINE bool LowerVectors(Tag d, std::string_view text, char* lowered, size_t& i) {
  auto seen = hn::Zero(d);
  for (; i + hn::Lanes(d) <= text.size(); i += hn::Lanes(d)) {
    const auto bytes = hn::LoadU(d, reinterpret_cast<const int8_t*>(text.data() + i));
    const auto is_upper =
        hn::And(hn::Gt(bytes, hn::Set(d, 'A' - 1)), hn::Lt(bytes, hn::Set(d, 'Z' + 1)));
    hn::StoreU(hn::Or(bytes, hn::IfThenElseZero(is_upper, hn::Set(d, 'a' - 'A'))), d,
               reinterpret_cast<int8_t*>(lowered + i));
    seen = hn::Or(seen, bytes);
  }
  return hn::AllFalse(d, hn::Lt(seen, hn::Zero(d)));
}

}  // namespace

bool LowerBytes(std::string_view text, char* lowered) {
  size_t i = 0;
  const bool body = LowerVectors(hn::ScalableTag<int8_t>(), text, lowered, i);
  const bool tail = LowerVectors(hn::CappedTag<int8_t, 1>(), text, lowered, i);
  return body && tail;
}

// Lowers the characters beyond ASCII where they are. False if one changes its length, or is a
// sigma.
bool LowerInPlace(std::string_view valid_utf8, char* lowered) {
  const unicode::LowerCase& lower_case = unicode::LowerCases();
  bool is_done = true;
  ForEachMultibyte(valid_utf8, [&](size_t position, int32_t code_point, int length) {
    const int32_t lower = lower_case[code_point];
    if (lower == code_point) return;
    char bytes[4];
    is_done &= unicode::WriteSequence(lower, bytes) - bytes == length &&
               code_point != unicode::kCapitalSigma;
    if (is_done) std::memcpy(lowered + position, bytes, length);
  });
  return is_done;
}

}  // namespace ortops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ortops {
HWY_EXPORT(LowerBytes);
HWY_EXPORT(LowerInPlace);
}  // namespace ortops

namespace ortops::unicode {
namespace {

constexpr int32_t kCapitalIWithDot = 0x130, kCombiningDot = 0x307;
constexpr int32_t kFinalSigma = 0x3c2;

bool IsCasedAhead(const char* next, const char* end) {
  while (next < end) {
    const auto [code_point, length] = ReadSequence(next, end);
    const uint8_t context = CaseContexts()[code_point];
    if (context != kCaseIgnorable) return context == kCased;
    next += length;
  }
  return false;
}

}  // namespace

bool LowerAscii(std::string_view text, char* lowered) {
  return HWY_DYNAMIC_DISPATCH(LowerBytes)(text, lowered);
}

std::string_view LowerUtf8(std::string_view text, std::string& scratch) {
  // An invalid byte grows the most: to the three of U+FFFD.
  if (scratch.size() < 3 * text.size()) scratch.resize(3 * text.size());
  if (LowerAscii(text, scratch.data()) ||
      (IsValidUtf8(text) && HWY_DYNAMIC_DISPATCH(LowerInPlace)(text, scratch.data()))) {
    return {scratch.data(), text.size()};
  }
  const LowerCase& lower_case = LowerCases();
  const Property& contexts = CaseContexts();
  const char* const end = text.data() + text.size();
  char* written = scratch.data();
  bool is_after_cased = false;
  for (const char* next = text.data(); next < end;) {
    const auto [code_point, length] = ReadSequence(next, end);
    next += length;
    if (code_point == kCapitalSigma && is_after_cased && !IsCasedAhead(next, end)) {
      written = WriteSequence(kFinalSigma, written);
    } else {
      written = WriteSequence(code_point == kInvalid ? kInvalid : lower_case[code_point], written);
      if (code_point == kCapitalIWithDot) written = WriteSequence(kCombiningDot, written);
    }
    const uint8_t context = contexts[code_point];
    is_after_cased = context == kCaseIgnorable ? is_after_cased : context == kCased;
  }
  return {scratch.data(), written};
}

}  // namespace ortops::unicode
#endif
