#pragma once

#include <cstdint>
#include <cstring>
#include <memory>
#include <span>

#include "core/threads.h"

namespace ortops {

// A mask at one bit a pixel, framed by background: a row above and below, and at least 64 pixels
// to the left and right.
class BitMask {
 public:
  // How many of a window's bits are sure to be pixels. The rest are pixels or 0.
  static constexpr int kWindow = 57;

  BitMask(const uint8_t* pixels, int64_t height, int64_t width, const Threads& threads);

  // Pixel x is bit x % 64 of word x / 64. The last bit is always background.
  std::span<const uint64_t> Row(int64_t y) const { return {RowStart(y), stride_ - 1}; }

  // The pixels from (x, y) rightwards, from the lowest bit up.
  uint64_t Window(int64_t x, int64_t y) const {
    uint64_t bits;
    std::memcpy(&bits, reinterpret_cast<const char*>(RowStart(y)) + (x >> 3), sizeof bits);
    return bits >> (x & 7);
  }

 private:
  uint64_t* RowStart(int64_t y) const { return words_.get() + (y + 1) * stride_ + 1; }

  // In words. Each row has a blank one before it, which also ends the row above.
  size_t stride_;
  std::unique_ptr<uint64_t[]> words_;
};

}  // namespace ortops
