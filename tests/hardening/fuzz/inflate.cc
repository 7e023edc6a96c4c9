// Holds the deflate decoder to zlib: straight through, and with its second half decoded ahead.

#include <zlib.h>

#include <optional>
#include <string>

#include "core/codecs/deflate_blocks.h"
#include "fuzzing.h"

namespace {

using namespace ortops;
using namespace ortops::codecs;

constexpr size_t kRoom = 2048;

std::optional<std::string> WithZlib(std::span<const uint8_t> stream) {
  static z_stream state;
  [[maybe_unused]] static const int opened = inflateInit2(&state, -15);
  inflateReset(&state);
  std::string output(kRoom, 0);
  state.next_in = const_cast<uint8_t*>(stream.data());
  state.avail_in = stream.size();
  state.next_out = reinterpret_cast<uint8_t*>(output.data());
  state.avail_out = kRoom;
  if (inflate(&state, Z_FINISH) != Z_STREAM_END) return std::nullopt;
  return output.substr(0, state.total_out);
}

std::optional<std::string> WithOurs(std::span<const uint8_t> stream, bool decodes_ahead) {
  std::vector<uint8_t> output(kRoom + kOutputSlack), literals(output);
  std::vector<OpenMatch> matches;
  DeflateBlocks main(stream, {output.data(), kRoom});
  DeflateBlocks ahead(stream, {literals.data(), kRoom}, &matches);
  const int64_t end = 8 * std::ssize(stream);
  if (decodes_ahead && ahead.Seek(end / 2, end)) {
    const int64_t start = ahead.bit();
    if (ahead.DecodeUntil(end)) {
      if (!main.DecodeUntil(start)) return std::nullopt;
      if (!main.has_ended() && main.bit() == start && !main.Append(ahead)) return std::nullopt;
    }
  }
  if (!main.DecodeUntil(INT64_MAX) || main.bit() > end) return std::nullopt;
  return std::string(TextOf(output.data(), main.written()));
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  std::vector<uint8_t> padded(size + kInputSlack);
  std::copy_n(data, size, padded.begin());
  const std::span stream(padded.data(), size);
  Expect(WithOurs(stream, size % 2) == WithZlib(stream), "the bytes, or the refusal, equal zlib's");
  return 0;
}
