#include "backends/devices.hpp"

#include "backends/choice.hpp"
#include "boundary.hpp"
#include "queue/progress.hpp"
#include "sized_structs.hpp"

using namespace gpurt::core;

gpurt_error gpurt_select_backend(const char* name) {
  return atBoundary(__func__, [&] { selectBackend(name); });
}

const char* gpurt_backend_name() {
  const char* name = "none";
  attempt([&] { name = chosenBackendName(); });
  return name;
}

gpurt_error gpurt_probe_backend(const char* name) {
  return atBoundary("", [&] { probeBackend(name); });
}

int gpurt_abi_runs_on(int32_t id, int choose) {
  if (choose != 0) attempt(backend);
  const Backend* running = startedBackend();
  return running != nullptr && running->id == id && !backendAbandoned() ? 1 : 0;
}

gpurt_error gpurt_get_device_count(int* count) {
  return atBoundary(__func__, [&] { produce(count, "count", [] { return backend().devices.gpuCount(); }); });
}

int gpurt_device_available() {
  bool available = false;
  attempt([&] { available = backend().devices.gpuCount() != 0; });
  return available ? 1 : 0;
}

gpurt_error gpurt_set_device(int device) {
  return atBoundary(__func__, [&] { chooseDevice(backend().devices, device); });
}

gpurt_error gpurt_bind_local_rank(int* device) {
  return atBoundary(__func__, [&] {
    int unwanted = 0;
    produce(device != nullptr ? device : &unwanted, "device",
            [] { return bindLocalRank(backend().devices); });
  });
}

gpurt_error gpurt_get_device(int* device) {
  return atBoundary(__func__,
                    [&] { produce(device, "device", [] { return useCurrentDevice(backend().devices); }); });
}

gpurt_error gpurt_device_synchronize() {
  return atBoundary(__func__, [] {
    Backend& running = backend();
    waitForDevice(running, useCurrentDevice(running.devices));
  });
}

gpurt_error gpurt_get_device_properties(gpurt_device_properties* properties, int device) {
  return atBoundary(__func__, [&] {
    produceSized(properties, "properties", [&] {
      Devices& devices = backend().devices;
      requireDevice(devices, device);
      gpurt_device_properties described = devices.describe(device);
      const DeviceScope scope(devices, device);
      described.free_bytes = devices.freeBytes();
      return described;
    });
  });
}
