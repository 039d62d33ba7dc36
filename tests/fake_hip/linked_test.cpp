// Which code of a linked object the scripted gfx90a gets.
#include <cstdlib>

#include "fake_hip.hpp"
#include "support.hpp"

namespace {

constexpr gpurt_abi_variable NoVariables[] = {{}};
constexpr gpurt_abi_symbol NoSymbols[] = {{}};

TEST(LinkedKernels, AGpuWithoutCodeNamesTheOptionToAdd) {
  static constexpr gpurt_abi_linked_kernel Kernels[] = {{"step", nullptr, NoVariables}, {}};
  static constexpr gpurt_abi_code Codes[] = {
      {"host", 0, NoSymbols, 0}, {"gfx908", 0, "", 1}, {"sm_90", 0, "", 1}, {"compute_90", 0, "", 1}, {}};
  static constexpr gpurt_abi_kernel_unit Unit{GPURT_ABI_KERNEL_FORMAT, 0, "step.cpp", Kernels, Codes};
  gpurt_abi_add_kernels(&Unit);
  gpurt_kernel* kernel = nullptr;
  EXPECT_TRUE(test::failsWith(gpurt_kernel_find(&kernel, "step"), GPURT_ERROR_NO_CODE_FOR_DEVICE,
                              "compile step.cpp with gpurt-kernels --for=gfx908,sm_90,gfx90a"));
}

gpurt_kernel* findKernelWithCode() {
  static constexpr char Image[64] = "stands for the code of a gfx90a, whatever its features";
  static constexpr gpurt_abi_linked_kernel Kernels[] = {{"fits", nullptr, NoVariables}, {}};
  static constexpr gpurt_abi_code Codes[] = {
      {"host", 0, NoSymbols, 0}, {"gfx90a", 0, Image, sizeof Image}, {}};
  static constexpr gpurt_abi_kernel_unit Unit{GPURT_ABI_KERNEL_FORMAT, 0, "fits.cpp", Kernels, Codes};
  gpurt_abi_add_kernels(&Unit);
  gpurt_kernel* kernel = nullptr;
  GPURT_CHECK(gpurt_kernel_find(&kernel, "fits"));
  return kernel;
}

TEST(LinkedKernelsDeathTest, CodeFitsWhateverTheFeaturesAndItsImageOutlivesTheModule) {
  const auto unloadWhile = [](const char* failingCall) {
    GPURT_CHECK(gpurt_kernel_destroy(findKernelWithCode()));
    const std::size_t lostWhileLoaded = fake::modulesWithoutImage();
    fake::failEvery(failingCall, 999);
    static_cast<void>(gpurt::memCacheTrim());
    std::_Exit(static_cast<int>(lostWhileLoaded + fake::modulesWithoutImage()));
  };
  for (const char* failingCall : {"", "hipDeviceSynchronize", "hipModuleUnload"})
    EXPECT_EXIT(unloadWhile(failingCall), testing::ExitedWithCode(0), "") << failingCall;
}

TEST(LinkedKernels, ALaterFormatIsNeverRead) {
  static constexpr gpurt_abi_kernel_unit Unit{GPURT_ABI_KERNEL_FORMAT + 1, 0, nullptr, nullptr, nullptr};
  gpurt_abi_add_kernels(&Unit);
  gpurt_kernel* kernel = nullptr;
  EXPECT_TRUE(test::failsWith(gpurt_kernel_find(&kernel, "other"), GPURT_ERROR_NOT_SUPPORTED,
                              "a newer gpurt-kernels"));
}

}  // namespace
