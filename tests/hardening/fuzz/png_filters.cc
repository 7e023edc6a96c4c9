#include "core/codecs/png_filters.h"

#include "fuzzing.h"

namespace {

int Predicted(int filter, int left, int up, int corner) {
  const int to_left = std::abs(up - corner), to_up = std::abs(left - corner);
  const int to_corner = std::abs(left + up - 2 * corner);
  const int nearest = to_left <= to_up && to_left <= to_corner ? left
                      : to_up <= to_corner                     ? up
                                                               : corner;
  return filter == 1   ? left
         : filter == 2 ? up
         : filter == 3 ? (left + up) / 2
         : filter == 4 ? nearest
                       : 0;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace ortops;
  FuzzedDataProvider input(data, size);
  const int step = input.PickValueInArray({1, 2, 3, 4, 6, 8});
  const int64_t width = step * input.ConsumeIntegralInRange(1, 70);
  const int64_t count = input.remaining_bytes() / (width + 1);
  if (count == 0) return 0;
  std::vector<uint8_t> rows = input.ConsumeBytes<uint8_t>(count * (width + 1));
  // An unknown filter ends the work, so it is made rare.
  for (int64_t y = 0; y < count; ++y)
    rows[y * (width + 1)] %= rows[y * (width + 1)] == 255 ? 250 : 5;
  const std::vector<uint8_t> zeros(width);
  std::vector<uint8_t> pixels(count * width);
  if (!Accepts([&] {
        codecs::Unfilter({rows.data(), count, width, step}, zeros.data(), pixels.data());
      }))
    return 0;

  const auto at = [&](int64_t y, int64_t x) { return y < 0 || x < 0 ? 0 : pixels[y * width + x]; };
  for (int64_t y = 0; y < count; ++y) {
    const uint8_t* row = &rows[y * (width + 1)];
    for (int64_t x = 0; x < width; ++x) {
      const int predicted = Predicted(row[0], at(y, x - step), at(y - 1, x), at(y - 1, x - step));
      Expect(at(y, x) == (row[1 + x] + predicted) % 256, "each byte is as the standard defines it");
    }
  }
  return 0;
}
