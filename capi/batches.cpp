#include "batches/batches.hpp"

#include "backends/markers.hpp"
#include "boundary.hpp"
#include "profile/regions.hpp"
#include "queue/open_batch.hpp"

using namespace gpurt::core;

namespace {

// A vendor's profiler gives a range the kernels that are launched inside it.
void flushForTracer() {
  OpenBatch* batch = openBatch();
  if (batch != nullptr && isTraced()) batch->flushQuietly();
}

}  // namespace

gpurt_error gpurt_batch_create(gpurt_batch** batch) {
  return atBoundary(__func__, [&] { produce(batch, "batch", createBatch); });
}

gpurt_error gpurt_batch_destroy(gpurt_batch* batch) {
  return cleanUpAtBoundary(__func__, [&] { destroyBatch(batch); });
}

gpurt_error gpurt_batch_begin(gpurt_batch* batch, gpurt_stream* stream) {
  return atBoundary(__func__, [&] { beginBatch(batch, stream); });
}

gpurt_error gpurt_batch_end(gpurt_batch* batch) {
  return atBoundary(__func__, [&] { endBatch(batch); });
}

void gpurt_abi_abandon_batch(gpurt_batch* batch) { abandonBatch(batch); }

int gpurt_abi_in_batch() { return batchDepth != 0 ? 1 : 0; }

void gpurt_abi_settle_batch() { finishOpenBatchQuietly(); }

gpurt_error gpurt_abi_hold_kernel(const gpurt_abi_launch* launch, const gpurt_abi_kernel_call* call) {
  return atBoundary("", [&] {
    required(static_cast<LaunchHolder*>(required(launch, "launch").holder), "launch->holder")
        .hold(required(call, "call"), nullptr);
  });
}

gpurt_error gpurt_region_begin(const char* name) {
  return atBoundary(__func__, [&] {
    flushForTracer();
    beginRegion(&required(name, "name"));
  });
}

gpurt_error gpurt_region_end() {
  return atBoundary(__func__, [] {
    flushForTracer();
    endRegion();
  });
}
