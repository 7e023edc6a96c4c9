// The protobuf wire format.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <exception>
#include <string_view>

#include "core/error.h"

namespace ortops::example {

using ortops::ToText;

static_assert(std::endian::native == std::endian::little);

// The fast paths load whole words and vectors, so this many bytes after every record must be
// readable. `Records` sees to that.
inline constexpr size_t kSlack = 128;

inline constexpr size_t kMaxVarintBytes = 10;

enum WireType : uint32_t { kVarint, kFixed64, kDelimited, kGroupStart, kGroupEnd, kFixed32 };

constexpr uint8_t Tag(uint32_t field, WireType type = kDelimited) {
  return static_cast<uint8_t>(field << 3 | type);
}

// Thrown for bytes that are not a message. The catcher knows whose they are.
struct Malformed : std::exception {};

template <class T>
T Load(const char* at) {
  T value;
  std::memcpy(&value, at, sizeof value);
  return value;
}

inline size_t ByteAt(const char* at) { return static_cast<uint8_t>(*at); }

// Reads the fields of one message, and nothing outside it.
class Fields {
 public:
  explicit Fields(std::string_view message) : at_(message.data()), end_(at_ + message.size()) {}

  bool done() const { return at_ == end_; }
  std::string_view rest() const { return {at_, end_}; }

  uint64_t ReadVarint(size_t most_bytes = kMaxVarintBytes) {
    uint64_t value = 0;
    for (size_t i = 0; i < most_bytes && at_ != end_; ++i) {
      const uint64_t byte = ByteAt(at_++);
      value |= (byte & 0x7f) << (7 * i);
      if (byte < 0x80) return value;
    }
    throw Malformed();
  }

  uint32_t ReadTag() {
    const uint64_t tag = ReadVarint(5);
    if (tag > UINT32_MAX) throw Malformed();
    return static_cast<uint32_t>(tag);
  }

  std::string_view ReadBytes(size_t size) {
    if (size > static_cast<size_t>(end_ - at_)) throw Malformed();
    at_ += size;
    return {at_ - size, size};
  }

  std::string_view ReadDelimited() { return ReadBytes(ReadVarint(5)); }

  // Passes over the value of the field whose tag was just read.
  void Skip(uint32_t tag, int depth = 0);

 private:
  const char* at_;
  const char* end_;
};

// Calls `visit` with the contents of each delimited field that has this number.
template <class Visit>
void ForEachField(std::string_view message, uint32_t number, const Visit& visit) {
  for (Fields fields(message); !fields.done();) {
    const uint32_t tag = fields.ReadTag();
    if (tag == Tag(number)) {
      visit(fields.ReadDelimited());
    } else {
      fields.Skip(tag);
    }
  }
}

// If `message` is one delimited field with this tag, as writers nearly always make it, narrows it
// to that field's contents. It needs the slack.
[[gnu::always_inline]] inline bool Unwrap(std::string_view& message, uint8_t tag) {
  const size_t size = message.size();
  size_t header, expected;
  if (size < 2 + (1 << 7)) {
    header = 2;
    expected = size - 2;
  } else if (size < 3 + (1 << 14)) {
    header = 3;
    expected = ((size - 3) & 0x7f) | 0x80 | (size - 3) >> 7 << 8;
  } else {
    header = size < 4 + (1 << 21) ? 4 : size < 5 + (1 << 28) ? 5 : 6;
    expected = 0;
    for (size_t i = 0; i + 1 < header; ++i) {
      expected |= (((size - header) >> (7 * i) & 0x7f) | (i + 2 < header ? 0x80 : 0)) << (8 * i);
    }
  }
  const uint64_t found = Load<uint64_t>(message.data()) & ((uint64_t{1} << (8 * header)) - 1);
  if (found != (expected << 8 | tag)) return false;
  message.remove_prefix(header);
  return true;
}

// Writes at most kMaxVarintBytes, and returns the end.
inline char* WriteVarint(uint64_t value, char* out) {
  for (; value >= 0x80; value >>= 7) *out++ = static_cast<char>(value | 0x80);
  *out++ = static_cast<char>(value);
  return out;
}

}  // namespace ortops::example
