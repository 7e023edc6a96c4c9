#include "core/example/wire.h"

namespace ortops::example {

void Fields::Skip(uint32_t tag, int depth) {
  constexpr int kMaxDepth = 100;  // As in protobuf.
  if (tag >> 3 == 0 || depth > kMaxDepth) throw Malformed();
  switch (tag & 7) {
    case kVarint:
      ReadVarint();
      break;
    case kFixed64:
      ReadBytes(8);
      break;
    case kDelimited:
      ReadDelimited();
      break;
    case kFixed32:
      ReadBytes(4);
      break;
    case kGroupStart:
      for (uint32_t inner; (inner = ReadTag()) != tag - kGroupStart + kGroupEnd;) {
        Skip(inner, depth + 1);
      }
      break;
    default:
      throw Malformed();
  }
}

}  // namespace ortops::example
