// The gradients of an op whose result is scaled bilinear samples of an image.
#pragma once

#include <cstdint>

#include "core/resample/maps.h"
#include "core/resample/samples.h"
#include "core/threads.h"

namespace ortops {

// Names one run of samples of one group of an image's channels.
struct RunId {
  int64_t image;
  int64_t run;
  int64_t group;
};

// What the op knows: where it samples, and what that depends on.
class Sampler {
 public:
  virtual void Locate(RunId id, Samples& samples) const = 0;
  // Turns the slopes of a run into the gradient of whatever placed its samples.
  virtual void Record(RunId id, const Samples& samples, const Slopes& slopes) const = 0;

 protected:
  ~Sampler() = default;
};

struct GradientJob {
  MapSizes sizes;
  int64_t groups;
  // Of the result, for each image. They are sampled in runs of Samples::kCapacity.
  int64_t result_pixels;
  ConstReals image;
  ConstReals grad;
  Reals grad_image;
};

// Records every run, and sums `grad_image` in float32. Each pixel takes its terms in the order of
// the runs and their samples, whatever the threads.
void FindGradients(const GradientJob& job, const Sampler& sampler, const Threads& threads);

}  // namespace ortops
