#include "core/features/buckets.h"

#include "generated/Bucketize.h"
#include "generated/LowerBound.h"
#include "generated/UpperBound.h"

namespace ortops {
namespace {

// The first place in `row` whose element does not come `before`. It probes as the standard
// library does, so that even an unsorted row gives TensorFlow's result, but without branching.
template <class T, class Before>
int64_t Bisect(const T* row, int64_t length, const Before& before) {
  int64_t first = 0;
  while (length > 0) {
    const int64_t half = length / 2, goes_right = before(row[first + half]);
    first += (half + 1) & -goes_right;
    length = (length - goes_right) / 2;
  }
  return first;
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
      const T *rows = sorted.as<T>().data(), *wanted = values.as<T>().data();
      threads.For(values.size(), 10, [&](int64_t begin, int64_t end) {
        for (int64_t i = begin; i < end; ++i) {
          const auto before = [value = wanted[i]](T x) {
            return kUpper ? !(value < x) : x < value;
          };
          places[i] = static_cast<Place>(Bisect(rows + i / columns * length, length, before));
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
          std::ranges::transform(values, buckets.data() + begin, [&](double value) {
            return Bisect(edges.data(), std::ssize(edges), [&](float x) { return !(value < x); });
          });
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
