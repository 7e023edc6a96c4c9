#include "runtime/resources.h"

#include <farmhash.h>

namespace ortops {
namespace {

// A process-wide table that keeps nothing alive.
template <class Key, class Value>
class WeakTable {
 public:
  // Never destroyed, because a host's threads may still run models while the process exits.
  static WeakTable& Instance() {
    static auto* const table = new WeakTable;
    return *table;
  }

  std::shared_ptr<Value> FindOrMake(Key key, const std::function<std::shared_ptr<Value>()>& make) {
    const std::lock_guard lock(mutex_);
    std::erase_if(entries_, [](const auto& entry) { return entry.second.expired(); });
    std::shared_ptr<Value> value = entries_[key].lock();
    if (!value) entries_[key] = value = make();
    return value;
  }

  std::shared_ptr<Value> Find(Key key) {
    const std::lock_guard lock(mutex_);
    const auto found = entries_.find(key);
    return found == entries_.end() ? nullptr : found->second.lock();
  }

 private:
  std::mutex mutex_;
  std::map<Key, std::weak_ptr<Value>> entries_;
};

using Sessions = WeakTable<const void*, Resources>;
using SharedResources = WeakTable<int64_t, Resource>;

}  // namespace

std::shared_ptr<Resources> Resources::Of(const Node& node) {
  return Sessions::Instance().FindOrMake(node.session(),
                                         [] { return std::make_shared<Resources>(); });
}

int64_t Resources::Open(std::string_view name, Scope scope,
                        const std::function<std::shared_ptr<Resource>()>& make) {
  const auto handle = static_cast<int64_t>(util::Fingerprint64(name.data(), name.size()) >> 1);
  const std::lock_guard lock(mutex_);
  if (!opened_.contains(handle)) {
    const bool shared = scope == Scope::kProcess;
    opened_.emplace(handle, shared ? SharedResources::Instance().FindOrMake(handle, make) : make());
  }
  return handle;
}

std::string Resources::UniqueName() {
  const std::lock_guard lock(mutex_);
  return std::to_string(unique_names_++);
}

std::shared_ptr<Resource> Resources::FindAny(int64_t handle) const {
  const std::lock_guard lock(mutex_);
  const auto found = opened_.find(handle);
  return found == opened_.end() ? SharedResources::Instance().Find(handle) : found->second;
}

}  // namespace ortops
