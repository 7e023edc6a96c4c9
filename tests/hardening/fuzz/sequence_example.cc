#include "against_protobuf.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace ortops::example;
  static const Parser quick(Message::kSequenceExample, RaggedFeatures(6));
  static const Parser validating(Message::kValidatedSequenceExample, RaggedFeatures(6));
  oracle::SequenceExample read;
  const bool parsed = read.ParseFromArray(data, static_cast<int>(size));
  const bool validates = size % 2 == 0;
  Compare(validates ? validating : quick, ortops::TextOf(data, size), parsed ? &read : nullptr,
          validates);
  return 0;
}
