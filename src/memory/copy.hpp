// Copies, fills and prefetches, checked alike on every back end. A null stream means: wait.
#pragma once

#include <cstddef>

#include "backends/backend.hpp"

namespace gpurt::core {

void copyRows(const Rows& rows, gpurt_memcpy_kind kind, const gpurt_stream* stream);
// A copy that needs no back end to write the host resource's memory.
void storeBytes(void* dst, const void* src, std::size_t bytes);
void fillBytes(void* dst, int value, std::size_t bytes, const gpurt_stream* stream);
void prefetch(const void* pointer, std::size_t bytes, int device, const gpurt_stream* stream);

}  // namespace gpurt::core
