#include <iterator>

#include "backends/choice.hpp"
#include "backends/devices.hpp"
#include "backends/trails.hpp"
#include "batches/batches.hpp"
#include "boundary.hpp"
#include "checked/checked.hpp"
#include "checked/guard_pages.hpp"
#include "kernels/program.hpp"
#include "loops/tuning.hpp"
#include "memory/allocation.hpp"
#include "memory/cache.hpp"
#include "memory/copy.hpp"
#include "memory/fences.hpp"
#include "memory/pointers.hpp"
#include "memory/staging.hpp"
#include "memory/stream_ordered.hpp"
#include "profile/device_clock.hpp"
#include "queue/call_name.hpp"
#include "queue/streams.hpp"
#include "queue/workspaces.hpp"
#include "sized_structs.hpp"

using namespace gpurt::core;

namespace {

gpurt_error allocateAs(const char* call, MemoryKind kind, void** pointer, size_t bytes,
                       size_t alignment = BaseAlignment) {
  return atBoundary(call,
                    [&] { produce(pointer, "pointer", [&] { return allocate(kind, bytes, alignment); }); });
}

template <MemoryKind Kind>
constexpr gpurt_abi_resource resourceOf() noexcept {
  return {sizeof(gpurt_abi_resource),
          Kind != MemoryKind::Device,
          Kind != MemoryKind::Host && Kind != MemoryKind::Pinned,
          nullptr,
          [](void*, void** pointer, size_t bytes, size_t alignment) {
            return allocateAs("", Kind, pointer, bytes, alignment);
          },
          [](void*, void* pointer, size_t, size_t) {
            return cleanUpAtBoundary("", [&] { release(pointer, {Kind}); });
          },
          {}};
}

gpurt_abi_resource resources[] = {resourceOf<MemoryKind::Host>(), resourceOf<MemoryKind::Device>(),
                                  resourceOf<MemoryKind::Managed>(), resourceOf<MemoryKind::Pinned>(),
                                  resourceOf<MemoryKind::Mapped>()};

}  // namespace

gpurt_abi_resource* gpurt_abi_get_resource(int32_t memory) {
  return memory >= 0 && memory < static_cast<int32_t>(std::size(resources)) ? &resources[memory] : nullptr;
}

gpurt_error gpurt_mem_alloc(void** pointer, size_t bytes) {
  return allocateAs(__func__, MemoryKind::Device, pointer, bytes);
}

gpurt_error gpurt_mem_alloc_managed(void** pointer, size_t bytes) {
  return allocateAs(__func__, MemoryKind::Managed, pointer, bytes);
}

gpurt_error gpurt_mem_alloc_host(void** pointer, size_t bytes) {
  return allocateAs(__func__, MemoryKind::Pinned, pointer, bytes);
}

gpurt_error gpurt_mem_alloc_host_mapped(void** pointer, size_t bytes) {
  return allocateAs(__func__, MemoryKind::Mapped, pointer, bytes);
}

gpurt_error gpurt_mem_free(void* pointer) {
  return cleanUpAtBoundary(__func__, [&] { release(pointer, {MemoryKind::Device, MemoryKind::Managed}); });
}

gpurt_error gpurt_mem_free_host(void* pointer) {
  return cleanUpAtBoundary(__func__, [&] { release(pointer, {MemoryKind::Pinned, MemoryKind::Mapped}); });
}

gpurt_error gpurt_abi_free_any(void* pointer) {
  return cleanUpAtBoundary("gpurt_deallocate", [&] {
    release(pointer, {MemoryKind::Device, MemoryKind::Managed, MemoryKind::Pinned, MemoryKind::Mapped});
  });
}

gpurt_error gpurt_mem_alloc_async(void** pointer, size_t bytes, gpurt_stream* stream) {
  if (stream == nullptr) return allocateAs(__func__, MemoryKind::Device, pointer, bytes);
  return atBoundary(__func__, [&] {
    produce(pointer, "pointer", [&] { return allocateInOrder(findStream(stream), bytes); });
  });
}

gpurt_error gpurt_mem_free_async(void* pointer, gpurt_stream* stream) {
  return cleanUpAtBoundary(__func__, [&] {
    stream != nullptr ? releaseInOrder(findStream(stream), pointer) : release(pointer, {MemoryKind::Device});
  });
}

gpurt_error gpurt_mem_pin(void* pointer, size_t bytes) {
  return atBoundary(__func__, [&] { pinInPlace(pointer, bytes); });
}

