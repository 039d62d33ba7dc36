#include "kernels/program.hpp"

#include <map>
#include <utility>

#include "backends/choice.hpp"
#include "base/process.hpp"
#include "kernels/compiler.hpp"
#include "kernels/disk_cache.hpp"

namespace gpurt::core {
namespace {

constexpr std::size_t MostKeptPrograms = 256;

using Programs = std::map<std::pair<int, std::string>, std::shared_ptr<const Program>>;

Compiler compilerFor(const std::string& architecture) {
  if (architecture == "host") return hostCompiler();
  if (architecture.rfind("sm_", 0) == 0) return nvidiaCompiler(architecture);
  if (architecture.rfind("gfx", 0) == 0) return amdCompiler(architecture);
  fail(GPURT_ERROR_INVALID_VALUE, "the architecture is \"%s\"; name one as in sm_90, gfx90a or host",
       architecture.c_str());
}

struct Build {
  Build(const Request& request, const std::string& architecture)
      : compiler(compilerFor(architecture)), text(request.text()), options(request.options) {
    if (request.hasHiddenInputs()) return;
    key = std::to_string(GPURT_VERSION) + '\n' + compiler.identity + '\n';
    for (const std::string& option : options) key += option + ' ';
    key += '\n' + text;
  }

  std::optional<std::string> cached() const { return key.empty() ? std::nullopt : loadCached(key); }

  std::string compile() const {
    std::string image = compiler.compile(text, options);
    if (!key.empty()) storeCached(key, image);
    return image;
  }

  Compiler compiler;
  std::string text;
  std::vector<std::string> options;
  std::string key;  // empty if the result must not be cached
};

}  // namespace

Program::Program(Backend& backend, int device, const std::string& image)
    : backend_(backend), device_(device), module_(backend.modules.load(image)) {
  constexpr const char* Names[detail::EntryCount] = {
      "gpurt_loop1",       "gpurt_loop2",           "gpurt_loop3",         "gpurt_reduce_narrow",
      "gpurt_reduce_wide", "gpurt_reduce_partials", "gpurt_reduce_subtree"};
  try {
    backend.modules.readConstant(module_, "gpurt_signature", &signature_, sizeof signature_);
    for (unsigned entry = 0; entry < detail::EntryCount; ++entry) {
      if ((signature_.entries >> entry & 1U) != 0)
        functions_[entry] = backend.modules.findFunction(module_, Names[entry]);
    }
  } catch (...) {
    unload();
    throw;
  }
}

Program::~Program() { unload(); }

void Program::unload() noexcept {
  if (backendAbandoned()) return;
  attempt([&] {
    const DeviceScope scope(backend_.devices, device_);
    backend_.devices.synchronize();
    backend_.modules.unload(module_);
  });
}

std::shared_ptr<const Program> programFor(const Request& request, Backend& backend, int device) {
  const Build build(request, backend.modules.architecture(device));
  Programs& programs = immortal<Programs>();
  bool crowded = false;
  {
    const Lock lock(Mutex::Programs);
    const auto found = programs.find({device, build.key});
    if (found != programs.end()) return found->second;
    crowded = programs.size() >= MostKeptPrograms;
  }
  if (crowded) dropUnusedPrograms();
  const DeviceScope scope(backend.devices, device);
  std::shared_ptr<const Program> program;
  if (const std::optional<std::string> image = build.cached()) {
    // One from a machine with newer libraries may not load here, and is then a miss.
    attempt([&] { program = std::make_shared<const Program>(backend, device, *image); });
  }
  if (!program) program = std::make_shared<const Program>(backend, device, build.compile());
  if (build.key.empty()) return program;
  const Lock lock(Mutex::Programs);
  return programs.try_emplace({device, build.key}, program).first->second;
}

void precompile(const Request& request, const std::string& architecture) {
  const Build build(request, architecture);
  if (!build.cached()) build.compile();
}

void dropUnusedPrograms() {
  Programs unused;  // unloaded after the lock is released, since that waits
  const Lock lock(Mutex::Programs);
  Programs& programs = immortal<Programs>();
  for (auto next = programs.begin(); next != programs.end();) {
    const auto current = next++;
    if (current->second.use_count() == 1) unused.insert(programs.extract(current));
  }
}

}  // namespace gpurt::core
