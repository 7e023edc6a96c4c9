#pragma once

#include <cstdint>

namespace ortops::codecs {

struct FilteredRows {
  // Each row is its filter's number, then `row_bytes` bytes.
  const uint8_t* data;
  int64_t count;
  int64_t row_bytes;
  // 1, 2, 3, 4, 6 or 8, and a divisor of `row_bytes`.
  int pixel_bytes;
};

// Undoes PNG's filters, writing the rows end to end. `above` is the restored row before the first,
// or zeros. An unknown filter is an Error.
void Unfilter(const FilteredRows& rows, const uint8_t* above, uint8_t* output);

}  // namespace ortops::codecs
