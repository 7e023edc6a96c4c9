#include "core/codecs/png_filters.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>
#include <cstring>

#include "core/error.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/codecs/png_filters.cc"
#include <hwy/foreach_target.h>  // Must come before highway.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ortops::codecs::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

enum Filter : uint8_t { kNone, kSub, kUp, kAverage, kPaeth };

#if HWY_TARGET == HWY_SCALAR

void UnfilterRows(const FilteredRows& rows, const uint8_t* above, uint8_t* output) {
  const uint8_t* input = rows.data;
  for (int64_t y = 0; y < rows.count; ++y, above = output, output += rows.row_bytes) {
    const uint8_t filter = *input++;
    for (int64_t i = 0, left = -rows.pixel_bytes; i < rows.row_bytes; ++i, ++left) {
      const int a = left < 0 ? 0 : output[left], b = above[i], c = left < 0 ? 0 : above[left];
      const int paeth = std::ranges::min({a, b, c}, {}, [&](int v) { return abs(a + b - c - v); });
      output[i] = *input++ + std::array{0, a, b, (a + b) / 2, paeth}[filter];
    }
  }
}

#else

using Tag = hn::Full128<uint8_t>;
using Vector = hn::Vec<Tag>;

template <class Index>
HWY_INLINE Vector VectorOf(const Index& index) {
  uint8_t bytes[16];
  for (int i = 0; i < 16; ++i) bytes[i] = static_cast<uint8_t>(index(i));
  return hn::LoadU(Tag(), bytes);
}

// Of the 16 bytes from `at` on, reads or writes those that lie in a row. The others read as 0.
HWY_NOINLINE Vector LoadInside(const uint8_t* row, int64_t row_bytes, int64_t at) {
  uint8_t bytes[16] = {};
  const int64_t begin = std::max<int64_t>(at, 0), end = std::min(at + 16, row_bytes);
  if (begin < end) std::memcpy(bytes + (begin - at), row + begin, end - begin);
  return hn::LoadU(Tag(), bytes);
}

HWY_NOINLINE void StoreInside(Vector vector, uint8_t* row, int64_t row_bytes, int64_t at) {
  uint8_t bytes[16];
  hn::StoreU(vector, Tag(), bytes);
  const int64_t begin = std::max<int64_t>(at, 0), end = std::min(at + 16, row_bytes);
  if (begin < end) std::memcpy(row + begin, bytes + (begin - at), end - begin);
}

// A prefix sum over the pixels of each vector, which then all receive the pixel before them.
template <int kPixel>
void UndoSub(const uint8_t* input, int64_t row_bytes, uint8_t* output) {
  constexpr int kStep = 16 / kPixel * kPixel;
  const Tag d;
  const Vector last_pixel = VectorOf([](int i) { return kStep - kPixel + i % kPixel; });
  Vector carry = hn::Zero(d);
  int64_t at = 0;
  for (; at + 16 <= row_bytes; at += kStep) {
    Vector sums = hn::LoadU(d, input + at);
    sums = hn::Add(sums, hn::ShiftLeftBytes<kPixel>(d, sums));
    if constexpr (2 * kPixel < kStep) sums = hn::Add(sums, hn::ShiftLeftBytes<2 * kPixel>(d, sums));
    if constexpr (4 * kPixel < kStep) sums = hn::Add(sums, hn::ShiftLeftBytes<4 * kPixel>(d, sums));
    if constexpr (8 * kPixel < kStep) sums = hn::Add(sums, hn::ShiftLeftBytes<8 * kPixel>(d, sums));
    hn::StoreU(hn::Add(sums, carry), d, output + at);
    carry = hn::Add(carry, hn::TableLookupBytes(sums, last_pixel));
  }
  for (; at < row_bytes; ++at) output[at] = input[at] + (at < kPixel ? 0 : output[at - kPixel]);
}

// Paeth's predictor without wider lanes. The estimate a + b - c is as far from the greater of a and
// b as c is from the lesser, and the reverse; c itself wins when those distances are alike.
HWY_INLINE Vector Paeth(Vector a, Vector b, Vector c) {
  const Vector low = hn::Min(a, b), high = hn::Max(a, b), zero = hn::Zero(Tag());
  const Vector to_high = hn::SaturatedSub(c, low), to_low = hn::SaturatedSub(high, c);
  const Vector high_excess = hn::SaturatedSub(to_high, hn::SaturatedSub(to_low, to_high));
  const Vector low_excess = hn::SaturatedSub(to_low, hn::SaturatedSub(to_high, to_low));
  return hn::IfThenElse(hn::Eq(high_excess, zero), high,
                        hn::IfThenElse(hn::Eq(low_excess, zero), low, c));
}

// Average and Paeth make each pixel wait for the one to its left, so one row cannot fill a vector.
// Here a vector holds a pixel from each of several rows, every row a pixel behind the one above.
// Each pixel has a slot of a power of two bytes, and each row keeps its own filter.
template <int kPixel>
class Wavefront {
 public:
  static constexpr int kSlot = std::bit_ceil<unsigned>(kPixel);
  static constexpr int kRows = 16 / kSlot;

