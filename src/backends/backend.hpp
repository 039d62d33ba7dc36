// The one interface between the runtime and a vendor, in a part for each concern. Arguments arrive checked,
// and failures are thrown.
#pragma once

#include <gpurt/abi.h>

#include "backends/interface/devices.hpp"
#include "backends/interface/graphs.hpp"
#include "backends/interface/memory.hpp"
#include "backends/interface/modules.hpp"
#include "backends/interface/streams.hpp"
#include "backends/interface/work.hpp"
#include "base/error.hpp"

namespace gpurt::core {

// The parts last as long as the process. A wrapper is another Backend with some of them replaced.
struct Backend {
  gpurt_abi_backend id;
  Devices& devices;
  Memory& memory;
  Streams& streams;
  Work& work;
  Modules& modules;
  Graphs* graphs = nullptr;  // the host has none
};

// Each starts its runtime on first success, and otherwise throws the reason why it cannot run.
Backend& hostBackend();
Backend& cudaBackend();
Backend& hipBackend();

}  // namespace gpurt::core
