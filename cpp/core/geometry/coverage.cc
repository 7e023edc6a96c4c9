#include "core/geometry/coverage.h"

#include <algorithm>
#include <cstdlib>
#include <numeric>

namespace ortops {
namespace {

// What happens along a row. An event is 8 x + kind, so that events sort from left to right.
enum Kind : int32_t {
  kCrossBefore,  // An edge crosses the row just left of the pixel x.
  kCrossOn,      // An edge crosses the row in the centre of the pixel.
  kTouch,        // An edge ends in the pixel, from above.
  kLevelBegin,   // A level edge has this pixel as its first,
  kLevelEnd,     // or as its last.
};

constexpr int32_t Event(int64_t x, Kind kind) { return static_cast<int32_t>(8 * x + kind); }

}  // namespace

int64_t Coverage::Crossings(Polygon polygon) const {
  const auto row = [&](Point point) { return std::clamp<int64_t>(point.y, 0, height_); };
  int64_t count = 0;
  ForEachEdge(polygon, [&](Point from, Point to) { count += std::abs(row(to) - row(from)); });
  return count;
}

// Calls `visit(y, event)` for the events in the rows of the map.
template <class Visit>
void Coverage::ForEachEvent(Polygon polygon, const Visit& visit) const {
  ForEachEdge(polygon, [&](Point top, Point bottom) {
    if (top.y > bottom.y) std::swap(top, bottom);
    if (bottom.y < 0 || top.y >= height_) return;
    if (top.y == bottom.y) {
      visit(top.y, Event(std::min(top.x, bottom.x), kLevelBegin));
      visit(top.y, Event(std::max(top.x, bottom.x), kLevelEnd));
      return;
    }
    if (top.y >= 0) visit(top.y, Event(top.x, kCrossOn));
    if (bottom.y < height_) visit(bottom.y, Event(bottom.x, kTouch));
    const int64_t dx = bottom.x - top.x, dy = bottom.y - top.y;
    for (int64_t y = std::max(top.y + 1, 0); y < std::min<int64_t>(bottom.y, height_); ++y) {
      const int64_t whole = dx * (y - top.y) / dy, rest = dx * (y - top.y) % dy;
      visit(y, Event(top.x + whole + (rest > 0), rest == 0 ? kCrossOn : kCrossBefore));
    }
  });
}

void Coverage::Sweep(int32_t y, std::span<int32_t> events) {
  const auto cover = [&](int32_t begin, int32_t end) {
    begin = std::max(begin, 0);
    end = static_cast<int32_t>(std::min<int64_t>(end, width_));
    if (begin >= end) return;
    if (!stretches_.empty() && stretches_.back().y == y && stretches_.back().end >= begin) {
      stretches_.back().end = std::max(stretches_.back().end, end);
    } else {
      stretches_.push_back({y, begin, end});
    }
  };
  std::ranges::sort(events);
  bool inside = false;
  int32_t level_edges = 0, last_x = 0;
  for (const int32_t event : events) {
    const int32_t x = event >> 3, kind = event & 7;
    cover(inside || level_edges > 0 ? last_x : x, x + (kind != kCrossBefore));
    inside ^= kind <= kCrossOn;
    level_edges += (kind == kLevelBegin) - (kind == kLevelEnd);
    last_x = x;
  }
}

std::span<const Coverage::Stretch> Coverage::Find(Polygon polygon) {
  stretches_.clear();
  if (polygon.empty()) return {};
  const Bounds bounds(polygon);
  const int32_t top = std::max(bounds.low.y, 0);
  const int64_t rows = std::min<int64_t>(bounds.high.y + 1, height_) - top;
  if (rows <= 0) return {};

  // A counting sort by row. Filling moves each row's mark from its end to its start.
  row_marks_.assign(rows + 1, 0);
  ForEachEvent(polygon, [&](int64_t y, int32_t) { ++row_marks_[y - top]; });
  std::partial_sum(row_marks_.begin(), row_marks_.end(), row_marks_.begin());
  events_.resize(row_marks_.back());
  ForEachEvent(polygon, [&](int64_t y, int32_t event) { events_[--row_marks_[y - top]] = event; });

  for (int32_t row = 0; row < rows; ++row) {
    Sweep(top + row, {events_.data() + row_marks_[row], events_.data() + row_marks_[row + 1]});
  }
  return stretches_;
}

}  // namespace ortops
