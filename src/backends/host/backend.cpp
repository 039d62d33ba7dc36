// The CPU as a device: its memory is ordinary memory, and its streams run their work at once.
#include "backends/backend.hpp"

#include <sys/utsname.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <string>

#include "backends/host/loop.hpp"
#include "backends/host/threads.hpp"
#include "base/process.hpp"
#include "base/shared_library.hpp"

namespace gpurt::core {
namespace {

using Clock = std::chrono::steady_clock;

// The value after "key : " in one of the kernel's reports, or "".
std::string reportedValue(const char* path, const std::string& key) {
  std::ifstream report(path);
  for (std::string line; std::getline(report, line);) {
    if (line.rfind(key, 0) != 0) continue;
    const std::size_t value = line.find_first_not_of(" \t:", key.size());
    if (value != std::string::npos) return line.substr(value);
  }
  return "";
}

std::size_t pagesToBytes(int query) {
  return static_cast<std::size_t>(sysconf(query)) * static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
}

class HostDevices final : public Devices {
 public:
  void requireUsable() const override {}
  bool abandoned() const noexcept override { return false; }
  [[noreturn]] void failWithStatus(int status, const char* call) override {
    fail(GPURT_ERROR_SYSTEM, "%s gave error %d", call, status);
  }

  int count() const noexcept override { return 1; }
  int gpuCount() const noexcept override { return 0; }
  int current() override { return 0; }
  void makeCurrent(int /*device*/) override {}
  int enter(int /*device*/) override { return NothingToRestore; }
  void leave(int /*device*/, int /*restore*/) noexcept override {}
  void synchronize() override {}

  gpurt_device_properties describe(int /*device*/) override {
    gpurt_device_properties cpu{};
    cpu.multiprocessors = threadLimit();
    cpu.threads_per_multiprocessor = 1;
    cpu.warp_size = 1;
    cpu.total_bytes = pagesToBytes(_SC_PHYS_PAGES);
    const std::string model = reportedValue("/proc/cpuinfo", "model name");
    std::snprintf(cpu.name, sizeof cpu.name, "%s", model.empty() ? "CPU" : model.c_str());
    utsname system{};
    uname(&system);
    std::snprintf(cpu.architecture, sizeof cpu.architecture, "%.63s", system.machine);
    return cpu;
  }

  std::size_t freeBytes() override {
    const std::size_t kibibytes =
        std::strtoull(reportedValue("/proc/meminfo", "MemAvailable").c_str(), nullptr, 10);
    return kibibytes != 0 ? kibibytes * 1024 : pagesToBytes(_SC_AVPHYS_PAGES);
  }
};

class HostMemory final : public Memory {
 public:
  void* allocate(MemoryKind /*kind*/, std::size_t bytes) override {
    void* pointer = nullptr;
    if (posix_memalign(&pointer, BaseAlignment, alignedUp(bytes)) != 0) {
      fail(GPURT_ERROR_OUT_OF_MEMORY, "the system refused the memory");
    }
    return pointer;
  }

  void release(MemoryKind /*kind*/, void* pointer) override { std::free(pointer); }
  void pin(void* /*pointer*/, std::size_t /*bytes*/) override {}
  void unpin(void* /*pointer*/) override {}
  Location locate(const void* /*pointer*/) override { return {}; }
  bool isAcrossBus() const noexcept override { return false; }
  std::size_t defaultCacheBytes(int /*device*/) override { return HostSideCacheBytes; }
};

class HostStreams final : public Streams {
 public:
  void* create(StreamOrder /*order*/) override { return nullptr; }
  void destroy(void* /*stream*/) override {}

  StreamIdentity identify(void* stream) override {
    if (stream != nullptr) {
      fail(GPURT_ERROR_INVALID_VALUE, "the host back end is running, and it cannot use a GPU's stream");
    }
    return {ImmediateStream, true, false};
  }

  void synchronize(void* /*stream*/) override {}
  bool isDone(void* /*stream*/) override { return true; }

