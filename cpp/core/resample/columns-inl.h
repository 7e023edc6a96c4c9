// The horizontal pass of a resize, prepared once for all rows of a strip.
//
// Each class has `ForEachVector(body)`, which calls `body(i, blend)` for rising i. `blend(source)`
// gives a vector of results from value i on, whose last lanes may be spare. At least kWindow values
// of a source must be readable. Pixels narrower than a vector are shuffled out of windows; wider
// ones are whole vectors already.
#if defined(ORTOPS_RESAMPLE_COLUMNS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef ORTOPS_RESAMPLE_COLUMNS_INL_H
#undef ORTOPS_RESAMPLE_COLUMNS_INL_H
#else
#define ORTOPS_RESAMPLE_COLUMNS_INL_H
#endif

#include <array>
#include <cstring>

#include "core/resample/windows-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ortops::HWY_NAMESPACE {

// As a number of taps: as many as Taps::count says, of which those of weight 0 are left out.
inline constexpr int64_t kPaddedTaps = 0;

// Calls `body(i, x, at)` for vectors that cover each pixel x; `at(k)` is where their tap k starts.
template <int64_t kTaps, class Body>
HWY_INLINE void ForEachWideVector(const Strip strip, int64_t lanes, const Body& body) {
  for (int64_t x = 0; x < strip.width; ++x) {
    std::array<int64_t, kTaps> offsets;
    for (int64_t k = 0; k < kTaps; ++k) offsets[k] = strip.Offset(x, k);
    ForEachOverlapping(strip.channels, lanes, [&](int64_t c) {
      body(x * strip.channels + c, x,
           [&](int64_t k) { return c + (kTaps == kPaddedTaps ? strip.Offset(x, k) : offsets[k]); });
    });
  }
}

// Copies each pixel's one tap, as bytes.
template <class D = Bytes>
class NearestColumns {
 public:
  using Source = uint8_t;
  using Tag = D;
  static constexpr int64_t kWindow = 2 * kByteLanes;

  explicit NearestColumns(const Strip strip) : strip_(strip) {
    if (strip.channels >= kByteLanes) return;
    windows_ = Windows(strip, kByteLanes, kWindow);
    tables_.resize(windows_.starts.size());
    windows_.ForEachPair(strip, [tables = tables_.data()](const Windows::Pair pair, auto channels) {
      uint8_t* indices = reinterpret_cast<uint8_t*>(tables + pair.window) + pair.lane;
      for (int64_t c = 0; c < channels; ++c) indices[c] = static_cast<uint8_t>(pair.first + c);
    });
  }

