// Interpolating an image at many positions whose taps all lie inside it.
#if defined(ORTOPS_RESAMPLE_INTERPOLATE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef ORTOPS_RESAMPLE_INTERPOLATE_INL_H
#undef ORTOPS_RESAMPLE_INTERPOLATE_INL_H
#else
#define ORTOPS_RESAMPLE_INTERPOLATE_INL_H
#endif

#include <algorithm>
#include <bit>
#include <cstring>

#include "core/resample/cubic.h"
#include "core/resample/floats-inl.h"
#include "core/resample/image.h"

HWY_BEFORE_NAMESPACE();
namespace ortops::HWY_NAMESPACE {

// Each array is read in whole vectors, past `count`.
struct Positions {
  static constexpr int64_t kCapacity = 256;

  alignas(64) int32_t pixel[kCapacity] = {};  // The top left tap, as row * width + column.
  alignas(64) float tx[kCapacity] = {};
  alignas(64) float ty[kCapacity] = {};
  int64_t count = 0;
};

// Blends `tap(0)` to `tap(kTaps - 1)` along one axis. `fetch` turns an array with a value for each
// position into the vector that goes with those taps.
template <int64_t kTaps>
class Kernel;

template <>
class Kernel<2> {
 public:
  Kernel(const float* t, int64_t) : t_(t) {}

  template <class Fetch, class Tap>
  HWY_INLINE auto operator()(const Fetch& fetch, const Tap& tap) const {
    const auto first = tap(Constant<0>());
    return hn::Add(hn::Mul(fetch(t_), hn::Sub(tap(Constant<1>()), first)), first);
  }

 private:
  const float* t_;
};

template <>
class Kernel<4> {
 public:
  Kernel(const float* t, int64_t count) {
    for (int64_t i = 0; i < count; i += kLanes) {
      for (int64_t j = i; j < i + kLanes; ++j) {
        const auto weights = CubicWeights(t[j]);
        for (int k = 0; k < 4; ++k) weights_[k][j] = weights[k];
      }
    }
  }

  template <class Fetch, class Tap>
  HWY_INLINE auto operator()(const Fetch& fetch, const Tap& tap) const {
    auto sum = hn::Mul(tap(Constant<0>()), fetch(weights_[0]));
    sum = hn::Add(sum, hn::Mul(tap(Constant<1>()), fetch(weights_[1])));
    sum = hn::Add(sum, hn::Mul(tap(Constant<2>()), fetch(weights_[2])));
    return hn::Add(sum, hn::Mul(tap(Constant<3>()), fetch(weights_[3])));
  }

 private:
  alignas(64) float weights_[4][Positions::kCapacity];
};

// A pixel at a time, with its channels in the lanes.
template <int64_t kTaps, class T, class Channels>
HWY_INLINE void InterpolateWide(ImageView<const T> image, Channels channels,
                                const Positions& positions, T* HWY_RESTRICT result) {
  const int64_t count = positions.count;
  const Kernel<kTaps> across(positions.tx, count), down(positions.ty, count);
  for (int64_t i = 0; i < count; ++i, result += channels) {
    const T* corner = image.data + int64_t{positions.pixel[i]} * channels;
    ForEachPart(0, channels, [&](auto part, int64_t c) {
      const auto fetch = [&](const float* values) { return part.Set(values[i]); };
      const auto row = [&](int64_t y) {
        const T* first = corner + y * image.row_stride + c;
        return across(fetch, [&](int64_t x) { return part.Load(first + x * channels); });
      };
      part.Store(down(fetch, row), result + c);
    });
  }
}

// The taps of narrow pixels, copied out of the image so that vectors can hold one tap of many
// positions. A row of taps moves with one plain load, which most CPUs do faster than a gather.
template <int64_t kTaps, int64_t kChannels, class T>
class Patches {
 public:
  static constexpr int64_t kRowBytes = kTaps * kChannels * sizeof(T);

  Patches(ImageView<const T> image, const Positions& positions) {
    const int64_t count = positions.count, stride = image.row_stride * sizeof(T);
    for (auto& row : words_) {
      std::memset(row + (count - 1) / kLanes * kLanes * kWords, 0, kLanes * kWords * 4);
    }
#pragma GCC unroll 4
    for (int64_t i = 0; i < count; ++i) {
      const auto* corner =
          reinterpret_cast<const char*>(image.data + int64_t{positions.pixel[i]} * kChannels);
      for (int64_t y = 0; y < kTaps; ++y) {
        std::memcpy(&words_[y][i * kWords], corner + y * stride - Lead(y), kWords * 4);
      }
    }
  }

