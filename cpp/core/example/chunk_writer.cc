#include "core/example/chunk_writer.h"

namespace ortops::example {
namespace {

// How far a chunk has got in one feature's tensors.
struct Cursor {
  int64_t value, step, row;
};

void SetSplit(const Column& column, void* splits, int64_t index, int64_t value) {
  if (column.feature->int32_splits) {
    static_cast<int32_t*>(splits)[index] = static_cast<int32_t>(value);
  } else {
    static_cast<int64_t*>(splits)[index] = value;
  }
}

// Starts each row before `end` where the cursor is.
void StartRows(const Column& column, Cursor& cursor, int64_t end) {
  if (column.splits == nullptr) return;
  const int64_t start = column.feature->is_list ? cursor.step : cursor.value;
  for (; cursor.row < end; ++cursor.row) SetSplit(column, column.splits, cursor.row, start);
}

void Pad(const Column& column, int64_t begin, int64_t end) {
  const auto fill = [&]<class T>(T* values) {
    const T padding = column.fallback ? *static_cast<const T*>(column.fallback) : 0;
    std::fill(values + begin, values + end, padding);
  };
  if (column.feature->kind == Kind::kFloat) return fill(static_cast<float*>(column.values));
  if (column.feature->kind == Kind::kInt64) return fill(static_cast<int64_t*>(column.values));
  const auto* strings = static_cast<const Strings*>(column.fallback);
  if (strings == nullptr || (*strings)[0].empty()) return;
  for (int64_t i = begin; i < end; ++i) column.SetString(i, (*strings)[0]);
}

template <bool kBatched, bool kList>
void WriteSparse(const Column& column, std::span<const Item> items, int64_t first_row,
                 Cursor& cursor) {
  int64_t* index = column.indices + cursor.value * (kBatched + kList + 1);
  for (const Item item : items) {
    column.Write(item.values, cursor.value);
    cursor.value += item.values.count;
    for (int64_t position = 0; position < item.values.count; ++position) {
      if constexpr (kBatched) *index++ = first_row + item.row;
      if constexpr (kList) *index++ = item.step;
      *index++ = position;
    }
  }
}

void WriteRagged(const Column& column, std::span<const Item> items, int64_t first_row,
                 Cursor& cursor) {
  for (const Item& item : items) {
    StartRows(column, cursor, first_row + item.row + 1);
    if (column.inner_splits) SetSplit(column, column.inner_splits, cursor.step++, cursor.value);
    column.Write(item.values, cursor.value);
    cursor.value += item.values.count;
  }
}

void WritePadded(const Column& column, std::span<const Item> items, int64_t first_row,
                 Cursor& cursor) {
  for (const Item& item : items) {
    const int64_t row = first_row + item.row;
    if (item.step == 0) {
      Pad(column, cursor.value, row * column.row_size);
      cursor.value = row * column.row_size;
    }
    if (column.lengths) column.lengths[row] = item.step + 1;
    column.Write(item.values, cursor.value);
    cursor.value += item.values.count;
  }
}

bool IsPadded(const Feature& feature) {
  return feature.layout == Layout::kVarLen || (feature.layout == Layout::kDense && feature.is_list);
}

template <class T = void>
T* Allocate(const Column& column, size_t output, const Shape& shape) {
  return static_cast<T*>(column.results->Allocate(output, shape));
}

void AllocateSparse(Column& column, const Extent& total, const Shape& batch) {
  const Feature::Outputs& outputs = column.feature->outputs;
  Shape shape = batch;
  if (column.feature->is_list) shape.Append(total.most_steps);
  shape.Append(total.most_values);
  column.indices = Allocate<int64_t>(column, outputs.indices, {total.values, shape.rank()});
  column.values = Allocate(column, outputs.values, {total.values});
  std::ranges::copy(shape, Allocate<int64_t>(column, outputs.shape, {shape.rank()}));
}

void AllocateRagged(Column& column, const Extent& total, const Shape& batch, Message message) {
  const Feature& feature = *column.feature;
  Require(!feature.int32_splits || std::max(total.values, total.steps) <= INT32_MAX, feature,
          " has too many values for int32 splits");
  column.values = Allocate(column, feature.outputs.values, {total.values});
  if (batch.rank() == 1) {
    column.splits = Allocate(column, feature.outputs.splits, {batch[0] + 1});
    SetSplit(column, column.splits, batch[0], feature.is_list ? total.steps : total.values);
  } else if (message == Message::kExample) {
    Allocate(column, feature.outputs.splits, {0});
  } else {
    SetSplit(column, Allocate(column, feature.outputs.splits, {}), 0, 0);
  }
  if (feature.is_list) {
    column.inner_splits = Allocate(column, feature.outputs.inner_splits, {total.steps + 1});
    SetSplit(column, column.inner_splits, total.steps, total.values);
  }
}

void AllocatePadded(Column& column, const Extent& total, const Shape& batch) {
  const Feature& feature = *column.feature;
  Shape shape = batch;
  shape.Append(feature.is_list ? total.most_steps : total.most_values / column.width);
  shape.Append(feature.shape.sizes().subspan(feature.is_list ? 0 : 1));
  column.values = Allocate(column, feature.outputs.values, shape);
  column.row_size = shape.Elements(batch.rank());
  if (feature.outputs.lengths) {
    column.lengths = Allocate<int64_t>(column, *feature.outputs.lengths, batch);
    std::fill_n(column.lengths, batch.Elements(), 0);
  }
}

}  // namespace

void AllocateVariable(Column& column, const Extent& total, const Shape& batch, Message message) {
  if (IsPadded(*column.feature)) return AllocatePadded(column, total, batch);
  if (column.feature->layout == Layout::kSparse) return AllocateSparse(column, total, batch);
  AllocateRagged(column, total, batch, message);
}

void WriteChunk(const Chunk& chunk, std::span<const Column> columns, bool batched) {
  std::vector<Cursor> cursors(columns.size());
  for (size_t i = 0; i < columns.size(); ++i) {
    const bool padded = IsPadded(*columns[i].feature);
    cursors[i] = {padded ? chunk.begin * columns[i].row_size : chunk.extents[i].values,
                  chunk.extents[i].steps, chunk.begin};
  }
  std::span<const Item> items = chunk.items;
  for (const Run& run : chunk.runs) {
    const Feature& feature = *columns[run.column].feature;
    const auto write =
        IsPadded(feature)                   ? WritePadded
        : feature.layout == Layout::kRagged ? WriteRagged
        : batched ? (feature.is_list ? WriteSparse<true, true> : WriteSparse<true, false>)
                  : (feature.is_list ? WriteSparse<false, true> : WriteSparse<false, false>);
    write(columns[run.column], items.first(run.items), run.first_row, cursors[run.column]);
    items = items.subspan(run.items);
  }
  for (size_t i = 0; i < columns.size(); ++i) {
    const Column& column = columns[i];
    if (IsPadded(*column.feature)) Pad(column, cursors[i].value, chunk.end * column.row_size);
    StartRows(column, cursors[i], chunk.end);
  }
}

}  // namespace ortops::example
