#pragma once

#include <cstdint>
#include <span>

namespace ortops {

// Refuses boundaries that are not sorted, or that hold a NaN.
void RequireAscending(std::span<const float> boundaries);

// Writes for each value the number of boundaries that are not above it, which for NaN is all.
void FindBuckets(std::span<const float> boundaries, std::span<const float> values,
                 int32_t* buckets);

}  // namespace ortops
