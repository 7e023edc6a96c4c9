// Refusing bad input. The runtime turns an Error into a status and puts the op's name in front.
#pragma once

#include <concepts>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

namespace ortops {

struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// A user's text in a message: in quotes, printable, valid UTF-8, and of bounded length.
struct Quoted {
  std::string_view text;
};

// How each part of a message is written. Other headers add overloads for their types.
inline std::string ToText(std::string_view text) { return std::string(text); }
std::string ToText(Quoted quoted);
std::string ToText(double number);
std::string ToText(float number);
template <std::integral Integer>
std::string ToText(Integer number) {
  return std::to_string(number);
}

template <class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void Fail(const Parts&... parts) {
  throw Error((ToText(parts) + ...));
}

// The message is put together only on failure.
template <class... Parts>
[[gnu::always_inline]] inline void Require(bool condition, const Parts&... parts) {
  if (!condition) [[unlikely]] {
    Fail(parts...);
  }
}

// "a, b or c"
template <class Choices, class Show>
std::string Either(const Choices& choices, Show show) {
  std::string text;
  size_t left = choices.size();
  for (const auto& choice : choices) {
    --left;
    text += ToText(show(choice)) + (left > 1 ? ", " : left == 1 ? " or " : "");
  }
  return text;
}

}  // namespace ortops
