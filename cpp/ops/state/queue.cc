#include "core/state/batch_queues.h"
#include "generated/BatchEnqueue.h"
#include "generated/Dequeue.h"
#include "generated/max_queued_batches.h"
#include "generated/max_timeout_ms.h"
#include "runtime/resources.h"

namespace ortops {
namespace {

using namespace std::string_literals;

struct Batch {
  DType dtype;
  Shape shape;
  std::vector<std::byte> bytes;
};

struct Queues : Resource, BatchQueues<Batch> {};

// A node's access to the queues of its name.
struct QueueUser {
  QueueUser(const Node& node, const std::string& name, int64_t timeout_ms)
      : resources(Resources::Of(node)), timeout(timeout_ms) {
    Require(timeout_ms <= kMaxTimeoutMs, "attribute timeout_ms must be at most ", kMaxTimeoutMs,
            ", got ", timeout_ms);
    const auto scope = name.empty() ? Resources::Scope::kSession : Resources::Scope::kProcess;
    queues = resources->Find<Queues>(
        resources->Open("queue\0"s + name, scope, [] { return std::make_shared<Queues>(); }));
  }

  // Held so that the session's other nodes find the same queues.
  std::shared_ptr<Resources> resources;
  std::shared_ptr<Queues> queues;
  std::chrono::milliseconds timeout;
};

std::list<Batch> Split(const Tensor& x, int64_t batch_size, bool replicate) {
  Require(x.rank() > 0, "x must have at least rank 1, got 0");
  Shape shape = x.shape();
  const int64_t rows = shape[0];
  if (rows == 0) return {};
  const int64_t count = (rows - 1) / batch_size + 1;
  Require(count <= kMaxQueuedBatches, "x may make at most ", kMaxQueuedBatches, " batches, got ",
          count);
  shape[0] = SaturatingProduct(count, batch_size);
  CheckOutputSize(x.dtype(), shape);
  shape[0] = batch_size;

  const size_t row_bytes = x.bytes().size() / rows, batch_bytes = row_bytes * batch_size;
  std::list<Batch> batches;
  for (int64_t i = 0; i < count; ++i) {
    const std::span<const std::byte> rest = x.bytes().subspan(i * batch_bytes);
    const auto end = rest.begin() + std::min(rest.size(), batch_bytes);
    batches.push_back({x.dtype(), shape, {rest.begin(), end}});
  }
  std::vector<std::byte>& last = batches.back().bytes;
  size_t filled = last.size();
  last.resize(batch_bytes);
  for (; replicate && filled < batch_bytes; filled += row_bytes) {
    std::ranges::copy(x.bytes().last(row_bytes), last.begin() + filled);
  }
  return batches;
}

}  // namespace

BatchEnqueue::Kernel BatchEnqueue::Load(const Attrs& attrs, const Node& node) {
  return [attrs, user = QueueUser(node, attrs.queue_name, attrs.timeout_ms)](
             const Inputs& in, const Outputs& out, const Threads&) {
    const auto id = in.queue_id.scalar<uint32_t>("queue_id");
    int32_t& length = out.enqueue_count.Allocate<int32_t>({})[0];
    length = static_cast<int32_t>(
        user.queues->Push(id, Split(in.x, attrs.batch_size, attrs.pad_mode == "REPLICATE"),
                          std::min(attrs.queue_depth, kMaxQueuedBatches), user.timeout));
  };
}

Dequeue::Kernel Dequeue::Load(const Attrs& attrs, const Node& node) {
  return [dtype = attrs.output_type, shape = Shape(attrs.output_shape),
          user = QueueUser(node, attrs.queue_name, attrs.timeout_ms)](
             const Inputs& in, const Outputs& out, const Threads&) {
    const auto id = in.queue_id.scalar<uint32_t>("queue_id");
    std::span<std::byte> data;
    const Batch batch = user.queues->Pop(id, user.timeout, [&](const Batch& oldest) {
      const auto matches = [](int64_t wanted, int64_t size) {
        return wanted == -1 || wanted == size;
      };
      Require(oldest.dtype == dtype && std::ranges::equal(shape, oldest.shape, matches),
              "the oldest batch of queue ", id, " must be ", dtype, shape, ", got ", oldest.dtype,
              oldest.shape);
      data = out.data.AllocateBytes(dtype, oldest.shape);
    });
    std::ranges::copy(batch.bytes, data.begin());
  };
}

}  // namespace ortops
