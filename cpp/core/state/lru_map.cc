#include "core/state/lru_map.h"

#include <sys/mman.h>
#include <unistd.h>

#include <bit>
#include <mutex>
#include <random>
#include <vector>

#include "core/error.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/state/lru_map.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ortops::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Bucket = LruTable::Bucket;

constexpr uint32_t kAbsent = ~uint32_t{0};

// Where an id belongs in the hash table.
struct Home {
  uint32_t bucket;
  uint32_t tag;
};

HWY_INLINE Home HomeOf(const LruTable& table, uint64_t id) {
  const __uint128_t product = __uint128_t{id ^ table.seed} * 0x9e3779b97f4a7c15;
  const uint64_t hash = static_cast<uint64_t>(product ^ product >> 64) * 0xbf58476d1ce4e5b9;
  return {static_cast<uint32_t>((hash >> 32) * table.bucket_count >> 32),
          std::max(static_cast<uint32_t>(hash) >> 24, 1u)};
}

HWY_INLINE uint32_t Next(const LruTable& table, uint32_t bucket) {
  return bucket + 1 == table.bucket_count ? 0 : bucket + 1;
}

// A bit for each entry with this tag.
HWY_INLINE uint32_t Matches(const Bucket& bucket, uint32_t tag) {
  const hn::CappedTag<uint8_t, 16> d;
  const auto* bytes = reinterpret_cast<const uint8_t*>(&bucket);
  uint32_t matches = 0;
  for (size_t i = 0; i < Bucket::kEntries; i += hn::Lanes(d)) {
    const auto equal = hn::Eq(hn::Load(d, bytes + i), hn::Set(d, static_cast<uint8_t>(tag)));
    uint64_t bits = 0;
    hn::StoreMaskBits(d, equal, reinterpret_cast<uint8_t*>(&bits));
    matches |= static_cast<uint32_t>(bits) << i;
  }
  return matches & ((1 << Bucket::kEntries) - 1);
}

HWY_INLINE uint32_t Search(const LruTable& table, uint64_t id, Home home) {
  uint32_t at = home.bucket;
  do {
    const Bucket& bucket = table.buckets[at];
    for (uint32_t matches = Matches(bucket, home.tag); matches; matches &= matches - 1) {
      const uint32_t slot = bucket.slots[std::countr_zero(matches)];
      if (table.slots[slot].id == id) return slot;
    }
    if (HWY_LIKELY(bucket.passed == 0)) break;
    at = Next(table, at);
  } while (at != home.bucket);
  return kAbsent;
}

HWY_INLINE void Insert(const LruTable& table, uint64_t id, Home home, uint32_t slot) {
  table.slots[slot].id = id;
  for (uint32_t at = home.bucket;; at = Next(table, at)) {
    Bucket& bucket = table.buckets[at];
    if (const uint32_t free = Matches(bucket, 0); HWY_LIKELY(free)) {
      bucket.tags[std::countr_zero(free)] = static_cast<uint8_t>(home.tag);
      bucket.slots[std::countr_zero(free)] = slot;
      return;
    }
    ++bucket.passed;
  }
}

HWY_INLINE void Erase(const LruTable& table, Home home, uint32_t slot) {
  for (uint32_t at = home.bucket;; at = Next(table, at)) {
    Bucket& bucket = table.buckets[at];
    for (uint32_t matches = Matches(bucket, home.tag); matches; matches &= matches - 1) {
      if (HWY_LIKELY(bucket.slots[std::countr_zero(matches)] == slot)) {
        bucket.tags[std::countr_zero(matches)] = 0;
        return;
      }
    }
    --bucket.passed;
  }
}

HWY_INLINE void Append(LruTable& table, uint32_t slot) {
  table.slots[slot].older = table.newest;
  table.slots[table.newest].newer = slot;
  table.newest = slot;
}

// The slot must not be the newest.
HWY_INLINE void Unlink(const LruTable& table, uint32_t slot) {
  const uint32_t older = table.slots[slot].older, newer = table.slots[slot].newer;
  table.slots[older].newer = newer;
  table.slots[newer].older = older;
}

