#include "decoding.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (!ortops::TextOf(data, size).starts_with("BM")) return -1;
  ortops::DecodeIfSmall(ortops::TextOf(data, size));
  return 0;
}
