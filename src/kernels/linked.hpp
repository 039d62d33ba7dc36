// The kernels that gpurt-kernels has compiled into the application. Its objects announce them as they load.
#pragma once

#include <gpurt/abi.h>

#include <optional>
#include <string>

#include "kernels/plan.hpp"

namespace gpurt::core {

// What it points to lasts as long as the process.
struct LinkedKernel {
  const gpurt_abi_kernel_unit* unit;
  const gpurt_abi_linked_kernel* described;
  bool checksBounds;
};

void addLinkedUnit(const gpurt_abi_kernel_unit& unit);

LinkedKernel findLinkedKernel(const char* name, bool checkBounds);
// One of the library's own, if some object holds it for this architecture.
std::optional<LinkedKernel> findLibraryKernel(const char* name, const std::string& architecture);

// The best code that a device runs. Without any, it fails with the option to add.
const gpurt_abi_code& codeFor(const LinkedKernel& kernel, const std::string& architecture);
Plan planOf(const gpurt_abi_kernel_unit& unit);
bool isFortran(const gpurt_abi_kernel_unit& unit) noexcept;
void* addressOf(const gpurt_abi_symbol* symbols, const char* name);

}  // namespace gpurt::core
