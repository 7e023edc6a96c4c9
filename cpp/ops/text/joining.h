#pragma once

#include <algorithm>
#include <string_view>

#include "runtime/tensor.h"

namespace ortops {

// Makes string `index` the `count` strings that `part(i)` gives, with the separator between them.
template <class Part>
void WriteJoined(const StringWriter& writer, int64_t index, int64_t count,
                 std::string_view separator, const Part& part) {
  if (count == 0) return;
  size_t length = (count - 1) * separator.size();
  for (int64_t i = 0; i < count; ++i) length += part(i).size();
  char* next = std::ranges::copy(part(0), writer.Resize(index, length)).out;
  for (int64_t i = 1; i < count; ++i) {
    for (const char byte : separator) *next++ = byte;
    next = std::ranges::copy(part(i), next).out;
  }
}

}  // namespace ortops
