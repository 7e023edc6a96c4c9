#pragma once

#include <string>
#include <string_view>

#include "core/example/json_reader.h"
#include "core/example/values.h"

namespace ortops::example {

// Turns Examples in JSON into serialized ones, reusing its memory from one to the next.
class JsonDecoder {
 public:
  // The result lasts until the next call. Throws Error.
  std::string_view Decode(std::string_view text);

 private:
  void ReadMap(JsonReader& json);
  Kind ReadFeature(JsonReader& json);
  void ReadValues(JsonReader& json, Kind kind);
  void AppendEntry(std::string_view key, Kind kind);

  std::string record_, values_, bytes_;
};

}  // namespace ortops::example
