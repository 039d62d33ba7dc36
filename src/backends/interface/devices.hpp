#pragma once

#include <gpurt/gpurt.h>

#include <cstddef>

namespace gpurt::core {

// A back end's devices, and the state of its runtime.
class Devices {
 public:
  // Throws after a fault, in a child of fork and at exit, if those end this runtime.
  virtual void requireUsable() const = 0;
  // True when freeing would be pointless and calling the driver unsafe.
  virtual bool abandoned() const noexcept = 0;
  // Turns a status of the vendor's runtime, of any copy of it, into a Failure.
  [[noreturn]] virtual void failWithStatus(int status, const char* call) = 0;

  // At least 1: the host back end counts its emulated device.
  virtual int count() const noexcept = 0;
  virtual int gpuCount() const noexcept = 0;
  // Everything but the free bytes, which need a context.
  virtual gpurt_device_properties describe(int device) = 0;

  virtual int current() = 0;
  virtual void makeCurrent(int device) = 0;
  // Makes `device` current for a while. Returns what leave needs, or NothingToRestore.
  static constexpr int NothingToRestore = -1;
  virtual int enter(int device) = 0;
  virtual void leave(int device, int restore) noexcept = 0;

  // These are about the current device.
  virtual std::size_t freeBytes() = 0;
  virtual void synchronize() = 0;

 protected:
  ~Devices() = default;
};

// Makes a device current, and gives the caller's back at the end.
class DeviceScope {
 public:
  DeviceScope(Devices& devices, int device)
      : devices_(devices), device_(device), restore_(devices.enter(device)) {}
  ~DeviceScope() {
    if (restore_ != Devices::NothingToRestore) devices_.leave(device_, restore_);
  }
  DeviceScope(const DeviceScope&) = delete;
  DeviceScope& operator=(const DeviceScope&) = delete;

 private:
  Devices& devices_;
  int device_;
  int restore_;
};

}  // namespace gpurt::core
