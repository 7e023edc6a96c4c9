// The horizontal pass of a resize, prepared once for all rows of a strip.
//
// Each class is called with a strip's source values, of which at least kWindow must be readable,
// and with room for the strip's results and one more vector. Pixels narrower than a vector are
// shuffled out of windows; wider ones are whole vectors already.
#if defined(ORTOPS_RESAMPLE_COLUMNS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef ORTOPS_RESAMPLE_COLUMNS_INL_H
#undef ORTOPS_RESAMPLE_COLUMNS_INL_H
#else
#define ORTOPS_RESAMPLE_COLUMNS_INL_H
#endif

#include <bit>
#include <cstring>

#include "core/resample/windows-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ortops::HWY_NAMESPACE {

// Copies each pixel's one tap, as bytes.
template <class D = Bytes>
class NearestColumns {
 public:
  using Source = uint8_t;
  using Result = uint8_t;
  static constexpr int64_t kWindow = 2 * kByteLanes;

  explicit NearestColumns(const Strip strip) : strip_(strip) {
    if (strip.channels >= kByteLanes) return;
    windows_ = Windows(strip, kByteLanes, kWindow);
    tables_.resize(windows_.starts.size());
    windows_.ForEachPair(strip, [&](int64_t window, int64_t lane, auto, auto, int64_t at, auto) {
      uint8_t* indices = tables_[window].indices + lane;
      for (int64_t c = 0; c < strip.channels; ++c) indices[c] = static_cast<uint8_t>(at + c);
    });
  }

  void operator()(const uint8_t* HWY_RESTRICT source, uint8_t* HWY_RESTRICT result) const {
    const D d;
    if (tables_.empty()) {
      const Strip strip = strip_;
      for (int64_t x = 0; x < strip.width; ++x, result += strip.channels) {
        const uint8_t* pixel = source + strip.Offset(x, 0);
        ForEachOverlapping(strip.channels, kByteLanes,
                           [&](int64_t c) { hn::StoreU(hn::LoadU(d, pixel + c), d, result + c); });
      }
    } else if constexpr (kByteLanes > 1) {
      const int64_t *start = windows_.starts.data(), *size = windows_.sizes.data();
      for (const Table& table : tables_) {
        const uint8_t* window = source + *start++;
        const auto low = hn::LoadU(d, window), high = hn::LoadU(d, window + kByteLanes);
        hn::StoreU(PickBytes(d, low, high, hn::Load(d, table.indices)), d, result);
        result += *size++;
      }
    }
  }

 private:
  struct alignas(kByteLanes) Table {
    uint8_t indices[kByteLanes];
  };

  Strip strip_;
  Windows windows_;
  std::vector<Table> tables_;
};

// OpenCV's weights for uint8 have 11 bits. Adding 2^23 rounds to nearest even.
inline int16_t FixedWeight(float weight) {
  return static_cast<int16_t>((weight * 2048 + 0x1p23f) - 0x1p23f);
}

// (left * a0 + right * a1) >> 4, with fixed weights. Each is split as 16 * coarse + fine, so that
// the products fit 16-bit lanes.
template <class D = Bytes>
class FixedColumns {
 public:
  using Source = uint8_t;
  using Result = int16_t;
  static constexpr int64_t kWindow = 2 * kByteLanes;

