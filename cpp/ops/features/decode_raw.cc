#include <cstring>

#include "generated/DecodePaddedRaw.h"
#include "generated/DecodeRaw.h"

namespace ortops {
namespace {

template <class Word>
void Rewrite(std::span<std::byte> bytes, Word (*change)(Word)) {
  for (Word& word : std::span(reinterpret_cast<Word*>(bytes.data()), bytes.size() / sizeof(Word))) {
    word = change(word);
  }
}

void Decode(const Strings& texts, int64_t length, bool little_endian, const Output& output,
            const Threads& threads) {
  const DType dtype = output.dtype();
  const int64_t size = SizeOf(dtype);
  Require(length % size == 0, "the length must be a multiple of ", size, " bytes, got ", length);
  const auto bytes = output.AllocateBytes(dtype, Shape(texts.shape()).Append(length / size));
  if (bytes.empty()) return;
  threads.For(texts.size(), 3 + length / 16.0, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      const std::string_view text = texts[i].substr(0, length);
      std::ranges::copy(std::as_bytes(std::span(text)), bytes.data() + i * length);
      std::memset(bytes.data() + i * length + text.size(), 0, length - text.size());
    }
    const auto part = bytes.subspan(begin * length, (end - begin) * length);
    if (dtype == DType::kBool) Rewrite<uint8_t>(part, [](uint8_t x) -> uint8_t { return x != 0; });
    if (little_endian) return;
    if (size == 2) Rewrite<uint16_t>(part, [](uint16_t x) { return __builtin_bswap16(x); });
    if (size == 4) Rewrite<uint32_t>(part, [](uint32_t x) { return __builtin_bswap32(x); });
    if (size == 8) Rewrite<uint64_t>(part, [](uint64_t x) { return __builtin_bswap64(x); });
  });
}

}  // namespace

DecodeRaw::Kernel DecodeRaw::Load(const Attrs& attrs, const Node&) {
  return [attrs](const Inputs& in, const Outputs& out, const Threads& threads) {
    const int64_t length = in.bytes.size() > 0 ? std::ssize(in.bytes[0]) : 0;
    for (int64_t i = 0; i < in.bytes.size(); ++i) {
      Require(std::ssize(in.bytes[i]) == length, "string ", i, " must have ", length,
              " bytes, got ", in.bytes[i].size());
    }
    Decode(in.bytes, length, attrs.little_endian, out.output, threads);
  };
}

DecodePaddedRaw::Kernel DecodePaddedRaw::Load(const Attrs& attrs, const Node&) {
  return [attrs](const Inputs& in, const Outputs& out, const Threads& threads) {
    const int32_t length = in.fixed_length.scalar<int32_t>("fixed_length");
    Require(length > 0, "fixed_length must be positive, got ", length);
    Decode(in.input_bytes, length, attrs.little_endian, out.output, threads);
  };
}

}  // namespace ortops
