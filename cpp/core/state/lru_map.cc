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
          (static_cast<uint32_t>(hash) >> 24) | 1};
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
    uint8_t bits[8] = {};
    hn::StoreMaskBits(d, hn::Eq(hn::Load(d, bytes + i), hn::Set(d, tag)), bits);
    matches |= static_cast<uint32_t>(bits[0] | bits[1] << 8) << i;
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

HWY_INLINE void Erase(const LruTable& table, uint32_t slot) {
  const Home home = HomeOf(table, table.slots[slot].id);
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

HWY_INLINE void Touch(LruTable& table, uint32_t slot) {
  if (HWY_UNLIKELY(slot == table.newest)) return;
  const uint32_t older = table.slots[slot].older, newer = table.slots[slot].newer;
  table.slots[older].newer = newer;
  table.slots[newer].older = older;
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

void AddIds(LruTable& shared, std::span<const uint64_t> ids, LruMap::Swaps& swaps) {
  LruTable table = shared;
  uint64_t* const entered_ids = swaps.entered_ids.get();
  uint64_t* const left_ids = swaps.left_ids.get();
  uint32_t* const slots = swaps.slots.get();
  size_t entered = 0, left = 0;
  Walk(table, ids, [&](size_t i, Home home, uint32_t slot) HWY_ATTR {
    if (slot != kAbsent) {
      Touch(table, slot);
      return true;
    }
    if (table.size < table.capacity) {
      slot = table.size++;
      Append(table, slot);
    } else {
      slot = table.slots[table.capacity].newer;
      left_ids[left++] = table.slots[slot].id;
      Erase(table, slot);
      Touch(table, slot);
      const LruTable::Slot& next_victim = table.slots[table.slots[table.capacity].newer];
      __builtin_prefetch(&table.slots[next_victim.newer]);
      __builtin_prefetch(&table.buckets[HomeOf(table, next_victim.id).bucket]);
    }
    Insert(table, ids[i], home, slot);
    entered_ids[entered] = ids[i];
    slots[entered++] = slot;
    return true;
  });
  shared = table;
  swaps.entered = entered;
  swaps.left = left;
}

size_t FindIds(const LruTable& shared, std::span<const uint64_t> ids, uint64_t* slots) {
  const LruTable table = shared;
  return Walk(table, ids, [&](size_t i, Home, uint32_t slot) HWY_ATTR {
    slots[i] = slot;
    return slot != kAbsent;
  });
}

// Whether an empty table has room for the distinct ids. It is left with no list.
bool FitIds(const LruTable& empty, std::span<const uint64_t> ids) {
  LruTable table = empty;
  return ids.size() == Walk(table, ids, [&](size_t i, Home home, uint32_t slot) HWY_ATTR {
           if (slot != kAbsent) return true;
           if (table.size == table.capacity) return false;
           Insert(table, ids[i], home, table.size++);
           return true;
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
HWY_EXPORT(FitIds);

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
  const size_t used =
      bucket_count * sizeof(Bucket) + (capacity + size_t{1}) * sizeof(*table_.slots);
  size_t bytes = used + alignof(Bucket);
  // All zeros is an empty table, so a large cache takes memory only as it fills.
  memory_.reset(std::calloc(bytes, 1));
  void* start = memory_.get();
  if (start == nullptr) throw std::bad_alloc();
  auto* buckets = static_cast<Bucket*>(std::align(alignof(Bucket), used, start, bytes));
  AdviseHugePages(buckets, used);
  table_ = {.buckets = buckets,
            .slots = reinterpret_cast<LruTable::Slot*>(buckets + bucket_count),
            .seed = HashSeed(),
            .bucket_count = bucket_count,
            .capacity = capacity,
            .size = 0,
            .newest = capacity};
}

LruMap::Swaps LruMap::Add(std::span<const uint64_t> ids) {
  const uint32_t capacity = table_.capacity;
  Require(ids.size() <= capacity || HWY_DYNAMIC_DISPATCH(FitIds)(LruMap(capacity).table_, ids),
          "ids may hold at most ", capacity, " distinct ids, the cache's capacity, got more");
  // An id that this call has used is not evicted by it, so each enters at most once.
  const size_t most = std::min<size_t>(ids.size(), capacity);
  Swaps swaps{std::make_unique_for_overwrite<uint64_t[]>(most),
              std::make_unique_for_overwrite<uint64_t[]>(most),
              std::make_unique_for_overwrite<uint32_t[]>(most)};
  HWY_DYNAMIC_DISPATCH(AddIds)(table_, ids, swaps);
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