  // For a low image such as a line of text, this costs as much as all the rows.
  explicit FixedColumns(const Strip strip) : strip_(strip), weights_(strip.width) {
    Weights* HWY_RESTRICT const all_weights = weights_.data();
    for (int64_t x = 0; x < strip.width; ++x) {
      for (int k = 0; k < 2; ++k) {
        const int weight = FixedWeight(strip.Weight(x, k)), coarse = std::min(weight >> 4, 127);
        all_weights[x].coarse[k] = static_cast<uint8_t>(coarse);
        all_weights[x].fine[k] = static_cast<uint8_t>(weight - 16 * coarse);
      }
    }
    if (strip.channels >= kResults) return;
    windows_ = Windows(strip, kResults, kWindow);
    tables_.resize(windows_.starts.size());
    int64_t x = 0;
    for (size_t window = 0; window < tables_.size(); ++window) {
      Table& table = tables_[window];
      const int64_t start = windows_.starts[window], end = 2 * windows_.sizes[window];
      for (int64_t i = 0; i < end; i += 2 * strip.channels, ++x) {
        const int64_t taps = (strip.Offset(x, 0) - start) | (strip.Offset(x, 1) - start) << 8;
        const Weights weights = all_weights[x];
        WritePairs(static_cast<uint16_t>(taps), 0x0101, strip.channels, table.indices, i);
        WritePairs(std::bit_cast<uint16_t>(weights.coarse), 0, strip.channels, table.coarse, i);
        WritePairs(std::bit_cast<uint16_t>(weights.fine), 0, strip.channels, table.fine, i);
      }
    }
  }

  void operator()(const uint8_t* HWY_RESTRICT source, int16_t* HWY_RESTRICT result) const {
    if (tables_.empty()) return BlendWide(source, result);
    if constexpr (kByteLanes > 1) {
      const D d;
      const Words words;
      const int64_t *start = windows_.starts.data(), *size = windows_.sizes.data();
      for (const Table& table : tables_) {
        const uint8_t* window = source + *start++;
        const auto low = hn::LoadU(d, window), high = hn::LoadU(d, window + kByteLanes);
        const auto pairs = PickBytes(d, low, high, hn::Load(d, table.indices));
        const auto coarse = WeighPairs(words, pairs, hn::Load(d, table.coarse));
        const auto fine = WeighPairs(words, pairs, hn::Load(d, table.fine));
        hn::StoreU(hn::Add(coarse, hn::ShiftRight<4>(fine)), words, result);
        result += *size++;
      }
    }
  }

 private:
  static constexpr int64_t kResults = (kByteLanes + 1) / 2;
  using Words = hn::CappedTag<int16_t, kResults>;

  struct Weights {
    uint8_t coarse[2], fine[2];
  };
  struct alignas(kByteLanes) Table {
    uint8_t indices[2 * kResults], coarse[2 * kResults], fine[2 * kResults];
  };

  // Writes `count` pairs of bytes from `bytes[at]` on, each `step` above the last. Up to four take
  // one store, whose surplus lands in lanes that are written later or not used.
  static HWY_INLINE void WritePairs(uint16_t pair, uint16_t step, int64_t count, uint8_t* bytes,
                                    int64_t at) {
    if (HWY_LIKELY(count <= 4 && at + 8 <= 2 * kResults)) {
      const uint64_t four = pair * 0x0001000100010001u + step * 0x0003000200010000u;
      std::memcpy(bytes + at, &four, sizeof four);
      return;
    }
    for (int64_t c = 0; c < count; ++c, pair += step) std::memcpy(bytes + at + 2 * c, &pair, 2);
  }

  void BlendWide(const uint8_t* HWY_RESTRICT source, int16_t* HWY_RESTRICT result) const {
    const Words d;
    const hn::Rebind<uint8_t, Words> bytes;
    const Strip strip = strip_;
    for (int64_t x = 0; x < strip.width; ++x, result += strip.channels) {
      const uint8_t *left = source + strip.Offset(x, 0), *right = source + strip.Offset(x, 1);
      const Weights weights = weights_[x];
      ForEachOverlapping(strip.channels, kResults, [&](int64_t c) {
        const auto a = hn::PromoteTo(d, hn::LoadU(bytes, left + c));
        const auto b = hn::PromoteTo(d, hn::LoadU(bytes, right + c));
        const auto weigh = [&](const uint8_t* pair) {
          return hn::Add(hn::Mul(a, hn::Set(d, pair[0])), hn::Mul(b, hn::Set(d, pair[1])));
        };
        hn::StoreU(hn::Add(weigh(weights.coarse), hn::ShiftRight<4>(weigh(weights.fine))), d,
                   result + c);
      });
    }
  }

