#include "core/threads.h"

#include <atomic>
#include <exception>
#include <mutex>

namespace ortops {

void Threads::ForEach(int64_t count, const std::function<void(int64_t)>& body) const {
  if (count <= 1 || dispatch_ == nullptr) {
    for (int64_t i = 0; i < count; ++i) body(i);
    return;
  }
  struct Job {
    const std::function<void(int64_t)>& body;
    size_t failed_at;
    std::exception_ptr failure = nullptr;
    std::mutex mutex = {};
    // These restate the order that the pool keeps, which ThreadSanitizer cannot see in the host.
    std::atomic<bool> is_posted = false;
    std::atomic<int64_t> finished = 0;
  } job{body, static_cast<size_t>(count)};

  // No exception may unwind through the pool.
  const auto task = [](void* state, size_t i) {
    Job& shared = *static_cast<Job*>(state);
    shared.is_posted.load(std::memory_order_acquire);
    try {
      shared.body(static_cast<int64_t>(i));
    } catch (...) {
      const std::lock_guard lock(shared.mutex);
      if (i < shared.failed_at) {
        shared.failed_at = i;
        shared.failure = std::current_exception();
      }
    }
    shared.finished.fetch_add(1, std::memory_order_release);
  };
  job.is_posted.store(true, std::memory_order_release);
  dispatch_(pool_, task, static_cast<size_t>(count), &job);
  job.finished.load(std::memory_order_acquire);
  if (job.failure) std::rethrow_exception(job.failure);
}

}  // namespace ortops
