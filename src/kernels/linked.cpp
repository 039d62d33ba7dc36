#include "kernels/linked.hpp"

#include <strings.h>

#include <atomic>
#include <cstdlib>
#include <cstring>
#include <gpurt/detail/portable/box_grid.hpp>
#include <gpurt/detail/portable/reduce_tree.hpp>
#include <vector>

#include "backends/choice.hpp"
#include "base/error.hpp"
#include "base/process.hpp"
#include "base/shared_library.hpp"
#include "kernels/signature.hpp"
#include "kernels/tokens.hpp"

namespace gpurt::core {
namespace {

// Linked programs hold entry points that take these, under the names that symbolsOf() gives. If one changes,
// raise GPURT_ABI_KERNEL_FORMAT, and go on launching the older format as before.
static_assert(sizeof(detail::Signature) == 3264 && sizeof(detail::RangePart) == 24 &&
              sizeof(detail::BoxLaunch<3>) == 64 && sizeof(detail::BoxPoints<3>) == 80 &&
              sizeof(detail::ReductionPass) == 64 && sizeof(detail::TeamPart) == 40 &&
              detail::KernelBlockSize == 128 && detail::wideItemsOf(8) == 8);

struct LinkedUnits {
  std::vector<const gpurt_abi_kernel_unit*> each;
};

std::vector<const gpurt_abi_kernel_unit*> linkedUnits() {
  const Lock lock(Mutex::Programs);
  return immortal<LinkedUnits>().each;
}

bool isKnown(const gpurt_abi_kernel_unit& unit) noexcept { return unit.format == GPURT_ABI_KERNEL_FORMAT; }

std::vector<LinkedKernel> linkedKernels(bool ofLibrary) {
  std::vector<LinkedKernel> kernels;
  for (const gpurt_abi_kernel_unit* unit : linkedUnits()) {
    if (!isKnown(*unit) || ((unit->flags & GPURT_ABI_UNIT_OF_LIBRARY) != 0) != ofLibrary) continue;
    for (const gpurt_abi_linked_kernel* kernel = unit->kernels; kernel->name != nullptr; ++kernel)
      kernels.push_back({unit, kernel, false});
  }
  return kernels;
}

[[noreturn]] void refuseUnknownName(const char* name) {
  for (const gpurt_abi_kernel_unit* unit : linkedUnits()) {
    if (!isKnown(*unit)) {
      fail(GPURT_ERROR_NOT_SUPPORTED,
           "the program has an object from a newer gpurt-kernels, which may hold \"%s\"; install that "
           "release's libgpurt",
           name);
    }
  }
  std::string names;
  for (const LinkedKernel& kernel : linkedKernels(false))
    names.append(names.empty() ? "" : ", ").append(kernel.described->name);
  if (names.empty()) {
    fail(GPURT_ERROR_INVALID_VALUE,
         "the program has no kernel \"%s\", nor any other; link the object that gpurt-kernels makes. Name it "
         "on the linker's command line, since the linker leaves out such a member of a static library",
         name);
  }
  fail(
      GPURT_ERROR_INVALID_VALUE,
      "the program has no kernel \"%s\". In Fortran, a kernel is a bind(c) procedure whose first argument is "
      "an integer. In C++, a template or a function inside an #if needs gpurt-kernels --kernel=NAME. The "
      "kernels are: %s",
      name, names.c_str());
}

// 90 for sm_90, if `prefix` is "sm_". Otherwise 0.
long numberAfter(const char* prefix, const char* target) noexcept {
  return startsWith(target, prefix) ? std::strtol(target + std::strlen(prefix), nullptr, 10) : 0;
}

// Higher is better, and 0 does not run. NVIDIA's machine code runs on later devices of its major version, and
// PTX on all later ones.
long fitOf(const char* target, const std::string& architecture) {
  constexpr long MachineCode = 1L << 16;
  if (architecture == target) return 2 * MachineCode;
  const long device = numberAfter("sm_", architecture.c_str());
  const long machine = numberAfter("sm_", target);
  const long portable = numberAfter("compute_", target);
  if (machine != 0 && machine <= device && machine / 10 == device / 10) return MachineCode + machine;
  return portable <= device ? portable : 0;
}

const gpurt_abi_code* bestCode(const gpurt_abi_kernel_unit& unit, const std::string& architecture,
                               bool checksBounds) {
  const gpurt_abi_code* best = nullptr;
  long bestFit = 0;
  for (const gpurt_abi_code* code = unit.codes; code->target != nullptr; ++code) {
    const long fit = (code->checks_bounds != 0) == checksBounds ? fitOf(code->target, architecture) : 0;
    if (fit <= bestFit) continue;
    best = code;
    bestFit = fit;
  }
  return best;
}

bool checksBoundsHere(const gpurt_abi_kernel_unit& unit) {
  if (!isFortran(unit)) return bestCode(unit, "host", true) != nullptr;
  if (backend().id == GPURT_ABI_HOST) return true;
  static std::atomic<bool> told{false};
  if (!told.exchange(true))
    warn("the indices in Fortran kernels are checked only on the CPU; add GPURT_BACKEND=host for that");
  return false;
}

}  // namespace

void addLinkedUnit(const gpurt_abi_kernel_unit& unit) {
  keepLoaded(&unit);
  const Lock lock(Mutex::Programs);
  immortal<LinkedUnits>().each.push_back(&unit);
}

LinkedKernel findLinkedKernel(const char* name, bool checkBounds) {
  std::optional<LinkedKernel> found;
  for (const LinkedKernel& kernel : linkedKernels(false)) {
    if ((isFortran(*kernel.unit) ? strcasecmp : std::strcmp)(kernel.described->name, name) != 0) continue;
    if (found) {
      fail(
          GPURT_ERROR_INVALID_VALUE,
          "the program has two kernels \"%s\", from %s and from %s; rename one, or link its object only once",
          name, found->unit->files, kernel.unit->files);
    }
    found = kernel;
  }
  if (!found) refuseUnknownName(name);
  const bool alwaysChecks = bestCode(*found->unit, "host", false) == nullptr;
  found->checksBounds = alwaysChecks || (checkBounds && checksBoundsHere(*found->unit));
  return *found;
}

std::optional<LinkedKernel> findLibraryKernel(const char* name, const std::string& architecture) {
  for (const LinkedKernel& kernel : linkedKernels(true)) {
    if (std::strcmp(kernel.described->name, name) == 0 &&
        bestCode(*kernel.unit, architecture, false) != nullptr)
      return kernel;
  }
  return std::nullopt;
}

const gpurt_abi_code& codeFor(const LinkedKernel& kernel, const std::string& architecture) {
  if (const gpurt_abi_code* code = bestCode(*kernel.unit, architecture, kernel.checksBounds)) return *code;
  std::string targets;
  for (const gpurt_abi_code* code = kernel.unit->codes; code->target != nullptr; ++code) {
    if ((code->checks_bounds != 0) == kernel.checksBounds &&
        (startsWith(code->target, "sm_") || startsWith(code->target, "gfx")))
      targets.append(code->target).append(",");
  }
  fail(
      GPURT_ERROR_NO_CODE_FOR_DEVICE,
      "the kernel \"%s\" has no code for this GPU, which is %s; compile %s with gpurt-kernels --for=%s%s, or "
      "run on the CPU with GPURT_BACKEND=host",
      kernel.described->name, architecture.c_str(), kernel.unit->files, targets.c_str(),
      architecture.c_str());
}

Plan planOf(const gpurt_abi_kernel_unit& unit) {
  std::vector<std::string> names;
  for (const gpurt_abi_linked_kernel* kernel = unit.kernels; kernel->name != nullptr; ++kernel)
    names.emplace_back(kernel->name);
  return planForAllUses(names, !isFortran(unit), (unit.flags & GPURT_ABI_UNIT_TEAMS) != 0);
}

bool isFortran(const gpurt_abi_kernel_unit& unit) noexcept { return unit.kernels->parameters != nullptr; }

void* addressOf(const gpurt_abi_symbol* symbols, const char* name) {
  for (; symbols->name != nullptr; ++symbols) {
    if (std::strcmp(symbols->name, name) == 0) return const_cast<void*>(symbols->address);
  }
  fail(GPURT_ERROR_SYSTEM, "the linked kernels lack %s", name);
}

}  // namespace gpurt::core
