#pragma once

#include <vector>

#include "core/example/parser.h"
#include "runtime/tensor.h"

namespace ortops {

// Gives the parser the outputs of its node.
class NodeResults final : public example::Results {
 public:
  NodeResults(const OutputList& outputs, std::span<const int64_t> packed_outputs)
      : outputs_(outputs), packed_outputs_(packed_outputs) {}

  void* Allocate(size_t index, const Shape& shape) override {
    const Output output = outputs_[index];
    const bool is_packed = output.dtype() == DType::kUint8;
    if (output.dtype() != DType::kString && !is_packed) {
      return output.AllocateBytes(output.dtype(), shape).data();
    }
    strings_.resize(outputs_.size());
    if (is_packed) {
      CheckOutputSize(DType::kString, shape);
      strings_[index].texts.resize(shape.Elements(), "");
      const size_t position = std::ranges::find(packed_outputs_, index) - packed_outputs_.begin();
      outputs_[OffsetsOutput(position) + 1].Assign(shape.sizes());
    } else {
      strings_[index].writer = output.AllocateStrings(shape);
    }
    return nullptr;
  }

  void SetString(size_t output, int64_t index, std::string_view text) override {
    StringOutput& strings = strings_[output];
    if (strings.writer) return strings.writer->Set(index, text);
    strings.texts[index] = text;
  }

  void Finish() override {
    for (size_t position = 0; position < packed_outputs_.size(); ++position) {
      const auto index = static_cast<size_t>(packed_outputs_[position]);
      const std::span<const std::string_view> texts = strings_[index].texts;
      const auto offsets =
          outputs_[OffsetsOutput(position)].Allocate<int64_t>({std::ssize(texts) + 1});
      int64_t size = offsets[0] = 0;
      for (size_t i = 0; i < texts.size(); ++i) offsets[i + 1] = size += std::ssize(texts[i]) + 1;
      uint8_t* out = outputs_[index].Allocate<uint8_t>({size}).data();
      for (const std::string_view text : texts) {
        std::memcpy(out, text.data(), text.size());
        out += text.size();
        *out++ = 0;
      }
    }
  }

 private:
  // A string tensor, or the texts of a packed output until their size is known.
  struct StringOutput {
    std::optional<StringWriter> writer;
    std::vector<std::string_view> texts;
  };

  size_t OffsetsOutput(size_t position) const {
    return outputs_.size() - 2 * (packed_outputs_.size() - position);
  }

  OutputList outputs_;
  std::span<const int64_t> packed_outputs_;
  std::vector<StringOutput> strings_;
};

}  // namespace ortops
