// The stand-in's modules and launches. A module's signature reads as all zeros, so gpurt can create and
// destroy its kernels, but not launch them.
#include <cstdint>
#include <cstring>

#include "runtime.hpp"

namespace fake {
namespace {

// HIP keeps the image's address and no copy. The start of a freed block is what the allocator overwrites.
struct Module {
  const void* image;
  std::string start;

  bool hasImage() const { return std::memcmp(image, start.data(), start.size()) == 0; }
};

auto& modules = *new std::map<const void*, Module>;
// A kernel on one device. Its handle is the address of the value.
auto& functions = *new std::map<std::pair<const Kernel*, int>, std::pair<const Kernel*, int>>;

void useModule(hipModule_t module) {
  require(module != nullptr, hipErrorInvalidResourceHandle);
  if (use(module).device != currentDevice()) crash("a module of another device");
  if (!modules.at(module).hasImage()) crash("a module whose image has been freed");
}

// Null unless `handle` is a module's function.
const Kernel* behind(const void* handle) {
  for (const auto& [key, function] : functions) {
    if (&function != handle) continue;
    if (function.second != currentDevice()) crash("a function of another device");
    return function.first;
  }
  return nullptr;
}

void requireShape(dim3 grid, dim3 block, std::size_t sharedBytes) {
  const bool isEmpty = grid.x == 0 || grid.y == 0 || grid.z == 0;
  require(!isEmpty, version() >= 604 ? hipErrorInvalidValue : hipErrorInvalidConfiguration);
  require(block.x != 0 && block.y != 0 && block.z != 0, hipErrorInvalidConfiguration);
  require(std::uint64_t{block.x} * block.y * block.z <= 1024 && sharedBytes <= 65536);
  require(std::uint64_t{grid.x} * block.x <= UINT32_MAX, hipErrorInvalidConfiguration);
  require(grid.x <= INT32_MAX && grid.y <= 65536 && grid.z <= 65536);
}

Work running(const Kernel* kernel, dim3 grid, dim3 block, std::size_t sharedBytes, void** arguments) {
  require(kernel != nullptr, hipErrorInvalidDeviceFunction);
  require(arguments != nullptr);
  requireShape(grid, block, sharedBytes);
  const auto* argument = static_cast<const char*>(arguments[0]);
  return [kernel, blocks = grid.x, copy = std::vector<char>(argument, argument + kernel->argumentBytes)] {
    if (state.fault == hipSuccess) state.fault = static_cast<hipError_t>(kernel->run(copy.data(), blocks));
  };
}

}  // namespace

// A node takes a stub or a module's function, and a launch only its own kind.
Work running(const hipKernelNodeParams& node) {
  require(node.func != nullptr);
  const Kernel* kernel = behind(node.func) != nullptr ? behind(node.func) : static_cast<Kernel*>(node.func);
  return running(kernel, node.gridDim, node.blockDim, node.sharedMemBytes, node.kernelParams);
}

void* functionOf(const Kernel* stub) {
  return locked([&]() -> void* {
    const std::pair key{stub, currentDevice()};
    return &functions.emplace(key, key).first->second;
  });
}

std::size_t modulesWithoutImage() {
  return locked([] {
    std::size_t count = 0;
    for (const auto& [handle, module] : modules) count += module.hasImage() ? 0 : 1;
    return count;
  });
}

extern "C" {

hipError_t hipLaunchKernel(const void* stub, dim3 grid, dim3 block, void** arguments, size_t sharedBytes,
                           hipStream_t stream) {
  return call(__func__, [&] {
    const Kernel* kernel = behind(stub) == nullptr ? static_cast<const Kernel*>(stub) : nullptr;
    add(stream, running(kernel, grid, block, sharedBytes, arguments));
  });
}

hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned gridX, unsigned gridY, unsigned gridZ,
                                 unsigned blockX, unsigned blockY, unsigned blockZ, unsigned sharedBytes,
                                 hipStream_t stream, void** arguments, void** extra) {
  return call(__func__, [&] {
    require(extra == nullptr);
    add(stream,
        running(behind(function), {gridX, gridY, gridZ}, {blockX, blockY, blockZ}, sharedBytes, arguments));
  });
}

hipError_t hipModuleLoadData(hipModule_t* module, const void* image) {
  return call(__func__, [&] {
    require(image != nullptr);
    constexpr std::size_t BytesOfElfHeader = 64;
    *module = static_cast<hipModule_t>(create(Kind::Handle));
    modules[*module] = {image, {static_cast<const char*>(image), BytesOfElfHeader}};
  });
}

hipError_t hipModuleUnload(hipModule_t module) {
  return call(__func__, [&] {
    useModule(module);
    modules.erase(module);
    destroy(module);
  });
}

hipError_t hipModuleGetFunction(hipFunction_t* function, hipModule_t module, const char* name) {
  return call(__func__, [&] {
    require(*name != '\0');
    useModule(module);
    *function = reinterpret_cast<hipFunction_t>(module);
  });
}

hipError_t hipModuleGetGlobal(hipDeviceptr_t* address, size_t* bytes, hipModule_t module, const char* name) {
  static char zeros[4096];
  return call(__func__, [&] {
    require(*name != '\0');
    useModule(module);
    *address = zeros;
    *bytes = sizeof zeros;
  });
}

hipError_t hipFuncGetAttribute(int* value, hipFunction_attribute, hipFunction_t function) {
  return call(__func__, [&] {
    require(function != nullptr, hipErrorInvalidHandle);
    *value = 0;
  });
}

}  // extern "C"
}  // namespace fake
