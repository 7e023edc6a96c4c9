#include "core/recurrent/step.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/recurrent/step.cc"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ortops::recurrent::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::CappedTag<float, kBlock>;
using Floats = hn::Vec<Tag>;

// Nothing here uses fused multiply-add, so every instruction set rounds alike.
HWY_INLINE Floats AddProduct(Floats sum, Floats a, Floats b) { return hn::Add(sum, hn::Mul(a, b)); }

// e^x - 1, which keeps its digits near 0. It saturates where both activations have, and keeps NaN.
HWY_INLINE Floats Expm1(Floats x) {
  const Tag d;
  const auto set = [&](float value) HWY_ATTR { return hn::Set(d, value); };
  x = hn::IfThenElse(hn::Gt(x, set(80)), set(80), hn::IfThenElse(hn::Lt(x, set(-80)), set(-80), x));
  // Adding this leaves the nearest integer to x / ln 2 in the lowest bits.
  const Floats rounder = set(0x1.8p23f);
  const Floats shifted = AddProduct(rounder, x, set(1.44269504f));
  const Floats n = hn::Sub(shifted, rounder);
  const Floats r = AddProduct(AddProduct(x, n, set(-0.693359375f)), n, set(2.12194440e-4f));
  Floats series = set(1.f / 5040);
  for (const float term : {1.f / 720, 1.f / 120, 1.f / 24, 1.f / 6, 1.f / 2}) {
    series = AddProduct(set(term), series, r);
  }
  series = AddProduct(r, hn::Mul(r, r), series);
  const hn::RebindToUnsigned<Tag> bits;
  const Floats power =
      hn::BitCast(d, hn::ShiftLeft<23>(hn::Add(hn::BitCast(bits, shifted), hn::Set(bits, 127))));
  return AddProduct(hn::Sub(power, set(1)), power, series);
}

HWY_INLINE Floats Sigmoid(Floats x) {
  return hn::Div(hn::Set(Tag(), 1), hn::Add(hn::Set(Tag(), 2), Expm1(hn::Neg(x))));
}

HWY_INLINE Floats Tanh(Floats x) {
  const Floats grown = Expm1(hn::Add(x, x));
  return hn::Div(grown, hn::Add(grown, hn::Set(Tag(), 2)));
}

// Adds a bias row and the products of two sequences' values with the rows after it. Two at a time
// share each load of weights. Vectors may have no size, so they cannot be put in arrays.
template <int64_t kGates>
HWY_INLINE const float* Accumulate(const float* weights, int64_t count, const float* a,
                                   const float* b, Floats& a0, Floats& a1, Floats& a2, Floats& a3,
                                   Floats& b0, Floats& b1, Floats& b2, Floats& b3) {
  const Tag d;
  const auto add_row = [&](Floats from_a, Floats from_b) HWY_ATTR {
    const auto add_gate = [&](Floats& sum_a, Floats& sum_b) HWY_ATTR {
      const Floats weight = hn::Load(d, weights);
      sum_a = AddProduct(sum_a, from_a, weight);
      sum_b = AddProduct(sum_b, from_b, weight);
      weights += kBlock;
    };
    add_gate(a0, b0);
    add_gate(a1, b1);
    add_gate(a2, b2);
    if constexpr (kGates == 4) add_gate(a3, b3);
  };
  add_row(hn::Set(d, 1), hn::Set(d, 1));
  for (int64_t k = 0; k < count; ++k) add_row(hn::Set(d, a[k]), hn::Set(d, b[k]));
  return weights;
}

// For a GRU, the last two sums are the candidate's terms in x and in h.
template <Cell kCell>
HWY_INLINE void Update(const Row& row, int64_t unit, Floats s0, Floats s1, Floats s2, Floats s3) {
  const Tag d;
  if constexpr (kCell == Cell::kLstm) {
    const Floats c =
        AddProduct(hn::Mul(Sigmoid(s1), hn::Load(d, row.c + unit)), Sigmoid(s0), Tanh(s2));
    hn::Store(c, d, row.next_c + unit);
    hn::Store(hn::Mul(Sigmoid(s3), Tanh(c)), d, row.next_h + unit);
  } else {
    const Floats z = Sigmoid(s0);
    const Floats candidate = Tanh(AddProduct(s2, Sigmoid(s1), s3));
    const Floats kept = hn::Mul(z, hn::Load(d, row.h + unit));
    hn::Store(AddProduct(kept, hn::Sub(hn::Set(d, 1), z), candidate), d, row.next_h + unit);
  }
}

template <Cell kCell>
void StepCells(const Layer& layer, const float* panels, std::span<const Row> rows) {
  constexpr int64_t kGates = GatesOf(kCell);
  const int64_t panel_rows = (layer.features + layer.units + 2) * kGates;
  const auto lanes = static_cast<int64_t>(hn::Lanes(Tag()));
  for (int64_t unit = 0; unit < layer.units; unit += lanes) {
    const float* panel = panels + unit / kBlock * kBlock * panel_rows + unit % kBlock;
    for (size_t i = 0; i < rows.size(); i += 2) {
      const bool is_pair = i + 1 < rows.size();
      const Row &a = rows[i], &b = rows[i + is_pair];
      Floats a0 = hn::Zero(Tag()), a1 = a0, a2 = a0, a3 = a0, b0 = a0, b1 = a0, b2 = a0, b3 = a0;
      const float* rest =
          Accumulate<kGates>(panel, layer.features, a.x, b.x, a0, a1, a2, a3, b0, b1, b2, b3);
      if constexpr (kCell == Cell::kLstm) {
        Accumulate<kGates>(rest, layer.units, a.h, b.h, a0, a1, a2, a3, b0, b1, b2, b3);
      } else {
        Accumulate<kGates>(rest, layer.units, a.h, b.h, a0, a1, a3, a2, b0, b1, b3, b2);
      }
      Update<kCell>(a, unit, a0, a1, a2, a3);
      if (is_pair) Update<kCell>(b, unit, b0, b1, b2, b3);
    }
  }
}

void StepRows(const Layer& layer, const float* panels, std::span<const Row> rows) {
  if (layer.cell == Cell::kLstm) return StepCells<Cell::kLstm>(layer, panels, rows);
  StepCells<Cell::kGru>(layer, panels, rows);
}

}  // namespace ortops::recurrent::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ortops::recurrent {

HWY_EXPORT(StepRows);

void Step(const Layer& layer, const float* panels, std::span<const Row> rows) {
  HWY_DYNAMIC_DISPATCH(StepRows)(layer, panels, rows);
}

}  // namespace ortops::recurrent
#endif
