// The usual LRU cache, as the peer of CacheAdd. benchmarks/state.py compiles it.
//
// It is tuned as far as the two containers allow: the map is reserved, and once the cache is full
// an eviction reuses the nodes of both, so nothing is allocated.

#include <cstddef>
#include <cstdint>
#include <list>
#include <unordered_map>

namespace {

struct Entry {
  int64_t id;
  int64_t slot;
};

struct Cache {
  size_t capacity;
  std::list<Entry> by_age;
  std::unordered_map<int64_t, std::list<Entry>::iterator> by_id;
};

}  // namespace

extern "C" {

void* cache_open(size_t capacity) {
  auto* cache = new Cache{capacity, {}, {}};
  cache->by_id.reserve(capacity);
  return cache;
}

void cache_close(void* cache) { delete static_cast<Cache*>(cache); }

// `swaps` is [4, count] and gets CacheAdd's outputs. Returns `entered << 32 | left`.
uint64_t cache_add(void* handle, const int64_t* ids, size_t count, int64_t* swaps) {
  auto& [capacity, by_age, by_id] = *static_cast<Cache*>(handle);
  uint64_t entered = 0, left = 0;
  for (size_t i = 0; i < count; ++i) {
    if (const auto found = by_id.find(ids[i]); found != by_id.end()) {
      by_age.splice(by_age.end(), by_age, found->second);
      continue;
    }
    if (by_age.size() < capacity) {
      const auto slot = static_cast<int64_t>(by_age.size());
      by_id.emplace(ids[i], by_age.insert(by_age.end(), {ids[i], slot}));
    } else {
      Entry& oldest = by_age.front();
      swaps[2 * count + left] = oldest.id;
      swaps[3 * count + left++] = oldest.slot;
      auto node = by_id.extract(oldest.id);
      node.key() = oldest.id = ids[i];
      by_id.insert(std::move(node));
      by_age.splice(by_age.end(), by_age, by_age.begin());
    }
    swaps[entered] = ids[i];
    swaps[count + entered++] = by_age.back().slot;
  }
  return entered << 32 | left;
}
}
