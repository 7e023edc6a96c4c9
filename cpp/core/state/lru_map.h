#pragma once

#include <cstdint>
#include <cstdlib>
#include <memory>
#include <span>

#include "core/threads.h"

namespace ortops {

// The memory of a cache: a list of slots in order of use, and a hash table from ids to slots.
struct LruTable {
  struct Slot {
    uint64_t id;
    uint32_t older;
    uint32_t newer;
  };

  // One cache line. A lookup compares all tags at once, and then nearly always one id.
  struct alignas(64) Bucket {
    static constexpr int kEntries = 12;

    uint8_t tags[kEntries];  // A byte of each entry's hash; 0 marks a free entry.
    uint32_t passed;         // Entries that found this bucket full, and lie in a later one.
    uint32_t slots[kEntries];
  };

  Bucket* buckets;
  Slot* slots;  // Two more than the capacity: the list's head, before the oldest, and a mark.
  uint64_t seed;
  uint32_t bucket_count;
  uint32_t capacity;
  uint32_t size;
  uint32_t newest;
};

// Maps ids to slots and evicts the least recently used, in 28.8 bytes a slot. It does no locking.
class LruMap {
 public:
  // What one `Add` did. The ids that left gave their slots to the last of those that entered.
  struct Swaps {
    std::unique_ptr<uint64_t[]> entered_ids;
    std::unique_ptr<uint64_t[]> left_ids;
    std::unique_ptr<uint32_t[]> slots;
    size_t entered = 0;
    size_t left = 0;
  };

  explicit LruMap(uint32_t capacity);

  // Refuses more distinct ids than the capacity, and then changes nothing.
  Swaps Add(std::span<const uint64_t> ids);

  // Writes each id's slot; `slots` may be the ids' own memory. Returns the position of the first
  // id that is absent, or else `ids.size()`.
  size_t Find(std::span<const uint64_t> ids, uint64_t* slots, const Threads& threads) const;

  std::span<const LruTable::Slot> residents() const { return {table_.slots, table_.size}; }

 private:
  std::unique_ptr<void, decltype(&std::free)> memory_{nullptr, &std::free};
  size_t bytes_;
  LruTable table_;
};

}  // namespace ortops
