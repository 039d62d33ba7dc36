// The scans of CUB or rocPRIM, under a GPU compiler.
#pragma once

#include <gpurt/detail/vendor_algorithm.hpp>

// Applications may have macros of names that the vendors use.
#include <gpurt/detail/hide_macros.hpp>
#if defined(__HIP__)
#include <iostream>  // rocPRIM 5 uses it without including it
#include <rocprim/device/device_scan.hpp>
#elif defined(__CUDACC__)
#include <cub/device/device_scan.cuh>
#include <cuda/std/functional>
#endif
#include <gpurt/detail/restore_macros.hpp>
