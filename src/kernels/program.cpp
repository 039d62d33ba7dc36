#include "kernels/program.hpp"

#include <unistd.h>

#include <cstring>
#include <map>
#include <utility>
#include <vector>

#include "backends/choice.hpp"
#include "base/process.hpp"
#include "kernels/builds.hpp"
#include "loops/index_faults.hpp"

namespace gpurt::core {
namespace {

constexpr std::size_t MostKeptPrograms = 256;

// The result of one compilation, loaded on the current device.
class Program {
 public:
  Program(Backend& backend, int device, const Plan& plan, const Code& code, bool checksBounds)
      : backend_(backend), device_(device), warning_(code.warning) {
    load(code.image, [&] {
      findFunctions(plan);
      if (checksBounds) watchBounds();
    });
  }

  Program(Backend& backend, int device, const gpurt_abi_kernel_unit& unit, const gpurt_abi_code& code)
      : backend_(backend), device_(device) {
    std::string image;
    if (backend.id == GPURT_ABI_HOST) {
      linked_ = static_cast<const gpurt_abi_symbol*>(code.image);
    } else {
      image.assign(static_cast<const char*>(code.image), code.bytes);
    }
    load(image, [&] {
      findFunctions(planOf(unit));
      if (code.checks_bounds != 0 && !isFortran(unit)) watchBounds();
      // The CPU's usual code reads the program's own variables.
      if (linked_ == nullptr || code.checks_bounds != 0) findVariables(unit);
    });
  }

  ~Program() { unload(); }
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;

  const LoadedFunction& function(const std::string& name) const { return functions_.at(name); }
  const std::string& warning() const noexcept { return warning_; }

 private:
  template <class Prepare>
  void load(const std::string& image, const Prepare& prepare) {
    if (linked_ == nullptr) module_ = backend_.modules.load(image);
    try {
      prepare();
    } catch (...) {
      unload();
      throw;
    }
  }

  void findFunctions(const Plan& plan) {
    std::vector<detail::Signature> signatures(plan.functions.size());
    const std::size_t bytes = signatures.size() * sizeof(detail::Signature);
    if (linked_ != nullptr) {
      std::memcpy(signatures.data(), addressOf(linked_, SignaturesSymbol), bytes);
    } else {
      backend_.modules.readConstant(module_, SignaturesSymbol, signatures.data(), bytes);
    }
    for (std::size_t number = 0; number < signatures.size(); ++number) {
      LoadedFunction& function = functions_[plan.functions[number].name];
      function = {signatures[number], plan.functions[number].uses, {}, {}};
      for (Use use = 0; use < UseCount; ++use) {
        if (!function.has(bitOf(use))) continue;
        const auto symbols = symbolsOf(plan, number, use, backend_.id == GPURT_ABI_HOST);
        function.entryPoints[use] = {find(symbols.main), find(symbols.wide), find(symbols.partials)};
      }
    }
  }

  void findVariables(const gpurt_abi_kernel_unit& unit) {
    for (const gpurt_abi_linked_kernel* kernel = unit.kernels; kernel->name != nullptr; ++kernel) {
      for (const gpurt_abi_variable* read = kernel->variables; read->name != nullptr; ++read) {
        void* const copy =
            linked_ != nullptr ? read->checked_copy : backend_.modules.findVariable(module_, read->symbol);
        VariableCopy& known = variables_.try_emplace(copy, VariableCopy{read, copy, {}}).first->second;
        functions_.at(kernel->name).variables.push_back(&known);
      }
    }
  }

  // Tells the code where to report an index that it refuses.
  void watchBounds() const {
    void* const entry = find(WatchBoundsSymbol);
    if (backend_.id == GPURT_ABI_HOST)
      return reinterpret_cast<void (*)(decltype(&abortAtIndexFault))>(entry)(abortAtIndexFault);
    gpurt_abi_index_fault* mailbox = indexMailbox(backend_);
    void* arguments[] = {static_cast<void*>(&mailbox)};
    const PrivateStream own(backend_.streams);
    gpurt_abi_launch launch{};
    launch.native_stream = own.native();
    backend_.modules.launch(entry, {1, 1, 1, 1}, arguments, launch);
    backend_.streams.synchronize(own.native());
  }

  void* find(const std::string& symbol) const {
    if (symbol.empty()) return nullptr;
    return linked_ != nullptr ? addressOf(linked_, symbol.c_str())
                              : backend_.modules.findFunction(module_, symbol.c_str());
  }

  void unload() noexcept {
    if (module_ == nullptr || backendAbandoned()) return;
    attempt([&] {
      const DeviceScope scope(backend_.devices, device_);
      backend_.devices.synchronize();
      backend_.modules.unload(module_);
    });
  }

