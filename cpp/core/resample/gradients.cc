#include "core/resample/gradients.h"

#include <algorithm>
#include <limits>
#include <vector>

namespace ortops {
namespace {

// The image rows [top, bottom) that a run's samples read.
struct Reach {
  int32_t top;
  int32_t bottom;
};

Reach ReachOf(const Samples& samples) {
  constexpr int32_t kNone = std::numeric_limits<int32_t>::max();
  int32_t least = kNone, most = Samples::kNowhere;
  for (int64_t i = 0; i < samples.count; ++i) {
    least = std::min(least, samples.row[i] == Samples::kNowhere ? kNone : samples.row[i]);
    most = std::max(most, samples.row[i]);
  }
  return least == kNone ? Reach{0, 0} : Reach{least, most + 2};
}

// Into how many bands of rows to cut each image. A run is located again by each band that it
// reaches, so bands are no thinner than the mean reach, or than half an image.
int64_t BandsPerImage(const MapSizes& sizes, const std::vector<Reach>& reaches,
                      double nanoseconds_per_run) {
  const int64_t tasks = Threads::Chunks(std::ssize(reaches), nanoseconds_per_run);
  double rows = 0;
  for (const Reach reach : reaches) rows += reach.bottom - reach.top;
  const double mean_reach = std::max(rows / static_cast<double>(reaches.size()), 1.0);
  const int64_t most =
      static_cast<int64_t>(static_cast<double>(sizes.height) / mean_reach / 2) & ~1;
  return std::min((tasks + sizes.batch - 1) / sizes.batch, std::max<int64_t>(most, 2));
}

}  // namespace

void FindGradients(const GradientJob& job, const Sampler& sampler, const Threads& threads) {
  const MapSizes& sizes = job.sizes;
  if (sizes.batch == 0) return;
  const MapSizes grad_sizes{sizes.batch, 1, job.result_pixels, sizes.channels,
                            sizes.channels_first};
  const InterleavedInput image(job.image, sizes, threads), grad(job.grad, grad_sizes, threads);
  const InterleavedOutput grad_image(job.grad_image, sizes);
  const std::vector<float> zeros(sizes.channels / job.groups);
  const ChannelGroup group{sizes.height, sizes.width, std::ssize(zeros), sizes.channels,
                           zeros.data()};

  const int64_t runs_per_image = RunsOf(job.result_pixels) * job.groups;
  const auto id_of = [&](int64_t index) {
    return RunId{index / runs_per_image, index % runs_per_image / job.groups, index % job.groups};
  };
  const auto start = [&](RunId id, const MapSizes& of) {
    return id.image * of.per_image() + id.group * group.channels;
  };
  const double nanoseconds_per_run =
      static_cast<double>(std::min(Samples::kCapacity, job.result_pixels)) *
      (2 + 0.1 * static_cast<double>(group.channels));

  std::vector<Reach> reaches(sizes.batch * runs_per_image);
  threads.For(std::ssize(reaches), nanoseconds_per_run, [&](int64_t begin, int64_t end) {
    Samples samples;
    Slopes slopes;
    for (int64_t index = begin; index < end; ++index) {
      const RunId id = id_of(index);
      sampler.Locate(id, samples);
      reaches[index] = ReachOf(samples);
      FindSlopes(group, image.values() + start(id, sizes), samples,
                 grad.values() + start(id, grad_sizes), slopes);
      sampler.Record(id, samples, slopes);
    }
  });

  // Each band of rows has one owner, so no two threads add to one pixel.
  const int64_t bands = BandsPerImage(sizes, reaches, nanoseconds_per_run);
  const double nanoseconds_per_band =
      nanoseconds_per_run * static_cast<double>(runs_per_image) / static_cast<double>(bands);
  threads.For(sizes.batch * bands, nanoseconds_per_band, [&](int64_t begin, int64_t end) {
    Samples samples;
    for (int64_t task = begin; task < end; ++task) {
      const int64_t n = task / bands, band = task % bands;
      const int64_t top = sizes.height * band / bands, bottom = sizes.height * (band + 1) / bands;
      float* const sums = grad_image.floats() + n * sizes.per_image();
      // Rows are cleared just before their first use, which then finds them in the cache.
      int64_t cleared = top;
      const auto clear_to = [&](int64_t row) {
        const int64_t row_size = sizes.width * sizes.channels;
        if (row > cleared) std::fill(sums + cleared * row_size, sums + row * row_size, 0.f);
        cleared = std::max(cleared, row);
      };
      for (int64_t index = n * runs_per_image; index < (n + 1) * runs_per_image; ++index) {
        if (reaches[index].top >= bottom || reaches[index].bottom <= top) continue;
        const RunId id = id_of(index);
        sampler.Locate(id, samples);
        clear_to(std::min<int64_t>(reaches[index].bottom, bottom));
        SpreadGradient(group, grad.values() + start(id, grad_sizes), samples, top, bottom,
                       grad_image.floats() + start(id, sizes));
      }
      clear_to(bottom);
    }
  });
  grad_image.Finish(threads);
}

}  // namespace ortops
