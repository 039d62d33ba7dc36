#include "memory.hpp"

#include <iterator>

#include "backend_choice.hpp"
#include "boundary.hpp"
#include "copy.hpp"
#include "kernels/program.hpp"
#include "staging.hpp"
#include "tuning.hpp"

using namespace gpurt::core;

namespace {

gpurt_error allocateAs(const char* call, MemoryKind kind, void** pointer, size_t bytes,
                       size_t alignment = BaseAlignment) {
  return guarded(call,
                 [&] { produce(pointer, "pointer", [&] { return allocate(kind, bytes, alignment); }); });
}

template <MemoryKind Kind>
constexpr gpurt_abi_resource resourceOf() {
  return {sizeof(gpurt_abi_resource),
          Kind != MemoryKind::Device,
          Kind != MemoryKind::Host && Kind != MemoryKind::Pinned,
          nullptr,
          [](void*, void** pointer, size_t bytes, size_t alignment) {
            return allocateAs("", Kind, pointer, bytes, alignment);
          },
          [](void*, void* pointer, size_t, size_t) { return guarded("", [&] { release(pointer, {Kind}); }); },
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
  return guarded(__func__, [&] { release(pointer, {MemoryKind::Device, MemoryKind::Managed}); });
}

gpurt_error gpurt_mem_free_host(void* pointer) {
  return guarded(__func__, [&] { release(pointer, {MemoryKind::Pinned, MemoryKind::Mapped}); });
}

gpurt_error gpurt_abi_free_any(void* pointer) {
  return guarded("gpurt_deallocate", [&] {
    release(pointer, {MemoryKind::Device, MemoryKind::Managed, MemoryKind::Pinned, MemoryKind::Mapped});
  });
}

gpurt_error gpurt_mem_alloc_async(void** pointer, size_t bytes, gpurt_stream* stream) {
  if (stream == nullptr) return allocateAs(__func__, MemoryKind::Device, pointer, bytes);
  return guarded(__func__, [&] {
    produce(pointer, "pointer", [&] { return allocateInOrder(findStream(stream), bytes); });
  });
}

gpurt_error gpurt_mem_free_async(void* pointer, gpurt_stream* stream) {
  return guarded(__func__, [&] {
    stream != nullptr ? releaseInOrder(findStream(stream), pointer) : release(pointer, {MemoryKind::Device});
  });
}

gpurt_error gpurt_mem_pin(void* pointer, size_t bytes) {
  return guarded(__func__, [&] { pinInPlace(pointer, bytes); });
}

gpurt_error gpurt_mem_unpin(void* pointer) {
  return guarded(__func__, [&] { release(pointer, {MemoryKind::Registered}); });
}

gpurt_error gpurt_mem_set_label(const void* pointer, const char* label) {
  return guarded(__func__, [&] { labelAllocation(pointer, &required(label, "label")); });
}

gpurt_error gpurt_mem_prefetch(const void* pointer, size_t bytes, int device, gpurt_stream* stream) {
  return guarded(__func__, [&] { prefetch(pointer, bytes, device, stream); });
}

gpurt_error gpurt_mem_cache_get_stats(gpurt_mem_cache_stats* stats) {
  return guarded(__func__, [&] { writeSized(stats, "stats", cacheStats()); });
}

gpurt_error gpurt_mem_cache_set_limit(size_t bytes) {
  return guarded(__func__, [&] { setCacheLimit(bytes); });
}

gpurt_error gpurt_mem_cache_trim() {
  return guarded(__func__, [] {
    if (startedBackend() == nullptr) return;
    dropUnusedPrograms();
    trimCache();
    collectTuningTrials(backend());
    destroyIdleStagingStreams(backend());
  });
}

gpurt_error gpurt_memcpy(void* dst, const void* src, size_t bytes, gpurt_memcpy_kind kind) {
  return guarded(__func__, [&] { copyRows(Rows::flat(dst, src, bytes), kind, nullptr); });
}

gpurt_error gpurt_memcpy_async(void* dst, const void* src, size_t bytes, gpurt_memcpy_kind kind,
                               gpurt_stream* stream) {
  return guarded(__func__, [&] { copyRows(Rows::flat(dst, src, bytes), kind, stream); });
}

gpurt_error gpurt_memcpy_2d(void* dst, size_t dst_pitch, const void* src, size_t src_pitch, size_t width,
                            size_t rows, gpurt_memcpy_kind kind) {
  return guarded(__func__, [&] { copyRows({dst, dst_pitch, src, src_pitch, width, rows}, kind, nullptr); });
}

gpurt_error gpurt_memcpy_2d_async(void* dst, size_t dst_pitch, const void* src, size_t src_pitch,
                                  size_t width, size_t rows, gpurt_memcpy_kind kind, gpurt_stream* stream) {
  return guarded(__func__, [&] { copyRows({dst, dst_pitch, src, src_pitch, width, rows}, kind, stream); });
}

gpurt_error gpurt_mem_fill(void* dst, int value, size_t bytes) {
  return guarded(__func__, [&] { fillBytes(dst, value, bytes, nullptr); });
}

gpurt_error gpurt_mem_fill_async(void* dst, int value, size_t bytes, gpurt_stream* stream) {
  return guarded(__func__, [&] { fillBytes(dst, value, bytes, stream); });
}

gpurt_error gpurt_abi_store(void* dst, const void* src, size_t bytes) {
  return guarded("", [&] { storeBytes(dst, src, bytes); });
}
