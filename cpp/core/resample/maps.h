// Batches of float32 or float16 feature maps, and moving them between types and layouts.
#pragma once

#include <cstdint>
#include <memory>
#include <variant>

#include "core/float16.h"
#include "core/threads.h"

namespace ortops {

using ConstReals = std::variant<const float*, const Float16*>;
using Reals = std::variant<float*, Float16*>;

template <class... Pointers>
std::variant<Pointers...> operator+(std::variant<Pointers...> values, int64_t offset) {
  std::visit([&](auto*& pointer) { pointer += offset; }, values);
  return values;
}

// The sizes of a dense [N, H, W, C] or [N, C, H, W] tensor.
struct MapSizes {
  int64_t batch;
  int64_t height;
  int64_t width;
  int64_t channels;
  bool channels_first = false;

  int64_t pixels() const { return height * width; }
  int64_t per_image() const { return pixels() * channels; }
  int64_t pixel_stride() const { return channels_first ? 1 : channels; }
  int64_t channel_stride() const { return channels_first ? pixels() : 1; }
  bool interleaved() const { return !channels_first || channels == 1; }
};

void ConvertReals(ConstReals from, int64_t count, Reals to);

// to[column * to_stride + row] = from[row * from_stride + column]
void Transpose(ConstReals from, int64_t from_stride, int64_t rows, int64_t columns, Reals to,
               int64_t to_stride);

// A tensor with its channels last: itself if it has them so, or else a float32 copy.
class InterleavedInput {
 public:
  InterleavedInput(ConstReals values, const MapSizes& sizes, const Threads& threads);

  ConstReals values() const { return values_; }

 private:
  ConstReals values_;
  std::unique_ptr<float[]> copy_;
};

// Somewhere to compute a tensor as float32 with its channels last: itself, if it is of that kind.
class InterleavedOutput {
 public:
  InterleavedOutput(Reals values, const MapSizes& sizes);

  float* floats() const { return copy_ ? copy_.get() : std::get<float*>(values_); }
  // Brings what was computed into the tensor.
  void Finish(const Threads& threads) const;

 private:
  Reals values_;
  MapSizes sizes_;
  std::unique_ptr<float[]> copy_;
};

}  // namespace ortops
