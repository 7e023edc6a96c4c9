#include <cstring>
#include <utility>

#include "generated/PackStrings.h"
#include "generated/UnpackStrings.h"

namespace ortops {
namespace {

void CopyTerminated(const Strings& strings, char* out) {
  // A copy of fixed size is the fastest for short strings, and the next one overwrites its excess.
  constexpr int64_t kShort = 32;
  const std::string_view bytes = strings.bytes();
  int64_t start = 0;
  for (const int64_t end : strings.offsets().subspan(1)) {
    if (end - start <= kShort && start + kShort <= std::ssize(bytes)) {
      std::memcpy(out, bytes.data() + start, kShort);
    } else {
      std::copy_n(bytes.data() + start, end - start, out);
    }
    out += end - std::exchange(start, end);
    *out++ = 0;
  }
}

}  // namespace

PackStrings::Kernel PackStrings::Load(const Attrs& attrs, const Node&) {
  return [gap = int64_t{attrs.terminated}](const Inputs& in, const Outputs& out, const Threads&) {
    const Strings strings = in.strings.strings();
    const int64_t count = strings.size();
    const auto data = out.data.Allocate<uint8_t>({std::ssize(strings.bytes()) + gap * count});
    const auto offsets = out.offsets.Allocate<int64_t>({count + 1});
    for (int64_t i = 0; i <= count; ++i) offsets[i] = strings.offsets()[i] + gap * i;
    if (gap == 0) {
      std::ranges::copy(strings.bytes(), reinterpret_cast<char*>(data.data()));
    } else {
      CopyTerminated(strings, reinterpret_cast<char*>(data.data()));
    }
    out.shape.Assign(strings.shape().sizes());
  };
}

UnpackStrings::Kernel UnpackStrings::Load(const Attrs&, const Node&) {
  return [](const Inputs& in, const Outputs& out, const Threads&) {
    const StringWriter strings = out.strings.AllocateStrings(in.data.shape());
    for (int64_t i = 0; i < in.data.size(); ++i) strings.Set(i, in.data[i]);
  };
}

}  // namespace ortops
