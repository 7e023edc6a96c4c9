#include "core/recurrent/layer.h"
#include "generated/MaskedRNN.h"

namespace ortops {
namespace {

void RequireShape(std::string_view name, const Tensor& tensor, const Shape& shape) {
  Require(tensor.shape() == shape, name, " must have the shape ", shape, ", got ", tensor.shape());
}

}  // namespace

MaskedRNN::Kernel MaskedRNN::Load(const Attrs& attrs, const Node&) {
  using recurrent::Cell;
  const Cell cell = attrs.cell == "LSTM" ? Cell::kLstm : Cell::kGru;
  const bool has_outputs = attrs.sequence != "none";
  const bool zeroed = attrs.sequence == "zeroed";
  return [=](const Inputs& in, const Outputs& out, const Threads& threads) {
    const int64_t batch = in.x.shape()[0], steps = in.x.shape()[1], features = in.x.shape()[2];
    const int64_t units = in.recurrent_kernel.shape()[0];
    const int64_t width = SaturatingProduct(recurrent::GatesOf(cell), units);
    const size_t state_count = cell == Cell::kLstm ? 2 : 1;
    RequireShape("recurrent_kernel", in.recurrent_kernel, {units, width});
    RequireShape("kernel", in.kernel, {features, width});
    RequireShape("bias", in.bias, {2, width});
    Require(units > 0 && features > 0, "a layer needs at least one unit and one feature");
    const bool masked = in.mask.shape() != Shape{0, 0};
    if (masked) RequireShape("mask", in.mask, {batch, std::max(steps, in.mask.shape()[1])});
    Require(in.initial.empty() || in.initial.size() == state_count, "expected 0 or ", state_count,
            " initial states, got ", in.initial.size());
    for (const Tensor& state : in.initial) RequireShape("initial", state, {batch, units});

    const auto outputs = out.outputs.Allocate<float>({batch, has_outputs ? steps : 0, units});
    const auto last = out.last.Allocate<float>({batch, units});
    const std::span<float> states[] = {
        out.h.Allocate<float>({batch, units}),
        out.c.Allocate<float>({batch, cell == Cell::kLstm ? units : 0})};
    for (size_t i = 0; i < state_count; ++i) {
      if (in.initial.empty()) {
        std::ranges::fill(states[i], 0.f);
      } else {
        std::ranges::copy(in.initial[i].as<float>(), states[i].begin());
      }
    }
    recurrent::Run(
        {cell, features, units, in.kernel.as<float>().data(),
         in.recurrent_kernel.as<float>().data(), in.bias.as<float>().data()},
        {batch, steps, in.x.as<float>().data(), masked ? in.mask.as<bool>().data() : nullptr,
         in.mask.shape()[1], zeroed, has_outputs ? outputs.data() : nullptr, last.data(),
         states[0].data(), cell == Cell::kLstm ? states[1].data() : nullptr},
        threads);
  };
}

}  // namespace ortops
