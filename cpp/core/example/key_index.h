#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/example/varints.h"

namespace ortops::example {

// Numbers the distinct keys of a parser, and finds them again in records.
class KeyIndex {
 public:
  static constexpr uint32_t kUnknown = 0;

  explicit KeyIndex(std::span<const std::string_view> keys);

  // Slots run from 1 to `slots() - 1`, in the order of the keys.
  size_t slots() const { return entries_.size(); }
  uint32_t SlotOf(std::string_view key) const;

  // As SlotOf, for a key that has the slack of wire.h.
  [[gnu::always_inline]] uint32_t Find(std::string_view key) const {
    const Ends ends = EndsOf(key);
    for (size_t at = Hash(key, ends) >> shift_;; ++at) {
      const uint32_t slot = table_[at];
      if (slot == kUnknown) return slot;
      const Entry& entry = entries_[slot];
      const uint64_t difference =
          (entry.ends.head ^ ends.head) | (entry.ends.tail ^ ends.tail) | (entry.size ^ key.size());
      if (difference == 0 && (key.size() <= 16 || SameMiddle(key, entry.text))) [[likely]] {
        return slot;
      }
    }
  }

 private:
  // A key's first and last eight bytes, which for most keys are all of it.
  struct Ends {
    uint64_t head, tail;
  };
  struct Entry {
    Ends ends;
    size_t size;
    const char* text;
  };

  static Ends EndsOf(std::string_view key) {
    static constexpr auto kMasks = [] {
      std::array<uint64_t, 9> masks{};
      for (size_t i = 0; i < masks.size(); ++i) masks[i] = FirstBytes(i);
      return masks;
    }();
    const size_t word = std::min<size_t>(key.size(), 8);
    return {Load<uint64_t>(key.data()) & kMasks[word],
            Load<uint64_t>(key.data() + key.size() - word) & kMasks[word]};
  }

  static bool SameMiddle(std::string_view key, const char* text) {
    uint64_t difference = 0;
    for (size_t i = 8; i + 8 < key.size(); i += 8) {
      difference |= Load<uint64_t>(key.data() + i) ^ Load<uint64_t>(text + i);
    }
    return difference == 0;
  }

  uint64_t Hash(std::string_view key, Ends ends) const {
    uint64_t hash = ends.head * multiplier_ + key.size();
    for (size_t i = 8; i + 8 < key.size(); i += 8) {
      hash = (std::rotl(hash, 29) + Load<uint64_t>(key.data() + i)) * multiplier_;
    }
    return (std::rotl(hash, 29) + ends.tail) * multiplier_;
  }

  // Fills the table, and returns how many steps it takes to reach keys that lost their place.
  size_t Place(uint64_t multiplier);

  std::vector<char> texts_;
  std::vector<Entry> entries_;
  // Probing runs on past the last place instead of wrapping around.
  std::vector<uint32_t> table_;
  uint64_t multiplier_;
  int shift_;
};

}  // namespace ortops::example
