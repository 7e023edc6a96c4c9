#pragma once

#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <functional>
#include <list>
#include <map>
#include <mutex>

#include "core/error.h"

namespace ortops {

// Bounded first-in, first-out queues by id, for many threads. A call that throws changes nothing.
template <class Batch>
class BatchQueues {
 public:
  // Adds all of `batches`, and returns the queue's length. A new queue gets the capacity `depth`.
  size_t Push(uint32_t id, std::list<Batch> batches, size_t depth,
              std::chrono::milliseconds timeout) {
    std::unique_lock lock(mutex_);
    const auto capacity = [&] { return queues_.contains(id) ? queues_.at(id).capacity : depth; };
    const auto fit = [&] { return Length(id) + batches.size() <= capacity(); };
    changed_.wait_for(lock, timeout, [&] { return fit() || batches.size() > capacity(); });
    Require(fit(), "queue ", id, " holds ", Length(id), " of ", capacity(), " batches, so ",
            batches.size(), " more do not fit");
    std::list<Batch>& queue = queues_.try_emplace(id, Queue{depth, {}}).first->second.batches;
    queue.splice(queue.end(), batches);
    changed_.notify_all();
    return queue.size();
  }

  // Removes the oldest batch, unless `accept` throws on seeing it.
  Batch Pop(uint32_t id, std::chrono::milliseconds timeout,
            const std::function<void(const Batch&)>& accept) {
    std::unique_lock lock(mutex_);
    const bool filled = changed_.wait_for(lock, timeout, [&] { return Length(id) > 0; });
    Require(filled, "queue ", id, " is empty");
    std::list<Batch>& queue = queues_.at(id).batches;
    accept(queue.front());
    Batch oldest = std::move(queue.front());
    queue.pop_front();
    changed_.notify_all();
    return oldest;
  }

 private:
  struct Queue {
    size_t capacity;
    std::list<Batch> batches;
  };

  size_t Length(uint32_t id) const {
    const auto found = queues_.find(id);
    return found == queues_.end() ? 0 : found->second.batches.size();
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::map<uint32_t, Queue> queues_;
};

}  // namespace ortops
