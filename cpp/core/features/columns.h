// One column of an input layer: from the ids of each row to its numbers.
#pragma once

#include <cstdint>
#include <vector>

namespace ortops {

enum class Encoding { kCopy, kNormalize, kEmbed, kSum, kMean, kSqrtN, kCount, kMultiHot };
enum class Stray { kRefuse, kSkip, kWrap };

struct IdPolicy {
  Stray negative;
  Stray large;
  bool skips_unweighted;
};

// One call's data for a column. It owns what had to be computed, and views the rest.
struct ColumnBatch {
  Encoding encoding;
  int64_t rows;
  int64_t width;
  // The values in a row, if they are equally many. `splits` is then empty.
  int64_t per_row = 0;
  std::vector<int64_t> splits;
  std::vector<int64_t> ids;
  // Empty if each id weighs 1.
  std::vector<float> weights;
  // Ids must be below this.
  int64_t id_limit = 0;
  const float* matrix = nullptr;
  int64_t matrix_width = 0;

  const float* numbers = nullptr;
  std::vector<float> converted_numbers;
  const float* shift = nullptr;
  const float* scale = nullptr;

  // Puts the ids and weights in this order.
  void Reorder(const std::vector<int64_t>& order);
  // Refuses or wraps ids, and turns those to be skipped into -1. Returns whether there are any.
  bool CheckIds(const IdPolicy& policy);
  void DropSkipped();

  // Writes rows `begin` to `end`, the first at `output`.
  void Write(int64_t begin, int64_t end, float* output, int64_t stride) const;
};

}  // namespace ortops
