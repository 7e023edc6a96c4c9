#include "core/text/regex.h"

#include <re2/re2.h>

#include "core/error.h"

namespace ortops {
namespace {

re2::StringPiece Piece(std::string_view text) { return {text.data(), text.size()}; }

}  // namespace

Regex::Regex(std::string_view pattern)
    : compiled_(std::make_shared<RE2>(Piece(pattern), RE2::Quiet)) {
  Require(compiled_->ok(), "pattern ", Quoted{pattern},
          " is not a regular expression: ", Quoted{compiled_->error()});
}

bool Regex::FullMatch(std::string_view text) const {
  return RE2::FullMatch(Piece(text), *compiled_);
}

void Regex::CheckRewrite(std::string_view rewrite) const {
  std::string reason;
  Require(compiled_->CheckRewriteString(Piece(rewrite), &reason), "rewrite ", Quoted{rewrite},
          " may have a backslash only before another or before a group's number, at most ",
          compiled_->NumberOfCapturingGroups());
}

void Regex::Replace(std::string& text, std::string_view rewrite, bool every_match) const {
  if (every_match) {
    RE2::GlobalReplace(&text, *compiled_, Piece(rewrite));
  } else {
    RE2::Replace(&text, *compiled_, Piece(rewrite));
  }
}

std::optional<ByteSet> Regex::AsciiClass() const {
  // Not negated, and made of plain ASCII, escaped punctuation and the escapes that mean only ASCII.
  static const RE2 kAsciiClass(R"(\[(?:[^^\[\]\\[:^ascii:]]|\\[[:punct:]dfnrstvw]))"
                               R"((?:[^\[\]\\[:^ascii:]]|\\[[:punct:]dfnrstvw])*\])");
  if (!RE2::FullMatch(compiled_->pattern(), kAsciiClass)) return std::nullopt;
  std::string members;
  for (int code = 0; code < 0x80; ++code) {
    const char byte = static_cast<char>(code);
    if (FullMatch({&byte, 1})) members += byte;
  }
  return ByteSet(members);
}

}  // namespace ortops
