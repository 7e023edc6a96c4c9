#include "core/example/json_decoder.h"
#include "example.pb.h"
#include "fuzzing.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace ortops;
  static example::JsonDecoder decoder;
  Accepts([&] {
    const std::string_view record = decoder.Decode(TextOf(data, size));
    Expect(oracle::Example().ParseFromArray(record.data(), static_cast<int>(record.size())),
           "protobuf reads the result");
  });
  return 0;
}
