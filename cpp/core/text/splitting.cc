#include "core/text/splitting.h"

#include <cstring>

#include "core/text/byte_marks.h"

namespace ortops {
namespace {

std::string_view Covered(std::string_view text, Splits rows) {
  return text.substr(rows.front(), rows.back() - rows.front());
}

// Calls `split(start, end, emit)` for each row, with positions in the text that the rows cover.
template <class Split>
Pieces SplitRows(std::string_view text, Splits rows, const Split& split) {
  constexpr size_t kUsualPieceBytes = 5;
  const std::string_view covered = Covered(text, rows);
  Pieces pieces;
  pieces.values.reserve(covered.size() / kUsualPieceBytes + rows.size());
  pieces.splits.reserve(rows.size());
  const auto emit = [&](int64_t start, int64_t end) {
    pieces.values.emplace_back(covered.data() + start, end - start);
  };
  for (size_t row = 0; row + 1 < rows.size(); ++row) {
    split(rows[row] - rows.front(), rows[row + 1] - rows.front(), emit);
    pieces.splits.push_back(std::ssize(pieces.values));
  }
  return pieces;
}

}  // namespace

Pieces SplitAtWhitespace(std::string_view text, Splits rows, int64_t most) {
  const ByteMarks spaces(Covered(text, rows), ByteSet(kAsciiWhitespace));
  return SplitRows(text, rows, [&](int64_t start, int64_t end, const auto& emit) {
    if (most == 0) return emit(start, end);
    start = spaces.NextOther(start, end);
    for (int64_t count = 1; start < end; ++count) {
      const int64_t stop = spaces.NextMember(start, end);
      emit(start, stop);
      start = spaces.NextOther(stop, end);
      if (count == most) return emit(start, end);
    }
  });
}

Pieces SplitAtSeparator(std::string_view text, Splits rows, std::string_view separator,
                        int64_t most) {
  const char* const bytes = Covered(text, rows).data();
  return SplitRows(text, rows, [&](int64_t start, int64_t end, const auto& emit) {
    for (int64_t count = 0; count != most && start < end; ++count) {
      // Unlike string_view::find, memmem is linear whatever the text.
      const void* found = memmem(bytes + start, end - start, separator.data(), separator.size());
      if (!found) break;
      const int64_t stop = static_cast<const char*>(found) - bytes;
      emit(start, stop);
      start = stop + std::ssize(separator);
    }
    emit(start, end);
  });
}

Pieces SplitAtAnyOf(std::string_view text, Splits rows, std::string_view delimiters,
                    bool skip_empty) {
  const ByteMarks marks(Covered(text, rows), ByteSet(delimiters));
  return SplitRows(text, rows, [&](int64_t start, int64_t end, const auto& emit) {
    if (start == end) return;
    while (start <= end) {
      const int64_t stop = marks.NextMember(start, end);
      if (stop > start || !skip_empty) emit(start, stop);
      start = stop + 1;
    }
  });
}

Pieces SplitIntoBytes(std::string_view text, Splits rows) {
  return SplitRows(text, rows, [](int64_t start, int64_t end, const auto& emit) {
    for (; start < end; ++start) emit(start, start + 1);
  });
}

}  // namespace ortops
