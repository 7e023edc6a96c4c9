#include "core/resample/maps.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/resample/maps.cc"
#include <hwy/foreach_target.h>

#include "core/resample/floats-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ortops::HWY_NAMESPACE {
namespace {

// Four values from each of the rows that are `stride` apart, a row to each 128 bits.
template <class D, class T>
HWY_INLINE hn::Vec<D> LoadBlocks(D d, const T* from, int64_t stride) {
  constexpr int64_t kBlocks = hn::MaxLanes(D()) / 4;
  if constexpr (kLanes == 4 || kBlocks == 1) {
    return Part<4>::Load(from);
  } else {
    const hn::Half<D> half;
    return Combine(d, LoadBlocks(half, from + kBlocks / 2 * stride, stride),
                   LoadBlocks(half, from, stride));
  }
}

// Transposes kRows rows of four values.
template <int64_t kRows, class From, class To>
HWY_INLINE void TransposeBlock(const From* from, int64_t from_stride, To* to, int64_t to_stride) {
  const typename Part<kRows>::Tag d;
  const auto row = [&](int64_t y) {
    return LoadBlocks(d, from + y * from_stride, 4 * from_stride);
  };
  const auto r0 = row(0), r1 = row(1), r2 = row(2), r3 = row(3);
  const auto left02 = InterleaveLower(d, r0, r2), right02 = InterleaveUpper(d, r0, r2);
  const auto left13 = InterleaveLower(d, r1, r3), right13 = InterleaveUpper(d, r1, r3);
  Part<kRows>::Store(InterleaveLower(d, left02, left13), to);
  Part<kRows>::Store(InterleaveUpper(d, left02, left13), to + to_stride);
  Part<kRows>::Store(InterleaveLower(d, right02, right13), to + 2 * to_stride);
  Part<kRows>::Store(InterleaveUpper(d, right02, right13), to + 3 * to_stride);
}

template <class From, class To>
void TransposeValues(const From* from, int64_t from_stride, int64_t rows, int64_t columns,
                     To* HWY_RESTRICT to, int64_t to_stride) {
  const auto in_blocks = [&]<int64_t kRows>(Constant<kRows>) {
    ForEachOverlapping(columns, 4, [&](int64_t x) {
      ForEachOverlapping(rows, kRows, [&](int64_t y) {
        TransposeBlock<kRows>(from + y * from_stride + x, from_stride, to + x * to_stride + y,
                              to_stride);
      });
    });
  };
  if constexpr (std::is_same_v<From, float>) {
    if (columns == 3 && from_stride == 3 && rows >= kLanes) {
      return ForEachOverlapping(rows, kLanes, [&](int64_t y) {
        Whole::Vector first, second, third;
        hn::LoadInterleaved3(Floats(), from + 3 * y, first, second, third);
        Whole::Store(first, to + y);
        Whole::Store(second, to + to_stride + y);
        Whole::Store(third, to + 2 * to_stride + y);
      });
    }
  }
  if constexpr (kLanes > 1) {
    if (columns >= 4 && rows >= kLanes) return in_blocks(Constant<kLanes>());
    if (columns >= 4 && rows >= 4) return in_blocks(Constant<4>());
  }
  for (int64_t x = 0; x < columns; ++x) {
    for (int64_t y = 0; y < rows; ++y) {
      Part<1>::Store(Part<1>::Load(from + y * from_stride + x), to + x * to_stride + y);
    }
  }
}

void TransposeAny(ConstReals from, int64_t from_stride, int64_t rows, int64_t columns, Reals to,
                  int64_t to_stride) {
  std::visit(
      [&](auto* a, auto* b) { TransposeValues(a, from_stride, rows, columns, b, to_stride); }, from,
      to);
}

void ConvertAny(ConstReals from, int64_t count, Reals to) {
  std::visit([&](auto* a, auto* b) { Convert(a, count, b); }, from, to);
}

}  // namespace
}  // namespace ortops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ortops {
namespace {

HWY_EXPORT(TransposeAny);
HWY_EXPORT(ConvertAny);

// Calls `body(interleaved, planar, pixels)` for runs of pixels, with where each starts in a tensor
// that has its channels last, and in one that has them first.
template <class Body>
void ForEachRun(const MapSizes& sizes, const Threads& threads, const Body& body) {
  constexpr int64_t kPixels = 128;
  if (sizes.channels == 0) return;
  const int64_t runs = (sizes.pixels() + kPixels - 1) / kPixels;
  const double nanoseconds = 0.2 * kPixels * static_cast<double>(sizes.channels);
  threads.For(sizes.batch * runs, nanoseconds, [&](int64_t begin, int64_t end) {
    for (int64_t run = begin; run < end; ++run) {
      const int64_t image = run / runs * sizes.per_image(), pixel = run % runs * kPixels;
      body(image + pixel * sizes.channels, image + pixel,
           std::min(kPixels, sizes.pixels() - pixel));
    }
  });
}

}  // namespace

void ConvertReals(ConstReals from, int64_t count, Reals to) {
  HWY_DYNAMIC_DISPATCH(ConvertAny)(from, count, to);
}

void Transpose(ConstReals from, int64_t from_stride, int64_t rows, int64_t columns, Reals to,
               int64_t to_stride) {
  HWY_DYNAMIC_DISPATCH(TransposeAny)(from, from_stride, rows, columns, to, to_stride);
}

InterleavedInput::InterleavedInput(ConstReals values, const MapSizes& sizes, const Threads& threads)
    : values_(values) {
  if (sizes.interleaved()) return;
  copy_ = std::make_unique_for_overwrite<float[]>(sizes.batch * sizes.per_image());
  values_ = copy_.get();
  ForEachRun(sizes, threads, [&](int64_t interleaved, int64_t planar, int64_t pixels) {
    Transpose(values + planar, sizes.pixels(), sizes.channels, pixels, &copy_[interleaved],
              sizes.channels);
  });
}

InterleavedOutput::InterleavedOutput(Reals values, const MapSizes& sizes)
    : values_(values), sizes_(sizes) {
  if (sizes.interleaved() && std::holds_alternative<float*>(values)) return;
  copy_ = std::make_unique_for_overwrite<float[]>(sizes.batch * sizes.per_image());
}

void InterleavedOutput::Finish(const Threads& threads) const {
  if (!copy_) return;
  ForEachRun(sizes_, threads, [&](int64_t interleaved, int64_t planar, int64_t pixels) {
    const float* from = &copy_[interleaved];
    if (sizes_.interleaved())
      return ConvertReals(from, pixels * sizes_.channels, values_ + interleaved);
    Transpose(from, sizes_.channels, pixels, sizes_.channels, values_ + planar, sizes_.pixels());
  });
}

}  // namespace ortops
#endif