  // Channel c of the tap in row y and column x, for the positions from i on.
  template <int64_t y, int64_t x, int64_t c>
  HWY_INLINE hn::Vec<Floats> Tap(int64_t i) const {
    constexpr int64_t kByte = Lead(y) + (x * kChannels + c) * sizeof(T);
    const auto bits = hn::ShiftRight<kByte % 4 * 8>(Word<kByte / 4>(&words_[y][i * kWords]));
    if constexpr (sizeof(T) == 1) {
      return hn::ConvertTo(Floats(), hn::BitCast(Ints(), hn::And(bits, hn::Set(Words(), 0xff))));
    } else if constexpr (sizeof(T) == 2) {
      return Widen<T>(Floats(), hn::TruncateTo(RawTag<T, Floats>(), bits));
    } else {
      return hn::BitCast(Floats(), bits);
    }
  }

 private:
  using Words = hn::RebindToUnsigned<Floats>;
  static constexpr int64_t kWords = std::bit_ceil<uint64_t>((kRowBytes + 3) / 4);

  // The spare bytes follow the taps, but precede them in the last row, which may end the image.
  static constexpr int64_t Lead(int64_t y) { return y == kTaps - 1 ? kWords * 4 - kRowBytes : 0; }

  template <int64_t kIndex>
  static HWY_INLINE hn::Vec<Words> Word(const uint32_t* words) {
    const Words d;
    if constexpr (kLanes == 1) {
      return hn::Load(d, words + kIndex);
    } else {
      return Every<kWords, kIndex>(d, words);
    }
  }

  // Every kStep-th word from kIndex on.
  template <int64_t kStep, int64_t kIndex, class D>
  static HWY_INLINE hn::Vec<D> Every(D d, const uint32_t* words) {
    if constexpr (kStep == 1) {
      return hn::Load(d, words);
    } else {
      constexpr int64_t kHalf = kStep / 2;
      const auto low = Every<kHalf, kIndex % kHalf>(d, words);
      const auto high = Every<kHalf, kIndex % kHalf>(d, words + kHalf * kLanes);
      if constexpr (kIndex < kHalf) return ConcatEven(d, high, low);
      return ConcatOdd(d, high, low);
    }
  }

  alignas(64) uint32_t words_[kTaps][Positions::kCapacity * kWords];
};

// A vector of positions at a time.
template <int64_t kTaps, int64_t kChannels, class T>
HWY_INLINE void InterpolateNarrow(ImageView<const T> image, const Positions& positions,
                                  T* HWY_RESTRICT result) {
  const int64_t count = positions.count;
  const Patches<kTaps, kChannels, T> patches(image, positions);
  const Kernel<kTaps> across(positions.tx, count), down(positions.ty, count);
  Raw<T> last[kLanes * kChannels];
  for (int64_t i = 0; i < count; i += kLanes) {
    const auto fetch = [&](const float* values) { return hn::Load(Floats(), values + i); };
    const auto channel = [&]<int64_t c>(Constant<c>) {
      return Narrow<T>(Floats(), down(fetch, [&]<int64_t y>(Constant<y>) {
                         return across(fetch, [&]<int64_t x>(Constant<x>) {
                           return patches.template Tap<y, x, c>(i);
                         });
                       }));
    };
    const RawTag<T, Floats> d;
    Raw<T>* to = i + kLanes <= count ? reinterpret_cast<Raw<T>*>(result) + i * kChannels : last;
    if constexpr (kChannels == 1) {
      hn::StoreU(channel(Constant<0>()), d, to);
    } else if constexpr (kChannels == 3) {
      hn::StoreInterleaved3(channel(Constant<0>()), channel(Constant<1>()), channel(Constant<2>()),
                            d, to);
    } else {
      hn::StoreInterleaved4(channel(Constant<0>()), channel(Constant<1>()), channel(Constant<2>()),
                            channel(Constant<3>()), d, to);
    }
  }
  if (const int64_t rest = count % kLanes) {
    std::memcpy(static_cast<void*>(result + (count - rest) * kChannels), last,
                rest * kChannels * sizeof(T));
  }
}

// Writes a pixel for each position, of which there is at least one, from kTaps by kTaps pixels:
// nearest, bilinear or cubic. The image has no gaps between its rows.
template <int64_t kTaps, class T>
[[gnu::flatten, gnu::noinline]] void Interpolate(ImageView<const T> image,
                                                 const Positions& positions,
                                                 T* HWY_RESTRICT result) {
  WithChannels(image.channels, [&]<class Channels>(Channels channels) {
    if constexpr (kTaps == 1) {
#pragma GCC unroll 4
      for (int64_t i = 0, count = positions.count; i < count; ++i) {
        std::memcpy(result + i * channels, image.data + int64_t{positions.pixel[i]} * channels,
                    channels * sizeof(T));
      }
    } else if constexpr (std::is_integral_v<Channels>) {
      InterpolateWide<kTaps>(image, channels, positions, result);
    } else if constexpr (kTaps * Channels::value * sizeof(T) <= 16) {
      InterpolateNarrow<kTaps, Channels::value>(image, positions, result);
    } else {
      InterpolateWide<kTaps>(image, channels, positions, result);
    }
  });
}

}  // namespace ortops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
