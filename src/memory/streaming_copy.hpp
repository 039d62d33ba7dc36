#pragma once

#include <cstddef>

namespace gpurt::core {

// memcpy for a piece of a large transfer. It writes past the cache, which spares reading the destination
// first and spares the device from fetching it out of a core's cache. The C library does so only for far
// larger sizes.
void streamingCopy(void* dst, const void* src, std::size_t bytes) noexcept;

}  // namespace gpurt::core
