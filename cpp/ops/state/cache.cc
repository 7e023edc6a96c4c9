#include "core/state/lru_map.h"
#include "generated/CacheAdd.h"
#include "generated/CacheAllIndexToLocal.h"
#include "generated/CacheRemoteIndexToLocal.h"
#include "generated/LruCache.h"
#include "generated/max_cache_slots.h"
#include "runtime/resources.h"

namespace ortops {
namespace {

using namespace std::string_literals;

struct Cache : Resource {
  Cache(uint32_t capacity, DType id_type, std::string description)
      : ids(capacity), dtype(id_type), settings(std::move(description)) {}

  std::mutex mutex;
  LruMap ids;
  const DType dtype;
  const std::string settings;
};

uint32_t Capacity(int64_t cache_size, float load_factor) {
  Require(load_factor > 0 && load_factor <= 1,
          "attribute load_factor must be above 0 and at most 1, got ", load_factor);
  const int64_t capacity =
      load_factor == 1 ? cache_size
                       : std::max<int64_t>(
                             1, static_cast<int64_t>(static_cast<float>(cache_size) * load_factor));
  Require(capacity <= kMaxCacheSlots, "a cache may have at most ", kMaxCacheSlots, " slots, got ",
          capacity);
  return static_cast<uint32_t>(capacity);
}

std::shared_ptr<Cache> FindCache(const Resources& resources, const Tensor& handle,
                                 std::string_view argument, DType dtype) {
  const auto number = handle.scalar<int64_t>("cache");
  std::shared_ptr<Cache> cache = resources.Find<Cache>(number);
  Require(cache != nullptr, "cache must be the handle of an open cache, got ", number);
  Require(dtype == cache->dtype, argument, " must be ", cache->dtype, ", as the cache is, got ",
          dtype);
  return cache;
}

template <class Body>
void DispatchIds(DType dtype, const Body& body) {
  Dispatch<int64_t, int32_t, uint64_t, uint32_t>(dtype, body);
}

// Views ids as the uint64 that the map takes. Narrower ones are copied to `storage`.
std::span<const uint64_t> Widen(const Tensor& ids, std::vector<uint64_t>& storage) {
  if (SizeOf(ids.dtype()) == sizeof(uint64_t)) {
    return {reinterpret_cast<const uint64_t*>(ids.bytes().data()), static_cast<size_t>(ids.size())};
  }
  const auto* narrow = reinterpret_cast<const uint32_t*>(ids.bytes().data());
  storage.assign(narrow, narrow + ids.size());
  return storage;
}

template <class Value>
void Emit(const Output& output, const Value* values, size_t count) {
  DispatchIds(output.dtype(), [&]<class Id>(Id) {
    std::copy_n(values, count, output.Allocate<Id>({static_cast<int64_t>(count)}).data());
  });
}

}  // namespace

LruCache::Kernel LruCache::Load(const Attrs& attrs, const Node& node) {
  const uint32_t capacity = Capacity(attrs.cache_size, attrs.load_factor);
  const std::string settings = "cache_size " + ToText(attrs.cache_size) + ", load_factor " +
                               ToText(attrs.load_factor) + " and dtype " + ToText(attrs.dtype);
  const std::shared_ptr<Resources> resources = Resources::Of(node);
  const bool named = !attrs.shared_name.empty();
  const int64_t handle = resources->Open(
      named ? "cache\0"s + attrs.container + '\0' + attrs.shared_name : resources->UniqueName(),
      named && !attrs.container.empty() ? Resources::Scope::kProcess : Resources::Scope::kSession,
      [&] { return std::make_shared<Cache>(capacity, attrs.dtype, settings); });
  const std::shared_ptr<Cache> cache = resources->Find<Cache>(handle);
  Require(cache->settings == settings, "the cache ", Quoted{attrs.shared_name}, " is open with ",
          cache->settings, ", got ", settings);
  return [resources, handle](const Inputs&, const Outputs& out, const Threads&) {
    out.cache.Allocate<int64_t>({})[0] = handle;
  };
}

CacheAdd::Kernel CacheAdd::Load(const Attrs&, const Node& node) {
  return [resources = Resources::Of(node)](const Inputs& in, const Outputs& out, const Threads&) {
    const std::shared_ptr<Cache> cache = FindCache(*resources, in.cache, "ids", in.ids.dtype());
    std::vector<uint64_t> storage;
    const std::span<const uint64_t> ids = Widen(in.ids, storage);
    std::unique_lock lock(cache->mutex);
    const LruMap::Swaps swaps = cache->ids.Add(ids);
    lock.unlock();
    Emit(out.swap_in_id, swaps.entered_ids.get(), swaps.entered);
    Emit(out.swap_in_idx, swaps.slots.get(), swaps.entered);
    Emit(out.swap_out_id, swaps.left_ids.get(), swaps.left);
    Emit(out.swap_out_idx, swaps.slots.get() + (swaps.entered - swaps.left), swaps.left);
  };
}

CacheRemoteIndexToLocal::Kernel CacheRemoteIndexToLocal::Load(const Attrs&, const Node& node) {
  return [resources = Resources::Of(node)](const Inputs& in, const Outputs& out,
                                           const Threads& threads) {
    const std::shared_ptr<Cache> cache = FindCache(*resources, in.cache, "ids", in.ids.dtype());
    std::vector<uint64_t> storage;
    const std::span<const uint64_t> ids = Widen(in.ids, storage);
    DispatchIds(in.ids.dtype(), [&]<class Id>(Id) {
      const std::span<Id> slots = out.local_idx.Allocate<Id>(in.ids.shape());
      // Narrow slots overwrite the copy of their ids, and are then copied to the output.
      uint64_t* wide = storage.empty() ? reinterpret_cast<uint64_t*>(slots.data()) : storage.data();
      const std::lock_guard lock(cache->mutex);
      if (const size_t absent = cache->ids.Find(ids, wide, threads); absent < ids.size()) {
        Fail("ids must be in the cache, got ", in.ids.as<Id>()[absent], ", which is not");
      }
      std::ranges::copy(storage, slots.begin());
    });
  };
}

CacheAllIndexToLocal::Kernel CacheAllIndexToLocal::Load(const Attrs& attrs, const Node& node) {
  return [resources = Resources::Of(node), dtype = attrs.dtype](
             const Inputs& in, const Outputs& out, const Threads&) {
    const std::shared_ptr<Cache> cache = FindCache(*resources, in.cache, "attribute dtype", dtype);
    const std::lock_guard lock(cache->mutex);
    const std::span<const LruTable::Slot> residents = cache->ids.residents();
    DispatchIds(dtype, [&]<class Id>(Id) {
      std::ranges::transform(residents, out.local_idx.Allocate<Id>({std::ssize(residents)}).begin(),
                             [](const LruTable::Slot& slot) { return static_cast<Id>(slot.id); });
    });
  };
}

}  // namespace ortops
