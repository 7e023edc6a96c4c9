#include "runtime/dtype.h"

#include <array>

namespace ortops {
namespace {

struct Facts {
  std::string_view name;
  int64_t size;
};

constexpr std::array<Facts, 17> kFacts{{
    {"undefined", 0},
    {"float32", 4},
    {"uint8", 1},
    {"int8", 1},
    {"uint16", 2},
    {"int16", 2},
    {"int32", 4},
    {"int64", 8},
    {"string", 32},
    {"bool", 1},
    {"float16", 2},
    {"float64", 8},
    {"uint32", 4},
    {"uint64", 8},
    {"complex64", 8},
    {"complex128", 16},
    {"bfloat16", 2},
}};

}  // namespace

std::string ToText(DType dtype) {
  const auto code = static_cast<size_t>(dtype);
  if (code < kFacts.size()) return std::string(kFacts[code].name);
  return "type " + ToText(static_cast<int>(dtype));
}

int64_t SizeOf(DType dtype) { return kFacts.at(static_cast<size_t>(dtype)).size; }

}  // namespace ortops
