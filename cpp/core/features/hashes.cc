#include "core/features/hashes.h"

#include <bit>
#include <cstring>

namespace ortops {
namespace {

static_assert(std::endian::native == std::endian::little);

uint64_t TakeWord(std::string_view& text) {
  uint64_t word;
  std::memcpy(&word, text.data(), 8);
  text.remove_prefix(8);
  return word;
}

uint64_t PartialWord(std::string_view rest) {
  uint64_t word = 0;
  for (size_t i = 0; i < rest.size(); ++i) word |= uint64_t{static_cast<uint8_t>(rest[i])} << 8 * i;
  return word;
}

struct SipState {
  uint64_t a, b, c, d;

  void Round() {
    a += b;
    c += d;
    b = std::rotl(b, 13) ^ a;
    d = std::rotl(d, 16) ^ c;
    a = std::rotl(a, 32) + d;
    c += b;
    b = std::rotl(b, 17) ^ c;
    d = std::rotl(d, 21) ^ a;
    c = std::rotl(c, 32);
  }

  void Absorb(uint64_t word) {
    d ^= word;
    Round();
    Round();
    a ^= word;
  }
};

}  // namespace

uint64_t SipHash(const std::array<uint64_t, 2>& key, std::string_view text) {
  SipState state{key[0] ^ 0x736f6d6570736575, key[1] ^ 0x646f72616e646f6d,
                 key[0] ^ 0x6c7967656e657261, key[1] ^ 0x7465646279746573};
  const uint64_t length = text.size();
  while (text.size() >= 8) state.Absorb(TakeWord(text));
  state.Absorb(PartialWord(text) | length << 56);
  state.c ^= 0xff;
  for (int i = 0; i < 4; ++i) state.Round();
  return state.a ^ state.b ^ state.c ^ state.d;
}

uint64_t MurmurHash(std::string_view text) {
  constexpr uint64_t kMultiplier = 0xc6a4a7935bd1e995;
  constexpr uint64_t kSeed = 0xdecafcaffe;
  const auto mix = [](uint64_t x) { return x ^ (x >> 47); };
  uint64_t hash = kSeed ^ (text.size() * kMultiplier);
  while (text.size() >= 8) {
    hash = (hash ^ mix(TakeWord(text) * kMultiplier) * kMultiplier) * kMultiplier;
  }
  if (!text.empty()) hash = (hash ^ PartialWord(text)) * kMultiplier;
  return mix(mix(hash) * kMultiplier);
}

}  // namespace ortops
