#pragma once

#include <atomic>
#include <cstdio>
#include <string>
#include <utility>
#include <vector>

#include "backends/gpu/loop.hpp"
#include "backends/gpu/vendor.hpp"
#include "backends/interface/devices.hpp"
#include "backends/trails.hpp"
#include "base/error.hpp"
#include "base/process.hpp"

namespace gpurt::core {

// Also the vendor's runtime itself, through which the other parts make their calls.
template <class Vendor>
class GpuDevices final : public Devices {
  using Status = typename Vendor::Status;

 public:
  GpuDevices() {
    int devices = 0;
    const Status counted = vendor.GetDeviceCount(&devices);
    if (counted != Status{}) vendor.explainFailedStart(counted);
    check(counted, "GetDeviceCount");
    if (devices == 0) fail(GPURT_ERROR_NO_DEVICE, "the driver reports no device");
    vendor.finishStart();
    records_ = std::vector<Record>(static_cast<std::size_t>(devices));
    noteGpuStarted();
  }

  // CUDA's driver has its own type for the same numbers.
  template <class Result>
  void check(Result result, const char* call) {
    if (result == Result{}) return;
    // The application may share this copy of the runtime, and must not be blamed for our failure.
    static_cast<void>(vendor.GetLastError());
    failWithStatus(static_cast<int>(result), call);
  }

  const GpuFacts& factsOf(int device) {
    Record& record = records_[static_cast<std::size_t>(device)];
    if (!record.known.load(std::memory_order_acquire)) {
      const GpuFacts facts = readFacts(device);
      const Lock lock(Mutex::Devices);
      if (!record.known) record.facts = facts;
      record.known = true;
    }
    return record.facts;
  }

  void requireUsable() const override { requireGpuUsable(); }
  bool abandoned() const noexcept override { return gpuAbandoned(); }

  [[noreturn]] void failWithStatus(int vendorStatus, const char* call) override {
    const gpurt_error error = Vendor::errorFor(vendorStatus);
    std::string detail = format("%s gave %s error %d (%s)", call, Vendor::Name, vendorStatus,
                                vendor.GetErrorString(static_cast<Status>(vendorStatus)));
    if (error == GPURT_ERROR_CONTEXT_LOST || vendorStatus == status::LaunchFailure)
      detail += describeTrails();
    if (error == GPURT_ERROR_CONTEXT_LOST) noteGpuLost(detail.c_str());
    if (error == GPURT_ERROR_NO_CODE_FOR_DEVICE || error == GPURT_ERROR_PTX_TOO_NEW) {
      const gpurt_device_properties gpu = describe(current());
      detail += format("; this GPU is %s, so compile with %s%s", gpu.architecture, Vendor::ArchitectureFlag,
                       gpu.architecture);
    }
    throw Failure(error, std::move(detail));
  }

  int count() const noexcept override { return static_cast<int>(records_.size()); }
  int gpuCount() const noexcept override { return count(); }
  gpurt_device_properties describe(int device) override { return factsOf(device).properties; }

  int current() override {
    int device = 0;
    check(vendor.currentDevice(&device), "GetDevice");
    return device;
  }

  void makeCurrent(int device) override { check(vendor.SetDevice(device), "SetDevice"); }

  int enter(int device) override {
    int restore = NothingToRestore;
    check(vendor.enterDevice(device, &restore), "entering the device");
    return restore;
  }

  void leave(int device, int restore) noexcept override { vendor.leaveDevice(device, restore); }

  std::size_t freeBytes() override {
    std::size_t free = 0;
    std::size_t total = 0;
    check(vendor.MemGetInfo(&free, &total), "MemGetInfo");
    return free;
  }

  void synchronize() override { check(vendor.DeviceSynchronize(), "DeviceSynchronize"); }

  Vendor vendor;

 private:
  struct Record {
    std::atomic<bool> known{false};
    GpuFacts facts{};
  };

  GpuFacts readFacts(int device) {
    typename Vendor::Properties native{};
    check(vendor.GetDeviceProperties(&native, device), "GetDeviceProperties");
    gpurt_device_properties properties{};
    properties.multiprocessors = native.multiProcessorCount;
    properties.threads_per_multiprocessor = native.maxThreadsPerMultiProcessor;
    properties.warp_size = native.warpSize;
    properties.total_bytes = native.totalGlobalMem;
    std::snprintf(properties.name, sizeof properties.name, "%s", native.name);
    std::snprintf(properties.architecture, sizeof properties.architecture, "%s",
                  Vendor::architectureOf(native).c_str());
    return {properties, vendor.migratesPages(device), Vendor::fenceReachesHost(properties.architecture)};
  }

  std::vector<Record> records_;
};

}  // namespace gpurt::core
