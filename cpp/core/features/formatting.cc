#include "core/features/formatting.h"

#include <algorithm>
#include <cmath>

namespace ortops {

std::string_view Formatter::operator()(int64_t value) {
  const std::string_view digits(digits_, std::to_chars(digits_, std::end(digits_), value).ptr);
  if (format_.flag == 0 && format_.width <= digits.size()) return digits;
  text_ = digits;
  AddSign();
  return Padded(true);
}

std::string_view Formatter::operator()(uint64_t value) {
  text_.assign(digits_, std::to_chars(digits_, std::end(digits_), value).ptr);
  return Padded(true);
}

std::string_view Formatter::operator()(double value) {
  if (format_.flag == '#' && std::isfinite(value)) {
    WriteAlternateFloat(value);
  } else {
    WriteFloat(value, format_.style, format_.precision);
  }
  AddSign();
  return Padded(std::isfinite(value));
}

std::string_view Formatter::operator()(std::string_view value) {
  text_ = value;
  return Padded(false);
}

void Formatter::WriteFloat(double value, std::chars_format style, int precision) {
  // The sign, the point and the 309 digits of the largest double.
  constexpr size_t kMostOtherBytes = 311;
  text_.resize(kMostOtherBytes + precision);
  char* start = text_.data();
  text_.resize(std::to_chars(start, start + text_.size(), value, style, precision).ptr - start);
}

// The flag '#' keeps the point, and the trailing zeros of %g.
void Formatter::WriteAlternateFloat(double value) {
  if (format_.style == std::chars_format::general) {
    const int digits = std::max(format_.precision, 1);
    WriteFloat(value, std::chars_format::scientific, digits - 1);
    const int exponent = std::stoi(text_.substr(text_.find('e') + 1));
    if (exponent >= -4 && exponent < digits) {
      WriteFloat(value, std::chars_format::fixed, digits - 1 - exponent);
    }
  } else {
    WriteFloat(value, format_.style, format_.precision);
  }
  if (text_.find('.') == text_.npos) text_.insert(std::min(text_.find('e'), text_.size()), 1, '.');
}

void Formatter::AddSign() {
  if (text_[0] != '-' && (format_.flag == '+' || format_.flag == ' ')) {
    text_.insert(0, 1, format_.flag);
  }
}

std::string_view Formatter::Padded(bool zeros_allowed) {
  if (text_.size() >= format_.width) return text_;
  const size_t missing = format_.width - text_.size();
  if (format_.flag == '0' && zeros_allowed) return text_.insert(text_[0] == '-', missing, '0');
  return text_.insert(format_.flag == '-' ? text_.size() : 0, missing, ' ');
}

}  // namespace ortops