  Strip strip_;
  std::vector<Weights> weights_;
  Windows windows_;
  std::vector<Table> tables_;
};

// As a number of taps: as many as Taps::count says, of which those of weight 0 are left out.
inline constexpr int64_t kPaddedTaps = 0;

// The sum of kTaps weighted taps, in order.
template <int64_t kTaps, class D = Floats>
class FloatColumns {
 public:
  using Source = float;
  using Result = float;
  static constexpr int64_t kWindow = 2 * kLanes;

  explicit FloatColumns(const Strip strip) : strip_(strip) {
    if (strip.channels >= kLanes) return;
    windows_ = Windows(strip, kLanes, kWindow);
    tables_.resize(windows_.starts.size());
    windows_.ForEachPair(strip, [&](int64_t window, int64_t lane, int64_t x, int64_t k,
                                    int64_t first, int64_t second) {
      Table& table = tables_[window];
      const float weight = strip.Weight(x, k);
      const float next_weight = k + 1 < strip.taps ? strip.Weight(x, k + 1) : 0;
      for (int64_t c = 0; c < strip.channels; ++c) {
        table.indices[0][lane + c] = FloatIndex(first + c);
        table.indices[1][lane + c] = FloatIndex(second + c);
        table.weights[0][lane + c] = weight;
        table.weights[1][lane + c] = next_weight;
      }
    });
  }

  void operator()(const float* HWY_RESTRICT source, float* HWY_RESTRICT result) const {
    if (tables_.empty()) return BlendWide(source, result);
    if constexpr (kLanes > 1) {
      const D d;
      const int64_t pairs = kTaps == kPaddedTaps ? windows_.per_group : kTaps / 2;
      const int64_t* start = windows_.starts.data();
      const Table* table = tables_.data();
      for (const int64_t size : windows_.sizes) {
        auto sum = hn::Zero(d);
        for (int64_t pair = 0; pair < pairs; ++pair, ++table) {
          const float* window = source + *start++;
          const auto low = hn::LoadU(d, window), high = hn::LoadU(d, window + kLanes);
          const auto term = [&](int k) {
            const auto values = PickFloats(d, low, high, hn::Load(Ints(), table->indices[k]));
            return Weigh(values, hn::Load(d, table->weights[k]));
          };
          sum = hn::Add(pair == 0 ? term(0) : hn::Add(sum, term(0)), term(1));
        }
        hn::StoreU(sum, d, result);
        result += size;
      }
    }
  }

 private:
  struct alignas(kLanes * sizeof(float)) Table {
    int32_t indices[2][kLanes];
    float weights[2][kLanes];
  };

  static HWY_INLINE hn::Vec<D> Weigh(hn::Vec<D> values, hn::Vec<D> weights) {
    const auto product = hn::Mul(values, weights);
    if constexpr (kTaps != kPaddedTaps) return product;
    return hn::IfThenElseZero(hn::Gt(weights, hn::Zero(D())), product);
  }

  void BlendWide(const float* HWY_RESTRICT source, float* HWY_RESTRICT result) const {
    const D d;
    const Strip strip = strip_;
    const int64_t count = kTaps == kPaddedTaps ? strip.taps : kTaps;
    for (int64_t x = 0; x < strip.width; ++x, result += strip.channels) {
      ForEachOverlapping(strip.channels, kLanes, [&](int64_t c) {
        const auto term = [&](int64_t k) {
          return Weigh(hn::LoadU(d, source + strip.Offset(x, k) + c),
                       hn::Set(d, strip.Weight(x, k)));
        };
        auto sum = term(0);
        for (int64_t k = 1; k < count; ++k) sum = hn::Add(sum, term(k));
        hn::StoreU(sum, d, result + c);
      });
    }
  }

  Strip strip_;
  Windows windows_;
  std::vector<Table> tables_;
};

}  // namespace ortops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
