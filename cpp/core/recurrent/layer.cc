#include "core/recurrent/layer.h"

#include <algorithm>
#include <array>
#include <vector>

#include "core/recurrent/step.h"

namespace ortops::recurrent {
namespace {

// So many sequences go through the steps together, and share each panel while it is in the cache.
constexpr int64_t kGroup = 32;

struct alignas(kBlock * sizeof(float)) Block {
  float values[kBlock];
};

int64_t BlocksOf(const Layer& layer) { return (layer.units + kBlock - 1) / kBlock; }

std::vector<Block> MakePanels(const Layer& layer) {
  const int64_t gates = GatesOf(layer.cell);
  const int64_t width = gates * layer.units;
  std::vector<Block> panels(BlocksOf(layer) * (layer.features + layer.units + 2) * gates);
  Block* next = panels.data();
  for (int64_t unit = 0; unit < layer.units; unit += kBlock) {
    const auto append = [&](const float* matrix, int64_t rows) {
      for (int64_t part = 0; part < rows * gates; ++part) {
        std::copy_n(matrix + part * layer.units + unit, std::min(kBlock, layer.units - unit),
                    next++->values);
      }
    };
    append(layer.bias, 1);
    append(layer.kernel, layer.features);
    append(layer.bias + width, 1);
    append(layer.recurrent_kernel, layer.units);
  }
  return panels;
}

void RunGroup(const Layer& layer, const float* panels, const Sequences& all, int64_t first,
              int64_t count) {
  const int64_t units = layer.units;
  const int64_t padded = BlocksOf(layer) * kBlock;
  // Each sequence has two places for h and for c, which its steps write in turn.
  std::vector<Block> states(count * 4 * BlocksOf(layer));
  std::array<int64_t, kGroup> taken{};
  const auto h = [&](int64_t i, int64_t step) {
    return reinterpret_cast<float*>(states.data()) + (i * 4 + step % 2 * 2) * padded;
  };
  const auto write_output = [&](int64_t i, bool has_output, float* to) {
    has_output ? std::copy_n(h(i, taken[i]), units, to) : std::fill_n(to, units, 0.f);
  };
  for (int64_t i = 0; i < count; ++i) {
    std::copy_n(all.h + (first + i) * units, units, h(i, 0));
    if (all.c) std::copy_n(all.c + (first + i) * units, units, h(i, 0) + padded);
  }

  std::array<Row, kGroup> rows;
  for (int64_t step = 0; step < all.steps; ++step) {
    const auto counts = [&](int64_t i) {
      return !all.mask || all.mask[(first + i) * all.mask_width + step];
    };
    const auto place = [&](int64_t i) { return (first + i) * all.steps + step; };
    size_t active = 0;
    for (int64_t i = 0; i < count; ++i) {
      if (!counts(i)) continue;
      float* now = h(i, taken[i]);
      float* next = h(i, ++taken[i]);
      rows[active++] = {all.x + place(i) * layer.features, now, next, now + padded, next + padded};
    }
    Step(layer, panels, {rows.data(), active});
    for (int64_t i = 0; all.outputs && i < count; ++i) {
      write_output(i, all.zero_masked_outputs ? counts(i) : taken[i] > 0,
                   all.outputs + place(i) * units);
    }
  }

  for (int64_t i = 0; i < count; ++i) {
    write_output(i, taken[i] > 0, all.last + (first + i) * units);
    write_output(i, true, all.h + (first + i) * units);
    if (all.c) std::copy_n(h(i, taken[i]) + padded, units, all.c + (first + i) * units);
  }
}

}  // namespace

void Run(const Layer& layer, const Sequences& sequences, const Threads& threads) {
  const std::vector<Block> panels = MakePanels(layer);
  const double nanoseconds =
      0.2 * static_cast<double>(panels.size()) * static_cast<double>(sequences.steps);
  // Halving a small batch gives two threads something to do.
  const int64_t group = std::clamp<int64_t>((sequences.count + 3) / 4 * 2, 1, kGroup);
  const int64_t groups = (sequences.count + group - 1) / group;
  threads.For(groups, nanoseconds * static_cast<double>(group), [&](int64_t begin, int64_t end) {
    for (int64_t first = begin * group; first < end * group; first += group) {
      RunGroup(layer, reinterpret_cast<const float*>(panels.data()), sequences, first,
               std::min(group, sequences.count - first));
    }
  });
}

}  // namespace ortops::recurrent
