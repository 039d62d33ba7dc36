#pragma once

#include <map>
#include <memory>
#include <string>
#include <utility>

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

  // Code for gfx90a runs on gfx90a:sramecc+:xnack-, and on that processor in every other mode.
  std::string architecture(int device) override {
    const std::string name = runtime_.factsOf(device).properties.architecture;
    return name.substr(0, name.find(':'));
  }

  void* load(const std::string& image) override {
    auto kept = std::make_unique<const std::string>(image);
    Module module{};
    GPURT_VENDOR_CALL(ModuleLoadData, &module, kept->c_str());
    const Lock lock(Mutex::Images);
    images_.emplace(module, std::move(kept));
    return module;
  }

  void unload(void* module) override {
    // Taken out first, since another thread's module may get the handle as soon as it is free.
    typename Images::node_type image = takeImageOf(module);
    try {
      GPURT_VENDOR_CALL(ModuleUnload, static_cast<Module>(module));
    } catch (const Failure&) {
      const Lock lock(Mutex::Images);
      images_.insert(std::move(image));
      throw;
    }
  }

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
  // By module. HIP makes no copy of an image, and may read it until the module is unloaded.
  using Images = std::multimap<void*, std::unique_ptr<const std::string>>;

  typename Images::node_type takeImageOf(void* module) {
    const Lock lock(Mutex::Images);
    return images_.extract(module);
  }

  void copyAlone(void* to, const void* from, std::size_t bytes) {
    const PrivateStream own(streams_);
    GPURT_VENDOR_CALL(MemcpyAsync, to, from, bytes, Vendor::InferDirection,
                      static_cast<typename Vendor::Stream>(own.native()));
    streams_.synchronize(own.native());
  }

  GpuDevices<Vendor>& runtime_;
  Streams& streams_;
  Images images_;
};

}  // namespace gpurt::core
