// State that outlives a run, such as a cache or a queue.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "runtime/node.h"

namespace ortops {

// Each kind of resource does its own locking.
struct Resource {
  virtual ~Resource() = default;
};

// The resources that one session has opened. Its kernels own this, so it goes with the session,
// and a resource that the process shares goes with the last session that opened it.
//
// A handle is the fingerprint of a resource's name. It is only ever looked up, so no value that a
// model passes for one can reach freed memory or another session's private state.
class Resources {
 public:
  enum class Scope { kSession, kProcess };

  static std::shared_ptr<Resources> Of(const Node& node);

  // Makes the resource unless one has that name, and returns its handle. The name must tell the
  // kind of resource and the scope.
  int64_t Open(std::string_view name, Scope scope,
               const std::function<std::shared_ptr<Resource>()>& make);

  // Null unless the handle is that of a `Kind`, opened by this session or shared by the process.
  template <class Kind>
  std::shared_ptr<Kind> Find(int64_t handle) const {
    return std::dynamic_pointer_cast<Kind>(FindAny(handle));
  }

  // A name for a resource that no other node opens.
  std::string UniqueName();

 private:
  std::shared_ptr<Resource> FindAny(int64_t handle) const;

  mutable std::mutex mutex_;
  std::map<int64_t, std::shared_ptr<Resource>> opened_;
  int64_t unique_names_ = 0;
};

}  // namespace ortops
