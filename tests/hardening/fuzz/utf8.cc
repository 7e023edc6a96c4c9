#include "core/unicode/utf8.h"

#include <simdjson.h>

#include "core/text/script_tokens.h"
#include "core/unicode/lower_case.h"
#include "fuzzing.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace ortops;
  using namespace ortops::unicode;
  const std::string_view text = TextOf(data, size);
  const Census census = SurveyUtf8(text, {});
  const bool is_valid = census.first_invalid < 0;
  Expect(is_valid == (size == 0 || simdjson::validate_utf8(text.data(), size)),
         "simdjson agrees on validity");

  std::vector<int32_t> points(census.code_points);
  std::vector<int64_t> starts(points.size());
  DecodeUtf8(text, {}, points.data(), starts.data());
  std::vector<char> encoded(4 * points.size());
  const std::string_view again(encoded.data(), EncodeUtf8(points, {}, encoded.data()));
  Expect(!is_valid || again == text, "valid text survives");

  const int64_t byte_rows[] = {0, std::ssize(text)}, point_rows[] = {0, census.code_points};
  const ScriptTokens of_bytes(text, byte_rows, size % 2), of_points(points, point_rows, size % 2);
  Expect(of_bytes.count() == of_points.count(), "bytes and code points give the same tokens");
  std::vector<int64_t> first(of_bytes.count()), limits(first), kept(first), rows(1);
  of_bytes.Locate({first.data(), limits.data(), kept.data(), 0, rows.data(), 0});

  std::string scratch;
  LowerUtf8(text, scratch);
  return 0;
}
