#pragma once

#include <mutex>
#include <vector>

#include "core/example/values.h"

namespace ortops::example {

// The values of one feature in one record, or in one step.
struct Item {
  Values values;
  uint32_t step;
  // Counted from the first row of its run.
  uint32_t row;
};

// Keeps a bounded amount of memory from one call for the next. Otherwise the allocator returns it
// to the system each time, and faulting it back in takes as long as parsing.
class ItemPool {
 public:
  std::vector<Item> Take() {
    const std::lock_guard lock(mutex_);
    if (spare_.empty()) return {};
    std::vector<Item> items = std::move(spare_.back());
    spare_.pop_back();
    return items;
  }

  void Give(std::vector<Item> items) {
    constexpr size_t kMostVectors = 64, kMostItems = 1 << 14;
    items.clear();
    const std::lock_guard lock(mutex_);
    if (spare_.size() < kMostVectors && items.capacity() <= kMostItems) {
      spare_.push_back(std::move(items));
    }
  }

 private:
  std::mutex mutex_;
  std::vector<std::vector<Item>> spare_;
};

}  // namespace ortops::example
