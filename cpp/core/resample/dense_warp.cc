#include "core/resample/dense_warp.h"

#include <numeric>

#include "core/resample/gradients.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/resample/dense_warp.cc"
#include <hwy/foreach_target.h>

#include "core/resample/interpolate-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ortops::HWY_NAMESPACE {
namespace {

constexpr int64_t kRun = Samples::kCapacity;
static_assert(kRun == Positions::kCapacity);

using Vector = Whole::Vector;

// The pixel at or before a position, kept from 0 to size - 2. NaN gives 0.
HWY_INLINE hn::Vec<Ints> Before(Vector position, int64_t size) {
  const auto positive = hn::IfThenElseZero(hn::Gt(position, Whole::Set(0)), position);
  return hn::ConvertTo(Ints(), hn::Min(positive, Whole::Set(static_cast<float>(size - 2))));
}

HWY_INLINE Vector Past(hn::Vec<Ints> pixel, Vector position) {
  return hn::Sub(position, hn::ConvertTo(Floats(), pixel));
}

// Clamps to [0, 1] and keeps NaN, which Min and Max do only on some targets.
HWY_INLINE Vector Fraction(Vector way) {
  const auto one = Whole::Set(1);
  return hn::IfThenZeroElse(hn::Lt(way, Whole::Set(0)), hn::IfThenElse(hn::Gt(way, one), one, way));
}

int64_t RunLength(const DenseWarp& warp, RunId id) {
  return std::min(kRun, warp.sizes.pixels() - id.run * kRun);
}

int64_t RunStart(const DenseWarp& warp, RunId id) {
  return id.image * warp.sizes.pixels() + id.run * kRun;
}

// Calls `body(i, row, column, uy, ux)` for each vector of a run's pixels, with the top left of the
// four pixels that each reads, and the way from there to its position.
template <class Body>
HWY_INLINE void ForEachPosition(const DenseWarp& warp, RunId id, const Body& body) {
  const int64_t count = RunLength(warp, id), height = warp.sizes.height, width = warp.sizes.width;
  const ConstReals stored = warp.flow + 2 * RunStart(warp, id);
  alignas(64) float copy[2 * kRun];
  const float* flow = copy;
  if (count == kRun && std::holds_alternative<const float*>(stored)) {
    flow = std::get<const float*>(stored);
  } else {
    std::fill(copy + 2 * count, std::end(copy), 0.f);
    ConvertReals(stored, 2 * count, copy);
  }
  // A run may span rows. Each step moves every lane by kLanes pixels in row-major order.
  const Ints d;
  const auto set = [&](int64_t value) { return hn::Set(d, static_cast<int32_t>(value)); };
  auto y = set(id.run * kRun / width), x = hn::Add(set(id.run * kRun % width), hn::Iota(d, 0));
  const auto wrap = [&] {
    const auto past_end = hn::Gt(x, set(width - 1));
    x = hn::IfThenElse(past_end, hn::Sub(x, set(width)), x);
    y = hn::IfThenElse(past_end, hn::Add(y, set(1)), y);
  };
  for (int64_t lane = 0; lane < kLanes; lane += width) wrap();
  const auto rows_per_step = set(kLanes / width), columns_per_step = set(kLanes % width);
  for (int64_t i = 0; i < count; i += kLanes) {
    Vector flow_y, flow_x;
    hn::LoadInterleaved2(Floats(), flow + 2 * i, flow_y, flow_x);
    const auto qy = hn::Sub(hn::ConvertTo(Floats(), y), flow_y);
    const auto qx = hn::Sub(hn::ConvertTo(Floats(), x), flow_x);
    const auto row = Before(qy, height), column = Before(qx, width);
    body(i, row, column, Past(row, qy), Past(column, qx));
    y = hn::Add(y, rows_per_step);
    x = hn::Add(x, columns_per_step);
    wrap();
  }
}

template <class T>
void WarpRuns(const DenseWarp& warp, T* result, int64_t begin, int64_t end) {
  const MapSizes& sizes = warp.sizes;
  const int64_t runs = RunsOf(sizes.pixels());
  const auto width = hn::Set(Ints(), static_cast<int32_t>(sizes.width));
  Positions positions;
  for (int64_t index = begin; index < end; ++index) {
    const RunId id{index / runs, index % runs, 0};
    positions.count = RunLength(warp, id);
    ForEachPosition(warp, id, [&](int64_t i, auto row, auto column, Vector uy, Vector ux) {
      hn::Store(hn::Add(hn::Mul(row, width), column), Ints(), positions.pixel + i);
      Whole::Store(Fraction(uy), positions.ty + i);
      Whole::Store(Fraction(ux), positions.tx + i);
    });
    const ImageView<const T> image{std::get<const T*>(warp.image) + id.image * sizes.per_image(),
                                   sizes.height, sizes.width, sizes.channels};
    Interpolate<2>(image, positions, result + RunStart(warp, id) * sizes.channels);
  }
}

void WarpAny(const DenseWarp& warp, Reals result, const Threads& threads) {
  const MapSizes& sizes = warp.sizes;
  if (sizes.channels == 0) return;
  const double nanoseconds_per_run = static_cast<double>(std::min(kRun, sizes.pixels())) *
                                     (0.6 + 0.1 * static_cast<double>(sizes.channels));
  threads.For(sizes.batch * RunsOf(sizes.pixels()), nanoseconds_per_run,
              [&](int64_t begin, int64_t end) {
                std::visit([&](auto* values) { WarpRuns(warp, values, begin, end); }, result);
              });
}

class FlowSampler final : public Sampler {
 public:
  FlowSampler(const DenseWarp& warp, Reals grad_flow) : warp_(warp), grad_flow_(grad_flow) {}