  template <class Body>
  HWY_INLINE void ForEachVector(const Body& body) const {
    const D d;
    if (tables_.empty()) {
      ForEachWideVector<1>(strip_, kByteLanes, [&](int64_t i, int64_t, const auto& at) {
        body(i, [&](const uint8_t* source) { return hn::LoadU(d, source + at(0)); });
      });
    } else if constexpr (kByteLanes > 1) {
      windows_.ForEachGroup(tables_.data(), 1,
                            [&](int64_t i, const int64_t* start, const Table* table) {
                              body(i, [&](const uint8_t* source) {
                                return PickFrom(d, source + *start, table->indices);
                              });
                            });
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
  static constexpr int64_t kResults = (kByteLanes + 1) / 2;
  using Tag = hn::CappedTag<int16_t, kResults>;
  static constexpr int64_t kWindow = 2 * kByteLanes;

  explicit FixedColumns(const Strip strip) : strip_(strip), weights_(strip.width) {
    for (int64_t x = 0; x < strip.width; ++x) {
      Weights& weights = weights_[x];
      for (int k = 0; k < 2; ++k) {
        const int weight = FixedWeight(strip.Weight(x, k)), coarse = std::min(weight >> 4, 127);
        weights.coarse[k] = static_cast<uint8_t>(coarse);
        weights.fine[k] = static_cast<uint8_t>(weight - 16 * coarse);
      }
    }
    if (strip.channels >= kResults) return;
    windows_ = Windows(strip, kResults, kWindow);
    tables_.resize(windows_.starts.size());
    windows_.ForEachPair(strip, [tables = tables_.data(), all = weights_.data()](
                                    const Windows::Pair pair, auto channels) {
      Table& table = tables[pair.window];
      const Weights weights = all[pair.x];
      for (int64_t c = 0, i = 2 * pair.lane; c < channels; ++c, i += 2) {
        table.indices[i] = static_cast<uint8_t>(pair.first + c);
        table.indices[i + 1] = static_cast<uint8_t>(pair.second + c);
        std::memcpy(table.coarse + i, weights.coarse, 2);
        std::memcpy(table.fine + i, weights.fine, 2);
      }
    });
  }

  template <class Body>
  HWY_INLINE void ForEachVector(const Body& body) const {
    const Tag words;
    if (tables_.empty()) {
      const hn::Rebind<uint8_t, Tag> bytes;
      ForEachWideVector<2>(
          strip_, kResults, [&, all = weights_.data()](int64_t i, int64_t x, const auto& at) {
            body(i, [&](const uint8_t* source) {
              const auto left = hn::PromoteTo(words, hn::LoadU(bytes, source + at(0)));
              const auto right = hn::PromoteTo(words, hn::LoadU(bytes, source + at(1)));
              const auto weigh = [&](const uint8_t* pair) {
                return hn::Add(hn::Mul(left, hn::Set(words, pair[0])),
                               hn::Mul(right, hn::Set(words, pair[1])));
              };
              return hn::Add(weigh(all[x].coarse), hn::ShiftRight<4>(weigh(all[x].fine)));
            });
          });
    } else if constexpr (kByteLanes > 1) {
      const D d;
      windows_.ForEachGroup(
          tables_.data(), 1, [&](int64_t i, const int64_t* start, const Table* table) {
            body(i, [&](const uint8_t* source) {
              const auto pairs = PickFrom(d, source + *start, table->indices);
              const auto coarse = WeighPairs(words, pairs, hn::Load(d, table->coarse));
              const auto fine = WeighPairs(words, pairs, hn::Load(d, table->fine));
              return hn::Add(coarse, hn::ShiftRight<4>(fine));
            });
          });
    }
  }

 private:
  struct Weights {
    uint8_t coarse[2], fine[2];
  };
  struct alignas(kByteLanes) Table {
    uint8_t indices[2 * kResults], coarse[2 * kResults], fine[2 * kResults];
  };

  Strip strip_;
  std::vector<Weights> weights_;
  Windows windows_;
  std::vector<Table> tables_;
};

// The sum of kTaps weighted taps, in order.
template <int64_t kTaps, class D = Floats>
class FloatColumns {
 public:
  using Source = float;
  using Tag = D;
  static constexpr int64_t kWindow = 2 * kLanes;

  explicit FloatColumns(const Strip strip) : strip_(strip) {
    if (strip.channels >= kLanes) return;
    windows_ = Windows(strip, kLanes, kWindow);
    tables_.resize(windows_.starts.size());
    windows_.ForEachPair(
        strip, [strip, tables = tables_.data()](const Windows::Pair pair, auto channels) {
          Table& table = tables[pair.window];
          const float weight = strip.Weight(pair.x, pair.k);
          const float next_weight = pair.k + 1 < strip.taps ? strip.Weight(pair.x, pair.k + 1) : 0;
          for (int64_t c = 0; c < channels; ++c) {
            table.indices[0][pair.lane + c] = IndexOfFloat(pair.first + c);
            table.indices[1][pair.lane + c] = IndexOfFloat(pair.second + c);
            table.weights[0][pair.lane + c] = weight;
            table.weights[1][pair.lane + c] = next_weight;
          }
        });
  }

  template <class Body>
  HWY_INLINE void ForEachVector(const Body& body) const {
    const D d;
    if (tables_.empty()) {
      const Strip strip = strip_;
      ForEachWideVector<kTaps>(strip, kLanes, [&](int64_t i, int64_t x, const auto& at) {
        body(i, [&](const float* source) {
          const auto term = [&](int64_t k) {
            return Weigh(hn::LoadU(d, source + at(k)), hn::Set(d, strip.Weight(x, k)));
          };
          auto sum = term(0);
          for (int64_t k = 1; k < (kTaps == kPaddedTaps ? strip.taps : kTaps); ++k)
            sum = hn::Add(sum, term(k));
          return sum;
        });
      });
    } else if constexpr (kLanes > 1) {
      const int64_t pairs = kTaps == kPaddedTaps ? windows_.per_group : kTaps / 2;
      windows_.ForEachGroup(
          tables_.data(), pairs, [&](int64_t i, const int64_t* starts, const Table* tables) {
            body(i, [&](const float* source) {
              auto sum = hn::Zero(d);
              for (int64_t pair = 0; pair < pairs; ++pair) {
                const float* window = source + starts[pair];
                const auto low = hn::LoadU(d, window), high = hn::LoadU(d, window + kLanes);
                const auto term = [&](int k) {
                  const auto values = PickFloats(d, low, high, tables[pair].indices[k]);
                  return Weigh(values, hn::LoadU(d, tables[pair].weights[k]));
                };
                sum = hn::Add(pair == 0 ? term(0) : hn::Add(sum, term(0)), term(1));
              }
              return sum;
            });
          });
    }
  }

 private:
  struct alignas(32) Table {
    float weights[2][kLanes];
    FloatIndex indices[2][kLanes];
  };

  static HWY_INLINE hn::Vec<D> Weigh(hn::Vec<D> values, hn::Vec<D> weights) {
    const auto product = hn::Mul(values, weights);
    if constexpr (kTaps != kPaddedTaps) return product;
    return hn::IfThenElseZero(hn::Gt(weights, hn::Zero(D())), product);
  }

  Strip strip_;
  Windows windows_;
  std::vector<Table> tables_;
};

}  // namespace ortops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
