// JSON, a token at a time. A library's document tree would not do: Examples need "-0" and integers
// beyond 64 bits as floats, and errors need a position.
#pragma once

#include <string>
#include <string_view>

#include "core/error.h"

namespace ortops::example {

// kUnquoted is NaN or Infinity, which some writers emit although JSON does not have them.
enum class JsonType { kObject, kArray, kString, kNumber, kBoolean, kNull, kUnquoted };

std::string ToText(JsonType type);

// Throws Error where the text is not JSON, and reads nothing outside it.
class JsonReader {
 public:
  explicit JsonReader(std::string_view text);

  // The type of the next value, to be read with the method for that type.
  JsonType Peek();

  // Calls `read_value(key)` for each member. The key lasts until the next string is read.
  template <class ReadValue>
  void ReadObject(const ReadValue& read_value) {
    ReadItems('}', [&] {
      if (NextByte() != '"') Unexpected();
      const std::string_view key = ReadString();
      if (!Accept(':')) Unexpected();
      read_value(key);
    });
  }

  template <class ReadValue>
  void ReadArray(const ReadValue& read_value) {
    ReadItems(']', read_value);
  }

  // An escaped surrogate that lacks its partner comes out as invalid UTF-8.
  std::string_view ReadString();
  std::string_view ReadNumber();
  // Reads a value of any type.
  void Skip();
  // Reads the next value if it is null.
  bool AcceptNull() {
    if (NextByte() != 'n') return false;
    Skip();
    return true;
  }
  void RequireEnd();

 private:
  template <class ReadItem>
  void ReadItems(char closer, const ReadItem& read_item) {
    Open();
    if (!Accept(closer)) {
      do read_item();
      while (Accept(','));
      if (!Accept(closer)) Unexpected();
    }
    --depth_;
  }

  // 0 past the end, which no token starts with or continues with.
  char At(size_t i) const { return i < text_.size() ? text_[i] : 0; }

  char NextByte() {
    char next = At(at_);
    while (next <= ' ' && (next == ' ' || next == '\n' || next == '\r' || next == '\t')) {
      next = At(++at_);
    }
    return next;
  }

  bool Accept(char expected) {
    if (NextByte() != expected) return false;
    ++at_;
    return true;
  }

  void Open();
  std::string_view Word() const;
  std::string_view ReadPlainText();
  void ReadEscape();
  int32_t CodeUnitAt(size_t backslash) const;
  [[noreturn]] void Unexpected() const;

  std::string_view text_;
  size_t at_ = 0;
  int64_t depth_ = 0;
  std::string unescaped_;
};

}  // namespace ortops::example
