#include "core/unicode/properties.h"

#include <algorithm>

#include "core/unicode/tables.h"
#include "core/unicode/utf8.h"

namespace ortops::unicode {

Property::Property(std::span<const int32_t> steps) : steps_(steps) {
  direct_.reserve(kDirect);
  for (size_t i = 0; direct_.size() < kDirect; ++i) {
    const uint32_t end = i + 1 < steps.size() ? steps[i + 1] >> 8 : kDirect;
    direct_.resize(std::min(end, kDirect), static_cast<uint8_t>(steps[i]));
  }
}

uint8_t Property::Search(int32_t code_point) const {
  if (code_point < 0 || code_point > kLastCodePoint) return kOutOfRange;
  return static_cast<uint8_t>(std::ranges::upper_bound(steps_, code_point << 8 | 0xff)[-1]);
}

const Property& ScriptClasses() {
  static const Property property(kScriptClassSteps);
  return property;
}

const Property& CaseContexts() {
  static const Property property(kCaseContextSteps);
  return property;
}

const LowerCase& LowerCases() {
  static const LowerCase mapping{Property(kLowerCaseSteps), kLowerCaseDistances};
  return mapping;
}

}  // namespace ortops::unicode
