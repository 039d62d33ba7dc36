#include "algorithms/gpu_code.hpp"

#include <memory>
#include <optional>
#include <tuple>

#include "base/process.hpp"
#include "kernels/builds.hpp"
#include "kernels/disk_cache.hpp"
#include "kernels/unit.hpp"

namespace gpurt::core {
namespace {

std::string compile(const Variant& variant, const std::string& architecture) {
  const Compiler compiler = compilerFor(architecture);
  const Unit unit = unitOf(variant);
  const std::string key = format("%d %s %s %zu\n", GPURT_VERSION, compiler.identity.c_str(),
                                 architecture.c_str(), std::hash<std::string_view>()(preludeText())) +
                          unit.text;
  if (std::optional<std::string> image = loadCached(key)) return std::move(*image);
  const Output output = compiler.compile(unit);
  if (output.image.empty()) {
    fail(GPURT_ERROR_COMPILE_FAILED,
         "gpurt's own kernels do not compile for %s; is the compiler older than the GPU?\n%s",
         architecture.c_str(), output.log.c_str());
  }
  storeCached(key, output.image);
  return output.image;
}

// Under Mutex::Programs. Threads that race to load one may each leave a spare.
using Loaded = std::multimap<std::tuple<int, Algorithm, std::vector<std::string>>, std::unique_ptr<GpuCode>>;

}  // namespace

const GpuCode& GpuCode::of(const Variant& variant, Backend& backend, int device) {
  const Loaded::key_type key{device, variant.algorithm, variant.macros};
  {
    const Lock lock(Mutex::Programs);
    const auto found = immortal<Loaded>().find(key);
    if (found != immortal<Loaded>().end()) return *found->second;
  }
  auto code = std::make_unique<GpuCode>();
  const std::string image = compile(variant, backend.modules.architecture(device));
  const DeviceScope scope(backend.devices, device);
  const RelaxedCaptureScope relaxed(backend.streams);
  void* const module = backend.modules.load(image);
  for (const std::string& name : kernelsOf(variant))
    code->kernels_[name] = backend.modules.findFunction(module, name.c_str());
  const Lock lock(Mutex::Programs);
  return *immortal<Loaded>().emplace(key, std::move(code))->second;
}

}  // namespace gpurt::core
