// Sharing out rows of different lengths among threads.
#pragma once

#include <vector>

#include "core/ragged/splits.h"
#include "core/threads.h"

namespace ortops {

class RowChunks {
 public:
  // About what it takes to write one string of an output.
  static constexpr double kNanosecondsPerString = 15;

  RowChunks(Splits splits, double nanoseconds_per_item, const Threads& threads)
      : splits_(splits),
        bounds_(ChunkRows(splits, nanoseconds_per_item, kNanosecondsPerString)),
        threads_(threads) {}

  struct Chunk {
    int64_t index;
    int64_t first_row;
    int64_t last_row;
    // One more than there are rows, and not rebased.
    Splits splits;
  };

  int64_t size() const { return std::ssize(bounds_) - 1; }

  template <class Body>
  void ForEach(const Body& body) const {
    const auto run = [&](int64_t i) {
      const int64_t first = bounds_[i], last = bounds_[i + 1];
      body(Chunk{i, first, last, splits_.subspan(first, last - first + 1)});
    };
    size() == 1 ? run(0) : threads_.ForEach(size(), run);
  }

  template <class Body>
  void ForEachRow(const Body& body) const {
    ForEach([&](const Chunk& chunk) {
      for (int64_t row = chunk.first_row; row < chunk.last_row; ++row) body(row);
    });
  }

 private:
  Splits splits_;
  std::vector<int64_t> bounds_;
  const Threads& threads_;
};

// The sum of `size(part)` over the parts before each, and then over all.
template <class Parts, class Size>
std::vector<int64_t> Prefixes(const Parts& parts, const Size& size) {
  std::vector<int64_t> sums;
  sums.reserve(parts.size() + 1);
  sums.push_back(0);
  for (const auto& part : parts) sums.push_back(sums.back() + std::invoke(size, part));
  return sums;
}

}  // namespace ortops
