#include "core/example/json_values.h"

#include <array>
#include <charconv>
#include <clocale>
#include <cmath>
#include <cstdlib>
#include <optional>

#include "core/example/wire.h"

namespace ortops::example {
namespace {

std::string_view WithoutPlus(std::string_view text) {
  return text.substr(text.starts_with('+') && !text.starts_with("+-"));
}

// Nothing for text that is not a number, or is a finite one too large for a double.
std::optional<double> ParseDouble(std::string_view text) {
  double value = 0;
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value);
  if (text.empty() || stop != end || text.back() == ')') return std::nullopt;
  if (error == std::errc()) return value;
  // from_chars does not tell too small from too large.
  static const locale_t locale = newlocale(LC_ALL_MASK, "C", nullptr);
  value = strtod_l(std::string(text).c_str(), nullptr, locale);
  return std::isinf(value) ? std::nullopt : std::optional(value);
}

constexpr int32_t kNotBase64 = -1;
constexpr auto kSextets = [] {
  constexpr std::string_view kAlphabet =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::array<int32_t, 256> sextets{};
  sextets.fill(kNotBase64);
  for (int32_t i = 0; i < 64; ++i) sextets[kAlphabet[i]] = i;
  sextets['-'] = sextets['+'];
  sextets['_'] = sextets['/'];
  return sextets;
}();

// Writes three bytes. The result is negative if a character is not base64.
int32_t DecodeQuad(const char* text, char* out) {
  int32_t bits = 0;
  for (int i = 0; i < 4; ++i) bits |= kSextets[ByteAt(text + i)] << (18 - 6 * i);
  for (int i = 0; i < 3; ++i) out[i] = static_cast<char>(bits >> (16 - 8 * i));
  return bits;
}

}  // namespace

int64_t ParseInt64(std::string_view text) {
  const std::string_view digits = WithoutPlus(text);
  const char* const end = digits.data() + digits.size();
  int64_t value = 0;
  const auto [stop, error] = std::from_chars(digits.data(), end, value);
  if (stop == end && error == std::errc()) return value;
  const std::optional<double> number = stop == end ? std::nullopt : ParseDouble(digits);
  Require(number && *number == std::trunc(*number) && *number >= -0x1p63 && *number < 0x1p63,
          Quoted{text}, " is not an int64");
  return static_cast<int64_t>(*number);
}

float ParseFloat(std::string_view text) {
  const std::optional<double> number = ParseDouble(WithoutPlus(text));
  Require(number && std::isinf(static_cast<float>(*number)) == std::isinf(*number), Quoted{text},
          " is not a float32");
  return static_cast<float>(*number);
}

void DecodeBase64(std::string_view text, std::string& bytes) {
  std::string_view rest = text;
  if (rest.size() % 4 == 0) rest.remove_suffix(rest.ends_with("==") + rest.ends_with('='));
  const size_t size = rest.size() * 3 / 4;
  bytes.resize(size + 3);
  char* out = bytes.data();
  int32_t seen = 0;
  for (; rest.size() >= 4; rest.remove_prefix(4), out += 3) seen |= DecodeQuad(rest.data(), out);
  char last[] = "AAAA";
  rest.copy(last, rest.size());
  seen |= DecodeQuad(last, out);
  Require(seen >= 0 && rest.size() != 1, Quoted{text}, " is not base64");
  bytes.resize(size);
}

}  // namespace ortops::example
