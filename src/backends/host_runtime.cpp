// The CPU as a device: its memory is ordinary memory, and its streams run their work at once.
#include <sys/utsname.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <string>

#include "backends/backend.hpp"
#include "backends/shared_library.hpp"
#include "checked/checked.hpp"
#include "checked/guarded_memory.hpp"
#include "process.hpp"
#include "team.hpp"

namespace gpurt::core {
namespace {

using Clock = std::chrono::steady_clock;

// Below this, starting the team costs more than one thread takes.
constexpr std::size_t ParallelBytes = std::size_t{1} << 20;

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

template <class Work>
void inSlices(std::size_t count, std::size_t totalBytes, const Work& work) {
  const DeviceAccess access;
  if (totalBytes < ParallelBytes) return work(0, count);
  runInEqualShares(count, work);
}

class HostBackend final : public Backend {
 public:
  HostBackend() : Backend(GPURT_ABI_HOST) {}

  int deviceCount() const noexcept override { return 1; }
  int currentDevice() override { return 0; }
  void setDevice(int /*device*/) override {}
  int enterDevice(int /*device*/) override { return NothingToRestore; }
  void leaveDevice(int /*device*/, int /*restore*/) noexcept override {}

  gpurt_device_properties describe(int /*device*/) override {
    gpurt_device_properties cpu{};
    cpu.multiprocessors = teamSize();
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

  void synchronizeDevice() override {}
  bool migratesPages(int /*device*/) override { return true; }

  void* allocate(MemoryKind kind, std::size_t bytes) override {
    if (checked() && kind != MemoryKind::Host) return allocateGuarded(kind, bytes);
    void* pointer = nullptr;
    if (posix_memalign(&pointer, BaseAlignment, alignedUp(bytes)) != 0) {
      fail(GPURT_ERROR_OUT_OF_MEMORY, "the system refused the memory");
    }
    return pointer;
  }

  void release(MemoryKind kind, void* pointer) override {
    checked() && kind != MemoryKind::Host ? releaseGuarded(pointer) : std::free(pointer);
  }
  void pin(void* /*pointer*/, std::size_t /*bytes*/) override {}
  void unpin(void* /*pointer*/) override {}
  Location locate(const void* /*pointer*/) override { return {}; }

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

  void fill(void* dst, unsigned char value, std::size_t bytes, void* /*stream*/) override {
    inSlices(bytes, bytes, [&](std::size_t begin, std::size_t end) {
      std::memset(static_cast<char*>(dst) + begin, value, end - begin);
    });
  }

  void prefetch(const void* /*pointer*/, std::size_t /*bytes*/, int /*device*/, void* /*stream*/) override {}

  void* createStream(StreamOrder /*order*/) override { return nullptr; }
  void destroyStream(void* /*stream*/) override {}
  void synchronizeStream(void* /*stream*/) override {}
  bool streamDone(void* /*stream*/) override { return true; }
  void waitForEvent(void* /*stream*/, void* /*event*/) override {}

  void* createEvent() override { return new Event(); }
  void destroyEvent(void* event) override { delete static_cast<Event*>(event); }
  void recordEvent(void* event, void* /*stream*/) override { *static_cast<Event*>(event) = Clock::now(); }
  void synchronizeEvent(void* /*event*/) override {}
  bool eventDone(void* /*event*/) override { return true; }

  double secondsBetween(void* start, void* stop) override {
    return std::chrono::duration<double>(static_cast<Event*>(stop)->load() -
                                         static_cast<Event*>(start)->load())
        .count();
  }

  void* loadModule(const std::string& image) override { return loadFromMemory(image); }
  void unloadModule(void* module) override { dlclose(module); }

  void* findFunction(void* module, const char* name) override {
    void* address = dlsym(module, name);
    if (address == nullptr) fail(GPURT_ERROR_SYSTEM, "the compiled kernel lacks %s", name);
    return address;
  }

  void readConstant(void* module, const char* name, void* value, std::size_t bytes) override {
    std::memcpy(value, findFunction(module, name), bytes);
  }

  void inspectFunction(void* /*function*/, gpurt_abi_kernel_traits& /*traits*/) override { refuseGpuCall(); }
  void launchFunction(void* /*function*/, const Grid& /*grid*/, void** /*arguments*/,
                      const gpurt_abi_launch& /*launch*/) override {
    refuseGpuCall();
  }

  [[noreturn]] void failWithStatus(int status, const char* call) override {
    fail(GPURT_ERROR_SYSTEM, "%s gave error %d", call, status);
  }

  bool profiled() const noexcept override { return false; }
  void pushRange(const char* /*name*/) noexcept override {}
  void popRange() noexcept override {}

 private:
  [[noreturn]] static void refuseGpuCall() {
    fail(GPURT_ERROR_NOT_SUPPORTED, "the host back end has no GPU kernels");
  }

  using Event = std::atomic<Clock::time_point>;
};

}  // namespace

Backend& hostBackend() { return immortal<HostBackend>(); }

}  // namespace gpurt::core
