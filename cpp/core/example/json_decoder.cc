#include "core/example/json_decoder.h"

#include <simdjson.h>

#include <memory_resource>
#include <unordered_set>

#include "core/example/json_values.h"

namespace ortops::example {
namespace {

constexpr size_t kMaxHeaderBytes = 1 + kMaxVarintBytes;

char* WriteHeader(uint8_t tag, size_t size, char* out) {
  *out = static_cast<char>(tag);
  return WriteVarint(size, out + 1);
}

// With its tag and length.
size_t FieldSize(size_t contents) { return 1 + (std::bit_width(contents | 1) + 6) / 7 + contents; }

void RequireObject(JsonReader& json, std::string_view what) {
  const JsonType type = json.Peek();
  Require(type == JsonType::kObject, what, " must be an object, got ", type);
}

// Reads a message that has only one field.
template <class ReadValue>
void ReadMessage(JsonReader& json, std::string_view what, std::string_view field,
                 const ReadValue& read_value) {
  RequireObject(json, what);
  json.ReadObject([&](std::string_view name) {
    Require(name == field, what, " has no field ", Quoted{name});
    if (!json.AcceptNull()) read_value();
  });
}

Kind KindNamed(std::string_view name) {
  if (name == "int64List" || name == "int64_list") return Kind::kInt64;
  if (name == "floatList" || name == "float_list") return Kind::kFloat;
  if (name == "bytesList" || name == "bytes_list") return Kind::kBytes;
  Fail("a Feature has no field ", Quoted{name});
}

}  // namespace

std::string_view JsonDecoder::Decode(std::string_view text) {
  JsonReader json(text);
  bool has_features = false;
  record_.assign(kMaxHeaderBytes, 0);
  try {
    ReadMessage(json, "an Example", "features", [&] {
      has_features = true;
      ReadMessage(json, "features", "feature", [&] { ReadMap(json); });
    });
  } catch (const Error&) {
    // That the text is not JSON at all, wherever that shows, is the better explanation.
    JsonReader syntax(text);
    syntax.Skip();
    syntax.RequireEnd();
    throw;
  }
  json.RequireEnd();
  if (!has_features) return {};
  const size_t size = record_.size() - kMaxHeaderBytes;
  char* const start = record_.data() + record_.size() - FieldSize(size);
  WriteHeader(Tag(1), size, start);
  return {start, FieldSize(size)};
}

void JsonDecoder::ReadMap(JsonReader& json) {
  RequireObject(json, "feature");
  std::byte memory[8192];
  std::pmr::monotonic_buffer_resource arena(memory, sizeof memory);
  std::pmr::unordered_set<std::pmr::string> keys(64, &arena);
  json.ReadObject([&](std::string_view name) {
    const auto [key, is_new] = keys.emplace(name);
    try {
      // Surrogates start with this byte.
      Require(name.find('\xed') == name.npos || simdjson::validate_utf8(name),
              "the key is not valid Unicode");
      Require(is_new, "the key comes twice");
      AppendEntry(*key, ReadFeature(json));
    } catch (const Error& error) {
      Fail("feature ", Quoted{*key}, ": ", error.what());
    }
  });
}

Kind JsonDecoder::ReadFeature(JsonReader& json) {
  values_.clear();
  Kind kind = Kind::kNone;
  if (json.AcceptNull()) return kind;
  RequireObject(json, "a Feature");
  json.ReadObject([&](std::string_view name) {
    const Kind named = KindNamed(name);
    if (json.AcceptNull()) return;
    Require(kind == Kind::kNone, "a Feature may hold only one list");
    kind = named;
    ReadMessage(json, "a list", "value", [&] { ReadValues(json, kind); });
  });
  return kind;
}

void JsonDecoder::ReadValues(JsonReader& json, Kind kind) {
  const JsonType type = json.Peek();
  if (type == JsonType::kArray) return json.ReadArray([&] { ReadValues(json, kind); });
  const bool is_bytes = kind == Kind::kBytes;
  std::string_view text = is_bytes ? "" : "0";
  if (type == JsonType::kString) {
    text = json.ReadString();
  } else if (type == JsonType::kNumber && !is_bytes) {
    text = json.ReadNumber();
  } else if (!json.AcceptNull()) {
    Fail("a value must be ", is_bytes ? JsonType::kString : JsonType::kNumber, ", got ", type);
  }

  char encoded[kMaxHeaderBytes];
  if (is_bytes) {
    DecodeBase64(text, bytes_);
    values_.append(encoded, WriteHeader(Tag(1), bytes_.size(), encoded) - encoded).append(bytes_);
  } else if (kind == Kind::kInt64) {
    values_.append(encoded, WriteVarint(ParseInt64(text), encoded) - encoded);
  } else {
    const float value = ParseFloat(text);
    values_.append(reinterpret_cast<const char*>(&value), sizeof value);
  }
}

void JsonDecoder::AppendEntry(std::string_view key, Kind kind) {
  const bool packed = kind != Kind::kBytes && !values_.empty();
  const size_t list = packed ? FieldSize(values_.size()) : values_.size();
  const size_t feature = kind == Kind::kNone ? 0 : FieldSize(list);
  const size_t entry = FieldSize(key.size()) + FieldSize(feature);
  record_.resize(record_.size() + FieldSize(entry));
  char* out = WriteHeader(Tag(1), entry, record_.data() + record_.size() - FieldSize(entry));
  out = std::ranges::copy(key, WriteHeader(Tag(kKeyField), key.size(), out)).out;
  out = WriteHeader(Tag(kValueField), feature, out);
  if (kind != Kind::kNone) out = WriteHeader(TagOf(kind), list, out);
  if (packed) out = WriteHeader(Tag(1), values_.size(), out);
  std::ranges::copy(values_, out);
}

}  // namespace ortops::example
