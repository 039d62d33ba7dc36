#include "backends/devices.hpp"

#include <atomic>

#include "base/environment.hpp"

namespace gpurt::core {
namespace {

std::atomic<bool>& usedFlagOf(const Devices& devices, int device) {
  static auto* const flags = new std::atomic<bool>[static_cast<std::size_t>(devices.count())]();
  return flags[device];
}

std::atomic<int> firstDevice{-1};
std::atomic<int> boundDevice{0};
thread_local bool threadHasChosen = false;

std::uint64_t localRank() {
  // Slurm's is last, because a launcher inside a job passes on the value of its own process.
  for (const char* name :
       {"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "MV2_COMM_WORLD_LOCAL_RANK", "PALS_LOCAL_RANKID",
        "FLUX_TASK_LOCAL_ID", "JSM_NAMESPACE_LOCAL_RANK", "SLURM_LOCALID"}) {
    const std::string text = environmentText(name);
    if (text.empty()) continue;
    if (const std::optional<std::uint64_t> rank = parseNumber(text)) return *rank;
    fail(GPURT_ERROR_INVALID_VALUE, "%s is \"%s\"; it must be a rank, counted from 0", name, text.c_str());
  }
  return 0;
}

__attribute__((noinline)) int bindAndNoteUse(Devices& devices, int device) {
  if (const int bound = boundDevice.load(std::memory_order_relaxed); bound != 0 && !threadHasChosen) {
    if (device == 0) chooseDevice(devices, device = bound);
    threadHasChosen = true;
  }
  std::atomic<bool>& used = usedFlagOf(devices, device);
  if (!used.load()) used = true;
  if (firstDevice.load() < 0) firstDevice = device;
  return device;
}

}  // namespace

void requireDevice(const Devices& devices, int device) {
  if (device < 0 || device >= devices.count()) {
    fail(GPURT_ERROR_INVALID_VALUE, "there is no device %d; the last one is %d", device, devices.count() - 1);
  }
}

void chooseDevice(Devices& devices, int device) {
  requireDevice(devices, device);
  devices.makeCurrent(device);
  threadHasChosen = true;
}

int bindLocalRank(Devices& devices) {
  const auto device = static_cast<int>(localRank() % static_cast<std::uint64_t>(devices.count()));
  chooseDevice(devices, device);
  boundDevice = device;
  return device;
}

int useCurrentDevice(Devices& devices) {
  const int device = devices.current();
  // The usual case: one device, and no rank that was bound to another.
  return device == firstDevice.load(std::memory_order_relaxed) &&
                 boundDevice.load(std::memory_order_relaxed) == 0
             ? device
             : bindAndNoteUse(devices, device);
}

std::vector<int> devicesInUse(const Devices& devices) {
  std::vector<int> used;
  for (int device = 0; device < devices.count(); ++device) {
    if (usedFlagOf(devices, device)) used.push_back(device);
  }
  return used;
}

}  // namespace gpurt::core
