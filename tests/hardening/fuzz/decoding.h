#pragma once

#include "core/codecs/decoder.h"
#include "fuzzing.h"

namespace ortops {

inline void DecodeIfSmall(std::string_view file) {
  const int channels[] = {0, 1, 3, 4};
  const size_t choice = file.empty() ? 0 : static_cast<uint8_t>(file.back());
  const codecs::DecodeOptions options{.channels = channels[choice % 4],
                                      .wide = choice / 4 % 4 == 3};
  Accepts([&] {
    const auto decoder = codecs::Decoder::Open(file, options);
    const int64_t size = decoder->layout().size();
    if (size > 4096) return;
    if (options.wide) return decoder->Decode(std::vector<float>(size).data(), {});
    decoder->Decode(std::vector<uint8_t>(size).data(), {});
  });
}

}  // namespace ortops