gpurt_error gpurt_mem_unpin(void* pointer) {
  return cleanUpAtBoundary(__func__, [&] { release(pointer, {MemoryKind::Registered}); });
}

gpurt_error gpurt_mem_set_label(const void* pointer, const char* label) {
  return atBoundary(__func__, [&] { labelAllocation(pointer, &required(label, "label")); });
}

void gpurt_abi_describe_array(const void* pointer, size_t element_bytes, int rank, const int64_t* low,
                              const int64_t* high) {
  if (!checked()) return;
  attempt([&] {
    ArrayShape shape{element_bytes, {}};
    for (int axis = 0; axis < rank; ++axis) shape.bounds.push_back({low[axis], high[axis]});
    shapeBetweenGuards(pointer, std::move(shape));
  });
}

gpurt_error gpurt_mem_prefetch(const void* pointer, size_t bytes, int device, gpurt_stream* stream) {
  const CallName name(__func__);
  return atBoundary(__func__, [&] { prefetch(pointer, bytes, device, stream); });
}

gpurt_error gpurt_mem_cache_get_stats(gpurt_mem_cache_stats* stats) {
  return atBoundary(__func__, [&] { produceSized(stats, "stats", cacheStats); });
}

gpurt_error gpurt_mem_cache_set_limit(size_t bytes) {
  return atBoundary(__func__, [&] { setCacheLimit(bytes); });
}

gpurt_error gpurt_mem_cache_trim() {
  return atBoundary(__func__, [] {
    if (startedBackend() == nullptr) return;
    dropGraphs();
    dropUnusedPrograms();
    Backend& running = backend();
    trimCache(running);
    for (const int device : devicesInUse(running.devices)) collectFences(running, device);
    collectTuningTrials(running);
    destroyIdleStagingStreams(running);
    releaseWorkspaces(running);
    releaseTrails(running);
    releaseProfileEvents(running);
  });
}

gpurt_error gpurt_memcpy(void* dst, const void* src, size_t bytes, gpurt_memcpy_kind kind) {
  const CallName name(__func__);
  return atBoundary(__func__, [&] { copyRows(Rows::flat(dst, src, bytes), kind, nullptr); });
}

gpurt_error gpurt_memcpy_async(void* dst, const void* src, size_t bytes, gpurt_memcpy_kind kind,
                               gpurt_stream* stream) {
  const CallName name(__func__);
  return atBoundary(__func__, [&] { copyRows(Rows::flat(dst, src, bytes), kind, stream); });
}

gpurt_error gpurt_abi_copy_rows(void* dst, size_t dst_pitch, const void* src, size_t src_pitch, size_t width,
                                size_t rows, gpurt_stream* stream, const char* call, const char* file,
                                int line) {
  const CallName name(call, file, line);
  return atBoundary(file != nullptr ? "" : call, [&] {
    copyRows({dst, dst_pitch, src, src_pitch, width, rows}, GPURT_MEMCPY_DEFAULT, stream);
  });
}

gpurt_error gpurt_memcpy_2d(void* dst, size_t dst_pitch, const void* src, size_t src_pitch, size_t width,
                            size_t rows, gpurt_memcpy_kind kind) {
  const CallName name(__func__);
  return atBoundary(__func__,
                    [&] { copyRows({dst, dst_pitch, src, src_pitch, width, rows}, kind, nullptr); });
}

gpurt_error gpurt_memcpy_2d_async(void* dst, size_t dst_pitch, const void* src, size_t src_pitch,
                                  size_t width, size_t rows, gpurt_memcpy_kind kind, gpurt_stream* stream) {
  const CallName name(__func__);
  return atBoundary(__func__, [&] { copyRows({dst, dst_pitch, src, src_pitch, width, rows}, kind, stream); });
}

gpurt_error gpurt_mem_fill(void* dst, int value, size_t bytes) {
  const CallName name(__func__);
  return atBoundary(__func__, [&] { fillBytes(dst, value, bytes, nullptr); });
}

gpurt_error gpurt_mem_fill_async(void* dst, int value, size_t bytes, gpurt_stream* stream) {
  const CallName name(__func__);
  return atBoundary(__func__, [&] { fillBytes(dst, value, bytes, stream); });
}

gpurt_error gpurt_abi_store(void* dst, const void* src, size_t bytes) {
  return atBoundary("", [&] { storeBytes(dst, src, bytes); });
}
