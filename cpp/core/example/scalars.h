// The commonest features: one number each, in the usual encoding.
#pragma once

#include "core/example/records.h"

namespace ortops::example {

// One feature's entries in up to 32 consecutive records.
struct Entries {
  const Entry* first;
  size_t stride;
  int64_t first_row;
  uint32_t rows;

  Entry operator[](uint32_t row) const { return first[row * stride]; }
};

// Write each row's number, or `fallback`, unless null, where it is missing. They return a bit for
// each row that is anything else, whose value is then undefined.
uint32_t ReadScalars(const Entries& entries, const float* fallback, float* out);
uint32_t ReadScalars(const Entries& entries, const int64_t* fallback, int64_t* out);

}  // namespace ortops::example
