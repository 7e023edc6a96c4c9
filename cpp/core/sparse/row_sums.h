// Adding up rows of a float matrix: the inner loop of embedding lookups and of pooling.
#pragma once

#include <cstdint>

namespace ortops {

enum class Combiner { kSum, kMean, kSqrtN };

// Bag `b` holds the items from `Start(b)` to `Start(b + 1)`.
struct Bags {
  int64_t Start(int64_t bag) const { return splits ? splits[bag] : bag * size; }

  // Null means that each bag holds `size` items.
  const int64_t* splits;
  int64_t size;
  // The row of each item, already checked. Null means that item `i` is row `i`.
  const int64_t* rows;
  // Null means that each item weighs 1.
  const float* weights;
};

// Writes the bags from `begin` to `end`, the first at `output`. Items are added in
// order. The mean divides by the sum of the weights, and kSqrtN by the root of the sum of their
// squares; where that is 0, so is the result.
void CombineRows(const float* matrix, int64_t width, const Bags& bags, Combiner combiner,
                 int64_t begin, int64_t end, float* output, int64_t stride);

// Writes the rows of bags with `size` items each side by side. A negative row gives zeros.
void CopyRows(const float* matrix, int64_t width, const int64_t* rows, int64_t size, int64_t begin,
              int64_t end, float* output, int64_t stride);

}  // namespace ortops
