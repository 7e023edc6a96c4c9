// printf's formats, without its cost and its dependence on the locale.
#pragma once

#include <charconv>
#include <cstdint>
#include <string>
#include <string_view>

namespace ortops {

struct Format {
  // One of printf's flags, or 0.
  char flag;
  size_t width;
  int precision;
  std::chars_format style;
};

// Each result lasts until the next call.
class Formatter {
 public:
  explicit Formatter(const Format& format) : format_(format) {}

  std::string_view operator()(int64_t value);
  std::string_view operator()(uint64_t value);
  std::string_view operator()(double value);
  std::string_view operator()(std::string_view value);

 private:
  void WriteFloat(double value, std::chars_format style, int precision);
  void WriteAlternateFloat(double value);
  void AddSign();
  std::string_view Padded(bool zeros_allowed);

  Format format_;
  std::string text_;
  char digits_[20];
};

}  // namespace ortops
