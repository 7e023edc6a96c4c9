#include "core/records/tf_record.h"
#include "generated/SplitTFRecords.h"

namespace ortops {
namespace {

uint64_t NotNegative(const Tensor& tensor, std::string_view name) {
  const auto value = tensor.scalar<int64_t>(name);
  Require(value >= 0, name, " must not be negative, got ", value);
  return value;
}

}  // namespace

SplitTFRecords::Kernel SplitTFRecords::Load(const Attrs&, const Node&) {
  return [](const Inputs& in, const Outputs& out, const Threads&) {
    const auto piece = in.piece.as<uint8_t>();
    const std::vector<int64_t> offsets =
        records::FindRecords(piece, {.record = NotNegative(in.first_record, "first_record"),
                                     .byte = NotNegative(in.first_byte, "first_byte")});
    records::CopyRecords(piece, offsets, out.data.Allocate<uint8_t>({offsets.back()}).data());
    out.offsets.Assign<int64_t>(offsets);
  };
}

}  // namespace ortops
