#include "core/lookup/table.h"
#include "generated/LookupTableFind.h"
#include "ops/sparse/indices.h"

namespace ortops {

LookupTableFind::Kernel LookupTableFind::Load(const Attrs& attrs, const Node&) {
  const Fallback fallback{attrs.default_value, attrs.num_oov_buckets, attrs.fallback};
  return [fallback](const Inputs& in, const Outputs& out, const Threads& threads) {
    const Table table(in.table.as<uint8_t>());
    const auto values = out.values.Allocate<int64_t>(in.keys.shape());
    if (in.keys.dtype() == DType::kString) {
      const Strings keys = in.keys.strings();
      threads.For(keys.size(), Table::kNanosecondsPerKey, [&](int64_t begin, int64_t end) {
        table.Find(keys, begin, fallback, values.subspan(begin, end - begin));
      });
    } else {
      const Indices keys(in.keys);
      threads.For(in.keys.size(), Table::kNanosecondsPerKey, [&](int64_t begin, int64_t end) {
        table.Find(keys.values().subspan(begin), fallback, values.subspan(begin, end - begin));
      });
    }
  };
}

}  // namespace ortops
