#include "devices.hpp"

#include <atomic>

#include "environment.hpp"
#include "process.hpp"

namespace gpurt::core {
namespace {

struct DeviceRecord {
  std::atomic<bool> used{false};
  std::atomic<bool> described{false};
  gpurt_device_properties properties{};
};

DeviceRecord& recordOf(const Backend& backend, int device) {
  static auto* const records = new DeviceRecord[static_cast<std::size_t>(backend.deviceCount())];
  return records[device];
}

std::atomic<int> boundDevice{0};
thread_local bool threadHasChosen = false;

std::uint64_t localRank() {
  // Slurm's is last, because mpirun inside a job passes on the value of its own process.
  for (const char* name : {"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "MV2_COMM_WORLD_LOCAL_RANK",
                           "PALS_LOCAL_RANKID", "SLURM_LOCALID"}) {
    const std::string text = environmentText(name);
    if (text.empty()) continue;
    if (const std::optional<std::uint64_t> rank = parseNumber(text)) return *rank;
    fail(GPURT_ERROR_INVALID_VALUE, "%s is \"%s\"; it must be a rank, counted from 0", name, text.c_str());
  }
  return 0;
}

}  // namespace

void requireDevice(const Backend& backend, int device) {
  if (device < 0 || device >= backend.deviceCount()) {
    fail(GPURT_ERROR_INVALID_VALUE, "there is no device %d; the last one is %d", device,
         backend.deviceCount() - 1);
  }
}

void chooseDevice(Backend& backend, int device) {
  requireDevice(backend, device);
  backend.setDevice(device);
  threadHasChosen = true;
}

int bindLocalRank(Backend& backend) {
  const auto device = static_cast<int>(localRank() % static_cast<std::uint64_t>(backend.deviceCount()));
  chooseDevice(backend, device);
  boundDevice = device;
  return device;
}

int useCurrentDevice(Backend& backend) {
  int device = backend.currentDevice();
  if (const int bound = boundDevice.load(std::memory_order_relaxed); bound != 0 && !threadHasChosen) {
    if (device == 0) chooseDevice(backend, device = bound);
    threadHasChosen = true;
  }
  std::atomic<bool>& used = recordOf(backend, device).used;
  if (!used.load()) used = true;
  return device;
}

std::vector<int> devicesInUse(Backend& backend) {
  std::vector<int> devices;
  for (int device = 0; device < backend.deviceCount(); ++device) {
    if (recordOf(backend, device).used) devices.push_back(device);
  }
  return devices;
}

const gpurt_device_properties& describeDevice(Backend& backend, int device) {
  DeviceRecord& record = recordOf(backend, device);
  if (!record.described) {
    const gpurt_device_properties properties = backend.describe(device);
    const Lock lock(Guarded::Devices);
    if (!record.described) record.properties = properties;
    record.described = true;
  }
  return record.properties;
}

}  // namespace gpurt::core