HWY_INLINE void Touch(LruTable& table, uint32_t slot) {
  if (HWY_UNLIKELY(slot == table.newest)) return;
  Unlink(table, slot);
  Append(table, slot);
}

// Calls `visit(i, home, slot)` for each id in turn, with the slot that it has by then or kAbsent,
// until that returns false. The two reads of memory that a lookup needs are started a block ahead
// each. The first gives only a guess at the slot, since `visit` may change the table.
template <class Visit>
HWY_INLINE size_t Walk(const LruTable& table, std::span<const uint64_t> ids, const Visit& visit) {
  constexpr size_t kBlock = 32;
  constexpr size_t kRing = 4 * kBlock;
  Home homes[kRing];
  uint32_t guesses[kRing];
  size_t hashed = 0, guessed = 0;
  for (size_t i = 0; i < ids.size();) {
    for (const size_t end = std::min(i + 3 * kBlock, ids.size()); hashed < end; ++hashed) {
      const Home home = homes[hashed % kRing] = HomeOf(table, ids[hashed]);
      __builtin_prefetch(&table.buckets[home.bucket]);
    }
    for (const size_t end = std::min(i + 2 * kBlock, ids.size()); guessed < end; ++guessed) {
      const Home home = homes[guessed % kRing];
      const Bucket& bucket = table.buckets[home.bucket];
      // Without a match any entry will do, and saves a branch: all hold a slot that is or was used.
      const uint32_t matches = Matches(bucket, home.tag);
      const uint32_t entry = bucket.slots[std::countr_zero(matches | 1 << (Bucket::kEntries - 1))];
      guesses[guessed % kRing] = entry;
      __builtin_prefetch(&table.slots[entry]);
    }
    for (const size_t end = std::min(i + kBlock, ids.size()); i < end; ++i) {
      const Home home = homes[i % kRing];
      uint32_t slot = guesses[i % kRing];
      if (table.slots[slot].id != ids[i] || table.size == 0) slot = Search(table, ids[i], home);
      if (!visit(i, home, slot)) return i;
    }
  }
  return ids.size();
}

// The functions below copy the table's fields, which the compiler can then keep in registers.

// Returns false, with the table in disorder, if there are more distinct ids than slots.
bool AddIds(LruTable& shared, std::span<const uint64_t> ids, LruMap::Swaps& swaps) {
  LruTable table = shared;
  uint64_t* const entered_ids = swaps.entered_ids.get();
  uint64_t* const left_ids = swaps.left_ids.get();
  uint32_t* const slots = swaps.slots.get();
  size_t entered = 0, left = 0;

  // The entries of evicted ids are erased in batches, once their buckets have been fetched. Until
  // then they do no harm, since a lookup compares the id in the slot.
  constexpr size_t kBatch = 32;
  Home stale[kBatch];
  const auto erase_last = [&](size_t count) HWY_ATTR {
    for (size_t i = 0; i < count; ++i) Erase(table, stale[i], slots[entered - count + i]);
  };

  // All that is newer than this mark has been used by this call.
  const uint32_t head = table.capacity, mark = head + 1;
  Append(table, mark);
  const size_t done = Walk(table, ids, [&](size_t i, Home home, uint32_t slot) HWY_ATTR {
    if (slot != kAbsent) {
      Touch(table, slot);
      return true;
    }
    const bool full = table.size == table.capacity;
    if (full) {
      slot = table.slots[head].newer;
      if (HWY_UNLIKELY(slot == mark)) return false;
      Unlink(table, slot);
      __builtin_prefetch(&table.slots[table.slots[table.slots[head].newer].newer]);
      const Home vacated = stale[left % kBatch] = HomeOf(table, table.slots[slot].id);
      __builtin_prefetch(&table.buckets[vacated.bucket]);
      left_ids[left++] = table.slots[slot].id;
    } else {
      slot = table.size++;
    }
    Append(table, slot);
    Insert(table, ids[i], home, slot);
    entered_ids[entered] = ids[i];
    slots[entered++] = slot;
    if (full && left % kBatch == 0) erase_last(kBatch);
    return true;
  });
  if (done < ids.size()) return false;
  erase_last(left % kBatch);
  Unlink(table, mark);
  shared = table;
  swaps.entered = entered;
  swaps.left = left;
  return true;
}

