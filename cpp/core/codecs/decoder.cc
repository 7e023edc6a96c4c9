#include "core/codecs/decoder.h"

#include <string>

#include "core/codecs/formats.h"
#include "core/codecs/pixel_rows.h"
#include "core/error.h"

namespace ortops::codecs {
namespace {

constexpr double kNanosecondsToWiden = 0.1;

std::string Hexadecimal(std::string_view bytes) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string text;
  for (const uint8_t byte : bytes) {
    text.append(!text.empty(), ' ').append({kDigits[byte >> 4], kDigits[byte & 15]});
  }
  return text;
}

}  // namespace

std::unique_ptr<Decoder> Decoder::Open(std::string_view file, const DecodeOptions& options) {
  using namespace std::string_view_literals;
  Require(!file.empty(), "contents is empty");
  if (file.starts_with("\xff\xd8\xff")) return OpenJpeg(file, options);
  if (file.starts_with("\x89PNG\r\n\x1a\n")) return OpenPng(file, options);
  if (file.starts_with("GIF8")) return OpenGif(file, options);
  if (file.starts_with("RIFF") && file.size() >= 12 && file.substr(8, 4) == "WEBP") {
    return OpenWebP(file, options);
  }
  if (file.starts_with("BM")) return OpenBmp(file, options);
  Require(!file.starts_with("\xff\x0a") && !file.starts_with("\0\0\0\x0cJXL "sv),
          "JPEG XL is not supported");
  Fail("expected a JPEG, PNG, GIF, WebP or BMP file, got the bytes ",
       Hexadecimal(file.substr(0, 12)));
}

void Decoder::Decode(uint16_t* pixels, const Threads& threads) {
  if (layout_.samples == Samples::kWords) return Read(reinterpret_cast<uint8_t*>(pixels), threads);
  const auto bytes = std::make_unique_for_overwrite<uint8_t[]>(layout_.size());
  Read(bytes.get(), threads);
  const uint16_t factor = layout_.samples == Samples::kBytesTimes257 ? 257 : 256;
  threads.For(layout_.size(), kNanosecondsToWiden, [&](int64_t begin, int64_t end) {
    BytesToWords(&bytes[begin], end - begin, factor, pixels + begin);
  });
}

void Decoder::Decode(float* pixels, const Threads& threads) {
  const bool has_words = layout_.samples == Samples::kWords;
  const auto words =
      std::make_unique_for_overwrite<uint16_t[]>(layout_.size() / (has_words ? 1 : 2) + 1);
  const auto bytes = reinterpret_cast<uint8_t*>(words.get());
  Read(bytes, threads);
  threads.For(layout_.size(), kNanosecondsToWiden, [&](int64_t begin, int64_t end) {
    if (has_words) {
      WordsToFloats(&words[begin], end - begin, 1.0f / 65535, pixels + begin);
    } else if (layout_.samples == Samples::kBytesTimes257) {
      BytesToFloats(bytes + begin, end - begin, 257, 1.0f / 65535, pixels + begin);
    } else {
      BytesToFloats(bytes + begin, end - begin, 1, 1.0f / 255, pixels + begin);
    }
  });
}

}  // namespace ortops::codecs
