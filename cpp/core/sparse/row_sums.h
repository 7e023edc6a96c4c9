// Adding up rows of a float matrix: the inner loop of embedding lookups and of pooling.
#pragma once

#include <cstdint>

namespace ortops {

enum class Combiner { kSum, kMean, kSqrtN };

// Bag `b` holds the items from `splits[b]` to `splits[b + 1]`.
struct Bags {
  const int64_t* splits;
  // The row of each item, already checked. Null means that item `i` is row `i`.
  const int64_t* rows;
  // Null means that each item weighs 1.
  const float* weights;
};

// Writes bag `b`, for each from `begin` to `end`, at `output + b * stride`. Items are added in
// order. The mean divides by the sum of the weights, and kSqrtN by the root of the sum of their
// squares; where that is 0, so is the result.
void CombineRows(const float* matrix, int64_t width, const Bags& bags, Combiner combiner,
                 int64_t begin, int64_t end, float* output, int64_t stride);

}  // namespace ortops
