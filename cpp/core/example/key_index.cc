#include "core/example/key_index.h"

#include <random>
#include <unordered_set>

namespace ortops::example {

KeyIndex::KeyIndex(std::span<const std::string_view> keys) : entries_(1) {
  for (const std::string_view key : keys) texts_.insert(texts_.end(), key.begin(), key.end());
  texts_.resize(texts_.size() + kSlack);
  std::unordered_set<std::string_view> seen;
  const char* text = texts_.data();
  for (const std::string_view key : keys) {
    if (seen.insert(key).second) entries_.push_back(MakeEntry({text, key.size()}));
    text += key.size();
  }

  // In a table this sparse, nearly every key that is not wanted meets an empty place.
  const size_t places = std::bit_ceil(std::max<size_t>(16 * slots(), 1024));
  shift_ = 64 - std::countr_zero(places);
  table_.resize(places + slots());

  // The search for a hash that gives every key its own place is brief, and settles for less.
  constexpr int kAttempts = 32;
  std::mt19937_64 random;
  for (const bool whole_key : {false, true}) {
    Hashing best{0, whole_key};
    size_t fewest_steps = whole_key ? SIZE_MAX : 1 + slots() / 16;
    for (int attempt = 0; attempt < kAttempts && fewest_steps > 0; ++attempt) {
      const Hashing hashing{random() | 1, whole_key};
      if (const size_t steps = Place(hashing, fewest_steps); steps < fewest_steps) {
        fewest_steps = steps;
        best = hashing;
      }
    }
    if (best.multiplier != 0) {
      Place(best, SIZE_MAX);
      return;
    }
  }
}

KeyIndex::Entry KeyIndex::MakeEntry(std::string_view key) {
  const auto word = [&](size_t at) { return Load<uint64_t>(key.data() + at); };
  const auto mask = [&](size_t at) { return FirstBytes(std::max(key.size(), at) - at); };
  return {EndsOf(key), key, {word(8), word(16)}, {mask(8), mask(16)}};
}

size_t KeyIndex::Place(Hashing hashing, size_t most_steps) {
  hashing_ = hashing;
  std::ranges::fill(table_, kUnknown);
  size_t steps = 0;
  for (uint32_t slot = 1; slot < slots() && steps <= most_steps; ++slot) {
    const Entry& entry = entries_[slot];
    size_t at = Hash(entry.text, entry.ends) >> shift_;
    for (; table_[at] != kUnknown; ++at) ++steps;
    table_[at] = slot;
  }
  return steps;
}

uint32_t KeyIndex::SlotOf(std::string_view key) const {
  const std::string padded = std::string(key).append(kSlack, 0);
  return Find({padded.data(), key.size()});
}

}  // namespace ortops::example
