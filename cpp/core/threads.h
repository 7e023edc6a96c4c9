#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>

namespace ortops {

// The host's thread pool, as algorithms see it. A default-constructed one runs on the caller.
class Threads {
 public:
  // Calls `task(state, i)` for each i below `count`, and returns when all have finished.
  using Dispatch = void (*)(const void* pool, void (*task)(void*, size_t), size_t count,
                            void* state);

  Threads() = default;
  Threads(const void* pool, Dispatch dispatch) : pool_(pool), dispatch_(dispatch) {}

  // Whether work can reach other threads at all.
  bool is_parallel() const { return dispatch_ != nullptr; }

  // How many chunks `count` items should be split into: 1 unless the work pays for threads. It
  // depends on the job alone, never on the machine, so neither do results.
  static int64_t Chunks(int64_t count, double nanoseconds_per_item) {
    constexpr double kNanosecondsPerChunk = 15'000;
    constexpr double kMostChunks = 64;
    const double affordable =
        static_cast<double>(count) * nanoseconds_per_item / kNanosecondsPerChunk;
    const auto chunks = std::min(static_cast<int64_t>(std::min(affordable, kMostChunks)), count);
    // An odd chunk would leave half of an even number of cores idle.
    return std::max<int64_t>(chunks & ~int64_t{1}, 1);
  }

  // Calls `body(i)` for each i below `count`, in parallel. If any throw, the exception with the
  // lowest i is thrown here.
  void ForEach(int64_t count, const std::function<void(int64_t)>& body) const;

  // Calls `body(begin, end)` on ranges that together cover [0, count).
  template <class Body>
  void For(int64_t count, double nanoseconds_per_item, const Body& body) const {
    const int64_t chunks = Chunks(count, nanoseconds_per_item);
    if (chunks == 1) return body(int64_t{0}, count);
    ForEach(chunks, [&](int64_t i) { body(count * i / chunks, count * (i + 1) / chunks); });
  }

 private:
  const void* pool_ = nullptr;
  Dispatch dispatch_ = nullptr;
};

}  // namespace ortops
