// Tokens that end where the Unicode script changes.
//
// Each unit of text, a code point or a byte, gets its script's class. Comparing neighbours then
// gives a bit for every unit that starts a token, and outputs are written from those bits.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/ragged/splits.h"

namespace ortops {

// What is known of 64 units.
struct TokenWord {
  uint64_t starts = 0;
  // The units that are not dropped as white space.
  uint64_t kept = 0;
  int64_t tokens_before = 0;
};

// Where `ScriptTokens::Locate` writes. All but `row_starts` have a place for each token.
struct TokenPlaces {
  // From the start of the token's row.
  int64_t* starts;
  int64_t* limits;
  // `first_kept` plus the number of units in the tokens before.
  int64_t* kept_before;
  int64_t first_kept;
  // `first_token` plus the number of tokens in the rows before.
  int64_t* row_starts;
  int64_t first_token;
};

// The tokens of consecutive rows. `rows` are checked splits into the text, and must outlive this.
class ScriptTokens {
 public:
  ScriptTokens() = default;
  ScriptTokens(std::span<const int32_t> code_points, Splits rows, bool keep_whitespace);
  ScriptTokens(std::string_view utf8, Splits rows, bool keep_whitespace);

  int64_t count() const { return words_.back().tokens_before; }
  // The number of units in all tokens.
  int64_t kept() const { return kept_; }
  bool is_valid_utf8() const { return is_valid_utf8_; }

  void Locate(const TokenPlaces& places) const;
  void CopyKept(std::span<const int32_t> code_points, int32_t* kept) const;

 private:
  Splits rows_;
  // The position after the last unit has a word too, and an empty one then holds the total.
  std::vector<TokenWord> words_;
  int64_t kept_ = 0;
  bool is_valid_utf8_ = true;
};

// The token that spans these bytes: with U+FFFD for what is invalid, and without the white space
// that is dropped. The result lies in `scratch`.
std::string_view RespellToken(std::string_view bytes, bool keep_whitespace, std::string& scratch);

}  // namespace ortops
