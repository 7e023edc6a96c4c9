#include "generated/PackStrings.h"
#include "generated/UnpackStrings.h"

namespace ortops {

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
      char* next = reinterpret_cast<char*>(data.data());
      for (int64_t i = 0; i < count; ++i) {
        next = std::ranges::copy(strings[i], next).out;
        *next++ = 0;
      }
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
