#include "backends/choice.hpp"

#include <atomic>
#include <optional>
#include <string>

#include "backends/device_files.hpp"
#include "backends/loop_compilers.hpp"
#include "base/environment.hpp"
#include "base/process.hpp"

namespace gpurt::core {
namespace {

struct Choice {
  std::optional<Failure> failure;
  const char* name = "none";
  // Settled before `started` is set, and read without the lock afterwards.
  bool automatic = false;
  LoopCompilers compilers;
};

std::atomic<Backend*> started{nullptr};
std::atomic<BackendWrapper> wrapper{nullptr};

// Nothing stands for auto.
std::optional<gpurt_abi_backend> parseName(const std::string& text, const char* source) {
  const std::string name = asciiLowerCase(text);
  if (name.empty() || name == "auto") return std::nullopt;
  for (const gpurt_abi_backend id : {GPURT_ABI_CUDA, GPURT_ABI_HIP, GPURT_ABI_HOST}) {
    if (name == backendName(id)) return id;
  }
  fail(GPURT_ERROR_INVALID_VALUE, "%s is \"%s\"; the valid names are auto, cuda, hip and host", source,
       text.c_str());
}

Backend& start(gpurt_abi_backend id) {
  if (id == GPURT_ABI_HOST) return hostBackend();
  requireGpuUsable();
  return id == GPURT_ABI_CUDA ? cudaBackend() : hipBackend();
}

Backend& startByName(gpurt_abi_backend id, Choice& choice) {
  choice.name = backendName(id);
  try {
    return start(id);
  } catch (const Failure& failure) {
    fail(failure.code(), "the %s back end was asked for, but %s", choice.name, failure.what());
  }
}

Backend& startAutomatically(Choice& choice) {
  choice.compilers = LoopCompilers::inProcess();
  const bool hasLoops = choice.compilers.any();
  std::optional<Failure> brokenGpu;
  std::string reasons;
  for (const gpurt_abi_backend id : {GPURT_ABI_CUDA, GPURT_ABI_HIP}) {
    if (hasLoops && !choice.compilers.has(id)) continue;
    try {
      return start(id);
    } catch (const Failure& failure) {
      const bool absent = failure.code() == GPURT_ERROR_NO_DRIVER ||
                          failure.code() == GPURT_ERROR_NO_DEVICE ||
                          (failure.code() == GPURT_ERROR_BACKEND_NOT_BUILT && !hasLoops);
      if (absent) {
        // Only a warning, since many a laptop has a GPU for its display and nothing to compute on it with.
        std::string reason = describeUnusableGpu(id, failure);
        if (reason.empty() && hasLoops) reason = failure.what();
        if (!reason.empty()) reasons += (reasons.empty() ? "" : "; ") + reason;
      } else if (!brokenGpu) {
        brokenGpu = failure;
        choice.name = backendName(id);
      }
    }
  }
  if (brokenGpu) throw Failure(*brokenGpu);
  if (!reasons.empty()) {
    warn("running on the CPU: %s. Set GPURT_BACKEND=host to choose that silently.", reasons.c_str());
  }
  return hostBackend();
}

template <class Start>
void settle(Choice& choice, const Start& startChosen) {
  try {
    Backend& bare = startChosen();
    Backend& chosen = wrapper != nullptr ? wrapper.load()(bare) : bare;
    choice.name = backendName(chosen.id);
    choice.failure.reset();
    started.store(&chosen, std::memory_order_release);
  } catch (const Failure& failure) {
    choice.failure = failure;
  }
}

void chooseIfOpen(Choice& choice) {
  if (startedBackend() != nullptr || choice.failure) return;
  settle(choice, [&]() -> Backend& {
    const std::optional<gpurt_abi_backend> named =
        parseName(environmentText("GPURT_BACKEND"), "GPURT_BACKEND");
    if (named) return startByName(*named, choice);
    Backend& chosen = startAutomatically(choice);
    choice.automatic = true;
    return chosen;
  });
}

__attribute__((noinline)) Backend& choose() {
  const ChoiceLock lock;
  Choice& choice = immortal<Choice>();
  chooseIfOpen(choice);
  if (choice.failure) throw Failure(*choice.failure);
  return *startedBackend();
}

}  // namespace

void wrapChosenBackend(BackendWrapper wrap) noexcept { wrapper = wrap; }

Backend* startedBackend() noexcept { return started.load(std::memory_order_acquire); }

Backend& backend() {
  Backend* running = startedBackend();
  if (running == nullptr) running = &choose();
  running->devices.requireUsable();
  return *running;
}

bool backendAbandoned() noexcept {
  const Backend* running = startedBackend();
  return running != nullptr && running->devices.abandoned();
}

void selectBackend(const char* name) {
  const std::optional<gpurt_abi_backend> named = parseName(&required(name, "name"), "the name");
  const ChoiceLock lock;
  Choice& choice = immortal<Choice>();
  if (!named) return choice.failure.reset();
  if (const Backend* running = startedBackend()) {
    if (running->id == *named) return;
    fail(GPURT_ERROR_INVALID_VALUE,
         "the %s back end is already in use; select %s before any other gpurt call", choice.name,
         backendName(*named));
  }
  settle(choice, [&]() -> Backend& { return startByName(*named, choice); });
  if (choice.failure) throw Failure(*choice.failure);
}

void probeBackend(const char* name) {
  const std::optional<gpurt_abi_backend> named = parseName(&required(name, "name"), "the name");
  const ChoiceLock lock;
  start(named.value_or(GPURT_ABI_HOST));
}

const char* chosenBackendName() {
  const ChoiceLock lock;
  Choice& choice = immortal<Choice>();
  chooseIfOpen(choice);
  return choice.name;
}

const char* backendName(gpurt_abi_backend id) noexcept {
  if (id == GPURT_ABI_HOST) return "host";
  return id == GPURT_ABI_CUDA ? "cuda" : "hip";
}

void admitForeignLoop(gpurt_abi_backend compiledFor, const Backend& running) {
  const auto compiler = [](gpurt_abi_backend id) {
    if (id == GPURT_ABI_HOST) return "a host compiler";
    return id == GPURT_ABI_CUDA ? "nvcc" : "hipcc";
  };
  static std::atomic<bool> warned{false};
  const Choice& choice = immortal<Choice>();
  if (choice.automatic && !choice.compilers.has(compiledFor) && !warned.load() && !warned.exchange(true)) {
    warn(
        "a loop compiled by %s was loaded after the %s back end had been chosen. Load its plugin earlier, "
        "or set GPURT_BACKEND.",
        compiler(compiledFor), backendName(running.id));
  }
  if (!running.work.runsAnyCompilersLoops()) {
    fail(GPURT_ERROR_WRONG_COMPILER,
         "the loop was compiled by %s, but the %s back end is running; compile it with %s, or set "
         "GPURT_BACKEND=host",
         compiler(compiledFor), backendName(running.id), compiler(running.id));
  }
}

}  // namespace gpurt::core
