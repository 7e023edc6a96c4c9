#include "generated/StringNGrams.h"
#include "generated/max_ngram_width.h"
#include "ops/ragged/operands.h"
#include "ops/text/joining.h"
#include "ops/text/row_chunks.h"

namespace ortops {
namespace {

// Calls `body(width, pads, count)` for each width that a row of this length has n-grams of.
template <class Body>
void ForEachWidth(const StringNGrams::Attrs& attrs, int64_t length, const Body& body) {
  bool found = false;
  for (const int64_t width : attrs.ngram_widths) {
    const int64_t pads = attrs.pad_width < 0 ? width - 1 : std::min(attrs.pad_width, width - 1);
    const int64_t count = length + 2 * pads - width + 1;
    if (count <= 0) continue;
    body(width, pads, count);
    found = true;
  }
  if (attrs.preserve_short_sequences && !found && length > 0) {
    body(length + 2 * attrs.pad_width, attrs.pad_width, 1);
  }
}

// The length of all n-grams of one width, summed by place: the first tokens of all of them are one
// run of the padded row, the second tokens are that run shifted by one, and so on.
int64_t NGramBytes(const StringNGrams::Attrs& attrs, std::span<const int64_t> offsets,
                   int64_t width, int64_t pads, int64_t count) {
  const int64_t length = std::ssize(offsets) - 1;
  int64_t bytes = SaturatingProduct(count * (width - 1), std::ssize(attrs.separator));
  for (int64_t shift = -pads; shift < width - pads; ++shift) {
    const int64_t left = std::clamp<int64_t>(-shift, 0, count);
    const int64_t right = std::clamp<int64_t>(shift + count - length, 0, count);
    const auto offset = [&](int64_t i) { return offsets[std::clamp<int64_t>(i, 0, length)]; };
    bytes = ragged::AddCounts(bytes, offset(shift + count) - offset(shift) +
                                         left * std::ssize(attrs.left_pad) +
                                         right * std::ssize(attrs.right_pad));
  }
  return bytes;
}

}  // namespace

StringNGrams::Kernel StringNGrams::Load(const Attrs& attrs, const Node&) {
  int64_t widest = attrs.pad_width;
  for (const int64_t width : attrs.ngram_widths) widest = std::max(widest, width);
  Require(widest <= kMaxNgramWidth, "widths must be at most ", kMaxNgramWidth, ", got ", widest);
  Require(!attrs.ngram_widths.empty() || attrs.pad_width >= 0,
          "pad_width must be at least 0 without ngram_widths, got ", attrs.pad_width);
  return [attrs](const Inputs& in, const Outputs& out, const Threads& threads) {
    const Strings tokens = in.data.strings();
    const Indices indices(in.data_splits);
    const Splits rows = indices.values();
    CheckSplits("data_splits", rows, tokens.size(), Cover::kWhole);

    std::vector<int64_t> splits(rows.size());
    int64_t bytes = 0;
    for (size_t row = 0; tokens.size() > 0 && row + 1 < rows.size(); ++row) {
      const int64_t length = rows[row + 1] - rows[row];
      splits[row + 1] = splits[row];
      ForEachWidth(attrs, length, [&](int64_t width, int64_t pads, int64_t count) {
        splits[row + 1] += count;
        const auto offsets = tokens.offsets().subspan(rows[row], length + 1);
        bytes = ragged::AddCounts(bytes, NGramBytes(attrs, offsets, width, pads, count));
      });
      CheckStringBytes(bytes);
    }
    ragged::AssignSplits(out.ngrams_splits, splits);
    const StringWriter writer = out.ngrams.AllocateStrings({splits.back()});
    if (splits.back() == 0) return;
    RowChunks(splits, RowChunks::kNanosecondsPerString, threads).ForEachRow([&](int64_t row) {
      const int64_t first = rows[row], length = rows[row + 1] - first;
      int64_t next = splits[row];
      ForEachWidth(attrs, length, [&](int64_t width, int64_t pads, int64_t count) {
        for (int64_t start = -pads; start < count - pads; ++start) {
          WriteJoined(writer, next++, width, attrs.separator, [&](int64_t i) -> std::string_view {
            if (start + i < 0) return attrs.left_pad;
            if (start + i >= length) return attrs.right_pad;
            return tokens[first + start + i];
          });
        }
      });
    });
  };
}

}  // namespace ortops