  Backend& backend_;
  int device_;
  std::string warning_;
  void* module_ = nullptr;
  const gpurt_abi_symbol* linked_ = nullptr;  // the CPU's code in the application, which needs no module
  std::map<std::string, LoadedFunction> functions_;
  std::map<void*, VariableCopy> variables_;
};

// By device and key. Those that have no key are here too, so that nothing but dropUnusedPrograms unloads one.
using Programs = std::multimap<std::pair<int, std::string>, std::shared_ptr<const Program>>;

// Threads that want one source take turns, so that all but the first find its code. A child of fork has
// another process number, and so does not wait for threads that it lacks.
class Turn {
 public:
  explicit Turn(const Request& request) : mutex_(mutexOf(request)), lock_(*mutex_) {}

 private:
  using Mutexes = std::map<std::pair<pid_t, std::string>, std::weak_ptr<std::mutex>>;

  static std::shared_ptr<std::mutex> mutexOf(const Request& request) {
    auto fresh = std::make_shared<std::mutex>();
    if (request.hasHiddenInputs()) return fresh;
    const Lock lock(Mutex::Programs);
    Mutexes& mutexes = immortal<Mutexes>();
    for (auto next = mutexes.begin(); next != mutexes.end();)
      next = next->second.expired() ? mutexes.erase(next) : ++next;
    std::weak_ptr<std::mutex>& known =
        mutexes[{getpid(), request.options.directives + request.source.asWritten}];
    if (std::shared_ptr<std::mutex> held = known.lock()) return held;
    known = fresh;
    return fresh;
  }

  std::shared_ptr<std::mutex> mutex_;
  std::lock_guard<std::mutex> lock_;
};

std::shared_ptr<const Program> findLoaded(const Builder& builder, int device) {
  const Lock lock(Mutex::Programs);
  const Programs& programs = immortal<Programs>();
  for (const Build& build : builder.candidates()) {
    const auto found = programs.find({device, build.key});
    if (found != programs.end()) return found->second;
  }
  return nullptr;
}

bool isCrowded() {
  const Lock lock(Mutex::Programs);
  return immortal<Programs>().size() >= MostKeptPrograms;
}

std::shared_ptr<const Program> load(const Builder& builder, bool checksBounds, Backend& backend, int device) {
  if (isCrowded()) dropUnusedPrograms();
  const DeviceScope scope(backend.devices, device);
  const RelaxedCaptureScope relaxed(backend.streams);
  std::shared_ptr<const Program> program;
  const auto keep = [&](const Build& build, const Code& code) {
    program = std::make_shared<const Program>(backend, device, build.plan, code, checksBounds);
    const Lock lock(Mutex::Programs);
    immortal<Programs>().insert({{device, build.key}, program});
  };
  for (const Build& build : builder.candidates()) {
    const std::optional<Code> code = cachedCode(build);
    // One from a machine with newer libraries may not load here, and is then a miss.
    if (code && attempt([&] { keep(build, *code); })) return program;
  }
  const auto [build, code] = builder.compile();
  keep(build, code);
  return program;
}

}  // namespace

std::shared_ptr<const LoadedFunction> loadFunction(const Request& request, Uses wanted, Backend& backend,
                                                   int device) {
  const Builder builder(request, backend.modules.architecture(device), wanted);
  std::shared_ptr<const Program> program = findLoaded(builder, device);
  if (!program) {
    const Turn turn(request);
    program = findLoaded(builder, device);
    if (!program) program = load(builder, request.checksBounds, backend, device);
  }
  warnAbout(request, program->warning());
  return {program, &program->function(request.name)};
}

std::shared_ptr<const LoadedFunction> loadFunction(const LinkedKernel& kernel, Backend& backend, int device) {
  const std::string architecture = backend.modules.architecture(device);
  const gpurt_abi_code& code = codeFor(kernel, architecture);
  // The CPU's devices share their code, and so its variables.
  const Programs::key_type key{backend.id == GPURT_ABI_HOST ? 0 : device,
                               format("linked at %p", static_cast<const void*>(&code))};
  const auto findOrKeep = [&](const std::shared_ptr<const Program>& fresh) {
    const Lock lock(Mutex::Programs);
    Programs& programs = immortal<Programs>();
    const auto found = programs.find(key);
    if (found != programs.end()) return found->second;
    if (fresh) programs.insert({key, fresh});
    return fresh;
  };
  std::shared_ptr<const Program> program = findOrKeep(nullptr);
  if (!program) {
    const DeviceScope scope(backend.devices, device);
    const RelaxedCaptureScope relaxed(backend.streams);
    program = findOrKeep(std::make_shared<const Program>(backend, device, *kernel.unit, code));
  }
  return {program, &program->function(kernel.described->name)};
}

void precompile(const Request& request, const std::string& architecture) {
  const Turn turn(request);
  warnAbout(request, Builder(request, architecture, AllUses).precompile().warning);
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