  void* createEvent() override { return new Event(); }
  void destroyEvent(void* event) override { delete static_cast<Event*>(event); }
  void recordEvent(void* event, void* /*stream*/) override { *static_cast<Event*>(event) = Clock::now(); }
  void waitForEvent(void* /*stream*/, void* /*event*/) override {}
  void synchronizeEvent(void* /*event*/) override {}
  bool isEventDone(void* /*event*/) override { return true; }

  double secondsBetween(void* start, void* stop) override {
    return std::chrono::duration<double>(static_cast<Event*>(stop)->load() -
                                         static_cast<Event*>(start)->load())
        .count();
  }

 private:
  using Event = std::atomic<Clock::time_point>;
};

class HostWork final : public Work {
 public:
  Progress runLoop(const Loop& loop, const LoopTarget& /*target*/) override {
    runOnHost(loop);
    return Progress::Finished;
  }

  void copy(const Rows& rows, void* /*stream*/) override {
    char* dst = static_cast<char*>(rows.dst);
    const char* src = static_cast<const char*>(rows.src);
    if (rows.count == 1) {
      inSlices(rows.width, rows.width, [&](std::size_t begin, std::size_t end) {
        std::memcpy(dst + begin, src + begin, end - begin);
      });
      return;
    }
    inSlices(rows.count, rows.count * rows.width, [&](std::size_t begin, std::size_t end) {
      for (std::size_t row = begin; row < end; ++row) {
        std::memcpy(dst + row * rows.dstPitch, src + row * rows.srcPitch, rows.width);
      }
    });
  }

  void fill(const Fill& fill, void* /*stream*/) override {
    inSlices(fill.bytes, fill.bytes, [&](std::size_t begin, std::size_t end) {
      std::memset(static_cast<char*>(fill.dst) + begin, fill.value, end - begin);
    });
  }

  void prefetch(const Prefetch& /*prefetch*/, void* /*stream*/) override {}
  bool runsAnyCompilersLoops() const noexcept override { return true; }
  bool usesLaunchSettings() const noexcept override { return false; }

 private:
  // Below this, gathering the threads costs more than one of them takes.
  static constexpr std::size_t ParallelBytes = Mebibyte;

  template <class Slice>
  static void inSlices(std::size_t count, std::size_t totalBytes, const Slice& slice) {
    if (totalBytes < ParallelBytes) return slice(0, count);
    runOnThreads(threadsFor(nanosToMove(totalBytes)), [&](int index, int size) {
      slice(shareStart(count, index, size), shareStart(count, index + 1, size));
    });
  }
};

class HostModules final : public Modules {
 public:
  std::string architecture(int /*device*/) override { return "host"; }
  void* load(const std::string& image) override { return loadFromMemory(image); }
  void unload(void* module) override { dlclose(module); }

  void* findFunction(void* module, const char* name) override {
    void* address = dlsym(module, name);
    if (address == nullptr) fail(GPURT_ERROR_SYSTEM, "the compiled kernel lacks %s", name);
    return address;
  }

  void readConstant(void* module, const char* name, void* value, std::size_t bytes) override {
    std::memcpy(value, findFunction(module, name), bytes);
  }

  void* findVariable(void* module, const char* name) override { return findFunction(module, name); }

  void writeVariable(void* variable, const void* value, std::size_t bytes) override {
    std::memcpy(variable, value, bytes);
  }

  void inspect(void* /*function*/, gpurt_abi_kernel_traits& /*traits*/) override { refuse(); }
  void launch(void* /*function*/, const Grid& /*grid*/, void** /*arguments*/,
              const gpurt_abi_launch& /*part*/) override {
    refuse();
  }

 private:
  [[noreturn]] static void refuse() {
    fail(GPURT_ERROR_NOT_SUPPORTED, "the host back end has no GPU kernels");
  }
};

struct Parts {
  HostDevices devices;
  HostMemory memory;
  HostStreams streams;
  HostWork work;
  HostModules modules;
  Backend backend{GPURT_ABI_HOST, devices, memory, streams, work, modules};
};

}  // namespace

Backend& hostBackend() { return immortal<Parts>().backend; }

}  // namespace gpurt::core