size_t FindIds(const LruTable& shared, std::span<const uint64_t> ids, uint64_t* slots) {
  const LruTable table = shared;
  return Walk(table, ids, [&](size_t i, Home, uint32_t slot) HWY_ATTR {
    slots[i] = slot;
    return slot != kAbsent;
  });
}

}  // namespace
}  // namespace ortops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ortops {
namespace {

HWY_EXPORT(AddIds);
HWY_EXPORT(FindIds);

// At this load one bucket in 500 overflows.
constexpr uint32_t kSlotsPerBucket = 5;

// Unpredictable, so that no choice of ids makes them collide. Results do not depend on it.
uint64_t HashSeed() {
  static const uint64_t seed = [] {
    std::random_device device;
    return uint64_t{device()} << 32 | device();
  }();
  return seed;
}

// With small pages, nearly every access to a large table would also miss the TLB.
void AdviseHugePages(void* start, size_t bytes) {
  const auto page = static_cast<size_t>(sysconf(_SC_PAGESIZE));
  if (bytes >= (4 << 20) && std::align(page, page, start, bytes)) {
    madvise(start, bytes / page * page, MADV_HUGEPAGE);
  }
}

}  // namespace

LruMap::LruMap(uint32_t capacity) {
  using Bucket = LruTable::Bucket;
  const uint32_t bucket_count = capacity / kSlotsPerBucket + 1;
  bytes_ = bucket_count * sizeof(Bucket) + (capacity + size_t{2}) * sizeof(LruTable::Slot);
  size_t room = bytes_ + alignof(Bucket);
  // All zeros is an empty table, so a large cache takes memory only as it fills.
  memory_.reset(std::calloc(room, 1));
  void* start = memory_.get();
  if (start == nullptr) throw std::bad_alloc();
  auto* buckets = static_cast<Bucket*>(std::align(alignof(Bucket), bytes_, start, room));
  AdviseHugePages(buckets, bytes_);
  table_ = {.buckets = buckets,
            .slots = reinterpret_cast<LruTable::Slot*>(buckets + bucket_count),
            .seed = HashSeed(),
            .bucket_count = bucket_count,
            .capacity = capacity,
            .size = 0,
            .newest = capacity};
}

LruMap::Swaps LruMap::Add(std::span<const uint64_t> ids) {
  if (ids.empty()) return {};
  const uint32_t capacity = table_.capacity;
  // An id that this call has used is not evicted by it, so each enters at most once.
  const size_t most = std::min<size_t>(ids.size(), capacity);
  Swaps swaps{std::make_unique_for_overwrite<uint64_t[]>(most),
              std::make_unique_for_overwrite<uint64_t[]>(most),
              std::make_unique_for_overwrite<uint32_t[]>(most)};
  // Only a call with more ids than slots can fail, and beside that a copy of the table is cheap.
  auto* const start = reinterpret_cast<std::byte*>(table_.buckets);
  const std::vector<std::byte> backup(start, start + (ids.size() > capacity ? bytes_ : 0));
  if (!HWY_DYNAMIC_DISPATCH(AddIds)(table_, ids, swaps)) {
    std::ranges::copy(backup, start);
    Fail("ids may hold at most ", capacity, " distinct ids, the cache's capacity, got more");
  }
  return swaps;
}

size_t LruMap::Find(std::span<const uint64_t> ids, uint64_t* slots, const Threads& threads) const {
  size_t first_absent = ids.size();
  std::mutex mutex;
  threads.For(std::ssize(ids), 2, [&](size_t begin, size_t end) {
    const size_t stop = begin + HWY_DYNAMIC_DISPATCH(FindIds)(
                                    table_, ids.subspan(begin, end - begin), slots + begin);
    if (stop == end) return;
    const std::lock_guard lock(mutex);
    first_absent = std::min(first_absent, stop);
  });
  return first_absent;
}

}  // namespace ortops
#endif
