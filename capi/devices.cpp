#include "devices.hpp"

#include "backend_choice.hpp"
#include "boundary.hpp"
#include "streams.hpp"

using namespace gpurt::core;

gpurt_error gpurt_select_backend(const char* name) {
  return guarded(__func__, [&] { selectBackend(name); });
}

const char* gpurt_backend_name() {
  const char* name = "none";
  attempt([&] { name = chosenBackendName(); });
  return name;
}

gpurt_error gpurt_probe_backend(const char* name) {
  return guarded("", [&] { probeBackend(name); });
}

int gpurt_abi_runs_on(int32_t id, int choose) {
  if (choose != 0) attempt(backend);
  const Backend* running = startedBackend();
  return running != nullptr && running->id() == id && !backendAbandoned() ? 1 : 0;
}

gpurt_error gpurt_get_device_count(int* count) {
  return guarded(__func__, [&] {
    int& result = output(count, "count");
    const Backend& running = backend();
    if (running.isGpu()) result = running.deviceCount();
  });
}

int gpurt_device_available() {
  bool available = false;
  attempt([&] { available = backend().isGpu(); });
  return available ? 1 : 0;
}

gpurt_error gpurt_set_device(int device) {
  return guarded(__func__, [&] { chooseDevice(backend(), device); });
}

gpurt_error gpurt_bind_local_rank(int* device) {
  return guarded(__func__, [&] {
    const int chosen = bindLocalRank(backend());
    if (device != nullptr) *device = chosen;
  });
}

gpurt_error gpurt_get_device(int* device) {
  return guarded(__func__, [&] { produce(device, "device", [] { return useCurrentDevice(backend()); }); });
}

gpurt_error gpurt_device_synchronize() {
  return guarded(__func__, [] {
    Backend& running = backend();
    waitForDevice(running, useCurrentDevice(running));
  });
}

gpurt_error gpurt_get_device_properties(gpurt_device_properties* properties, int device) {
  return guarded(__func__, [&] {
    Backend& running = backend();
    requireDevice(running, device);
    gpurt_device_properties described = running.describe(device);
    const DeviceScope scope(running, device);
    described.free_bytes = running.freeBytes();
    writeSized(properties, "properties", described);
  });
}
