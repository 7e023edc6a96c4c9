#include "core/geometry/quad_sampler.h"

#include <algorithm>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/geometry/quad_sampler.cc"
#include <hwy/foreach_target.h>  // Must precede highway.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ortops::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// Columns are taken in strips, whose ends on the top and bottom sides serve every row.
constexpr int64_t kStrip = 256;

using Reals = hn::CappedTag<double, 8>;
using Words = hn::RebindToUnsigned<Reals>;
using Real = hn::Vec<Reals>;
using Word = hn::Vec<Words>;

// The bits of 2^52 + n end in the integer n, which converts both ways on every instruction set.
constexpr double kBias = 0x1p52;

HWY_INLINE Word ToWord(Real whole) {
  const Real bias = hn::Set(Reals(), kBias);
  return hn::BitCast(Words(), hn::Xor(hn::Add(whole, bias), bias));
}

template <int kByte>
HWY_INLINE Real BiasedByte(Word bytes) {
  const Word bias = hn::BitCast(Words(), hn::Set(Reals(), kBias));
  return hn::BitCast(Reals(),
                     hn::OrAnd(bias, hn::ShiftRight<8 * kByte>(bytes), hn::Set(Words(), 255)));
}

HWY_INLINE Real Mix(Real a, Real b, Real share_of_b) {
  const Real share_of_a = hn::Sub(hn::Set(Reals(), 1), share_of_b);
  return hn::Add(hn::Mul(share_of_a, a), hn::Mul(share_of_b, b));
}

// The 8 bytes from each offset on, which hold a pixel and its right neighbour. Past `last`, the
// greatest offset that may be loaded from, zeros take the place of the missing bytes.
HWY_INLINE Word LoadPairs(const uint8_t* data, Real offset, Real last) {
  const Word allowed = ToWord(hn::Min(offset, last));
  const Word bytes = hn::GatherOffset(Words(), reinterpret_cast<const uint64_t*>(data),
                                      hn::BitCast(hn::RebindToSigned<Reals>(), allowed));
  if (HWY_LIKELY(hn::AllFalse(Reals(), hn::Gt(offset, last)))) return bytes;
  return hn::Shr(bytes, hn::ShiftLeft<3>(hn::Sub(ToWord(offset), allowed)));
}

// The channel's rounded value, in its byte of the word.
template <int kChannel, int kChannels>
HWY_INLINE Word Blend(Word upper, Word lower, Real fx, Real fy) {
  const auto across = [&](Word pair) HWY_ATTR {
    const Real left = BiasedByte<kChannel>(pair), right = BiasedByte<kChannel + kChannels>(pair);
    return hn::Add(hn::Sub(left, hn::Set(Reals(), kBias)), hn::Mul(fx, hn::Sub(right, left)));
  };
  const Real top = across(upper), bottom = across(lower);
  const Real value = hn::Add(top, hn::Mul(fy, hn::Sub(bottom, top)));
  return hn::ShiftLeft<8 * kChannel>(ToWord(hn::Floor(hn::Add(value, hn::Set(Reals(), 0.5)))));
}

struct Strip {
  HWY_ALIGN double top_x[kStrip], top_y[kStrip], bottom_x[kStrip], bottom_y[kStrip];
  int64_t columns;
};

template <int kChannels>
void SampleStripRow(const ImageView<const uint8_t>& source, const Strip& strip, double v,
                    uint8_t* HWY_RESTRICT row) {
  const Reals d;
  const auto constant = [&](int64_t value)
                            HWY_ATTR { return hn::Set(d, static_cast<double>(value)); };
  const Real down = hn::Set(d, v), stride = constant(source.row_stride);
  const Real last_x = constant(source.width - 1), last_y = constant(source.height - 1);
  const Real last = constant(std::max<int64_t>(source.height * source.row_stride - 8, 0));
  HWY_ALIGN uint64_t pixels[kStrip];
  for (int64_t j = 0; j < strip.columns; j += hn::Lanes(d)) {
    const auto position = [&](const double* top, const double* bottom, Real most) HWY_ATTR {
      const Real unclamped = Mix(hn::Load(d, top + j), hn::Load(d, bottom + j), down);
      return hn::Min(hn::Max(unclamped, hn::Zero(d)), most);
    };
    const Real x = position(strip.top_x, strip.bottom_x, last_x);
    const Real y = position(strip.top_y, strip.bottom_y, last_y);
    const Real left = hn::Floor(x), top = hn::Floor(y), fx = hn::Sub(x, left), fy = hn::Sub(y, top);
    // Whole numbers, so fusing changes nothing. A neighbour that does not exist has the weight 0.
    const Real offset = hn::MulAdd(top, stride, hn::Mul(left, constant(kChannels)));
    const Real below = hn::Add(offset, hn::IfThenElseZero(hn::Lt(top, last_y), stride));
    const Word upper = LoadPairs(source.data, offset, last);
    const Word lower = LoadPairs(source.data, below, last);
    Word pixel = Blend<0, kChannels>(upper, lower, fx, fy);
    if constexpr (kChannels == 3) {
      pixel = hn::Or3(pixel, Blend<1, 3>(upper, lower, fx, fy), Blend<2, 3>(upper, lower, fx, fy));
    }
    hn::Store(pixel, Words(), pixels + j);
  }
  // Three bytes are stored as four, the last of which the next pixel overwrites.
  const int64_t final = strip.columns - 1;
  for (int64_t j = 0; j < final; ++j)
    std::memcpy(row + kChannels * j, pixels + j, kChannels == 3 ? 4 : 1);
  std::memcpy(row + kChannels * final, pixels + final, kChannels);
}

void SampleQuadRows(const ImageView<const uint8_t>& source, const std::array<Point, 4>& corners,
                    const ImageView<uint8_t>& result, int64_t begin, int64_t end) {
  const Reals d;
  const auto steps = [](int64_t size) {
    return static_cast<double>(std::max<int64_t>(size - 1, 1));
  };
  const auto sample = source.channels == 3 ? SampleStripRow<3> : SampleStripRow<1>;
  Strip strip;
  for (int64_t first = 0; first < result.width; first += kStrip) {
    strip.columns = std::min(kStrip, result.width - first);
    for (int64_t j = 0; j < strip.columns; j += hn::Lanes(d)) {
      const Real u = hn::Div(hn::Iota(d, first + j), hn::Set(d, steps(result.width)));
      const auto along = [&](double from, double to, double* side) HWY_ATTR {
        hn::Store(Mix(hn::Set(d, from), hn::Set(d, to), u), d, side + j);
      };
      along(corners[0].x, corners[1].x, strip.top_x);
      along(corners[0].y, corners[1].y, strip.top_y);
      along(corners[3].x, corners[2].x, strip.bottom_x);
      along(corners[3].y, corners[2].y, strip.bottom_y);
    }
    for (int64_t i = begin; i < end; ++i) {
      sample(source, strip, static_cast<double>(i) / steps(result.height), result.Pixel(i, first));
    }
  }
}

}  // namespace ortops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ortops {

HWY_EXPORT(SampleQuadRows);

void SampleQuad(ImageView<const uint8_t> source, const std::array<Point, 4>& corners,
                ImageView<uint8_t> result, int64_t begin, int64_t end) {
  // Loads take a whole word, which the tiniest images lack.
  uint8_t word[8] = {};
  if (const size_t bytes = source.height * source.row_stride; bytes < sizeof word) {
    std::copy_n(source.data, bytes, word);
    source.data = word;
  }
  HWY_DYNAMIC_DISPATCH(SampleQuadRows)(source, corners, result, begin, end);
}

}  // namespace ortops
#endif
