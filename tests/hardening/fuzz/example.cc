#include "against_protobuf.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace ortops::example;
  static const Parser parser(Message::kExample, RaggedFeatures(3));
  oracle::Example example;
  oracle::SequenceExample read;
  const bool parsed = example.ParseFromArray(data, static_cast<int>(size));
  read.mutable_context()->Swap(example.mutable_features());
  // What is not asked for is not examined, so a fault there may pass.
  Compare(parser, ortops::TextOf(data, size), parsed ? &read : nullptr, false);
  return 0;
}
