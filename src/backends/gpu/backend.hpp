// The back end for CUDA and HIP, written once over a Vendor.
#pragma once

#include "backends/backend.hpp"
#include "backends/gpu/devices.hpp"
#include "backends/gpu/graphs.hpp"
#include "backends/gpu/memory.hpp"
#include "backends/gpu/modules.hpp"
#include "backends/gpu/streams.hpp"
#include "backends/gpu/work.hpp"
#include "base/process.hpp"

namespace gpurt::core {

template <class Vendor>
Backend& gpuBackend() {
  struct Parts {
    GpuDevices<Vendor> devices;
    GpuMemory<Vendor> memory{devices};
    GpuStreams<Vendor> streams{devices};
    GpuWork<Vendor> work{devices, streams};
    GpuModules<Vendor> modules{devices, streams};
    GpuGraphs<Vendor> graphs{devices};
    Backend backend{Vendor::Id, devices, memory, streams, work, modules, &graphs};
  };
  return immortal<Parts>().backend;
}

}  // namespace gpurt::core
