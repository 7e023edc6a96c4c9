#include "core/error.h"

#include <simdjson.h>

#include <algorithm>
#include <charconv>

namespace ortops {
namespace {

template <class Float>
std::string Shortest(Float number) {
  char digits[32];
  return {digits, std::to_chars(digits, std::end(digits), number).ptr};
}

// The length of the printable character that `text` starts with, or 0.
size_t PrintableLength(std::string_view text) {
  if (static_cast<uint8_t>(text[0]) < ' ') return 0;
  for (size_t length = 1; length <= std::min<size_t>(4, text.size()); ++length) {
    if (simdjson::validate_utf8(text.data(), length)) return length;
  }
  return 0;
}

}  // namespace

std::string ToText(double number) { return Shortest(number); }
std::string ToText(float number) { return Shortest(number); }

std::string ToText(Quoted quoted) {
  constexpr size_t kShownBytes = 100;
  constexpr std::string_view kHex = "0123456789abcdef";
  std::string text = "'";
  for (std::string_view rest = quoted.text.substr(0, kShownBytes); !rest.empty();) {
    const size_t length = PrintableLength(rest);
    const auto byte = static_cast<uint8_t>(rest[0]);
    text += length ? std::string(rest.substr(0, length))
                   : std::string{'\\', 'x', kHex[byte >> 4], kHex[byte & 15]};
    rest.remove_prefix(std::max<size_t>(length, 1));
  }
  return text + (quoted.text.size() > kShownBytes ? "'..." : "'");
}

}  // namespace ortops
