// Regions are found by joining the runs of neighbouring rows, and then each border is followed on
// its own. Nothing is marked in the mask, so borders can be followed in parallel.
#include "core/geometry/contours.h"

#include <algorithm>
#include <array>
#include <bit>
#include <functional>
#include <numeric>
#include <vector>

#include "core/error.h"
#include "core/geometry/bit_mask.h"
#include "core/shape.h"
#include "generated/max_coordinate.h"
#include "generated/max_mask_pixels.h"

namespace ortops {
namespace {

// Union-find over the runs that touch nothing above them. The root of a set is its earliest.
class Regions {
 public:
  int32_t Start(Point first) {
    const auto label = static_cast<int32_t>(parents_.size());
    parents_.push_back(label);
    firsts_.push_back(first);
    return label;
  }

  int32_t Join(int32_t a, int32_t b) {
    if (a == b) return a;
    a = Root(a);
    b = Root(b);
    return parents_[std::max(a, b)] = std::min(a, b);
  }

  std::vector<Point> FirstPixels() && {
    size_t kept = 0;
    for (int32_t label = 0; label < std::ssize(parents_); ++label) {
      if (parents_[label] == label) firsts_[kept++] = firsts_[label];
    }
    firsts_.resize(kept);
    return std::move(firsts_);
  }

 private:
  int32_t Root(int32_t label) {
    while (parents_[label] != label) label = parents_[label] = parents_[parents_[label]];
    return label;
  }

  std::vector<int32_t> parents_;
  std::vector<Point> firsts_;
};

// The runs of one row. Run i covers [edges[2 i], edges[2 i + 1]).
struct Runs {
  explicit Runs(int64_t width) : edges(width + 1), labels(width / 2 + 1) {}

  void Read(std::span<const uint64_t> row) {
    int32_t* edge = edges.data();
    uint64_t carry = 0;
    count = 0;
    // Most rows of a page are blank, and this test is vectorised.
    if (std::reduce(row.begin(), row.end(), uint64_t{0}, std::bit_or()) == 0) return;
    for (size_t i = 0; i < row.size(); ++i) {
      for (uint64_t changes = row[i] ^ (row[i] << 1 | carry); changes; changes &= changes - 1) {
        *edge++ = static_cast<int32_t>(64 * i) + std::countr_zero(changes);
      }
      carry = row[i] >> 63;
    }
    count = (edge - edges.data()) / 2;
  }
  int32_t begin(int64_t i) const { return edges[2 * i]; }
  int32_t end(int64_t i) const { return edges[2 * i + 1]; }

  std::vector<int32_t> edges, labels;
  int64_t count = 0;
};

std::vector<Point> FirstPixels(const BitMask& mask, int64_t height, int64_t width) {
  Regions regions;
  Runs above(width), runs(width);
  for (int32_t y = 0; y < height; ++y) {
    runs.Read(mask.Row(y));
    for (int64_t i = 0, nearest = 0; i < runs.count; ++i) {
      while (nearest < above.count && above.end(nearest) < runs.begin(i)) ++nearest;
      const auto touches = [&](int64_t j) {
        return j < above.count && above.begin(j) <= runs.end(i);
      };
      int32_t label = touches(nearest) ? above.labels[nearest] : regions.Start({runs.begin(i), y});
      for (int64_t j = nearest + 1; touches(j); ++j) label = regions.Join(label, above.labels[j]);
      runs.labels[i] = label;
    }
    std::swap(above, runs);
  }
  return std::move(regions).FirstPixels();
}

// Directions go anticlockwise from east.
constexpr int kEast = 0, kWest = 4, kNowhere = 8;
constexpr Point kSteps[] = {{1, 0}, {1, -1}, {0, -1}, {-1, -1}, {-1, 0}, {-1, 1}, {0, 1}, {1, 1}};

// The next direction, by the last one and the 3 x 3 neighbourhood in row-major bits.
constexpr auto kNextDirection = [] {
  std::array<std::array<uint8_t, 512>, 8> table{};
  for (int last = 0; last < 8; ++last) {
    for (int around = 0; around < 512; ++around) {
      table[last][around] = kNowhere;
      for (int tried = 7; tried >= 0; --tried) {
        const int direction = (last + 5 + tried) % 8;
        const int bit = 3 * (kSteps[direction].y + 1) + kSteps[direction].x + 1;
        if (around >> bit & 1) table[last][around] = static_cast<uint8_t>(direction);
      }
    }
  }
  return table;
}();

int NextDirection(const BitMask& mask, Point at, int last) {
  const auto three = [&](int dy) { return mask.Window(at.x - 1, at.y + dy) & 7; };
  return kNextDirection[last][three(-1) | three(0) << 3 | three(1) << 6];
}

// Borders of text are mostly level, so a level move takes many pixels at once. It goes on while
// the pixel ahead is foreground and the one diagonally ahead, on the outer side, is not.
Point Move(const BitMask& mask, Point at, int direction) {
  constexpr int kWindow = BitMask::kWindow;
  if (direction == kEast) {
    const uint64_t open = mask.Window(at.x + 1, at.y) & ~mask.Window(at.x + 1, at.y + 1);
    return {at.x + std::countr_one(open), at.y};
  }
  if (direction == kWest) {
    const int64_t left = at.x - kWindow;
    const uint64_t open = mask.Window(left, at.y) & ~mask.Window(left, at.y - 1);
    return {at.x - std::countl_one(open << (64 - kWindow)), at.y};
  }
  return {at.x + kSteps[direction].x, at.y + kSteps[direction].y};
}

void FollowBorder(const BitMask& mask, Point first, std::vector<Point>& vertices) {
  vertices.assign(1, first);
  const int first_direction = NextDirection(mask, first, kEast);
  if (first_direction == kNowhere) return;
  Point at = first;
  for (int direction = first_direction;;) {
    at = Move(mask, at, direction);
    const int next = NextDirection(mask, at, direction);
    if (at == first && next == first_direction) return;
    if (next != direction) vertices.push_back(at);
    direction = next;
  }
}

}  // namespace

PolygonList FindContours(const uint8_t* pixels, int64_t height, int64_t width,
                         const Threads& threads) {
  const Shape shape = {height, width};
  Require(height > 0 && width > 0, "img must not be empty, got the shape ", shape);
  Require(std::max(height, width) <= kMaxCoordinate && shape.Elements() <= kMaxMaskPixels,
          "img may have at most ", kMaxMaskPixels, " pixels and ", kMaxCoordinate,
          " on a side, got the shape ", shape);
  const BitMask mask(pixels, height, width, threads);
  const std::vector<Point> firsts = FirstPixels(mask, height, width);
  // The more regions share a mask, the shorter their borders.
  const double pixels_each = static_cast<double>(height * width) / (firsts.size() + 1);
  const double nanoseconds = std::min(10 + pixels_each / 10, 1000.0);
  const auto follow = [&](int64_t begin, int64_t end, PolygonList& borders) {
    std::vector<Point> vertices;
    for (int64_t i = begin; i < end; ++i) {
      FollowBorder(mask, firsts[i], vertices);
      borders.Add(vertices);
    }
  };
  return PolygonList::Collect(std::ssize(firsts), nanoseconds, threads, follow);
}

}  // namespace ortops
