// UTF-8, with invalid input divided into sequences as the Unicode standard recommends.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace ortops::unicode {

inline constexpr int32_t kInvalid = -1;
inline constexpr int32_t kReplacementCharacter = 0xfffd;
inline constexpr int32_t kLastCodePoint = 0x10ffff;

struct Sequence {
  int32_t code_point;
  int32_t length;
};

// The sequence that starts at `next`, which is before `end`. An invalid one is the longest start of
// a valid one, or else one byte.
[[gnu::always_inline]] inline Sequence ReadSequence(const char* next, const char* end) {
  const auto byte = [&](int i) -> int32_t { return static_cast<uint8_t>(next[i]); };
  const auto continues = [&](int i, int32_t least = 0x80, int32_t most = 0xbf) {
    return i < end - next && least <= byte(i) && byte(i) <= most;
  };
  const int32_t lead = byte(0);
  if (lead < 0x80) return {lead, 1};
  if (lead < 0xe0) {
    if (lead < 0xc2 || !continues(1)) return {kInvalid, 1};
    return {(lead & 0x1f) << 6 | (byte(1) & 0x3f), 2};
  }
  if (lead < 0xf0) {
    if (!continues(1, lead == 0xe0 ? 0xa0 : 0x80, lead == 0xed ? 0x9f : 0xbf)) return {kInvalid, 1};
    if (!continues(2)) return {kInvalid, 2};
    return {(lead & 0xf) << 12 | (byte(1) & 0x3f) << 6 | (byte(2) & 0x3f), 3};
  }
  if (lead > 0xf4 || !continues(1, lead == 0xf0 ? 0x90 : 0x80, lead == 0xf4 ? 0x8f : 0xbf)) {
    return {kInvalid, 1};
  }
  if (!continues(2)) return {kInvalid, 2};
  if (!continues(3)) return {kInvalid, 3};
  return {(lead & 7) << 18 | (byte(1) & 0x3f) << 12 | (byte(2) & 0x3f) << 6 | (byte(3) & 0x3f), 4};
}

// Whether UTF-8 can express it: in range, and not a surrogate.
inline bool IsScalarValue(int32_t code_point) {
  return static_cast<uint32_t>(code_point) <= kLastCodePoint && (code_point & ~0x7ff) != 0xd800;
}

// Writes one to four bytes, and returns their end. Anything but a scalar value gives U+FFFD.
inline char* WriteSequence(int32_t code_point, char* next) {
  const auto put = [&](int32_t byte) { *next++ = static_cast<char>(byte); };
  if (!IsScalarValue(code_point)) code_point = kReplacementCharacter;
  if (code_point < 0x80) {
    put(code_point);
    return next;
  }
  if (code_point < 0x800) {
    put(0xc0 | code_point >> 6);
  } else {
    if (code_point < 0x10000) {
      put(0xe0 | code_point >> 12);
    } else {
      put(0xf0 | code_point >> 18);
      put(0x80 | (code_point >> 12 & 0x3f));
    }
    put(0x80 | (code_point >> 6 & 0x3f));
  }
  put(0x80 | (code_point & 0x3f));
  return next;
}

bool IsValidUtf8(std::string_view text);

// What becomes of invalid input.
struct Repair {
  bool drop = false;
  int32_t replacement = kReplacementCharacter;
  // Decoding treats U+0000 to U+001F so too.
  bool controls = false;
};

struct Census {
  int64_t code_points = 0;
  // The byte at which the first invalid sequence starts, or -1.
  int64_t first_invalid = -1;
};

// What DecodeUtf8 will find.
Census SurveyUtf8(std::string_view text, const Repair& repair);

// Writes exactly the code points that SurveyUtf8 counts and, unless `starts` is null, their bytes'
// positions.
void DecodeUtf8(std::string_view text, const Repair& repair, int32_t* code_points, int64_t* starts);

// `text` must have room for four bytes a code point. Returns the end of what was written.
char* EncodeUtf8(std::span<const int32_t> code_points, const Repair& repair, char* text);

// The number of bytes that are not continuation bytes.
int64_t CountLeadBytes(std::string_view text);

}  // namespace ortops::unicode
