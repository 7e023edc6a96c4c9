// Ways to split consecutive strings, which `rows` marks out in `text`.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "core/ragged/splits.h"

namespace ortops {

struct Pieces {
  std::vector<std::string_view> values;
  std::vector<int64_t> splits{0};
};

// After `most` pieces, unless that is negative, the rest of a string is one more.
Pieces SplitAtWhitespace(std::string_view text, Splits rows, int64_t most);
Pieces SplitAtSeparator(std::string_view text, Splits rows, std::string_view separator,
                        int64_t most);

// An empty string has no pieces.
Pieces SplitAtAnyOf(std::string_view text, Splits rows, std::string_view delimiters,
                    bool skip_empty);
Pieces SplitIntoBytes(std::string_view text, Splits rows);

}  // namespace ortops
