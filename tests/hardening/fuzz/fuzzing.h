// What the fuzz targets share. Buffers have their exact size, so that any overrun is seen.
#pragma once

#include <fuzzer/FuzzedDataProvider.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

#include "core/error.h"

namespace ortops {

inline void Expect(bool condition, const char* what) {
  if (condition) return;
  std::fprintf(stderr, "expected that %s\n", what);
  std::abort();
}

// False if the input was refused.
template <class Action>
bool Accepts(const Action& action) {
  try {
    action();
    return true;
  } catch (const Error&) {
    return false;
  }
}

inline std::string_view TextOf(const uint8_t* data, size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

// Mostly small, as valid offsets and coordinates are, and sometimes anything.
template <class Integer>
Integer DrawNumber(FuzzedDataProvider& input) {
  const int byte = input.ConsumeIntegral<uint8_t>();
  return byte == 255 ? input.ConsumeIntegral<Integer>() : byte > 240 ? 240 - byte : byte % 64;
}

template <class Integer>
std::vector<Integer> DrawNumbers(FuzzedDataProvider& input, size_t count) {
  std::vector<Integer> numbers(count);
  for (Integer& number : numbers) number = DrawNumber<Integer>(input);
  return numbers;
}

}  // namespace ortops
