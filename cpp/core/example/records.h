// The outline of Examples and SequenceExamples: which keys they hold, and where.
#pragma once

#include <string>

#include "core/example/key_index.h"
#include "core/strings.h"

namespace ortops::example {

// Records with the slack of wire.h. For most, the next records are the slack; the last are copied.
class Records {
 public:
  explicit Records(const Strings& strings);

  std::string_view operator[](int64_t i) const {
    const std::string_view record = strings_[i];
    return i < first_copied_ ? record : Copied(record);
  }

 private:
  std::string_view Copied(std::string_view record) const {
    return {tail_.data() + (record.data() - strings_[first_copied_].data()), record.size()};
  }

  const Strings& strings_;
  int64_t first_copied_;
  std::string tail_;
};

// The fields of a map entry, or a run of them with all its values.
using Entry = std::string_view;

// An entry that is there is never empty. This one has the slack too.
inline constexpr char kNothing[kSlack] = {};
inline constexpr Entry kMissing(kNothing, 0);
inline bool IsMissing(Entry entry) { return entry.empty(); }

inline constexpr uint32_t kKeyField = 1, kValueField = 2;

// One of the two maps of a record, and where to put its entries: `entries[slot]`.
struct Map {
  const KeyIndex* keys;
  Entry* entries;
};

// Finds the last entry of each key. `maps` has the features, and for a SequenceExample the feature
// lists. Throws Malformed.
void FindEntries(std::string_view record, std::span<const Map> maps);

// Throws Malformed unless protobuf would accept all of it.
void ValidateSequenceExample(std::string_view record);

}  // namespace ortops::example
