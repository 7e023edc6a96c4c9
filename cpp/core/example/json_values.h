// The values of proto3's JSON mapping, from their text. These throw Error.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace ortops::example {

int64_t ParseInt64(std::string_view text);

// Rounds to double first, as protobuf does.
float ParseFloat(std::string_view text);

// Replaces the contents of `bytes`. Takes either alphabet, with or without padding.
void DecodeBase64(std::string_view text, std::string& bytes);

}  // namespace ortops::example
