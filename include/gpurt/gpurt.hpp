/// \file
/// The core of gpurt: the runtime, memory, streams, batches, atomics, parallelFor() and transform(). Arrays,
/// algorithms, teams, the scatter-add, and random and complex numbers have their own headers.
#pragma once

#include <gpurt/atomic.hpp>
#include <gpurt/batch.hpp>
#include <gpurt/box.hpp>
#include <gpurt/buffer.hpp>
#include <gpurt/memory_resource.hpp>
#include <gpurt/parallel_for.hpp>
#include <gpurt/pod_span.hpp>
#include <gpurt/pod_vector.hpp>
#include <gpurt/pool.hpp>
#include <gpurt/runtime.hpp>
#include <gpurt/stream.hpp>
#include <gpurt/transform.hpp>
