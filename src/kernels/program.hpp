// Kernels' code on a device. It stays loaded, and serves later requests, until it is dropped.
#pragma once

#include <array>
#include <memory>
#include <string>
#include <vector>

#include "backends/backend.hpp"
#include "kernels/linked.hpp"
#include "kernels/signature.hpp"
#include "kernels/unit.hpp"
#include "kernels/variables.hpp"

namespace gpurt::core {

struct LoadedFunction {
  bool has(Uses wanted) const noexcept { return (uses & wanted) == wanted; }

  detail::Signature signature;
  Uses uses;
  // An element's own address also names the use to the table of call sites.
  std::array<EntryPoints<void*>, UseCount> entryPoints;
  std::vector<VariableCopy*> variables;
};

// The result keeps its code loaded. Releasing it never waits or unloads, so any thread may do that anywhere.
std::shared_ptr<const LoadedFunction> loadFunction(const Request& request, Uses wanted, Backend& backend,
                                                   int device);
std::shared_ptr<const LoadedFunction> loadFunction(const LinkedKernel& kernel, Backend& backend, int device);
void precompile(const Request& request, const std::string& architecture);
// Waits for the devices, which may still be running the code.
void dropUnusedPrograms();

}  // namespace gpurt::core
