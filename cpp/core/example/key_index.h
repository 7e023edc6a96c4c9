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
  KeyIndex(const KeyIndex&) = delete;  // Its entries point into it.

  // Slots run from 1 to `slots() - 1`, in the order of the keys.
  size_t slots() const { return entries_.size(); }
  uint32_t SlotOf(std::string_view key) const;

  // As SlotOf, for a key that has the slack of wire.h.
  [[gnu::always_inline]] uint32_t Find(std::string_view key) const {
    const Ends ends = EndsOf(key);
    for (size_t at = Hash(key, ends) >> shift_;; ++at) {
      const uint32_t slot = table_[at];
      if (slot == kUnknown) return slot;
      if (entries_[slot].Matches(key, ends)) [[likely]] {
        return slot;
      }
    }
  }

 private:
  // A key's first and last eight bytes, which for most keys are all of it.
  struct Ends {
    uint64_t head, tail;
  };
  // Laid out so that keys of any length up to 32 bytes are compared without a branch.
  struct alignas(64) Entry {
    Ends ends;
    std::string_view text;
    uint64_t middle[2], middle_mask[2];

    [[gnu::always_inline]] bool Matches(std::string_view key, Ends key_ends) const {
      const uint64_t difference = (ends.head ^ key_ends.head) | (ends.tail ^ key_ends.tail) |
                                  (text.size() ^ key.size()) |
                                  ((Load<uint64_t>(key.data() + 8) ^ middle[0]) & middle_mask[0]) |
                                  ((Load<uint64_t>(key.data() + 16) ^ middle[1]) & middle_mask[1]);
      return difference == 0 && (key.size() <= 32 || key == text);
    }
  };

  static Entry MakeEntry(std::string_view key);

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

  uint64_t Hash(std::string_view key, Ends ends) const {
    uint64_t hash = ends.head + key.size();
    if (hashing_.whole_key) [[unlikely]] {
      for (size_t i = 0; i + 8 < key.size(); i += 8) {
        hash = (std::rotl(hash, 29) + Load<uint64_t>(key.data() + i)) * hashing_.multiplier;
      }
    }
    return (std::rotl(hash, 29) + ends.tail) * hashing_.multiplier;
  }

  struct Hashing {
    uint64_t multiplier;
    // Only where the ends do not tell the keys apart.
    bool whole_key;
  };

  // Fills the table, and returns how many steps it takes to reach keys that lost their place. It
  // gives up once they are more than `most_steps`.
  size_t Place(Hashing hashing, size_t most_steps);

  std::vector<char> texts_;
  std::vector<Entry> entries_;
  // Probing runs on past the last place instead of wrapping around.
  std::vector<uint32_t> table_;
  Hashing hashing_;
  int shift_;
};

}  // namespace ortops::example
