#include "core/records/tf_record.h"
#include "core/strings.h"
#include "fuzzing.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace ortops;
  Accepts([&] {
    const std::vector<int64_t> offsets = records::FindRecords({data, size}, {});
    records::CopyRecords({data, size}, offsets, std::vector<uint8_t>(offsets.back()).data());
  });

  FuzzedDataProvider input(data, size);
  const auto shape = DrawNumbers<int64_t>(input, input.ConsumeIntegralInRange(0, 3));
  const auto offsets = DrawNumbers<int64_t>(input, input.ConsumeIntegralInRange(0, 9));
  const std::vector<uint8_t> bytes(input.ConsumeIntegralInRange(0, 63), 'x');
  if (std::ranges::any_of(shape, [](int64_t n) { return n < -1; })) return 0;
  Accepts([&] {
    const Strings strings = Strings::Unpack(bytes, offsets, shape);
    std::string joined;
    for (int64_t i = 0; i < strings.shape().Elements(); ++i) joined += strings[i];
    Expect(joined == TextOf(bytes.data(), bytes.size()), "the strings cover the bytes");
  });
  return 0;
}
