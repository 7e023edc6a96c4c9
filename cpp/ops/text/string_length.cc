#include "core/unicode/utf8.h"
#include "generated/StringLength.h"

namespace ortops {

StringLength::Kernel StringLength::Load(const Attrs& attrs, const Node&) {
  return [in_bytes = attrs.unit == "BYTE"](const Inputs& in, const Outputs& out, const Threads&) {
    const Strings strings = in.input.strings();
    const auto lengths = out.output.Allocate<int32_t>(strings.shape());
    for (int64_t i = 0; i < strings.size(); ++i) {
      const int64_t length =
          in_bytes ? std::ssize(strings[i]) : unicode::CountLeadBytes(strings[i]);
      Require(length <= std::numeric_limits<int32_t>::max(), "string ", i,
              " is too long for int32");
      lengths[i] = static_cast<int32_t>(length);
    }
  };
}

}  // namespace ortops
