// Fetching the taps of many narrow pixels at once, by shuffling a window of two vectors of a row.
#if defined(ORTOPS_RESAMPLE_WINDOWS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef ORTOPS_RESAMPLE_WINDOWS_INL_H
#undef ORTOPS_RESAMPLE_WINDOWS_INL_H
#else
#define ORTOPS_RESAMPLE_WINDOWS_INL_H
#endif

#include <vector>

#include "core/resample/shuffles-inl.h"
#include "core/resample/taps.h"

HWY_BEFORE_NAMESPACE();
namespace ortops::HWY_NAMESPACE {

// A strip cut into groups of whole pixels. A group's results fit in one vector, and each two of its
// taps lie in one window. No window passes the end of a source that is at least one window long.
struct Windows {
  Windows() = default;
  Windows(const Strip& strip, int64_t results_per_vector, int64_t window_size)
      : per_group((strip.taps + 1) / 2) {
    const int64_t most = results_per_vector / strip.channels;
    const int64_t last_start = std::max<int64_t>(strip.source_size - window_size, 0);
    sizes.reserve(strip.width);
    starts.reserve(strip.width * per_group);
    for (int64_t x = 0; x < strip.width;) {
      int64_t last = std::min(x + most, strip.width) - 1;
      for (int64_t k = 0; k < strip.taps; k += 2) {
        const int64_t start = std::min(strip.Offset(x, k), last_start);
        while (strip.Offset(last, k + 1) + strip.channels > start + window_size) --last;
        starts.push_back(start);
      }
      sizes.push_back((last + 1 - x) * strip.channels);
      x = last + 1;
    }
  }

  // The taps k and k + 1 of pixel x.
  struct Pair {
    int64_t x, k;
    int64_t window;
    int64_t lane;           // The pixel's place in its group's vector.
    int64_t first, second;  // The taps' places in the window.
  };

  // Calls `body(pair, channels)` for each pixel and each even tap.
  template <class Body>
  HWY_INLINE void ForEachPair(const Strip strip, const Body body) const {
    if constexpr (kLanes == 1) return;  // No pixel is narrower than a vector.
    WithChannels(strip.channels, [&](auto channels) {
      for (int64_t k = 0; k < strip.taps; k += 2) {
        int64_t x = 0, window = k / 2;
        for (const int64_t size : sizes) {
          const int64_t start = starts[window];
          for (int64_t lane = 0; lane < size; lane += channels, ++x) {
            body(Pair{x, k, window, lane, strip.Offset(x, k) - start,
                      strip.Offset(x, k + 1) - start},
                 channels);
          }
          window += per_group;
        }
      }
    });
  }

  // Calls `body(i, starts, tables)` with each group's first result, and its `count` windows.
  template <class Table, class Body>
  HWY_INLINE void ForEachGroup(const Table* tables, int64_t count, const Body& body) const {
    const int64_t* start = starts.data();
    int64_t i = 0;
    for (const int64_t size : sizes) {
      body(i, start, tables);
      i += size;
      start += count;
      tables += count;
    }
  }

  int64_t per_group = 0;
  std::vector<int64_t> starts;  // Of each window.
  std::vector<int64_t> sizes;   // The results of each group.
};

}  // namespace ortops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
