#include "core/features/buckets.h"

#include <array>

#include "generated/Bucketize.h"
#include "generated/LowerBound.h"
#include "generated/UpperBound.h"

namespace ortops {
namespace {

// The first place in a row whose element does not come before a value. It probes as the standard
// library does, so that even an unsorted row gives TensorFlow's result, but without branching.
struct Bisection {
  // The row must not be empty. Once the place is found, further steps change nothing.
  template <class T, class Before>
  void Step(const T* row, const Before& before) {
    const int64_t half = length / 2;
    const int64_t goes_right = before(row[(first + half) & -int64_t{length > 0}]) & (length > 0);
    first += (half + 1) & -goes_right;
    length = (length - goes_right) >> 1;
  }

  int64_t length;
  int64_t first = 0;
};

// Searches for several values side by side, since each step must wait for the one before.
template <bool kUpper, class T, class Value, class Place>
void SearchRow(std::span<const T> row, std::span<const Value> values, Place* places) {
  constexpr size_t kTogether = 6;
  for (size_t i = 0; i < values.size(); i += kTogether) {
    const auto clamped = [&](size_t j) { return std::min(i + j, values.size() - 1); };
    std::array<Bisection, kTogether> searches;
    searches.fill({std::ssize(row)});
    for (size_t left = row.size(); left > 0; left /= 2) {
      for (size_t j = 0; j < kTogether; ++j) {
        const Value value = values[clamped(j)];
        searches[j].Step(row.data(), [=](T x) { return kUpper ? !(value < x) : x < value; });
      }
    }
    for (size_t j = 0; j < kTogether; ++j)
      places[clamped(j)] = static_cast<Place>(searches[j].first);
  }
}

template <bool kUpper>
void Search(const Tensor& sorted, const Tensor& values, const Output& output,
            const Threads& threads) {
  Require(sorted.shape()[0] == values.shape()[0], "values must have ", sorted.shape()[0],
          " rows, got ", values.shape()[0]);
  const int64_t length = sorted.shape()[1], columns = values.shape()[1];
  Require(length <= INT32_MAX || output.dtype() == DType::kInt64,
          "the rows are too long for int32");
  Dispatch<float, double, int32_t, int64_t>(values.dtype(), [&]<class T>(T) {
    Dispatch<int32_t, int64_t>(output.dtype(), [&]<class Place>(Place) {
      const auto places = output.Allocate<Place>(values.shape());
      threads.For(values.size(), 10, [&](int64_t begin, int64_t end) {
        for (int64_t row = begin / std::max<int64_t>(columns, 1); begin < end; ++row) {
          const int64_t count = std::min(end, (row + 1) * columns) - begin;
          SearchRow<kUpper>(sorted.as<T>().subspan(row * length, length),
                            values.as<T>().subspan(begin, count), &places[begin]);
          begin += count;
        }
      });
    });
  });
}

}  // namespace

Bucketize::Kernel Bucketize::Load(const Attrs& attrs, const Node&) {
  RequireAscending(attrs.boundaries);
  return [edges = attrs.boundaries](const Inputs& in, const Outputs& out, const Threads& threads) {
    const auto buckets = out.output.Allocate<int32_t>(in.input.shape());
    threads.For(in.input.size(), 1, [&](int64_t begin, int64_t end) {
      Dispatch<float, double, int32_t, int64_t>(in.input.dtype(), [&]<class T>(T) {
        const auto values = in.input.as<T>().subspan(begin, end - begin);
        if constexpr (std::is_same_v<T, float>) {
          FindBuckets(edges, values, buckets.data() + begin);
        } else if constexpr (std::is_integral_v<T>) {
          FindBuckets(edges, std::vector<float>(values.begin(), values.end()),
                      buckets.data() + begin);
        } else {
          SearchRow<true>(std::span(edges), values, buckets.data() + begin);
        }
      });
    });
  };
}

UpperBound::Kernel UpperBound::Load(const Attrs&, const Node&) {
  return [](const Inputs& in, const Outputs& out, const Threads& threads) {
    Search<true>(in.sorted_inputs, in.values, out.output, threads);
  };
}

LowerBound::Kernel LowerBound::Load(const Attrs&, const Node&) {
  return [](const Inputs& in, const Outputs& out, const Threads& threads) {
    Search<false>(in.sorted_inputs, in.values, out.output, threads);
  };
}

}  // namespace ortops
