// Batches behind their public handles, and the stack of those that a thread has open.
#pragma once

#include <gpurt/gpurt.h>

namespace gpurt::core {

gpurt_batch* createBatch();
void destroyBatch(const gpurt_batch* handle);
void beginBatch(const gpurt_batch* handle, const gpurt_stream* stream);
void endBatch(const gpurt_batch* handle);
// Also ends those that were left open inside it, and prints what fails.
void abandonBatch(const gpurt_batch* handle) noexcept;

// Refuses a stream that an open batch has.
void requireOutsideBatches(const gpurt_stream* stream);
// Destroys the graphs of every batch, except those that another thread has open.
void dropGraphs();

}  // namespace gpurt::core
