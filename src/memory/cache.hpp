// The cache of freed blocks, as applications see it.
#pragma once

#include <cstddef>

#include "backends/backend.hpp"

namespace gpurt::core {

gpurt_mem_cache_stats cacheStats();
std::size_t pinnedCacheLimit(Backend& running);
// These two wait for the devices in use.
void setCacheLimit(std::size_t bytes);
void trimCache(Backend& running);

}  // namespace gpurt::core
