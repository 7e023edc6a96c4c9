#include <optional>

#include "core/features/buckets.h"
#include "core/features/columns.h"
#include "core/lookup/table.h"
#include "generated/EncodeFeatures.h"
#include "ops/sparse/sparse_input.h"

namespace ortops {
namespace {

size_t Choice(std::string_view list, std::string_view choice,
              std::initializer_list<std::string_view> choices) {
  const auto found = std::ranges::find(choices, choice);
  Require(found != choices.end(), list, " must hold ", Either(choices, std::identity()), ", got ",
          Quoted{choice});
  return found - choices.begin();
}

std::span<const float> AsFloats(const Tensor& values, std::vector<float>& storage) {
  if (values.dtype() == DType::kFloat32) return values.as<float>();
  Dispatch<int32_t, int64_t>(values.dtype(), [&]<class T>(T) {
    storage.assign(values.as<T>().begin(), values.as<T>().end());
  });
  return storage;
}

class Column {
 public:
  // Takes its inputs from `next_input` on.
  Column(const EncodeFeatures::Attrs& attrs, size_t i, size_t& next_input);

  const std::string& name() const { return name_; }

  // Runs `step`, and names this column in any error.
  template <class Step>
  void Guard(const Step& step) const {
    try {
      step();
    } catch (const Error& error) {
      Fail("column ", Quoted{name_}, ": ", error.what());
    }
  }

  void CheckTypes(std::span<const DType> types) const;
  // Checks the shapes, and fills in all that takes no work for each value.
  void Measure(std::span<const Tensor> inputs, ColumnBatch& batch) const;
  void Prepare(std::span<const Tensor> inputs, ColumnBatch& batch) const;

  int64_t ValueCount(std::span<const Tensor> inputs) const {
    return offsets_ ? inputs[*offsets_].size() - 1 : inputs[values_].size();
  }

 private:
  using Slot = std::optional<size_t>;

  bool is_numeric() const { return encoding_ <= Encoding::kNormalize; }
  Strings Keys(std::span<const Tensor> inputs) const {
    if (!offsets_) return inputs[values_].strings();
    return Strings::Unpack(inputs[values_].as<uint8_t>(), inputs[*offsets_].as<int64_t>(), {-1});
  }
  void MapIds(std::span<const Tensor> inputs, std::vector<int64_t>& ids) const;

