// What the peers that stage transfers need of the CPU. It is compiled by the host's compiler, with OpenMP.
#pragma once

#include <cstddef>
#include <functional>

namespace bench {

int hostThreadCount();

// Calls work(0) to work(workers - 1), each on a thread of OpenMP's standing team.
void runOnHostThreads(int workers, const std::function<void(int)>& work);

// memcpy with stores that bypass the cache, and so do not read what they overwrite.
void copyPastCache(void* to, const void* from, std::size_t bytes);

// Overwrites an output on all threads, so that its check takes less time.
void spoilOnHost(void* data, std::size_t bytes);

}  // namespace bench
