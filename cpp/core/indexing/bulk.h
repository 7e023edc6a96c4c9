// Copying and clearing memory, on several threads where there is enough of it.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>

#include "core/threads.h"

namespace ortops {

inline constexpr double kNanosecondsPerByte = 0.03;

inline void CopyBytes(std::span<const std::byte> from, std::byte* to, const Threads& threads) {
  threads.For(std::ssize(from), kNanosecondsPerByte, [&](int64_t begin, int64_t end) {
    std::copy(from.data() + begin, from.data() + end, to + begin);
  });
}

inline void ClearBytes(std::span<std::byte> bytes, const Threads& threads) {
  threads.For(std::ssize(bytes), kNanosecondsPerByte, [&](int64_t begin, int64_t end) {
    std::fill(bytes.data() + begin, bytes.data() + end, std::byte{0});
  });
}

}  // namespace ortops
