#pragma once

#include <string>

#include "backends/gpu/devices.hpp"
#include "backends/interface/modules.hpp"
#include "backends/interface/streams.hpp"

namespace gpurt::core {

template <class Vendor>
class GpuModules final : public Modules {
  using Module = typename Vendor::Module;
  using Function = typename Vendor::Function;

 public:
  GpuModules(GpuDevices<Vendor>& runtime, Streams& streams) : runtime_(runtime), streams_(streams) {}

  std::string architecture(int device) override { return runtime_.factsOf(device).properties.architecture; }

  void* load(const std::string& image) override {
    Module module{};
    GPURT_VENDOR_CALL(ModuleLoadData, &module, image.c_str());
    return module;
  }

  void unload(void* module) override { GPURT_VENDOR_CALL(ModuleUnload, static_cast<Module>(module)); }

  void* findFunction(void* module, const char* name) override {
    Function function{};
    GPURT_VENDOR_CALL(ModuleGetFunction, &function, static_cast<Module>(module), name);
    return function;
  }

  void readConstant(void* module, const char* name, void* value, std::size_t bytes) override {
    copyAlone(value, findVariable(module, name), bytes);
  }

  void* findVariable(void* module, const char* name) override {
    typename Vendor::Address address{};
    std::size_t size = 0;
    GPURT_VENDOR_CALL(ModuleGetGlobal, &address, &size, static_cast<Module>(module), name);
    return reinterpret_cast<void*>(address);
  }

  void writeVariable(void* variable, const void* value, std::size_t bytes) override {
    copyAlone(variable, value, bytes);
  }

  void inspect(void* function, gpurt_abi_kernel_traits& traits) override {
    GPURT_VENDOR_CALL(inspect, static_cast<Function>(function), traits);
  }

  void launch(void* function, const Grid& grid, void** arguments, const gpurt_abi_launch& part) override {
    const gpurt_abi_kernel_call call{
        function,     nullptr,          0, part.overlap, {grid.x, grid.y, grid.z},
        grid.threads, grid.sharedBytes, 0, arguments,    nullptr};
    GPURT_VENDOR_CALL(launch, call, static_cast<typename Vendor::Stream>(part.native_stream));
  }

 private:
  void copyAlone(void* to, const void* from, std::size_t bytes) {
    const PrivateStream own(streams_);
    GPURT_VENDOR_CALL(MemcpyAsync, to, from, bytes, Vendor::InferDirection,
                      static_cast<typename Vendor::Stream>(own.native()));
    streams_.synchronize(own.native());
  }

  GpuDevices<Vendor>& runtime_;
  Streams& streams_;
};

}  // namespace gpurt::core
