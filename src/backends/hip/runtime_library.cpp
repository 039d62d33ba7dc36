#include "backends/hip/runtime_library.hpp"

#include <string>

#include "backends/device_files.hpp"
#include "base/rocm.hpp"

namespace gpurt::core {
namespace {

std::string runtimeName(int major) { return format("libamdhip64.so.%d", major); }

template <class Exists>
void refuseOtherMajors(int wanted, gpurt_error error, const Exists& exists) {
  for (int major = 4; major <= wanted + 4; ++major) {
    if (major != wanted && exists(runtimeName(major))) {
      fail(error, "the HIP runtime is %s, but libgpurt was built for HIP %d", runtimeName(major).c_str(),
           wanted);
    }
  }
}

// What is wrong with an installation that the loader does not know counts as having none, so that it cannot
// stop a program that would run on the CPU without it.
SharedLibrary openFromRocmFolder(int major) {
  const std::string path = findInRocm(runtimeName(major));
  if (path.empty()) return {};
  // The loader might know the one of an older ROCm.
  openRocmLibraryFor(path, "libhsa-runtime64.so.1");
  SharedLibrary runtime = openWithNeeds(path);
  if (!runtime)
    fail(GPURT_ERROR_NO_DRIVER, "%s does not load: %s", path.c_str(), runtime.whyNotOpen().c_str());
  // The runtime opens this one by its bare name as it starts.
  if (const std::string manager = comgrNamedBy(path); !manager.empty()) openRocmLibraryFor(path, manager);
  return runtime;
}

}  // namespace

SharedLibrary openHipRuntime(int major) {
  if (SharedLibrary loaded = SharedLibrary::ifLoaded(runtimeName(major))) return loaded;
  refuseOtherMajors(major, GPURT_ERROR_DRIVER_MISMATCH, SharedLibrary::ifLoaded);
  SharedLibrary usual = SharedLibrary::open(runtimeName(major));
  if (usual) return usual;
  const bool hasGpu = hasDeviceFile(GPURT_ABI_HIP);
  if (!usual.isBroken()) {
    if (SharedLibrary runtime = openFromRocmFolder(major)) return runtime;
  }
  if (hasGpu) refuseOtherMajors(major, GPURT_ERROR_DRIVER_MISMATCH, SharedLibrary::open);
  if (hasGpu && usual.isBroken())
    fail(GPURT_ERROR_DRIVER_MISMATCH, "the HIP runtime does not load: %s", usual.whyNotOpen().c_str());
  refuseOtherMajors(major, GPURT_ERROR_NO_DRIVER,
                    [](const std::string& name) { return !findInRocm(name).empty(); });
  fail(GPURT_ERROR_NO_DRIVER, "no HIP runtime was found (%s); install ROCm with HIP %d, or set ROCM_PATH",
       usual.whyNotOpen().c_str(), major);
}

}  // namespace gpurt::core
