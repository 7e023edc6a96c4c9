// Resizing with OpenCV's arithmetic; ResizeV2's declaration describes it.
#pragma once

#include <cstdint>

#include "core/resample/image.h"
#include "core/threads.h"

namespace ortops {

// Stretches `source` over `result`. Both have the same channels and at least one value, and they do
// not overlap. Nothing outside either view is read or written.
void Resize(ImageView<const uint8_t> source, ImageView<uint8_t> result, Interpolation interpolation,
            const Threads& threads);
void Resize(ImageView<const float> source, ImageView<float> result, Interpolation interpolation,
            const Threads& threads);

}  // namespace ortops
