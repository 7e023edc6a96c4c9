#pragma once

#include <string>
#include <string_view>

namespace ortops::unicode {

// Writes `text` with A to Z in lower case, and returns whether all of it is ASCII.
bool LowerAscii(std::string_view text, char* lowered);

// The full mapping, with U+FFFD for what is invalid. The result lies in `scratch`.
std::string_view LowerUtf8(std::string_view text, std::string& scratch);

}  // namespace ortops::unicode