  void Locate(RunId id, Samples& samples) const override {
    samples.count = RunLength(warp_, id);
    std::iota(samples.place, samples.place + kRun, id.run * kRun);
    ForEachPosition(warp_, id, [&](int64_t i, auto row, auto column, Vector uy, Vector ux) {
      const auto lost = hn::RebindMask(Ints(), hn::Or(hn::IsNaN(uy), hn::IsNaN(ux)));
      hn::Store(hn::IfThenElse(lost, hn::Set(Ints(), Samples::kNowhere), row), Ints(),
                samples.row + i);
      hn::Store(column, Ints(), samples.column + i);
      Whole::Store(Fraction(uy), samples.ty + i);
      Whole::Store(Fraction(ux), samples.tx + i);
      Whole::Store(Whole::Set(1), samples.scale + i);
    });
  }

  void Record(RunId id, const Samples& samples, const Slopes& slopes) const override {
    float gradients[2 * kRun];
    ForEachPosition(warp_, id, [&](int64_t i, auto, auto, Vector uy, Vector ux) {
      // The interval is half open because of how TensorFlow breaks ties in its clamp.
      const auto gradient = [&](Vector way, const float* slope) {
        const auto moves = hn::And(hn::Gt(way, Whole::Set(0)), hn::Le(way, Whole::Set(1)));
        return hn::IfThenElseZero(moves, hn::Neg(Whole::Load(slope + i)));
      };
      hn::StoreInterleaved2(gradient(uy, slopes.by_row), gradient(ux, slopes.by_column), Floats(),
                            gradients + 2 * i);
    });
    ConvertReals(gradients, 2 * samples.count, grad_flow_ + 2 * RunStart(warp_, id));
  }

 private:
  const DenseWarp& warp_;
  Reals grad_flow_;
};

void DifferentiateWarp(const DenseWarp& warp, ConstReals grad, Reals grad_image, Reals grad_flow,
                       const Threads& threads) {
  FindGradients({warp.sizes, 1, warp.sizes.pixels(), warp.image, grad, grad_image},
                FlowSampler(warp, grad_flow), threads);
}

}  // namespace
}  // namespace ortops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ortops {

HWY_EXPORT(WarpAny);
HWY_EXPORT(DifferentiateWarp);

void WarpDensely(const DenseWarp& warp, Reals result, const Threads& threads) {
  HWY_DYNAMIC_DISPATCH(WarpAny)(warp, result, threads);
}

void FindDenseWarpGradients(const DenseWarp& warp, ConstReals grad, Reals grad_image,
                            Reals grad_flow, const Threads& threads) {
  HWY_DYNAMIC_DISPATCH(DifferentiateWarp)(warp, grad, grad_image, grad_flow, threads);
}

}  // namespace ortops
#endif
