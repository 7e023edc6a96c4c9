#include "core/example/json_reader.h"

#include <simdjson.h>

#include <charconv>
#include <utility>

#include "core/example/varints.h"
#include "generated/max_json_depth.h"

namespace ortops::example {
namespace {

bool IsDigit(char c) { return c >= '0' && c <= '9'; }

size_t ValidUtf8Prefix(std::string_view text) {
  size_t at = 0;
  for (size_t length = 1; length <= 4 && at + length <= text.size(); ++length) {
    if (simdjson::validate_utf8(text.substr(at, length))) at += std::exchange(length, 0);
  }
  return at;
}

void AppendUtf8(int32_t code_point, std::string& text) {
  const int more = (code_point >= 0x80) + (code_point >= 0x800) + (code_point >= 0x10000);
  text.push_back(static_cast<char>((more ? 0xff80 >> more : 0) | code_point >> (6 * more)));
  for (int i = more - 1; i >= 0; --i) {
    text.push_back(static_cast<char>(0x80 | (code_point >> (6 * i) & 0x3f)));
  }
}

// The lowest bit set is in the first byte that is a quote, a backslash or a control character.
uint64_t SpecialBytes(uint64_t word) {
  constexpr uint64_t kOnes = kContinuationBits >> 7;
  const auto below = [](uint64_t bytes, uint64_t bound) {
    return (bytes - bound * kOnes) & ~bytes;
  };
  return (below(word, ' ') | below(word ^ '"' * kOnes, 1) | below(word ^ '\\' * kOnes, 1)) &
         kContinuationBits;
}

}  // namespace

std::string ToText(JsonType type) {
  constexpr const char* kNames[] = {"an object",
                                    "an array",
                                    "a string",
                                    "a number",
                                    "a boolean",
                                    "null",
                                    "NaN or Infinity without quotes"};
  return kNames[static_cast<int>(type)];
}

JsonReader::JsonReader(std::string_view text) : text_(text) {
  if (!simdjson::validate_utf8(text)) {
    Fail("not valid JSON: invalid UTF-8 at byte ", ValidUtf8Prefix(text));
  }
}

JsonType JsonReader::Peek() {
  const char first = NextByte();
  if (first == '{') return JsonType::kObject;
  if (first == '[') return JsonType::kArray;
  if (first == '"') return JsonType::kString;
  if (IsDigit(At(at_ + (first == '-')))) return JsonType::kNumber;
  const std::string_view word = Word();
  if (word == "null") return JsonType::kNull;
  return word == "true" || word == "false" ? JsonType::kBoolean : JsonType::kUnquoted;
}

std::string_view JsonReader::ReadString() {
  ++at_;
  std::string_view text = ReadPlainText();
  if (At(at_) == '\\') {
    unescaped_ = text;
    while (At(at_) == '\\') {
      ReadEscape();
      unescaped_ += ReadPlainText();
    }
    text = unescaped_;
  }
  if (At(at_) != '"') Unexpected();
  ++at_;
  return text;
}

std::string_view JsonReader::ReadNumber() {
  const size_t start = at_;
  size_t at = start + (At(start) == '-');
  const auto digits_from = [&](size_t i) {
    while (IsDigit(At(i))) ++i;
    return i;
  };
  at = At(at) == '0' ? at + 1 : digits_from(at);
  if (At(at) == '.' && IsDigit(At(at + 1))) at = digits_from(at + 1);
  if (At(at) == 'e' || At(at) == 'E') {
    const size_t exponent = at + 1 + (At(at + 1) == '+' || At(at + 1) == '-');
    if (IsDigit(At(exponent))) at = digits_from(exponent);
  }
  at_ = at;
  return text_.substr(start, at - start);
}

void JsonReader::Skip() {
  switch (Peek()) {
    case JsonType::kObject:
      return ReadObject([&](std::string_view) { Skip(); });
    case JsonType::kArray:
      return ReadArray([&] { Skip(); });
    case JsonType::kString:
      ReadString();
      return;
    case JsonType::kNumber:
      ReadNumber();
      return;
    default:
      at_ += Word().size();
  }
}

void JsonReader::RequireEnd() {
  NextByte();
  if (at_ < text_.size()) Unexpected();
}

void JsonReader::Open() {
  Require(++depth_ <= kMaxJsonDepth, "the JSON is nested more than ", kMaxJsonDepth, " deep");
  ++at_;
}

std::string_view JsonReader::Word() const {
  for (const std::string_view word : {"null", "true", "false", "NaN", "Infinity", "-Infinity"}) {
    if (text_.substr(at_).starts_with(word)) return word;
  }
  Unexpected();
}

std::string_view JsonReader::ReadPlainText() {
  const size_t start = at_;
  uint64_t special = 0;
  for (size_t at = start; special == 0; at += sizeof(uint64_t)) {
    uint64_t word = 0;
    if (text_.size() - at >= sizeof word) {
      word = Load<uint64_t>(text_.data() + at);
    } else {
      text_.copy(reinterpret_cast<char*>(&word), sizeof word, at);
    }
    special = SpecialBytes(word);
    at_ = at + std::countr_zero(special) / 8;
  }
  return text_.substr(start, at_ - start);
}

void JsonReader::ReadEscape() {
  constexpr std::string_view kWritten = "\"\\/bfnrt", kMeant = "\"\\/\b\f\n\r\t";
  if (const size_t index = kWritten.find(At(at_ + 1)); index != kWritten.npos) {
    unescaped_.push_back(kMeant[index]);
    at_ += 2;
    return;
  }
  int32_t code_point = CodeUnitAt(at_);
  if (code_point < 0) Unexpected();
  at_ += 6;
  if (const int32_t low = CodeUnitAt(at_); code_point >> 10 == 0x36 && low >> 10 == 0x37) {
    code_point = 0x10000 + ((code_point & 0x3ff) << 10 | (low & 0x3ff));
    at_ += 6;
  }
  AppendUtf8(code_point, unescaped_);
}

// The value of a "\uXXXX", or -1.
int32_t JsonReader::CodeUnitAt(size_t backslash) const {
  const std::string_view escape = text_.substr(backslash, 6);
  if (escape.size() < 6 || !escape.starts_with("\\u")) return -1;
  uint16_t unit = 0;
  const char* const end = escape.data() + escape.size();
  return std::from_chars(escape.data() + 2, end, unit, 16).ptr == end ? unit : -1;
}

void JsonReader::Unexpected() const {
  constexpr size_t kShownBytes = 12;
  const std::string_view found = text_.substr(at_, kShownBytes);
  Fail("not valid JSON: unexpected ", found.empty() ? "end" : ToText(Quoted{found}), " at byte ",
       at_);
}

}  // namespace ortops::example
