#include <cstring>

#include "generated/Assert.h"

namespace ortops {

Assert::Kernel Assert::Load(const Attrs& attrs, const Node&) {
  return [message = attrs.message](const Inputs& in, const Outputs& out, const Threads&) {
    const auto flags = in.condition.bytes();
    Require(flags.empty() || std::memchr(flags.data(), 0, flags.size()) == nullptr, message);
    out.passed.Allocate<bool>({})[0] = true;
  };
}

}  // namespace ortops