  std::string name_;
  Encoding encoding_;
  IdPolicy policy_;
  int64_t depth_;
  std::optional<Fallback> fallback_;
  size_t values_;
  Slot offsets_, indices_, dense_shape_, weights_, table_, boundaries_, matrix_, shift_, scale_;
};

Column::Column(const EncodeFeatures::Attrs& attrs, size_t i, size_t& next_input)
    : name_(attrs.names[i]), depth_(attrs.depths[i]), values_(next_input++) {
  encoding_ = static_cast<Encoding>(
      Choice("encodings", attrs.encodings[i],
             {"copy", "normalize", "embed", "sum", "mean", "sqrtn", "count", "multi_hot"}));
  const size_t layout = Choice("layouts", attrs.layouts[i], {"dense", "sparse", "packed"});
  const bool is_sparse = layout == 1, is_packed = layout == 2;
  const size_t mapping = Choice("mappings", attrs.mappings[i], {"none", "table", "buckets"});
  const size_t weighting = Choice("weightings", attrs.weightings[i], {"none", "all", "positive"});
  policy_ = {
      static_cast<Stray>(Choice("negative_ids", attrs.negative_ids[i], {"refuse", "skip", "wrap"})),
      static_cast<Stray>(Choice("large_ids", attrs.large_ids[i], {"refuse", "skip"})),
      weighting == 2};
  Choice("fallbacks", attrs.fallbacks[i], {"hash", "modulo", "identity"});
  fallback_.emplace(attrs.default_values[i], attrs.oov_buckets[i], attrs.fallbacks[i]);
  Require((encoding_ > Encoding::kEmbed || !(is_sparse || weighting)) &&
              !(is_numeric() && mapping) && (!is_packed || mapping == 1),
          "column ", Quoted{name_}, ": its options do not go with its encoding");

  const auto take = [&](bool is_present) { return is_present ? Slot(next_input++) : Slot(); };
  offsets_ = take(is_packed);
  indices_ = take(is_sparse);
  dense_shape_ = take(is_sparse);
  weights_ = take(weighting != 0);
  table_ = take(mapping == 1);
  boundaries_ = take(mapping == 2);
  matrix_ = take(encoding_ >= Encoding::kEmbed && encoding_ <= Encoding::kSqrtN);
  shift_ = take(encoding_ == Encoding::kNormalize);
  scale_ = take(encoding_ == Encoding::kNormalize);
}

void Column::CheckTypes(std::span<const DType> types) const {
  const DType values = types[values_];
  const bool suits_mapping = values == DType::kInt32 || values == DType::kInt64 ||
                             (values == DType::kFloat32 && (is_numeric() || boundaries_)) ||
                             (values == DType::kString && table_);
  Require(offsets_ ? values == DType::kUint8 : suits_mapping, "values cannot be ", values);
  const auto check = [&](std::string_view name, Slot slot, DType expected = DType::kFloat32) {
    if (slot) Require(types[*slot] == expected, name, " cannot be ", types[*slot]);
  };
  check("offsets", offsets_, DType::kInt64);
  check("indices", indices_, DType::kInt64);
  check("dense_shape", dense_shape_, DType::kInt64);
  check("weights", weights_);
  check("table", table_, DType::kUint8);
  check("boundaries", boundaries_);
  check("matrix", matrix_);
  check("shift", shift_);
  check("scale", scale_);
}

void Column::Measure(std::span<const Tensor> inputs, ColumnBatch& batch) const {
  const Tensor& values = inputs[values_];
  batch.encoding = encoding_;
  if (indices_) {
    batch.rows = ReadSparse(inputs[*indices_], &values, inputs[*dense_shape_]).shape[0];
    RequireShape("dense_shape", inputs[*dense_shape_].shape(), {2});
  } else if (offsets_) {
    batch.rows = Keys(inputs).size();
    batch.per_row = 1;
  } else {
    Require(values.rank() > 0, "values must not be a scalar");
    batch.rows = values.shape()[0];
    batch.per_row = values.shape().Elements(1);
  }
  batch.width = encoding_ <= Encoding::kEmbed ? batch.per_row : 1;
  const auto floats = [&](std::string_view name, Slot slot, int64_t count) -> const float* {
    if (!slot) return nullptr;
    const Tensor& input = inputs[*slot];
    Require(input.size() == count, name, " must hold ", count, " values, got ", input.size());
    return input.as<float>().data();
  };
  floats("weights", weights_, ValueCount(inputs));
  batch.shift = floats("shift", shift_, batch.width);
  batch.scale = floats("scale", scale_, batch.width);
  if (matrix_) {
    const Tensor& matrix = inputs[*matrix_];
    Require(matrix.rank() == 2, "matrix must have rank 2, got ", matrix.rank());
    batch.matrix = matrix.as<float>().data();
    batch.id_limit = matrix.shape()[0];
    batch.matrix_width = matrix.shape()[1];
    batch.width = SaturatingProduct(batch.width, batch.matrix_width);
  } else if (!is_numeric()) {
    batch.width = batch.id_limit = depth_;
  }
}

void Column::MapIds(std::span<const Tensor> inputs, std::vector<int64_t>& ids) const {
  const Tensor& values = inputs[values_];
  if (boundaries_) {
    const auto boundaries = inputs[*boundaries_].as<float>();
    RequireAscending(boundaries);
    std::vector<float> storage;
    std::vector<int32_t> buckets(values.size());
    FindBuckets(boundaries, AsFloats(values, storage), buckets.data());
    ids.assign(buckets.begin(), buckets.end());
  } else if (offsets_ || values.dtype() == DType::kString) {
    ids.resize(ValueCount(inputs));
    Table(inputs[*table_].as<uint8_t>()).Find(Keys(inputs), 0, *fallback_, ids);
  } else {
    Dispatch<int64_t, int32_t>(values.dtype(), [&]<class T>(T) {
      ids.assign(values.as<T>().begin(), values.as<T>().end());
    });
    if (table_) Table(inputs[*table_].as<uint8_t>()).Find(ids, *fallback_, ids);
  }
}

void Column::Prepare(std::span<const Tensor> inputs, ColumnBatch& batch) const {
  if (is_numeric()) {
    batch.numbers = AsFloats(inputs[values_], batch.converted_numbers).data();
    return;
  }
  RowGroups groups;
  if (indices_) groups = GroupByRow(ReadSparse(inputs[*indices_], nullptr, inputs[*dense_shape_]));
  batch.splits = std::move(groups.splits);
  MapIds(inputs, batch.ids);
  if (weights_) {
    const auto weights = inputs[*weights_].as<float>();
    batch.weights.assign(weights.begin(), weights.end());
  }
  const bool skips = batch.CheckIds(policy_);
  if (!groups.order.empty()) batch.Reorder(groups.order);
  if (skips && encoding_ != Encoding::kEmbed) batch.DropSkipped();
}

std::vector<Column> LoadColumns(const EncodeFeatures::Attrs& attrs, std::span<const DType> types) {
  const size_t count = attrs.names.size();
  const auto are_complete = [&](const auto&... lists) { return ((lists.size() == count) && ...); };
  Require(
      count > 0 && are_complete(attrs.encodings, attrs.layouts, attrs.mappings, attrs.weightings,
                                attrs.negative_ids, attrs.large_ids, attrs.depths,
                                attrs.default_values, attrs.oov_buckets, attrs.fallbacks),
      "the attributes must list the same columns, and at least one");
  std::vector<Column> columns;
  size_t inputs = 0;
  for (size_t i = 0; i < count; ++i) columns.emplace_back(attrs, i, inputs);
  Require(inputs == types.size(), "expected ", inputs, " inputs, got ", types.size());
  for (const Column& column : columns) column.Guard([&] { column.CheckTypes(types); });
  return columns;
}

void WriteSideBySide(std::span<const ColumnBatch> batches, int64_t begin, int64_t end,
                     float* output, int64_t width) {
  for (const ColumnBatch& batch : batches) {
    batch.Write(begin, end, output, width);
    output += batch.width;
  }
}

void WriteSum(std::span<const ColumnBatch> batches, int64_t begin, int64_t end, float* output,
              int64_t width) {
  const int64_t size = (end - begin) * width;
  const auto term = std::make_unique_for_overwrite<float[]>(size);
  batches[0].Write(begin, end, output, width);
  for (const ColumnBatch& batch : batches.subspan(1)) {
    batch.Write(begin, end, term.get(), width);
    for (int64_t i = 0; i < size; ++i) output[i] += term[i];
  }
}

}  // namespace

EncodeFeatures::Kernel EncodeFeatures::Load(const Attrs& attrs, const Node& node) {
  return [columns = LoadColumns(attrs, node.input_types()), adds = attrs.combine == "add"](
             const Inputs& in, const Outputs& out, const Threads& threads) {
    std::vector<ColumnBatch> batches(columns.size());
    for (size_t i = 0; i < columns.size(); ++i) {
      columns[i].Guard([&] { columns[i].Measure(in.inputs, batches[i]); });
    }
    const int64_t rows = batches[0].rows;
    int64_t total_width = 0, values = 0;
    for (size_t i = 0; i < columns.size(); ++i) {
      const ColumnBatch& batch = batches[i];
      if (batch.rows != rows || (adds && batch.width != batches[0].width)) {
        Fail("column ", Quoted{columns[i].name()}, " has the shape ",
             Shape{batch.rows, batch.width}, ", which does not go with ",
             Shape{rows, batches[0].width});
      }
      total_width += std::min(batch.width, INT64_MAX - total_width);
      values += columns[i].ValueCount(in.inputs);
    }
    const int64_t width = adds ? batches[0].width : total_width;
    float* output = out.output.Allocate<float>({rows, width}).data();
    CheckOutputSize(DType::kInt64, {rows});

    // Ids are found column by column, which keeps one table in the cache. Results are written
    // block by block of rows, which keeps threads off each other's cache lines.
    const Threads for_columns =
        Threads::Chunks(values, Table::kNanosecondsPerKey) > 1 ? threads : Threads();
    for_columns.ForEach(std::ssize(columns), [&](int64_t i) {
      columns[i].Guard([&] { columns[i].Prepare(in.inputs, batches[i]); });
    });
    if (rows == 0 || width == 0) return;
    const int64_t block = std::max<int64_t>(32'768 / width, 16);
    threads.For(rows, 3.0 * values / rows + total_width / 8.0, [&](int64_t begin, int64_t end) {
      for (int64_t first = begin; first < end; first += block) {
        (adds ? WriteSum : WriteSideBySide)(batches, first, std::min(first + block, end),
                                            output + first * width, width);
      }
    });
  };
}

}  // namespace ortops
