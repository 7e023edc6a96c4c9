#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "core/text/byte_marks.h"

namespace re2 {
class RE2;
}

namespace ortops {

// A compiled pattern, which many threads may use at once.
class Regex {
 public:
  explicit Regex(std::string_view pattern);

  bool FullMatch(std::string_view text) const;

  void CheckRewrite(std::string_view rewrite) const;
  void Replace(std::string& text, std::string_view rewrite, bool every_match) const;

  // The characters, if the pattern is nothing but one class of ASCII ones, such as `[.,!]`.
  std::optional<ByteSet> AsciiClass() const;

 private:
  std::shared_ptr<const re2::RE2> compiled_;
};

}  // namespace ortops
