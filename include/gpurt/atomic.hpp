/// \file
/// Atomic updates for functors, on 32- and 64-bit integers and floats in device-accessible memory.
///
/// Each returns the old value. They have relaxed memory order and device scope: they are atomic among the
/// threads of one device. Floating-point additions happen in no fixed order; for a reproducible sum, use
/// parallelSum().
#pragma once

#include <gpurt/detail/portable/atomic.hpp>
