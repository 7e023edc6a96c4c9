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
    if (seen.insert(key).second) entries_.push_back({EndsOf({text, key.size()}), key.size(), text});
    text += key.size();
  }

  // In a table this sparse, nearly every key that is not wanted meets an empty place.
  const size_t places = std::bit_ceil(std::max<size_t>(16 * slots(), 1024));
  shift_ = 64 - std::countr_zero(places);
  table_.resize(places + slots());

  constexpr int kAttempts = 32;
  std::mt19937_64 random;
  uint64_t best = 0;
  size_t fewest_steps = SIZE_MAX;
  for (int attempt = 0; attempt < kAttempts && fewest_steps > 0; ++attempt) {
    if (const size_t steps = Place(random() | 1); steps < fewest_steps) {
      fewest_steps = steps;
      best = multiplier_;
    }
  }
  Place(best);
}

size_t KeyIndex::Place(uint64_t multiplier) {
  multiplier_ = multiplier;
  std::ranges::fill(table_, kUnknown);
  size_t steps = 0;
  for (uint32_t slot = 1; slot < slots(); ++slot) {
    const Entry& entry = entries_[slot];
    size_t at = Hash({entry.text, entry.size}, entry.ends) >> shift_;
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
