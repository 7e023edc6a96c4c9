// Reducing the rows that share a segment id. Rows are taken in order, so results are repeatable.
#pragma once

#include <span>

#include "core/sparse/checks.h"
#include "core/threads.h"

namespace ortops {

enum class Reduction { kSum, kMean, kSqrtN, kProd, kMax, kMin };

// `ids` are sorted and within the output. `picks` names the row of `data` for each id, or is null
// if they go together one by one.
template <class T>
void ReduceSortedSegments(Reduction reduction, std::span<const T> data, int64_t width,
                          const int64_t* picks, IndexSpan ids, std::span<T> output,
                          const Threads& threads);

// `ids` are within the output, or negative for a row that is left out. There is no mean.
template <class T>
void ReduceUnsortedSegments(Reduction reduction, std::span<const T> data, int64_t width,
                            IndexSpan ids, std::span<T> output, const Threads& threads);

}  // namespace ortops
