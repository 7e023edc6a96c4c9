#include "core/divisor.h"
#include "core/features/hashes.h"
#include "generated/StringToHashBucket.h"
#include "generated/StringToHashBucketFast.h"
#include "generated/StringToHashBucketStrong.h"

namespace ortops {
namespace {

template <class Hash>
void HashIntoBuckets(const Tensor& input, uint64_t buckets, const Hash& hash, const Output& output,
                     const Threads& threads) {
  const Strings texts = input.strings();
  const auto ids = output.Allocate<int64_t>(texts.shape());
  const double length = static_cast<double>(texts.bytes().size()) / (texts.size() + 1);
  threads.For(texts.size(), 6 + length / 8, [&](int64_t begin, int64_t end) {
    const Divisor<uint64_t> divisor(buckets);
    for (int64_t i = begin; i < end; ++i) ids[i] = divisor.Remainder(hash(texts[i]));
  });
}

}  // namespace

StringToHashBucketFast::Kernel StringToHashBucketFast::Load(const Attrs& attrs, const Node&) {
  return [attrs](const Inputs& in, const Outputs& out, const Threads& threads) {
    HashIntoBuckets(in.input, attrs.num_buckets, Fingerprint, out.output, threads);
  };
}

StringToHashBucketStrong::Kernel StringToHashBucketStrong::Load(const Attrs& attrs, const Node&) {
  Require(attrs.key.size() == 2, "attribute key must hold 2 numbers, got ", attrs.key.size());
  const std::array key{static_cast<uint64_t>(attrs.key[0]), static_cast<uint64_t>(attrs.key[1])};
  return [attrs, key](const Inputs& in, const Outputs& out, const Threads& threads) {
    const auto hash = [&](std::string_view text) { return SipHash(key, text); };
    HashIntoBuckets(in.input, attrs.num_buckets, hash, out.output, threads);
  };
}

StringToHashBucket::Kernel StringToHashBucket::Load(const Attrs& attrs, const Node&) {
  return [attrs](const Inputs& in, const Outputs& out, const Threads& threads) {
    HashIntoBuckets(in.string_tensor, attrs.num_buckets, MurmurHash, out.output, threads);
  };
}

}  // namespace ortops
