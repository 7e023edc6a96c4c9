// The values of one tf.train.Feature.
#pragma once

#include <forward_list>
#include <string>

#include "core/example/records.h"

namespace ortops::example {

// The numbers are those of Feature's fields.
enum class Kind : uint8_t { kNone, kBytes, kFloat, kInt64 };

inline std::string ToText(Kind kind) {
  return kind == Kind::kBytes ? "string" : kind == Kind::kFloat ? "float32" : "int64";
}

constexpr uint8_t TagOf(Kind kind) { return Tag(static_cast<uint32_t>(kind)); }

// Checked values in their usual encoding, with the slack of wire.h: packed numbers, or for bytes
// nothing but the fields of a BytesList.
struct Values {
  const char* data;
  uint32_t count;
  // Unpacked numbers only shrink when packed, so this stays below the size of a record.
  uint32_t size;

  std::string_view bytes() const { return {data, size}; }
};

struct TypedValues {
  Kind kind;
  Values values;
};

// Its methods throw Malformed. Values in an unusual encoding are rewritten, and live as long as
// the reader.
class ValueReader {
 public:
  [[gnu::always_inline]] TypedValues Read(std::string_view feature) {
    const auto kind = static_cast<Kind>(ByteAt(feature.data()) >> 3 & 3);
    if (std::string_view list = feature; kind != Kind::kNone && Unwrap(list, TagOf(kind))) {
      if (const int64_t count = Count(kind, list); count >= 0) [[likely]] {
        const auto size = static_cast<uint32_t>(list.size());
        return {kind, {list.data(), static_cast<uint32_t>(count), size}};
      }
    }
    return Rewrite(feature, false);
  }

  [[gnu::always_inline]] TypedValues ReadEntry(Entry entry) {
    return Unwrap(entry, Tag(kValueField)) ? Read(entry) : Rewrite(entry, true);
  }

 private:
  // Narrows `list` to its values and counts them, or returns -1 if their encoding is unusual.
  [[gnu::always_inline]] static int64_t Count(Kind kind, std::string_view& list) {
    if (kind == Kind::kBytes) return CountStrings(list);
    if (!Unwrap(list, Tag(1))) return list.empty() ? 0 : -1;
    if (kind == Kind::kInt64) return CountVarints(list);
    return list.size() % sizeof(float) == 0 ? std::ssize(list) / 4 : -1;
  }

  static int64_t CountStrings(std::string_view list) {
    int64_t count = 0;
    for (Fields fields(list); !fields.done(); ++count) {
      if (fields.ReadBytes(1)[0] != Tag(1)) return -1;
      fields.ReadDelimited();
    }
    return count;
  }

  TypedValues Rewrite(std::string_view message, bool is_entry);

  std::forward_list<std::string> rewritten_;
};

// Calls `visit` with each string of `values`, which are bytes.
template <class Visit>
void ForEachString(Values values, const Visit& visit) {
  for (Fields fields(values.bytes()); !fields.done();) {
    fields.ReadBytes(1);
    visit(fields.ReadDelimited());
  }
}

}  // namespace ortops::example