  // Restores the first `count` of up to `kRows` rows.
  static void Run(const uint8_t* data, int count, int64_t row_bytes, const uint8_t* above,
                  uint8_t* output) {
    const Tag d;
    // Rows that are not there repeat the last, and are not stored.
    const auto row = [=](int k) { return data + std::min(k, count - 1) * (row_bytes + 1) + 1; };
    const Vector filters = VectorOf([&](int i) { return row(i / kSlot)[-1]; });
    const auto uses = [&](Filter filter) HWY_ATTR {
      return hn::VecFromMask(d, hn::Eq(filters, hn::Set(d, filter)));
    };
    const Vector sub = uses(kSub), up = uses(kUp), average = uses(kAverage), paeth = uses(kPaeth);
    const Vector spread = VectorOf([](int i) { return i / kSlot * kPixel + i % kSlot; });
    const Vector backwards = VectorOf([](int i) { return (15 - i) / kSlot * kPixel + i % kSlot; });
    const Vector gather = VectorOf([](int i) { return (i / kPixel * kSlot + i % kPixel) % 16; });
    const Vector one = hn::Set(d, 1);

    Vector a = hn::Zero(d), c = hn::Zero(d);
    for (int64_t at = 0; at < row_bytes + (count - 1) * kPixel; at += kRows * kPixel) {
      const bool is_inside = at > 0 && at + 16 <= row_bytes;
      const auto load = [&](const uint8_t* from, int64_t offset) HWY_ATTR {
        return HWY_LIKELY(is_inside) ? hn::LoadU(d, from + offset)
                                     : LoadInside(from, row_bytes, offset);
      };
      Vector block[kRows];
#pragma GCC unroll 16
      for (int k = 0; k < kRows; ++k) {
        block[k] = load(row(k), at - k * kPixel);
        if constexpr (kSlot != kPixel) block[k] = hn::TableLookupBytes(block[k], spread);
      }
      Transpose(block);
      Vector top = hn::TableLookupBytes(load(above, at), backwards);
#pragma GCC unroll 16
      for (Vector& pixels : block) {
        const Vector b = hn::CombineShiftRightBytes<16 - kSlot>(d, a, top);
        const Vector mean = hn::Sub(hn::AverageRound(a, b), hn::And(hn::Xor(a, b), one));
        const Vector simple = hn::OrAnd(hn::OrAnd(hn::And(a, sub), b, up), mean, average);
        a = pixels = hn::Add(hn::Add(pixels, simple), hn::And(Paeth(a, b, c), paeth));
        c = b;
        top = hn::ShiftLeftBytes<kSlot>(d, top);
      }
      Transpose(block);
#pragma GCC unroll 16
      for (int k = 0; k < kRows; ++k) {
        if (k == count) break;
        if constexpr (kSlot != kPixel) block[k] = hn::TableLookupBytes(block[k], gather);
        if (HWY_LIKELY(is_inside)) {
          hn::StoreU(block[k], d, output + k * row_bytes + at - k * kPixel);
        } else {
          StoreInside(block[k], output + k * row_bytes, row_bytes, at - k * kPixel);
        }
      }
    }
  }

 private:
  static HWY_INLINE void Transpose(Vector (&block)[kRows]) {
    const hn::Full128<hwy::UnsignedFromSize<kSlot> > slots;
#pragma GCC unroll 4
    for (int round = 1; round < kRows; round *= 2) {
      Vector mixed[kRows];
#pragma GCC unroll 8
      for (int k = 0; k < kRows / 2; ++k) {
        const auto x = hn::BitCast(slots, block[k]), y = hn::BitCast(slots, block[k + kRows / 2]);
        mixed[2 * k] = hn::BitCast(Tag(), hn::InterleaveLower(slots, x, y));
        mixed[2 * k + 1] = hn::BitCast(Tag(), hn::InterleaveUpper(slots, x, y));
      }
#pragma GCC unroll 16
      for (int k = 0; k < kRows; ++k) block[k] = mixed[k];
    }
  }
};

template <int kPixel>
void UnfilterPixels(const FilteredRows& rows, const uint8_t* above, uint8_t* output) {
  const int64_t row_bytes = rows.row_bytes;
  for (int64_t y = 0; y < rows.count;) {
    const uint8_t* const row = rows.data + y * (row_bytes + 1);
    int count = 1;
    if (row[0] == kNone) {
      std::memcpy(output, row + 1, row_bytes);
    } else if (row[0] == kSub) {
      UndoSub<kPixel>(row + 1, row_bytes, output);
    } else if (row[0] == kUp) {
      for (int64_t i = 0; i < row_bytes; ++i) output[i] = row[i + 1] + above[i];
    } else {
      count = static_cast<int>(std::min<int64_t>(Wavefront<kPixel>::kRows, rows.count - y));
      Wavefront<kPixel>::Run(row, count, row_bytes, above, output);
    }
    y += count;
    output += count * row_bytes;
    above = output - row_bytes;
  }
}

void UnfilterRows(const FilteredRows& rows, const uint8_t* above, uint8_t* output) {
  switch (rows.pixel_bytes) {
    case 1:
      return UnfilterPixels<1>(rows, above, output);
    case 2:
      return UnfilterPixels<2>(rows, above, output);
    case 3:
      return UnfilterPixels<3>(rows, above, output);
    case 4:
      return UnfilterPixels<4>(rows, above, output);
    case 6:
      return UnfilterPixels<6>(rows, above, output);
    default:
      return UnfilterPixels<8>(rows, above, output);
  }
}

#endif

}  // namespace ortops::codecs::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ortops::codecs {

HWY_EXPORT(UnfilterRows);

void Unfilter(const FilteredRows& rows, const uint8_t* above, uint8_t* output) {
  for (int64_t y = 0; y < rows.count; ++y) {
    const uint8_t filter = rows.data[y * (rows.row_bytes + 1)];
    Require(filter <= 4, "the PNG is corrupt: a row has the filter ", filter);
  }
  HWY_DYNAMIC_DISPATCH(UnfilterRows)(rows, above, output);
}

}  // namespace ortops::codecs
#endif
