#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "core/geometry/images.h"
#include "core/geometry/polygons.h"
#include "core/threads.h"

namespace ortops {

struct Crop {
  // Top left, top right, bottom right, bottom left.
  std::array<Point, 4> corners;
  ImageSize size;
  // In bytes, among the packed crops.
  int64_t offset;
};

// The minimum rectangle of each polygon. Refuses crops above kMaxCropBytes in all.
std::vector<Crop> PlanCrops(const PackedPolygons& polygons, const Threads& threads);

int64_t TotalBytes(std::span<const Crop> crops);

// Writes the crops to `data`, upright and in the image's layout.
void CutCrops(const ColourImage<const uint8_t>& image, std::span<const Crop> crops, uint8_t* data,
              const Threads& threads);

}  // namespace ortops
