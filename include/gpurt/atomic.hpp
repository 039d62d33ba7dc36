/// \file
/// Atomic updates for functors, on 32- and 64-bit integers and floats in device memory.
///
/// Each returns the value that was there before. They order nothing else, and are atomic among the threads of
/// one device. Floating-point additions happen in no fixed order; parallelSum() is the reproducible way.
#pragma once

#include <gpurt/detail/portable/atomic.hpp>
