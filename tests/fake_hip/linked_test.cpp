// Which code of a linked object the scripted gfx90a gets.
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

TEST(LinkedKernels, ALaterFormatIsNeverRead) {
  static constexpr gpurt_abi_kernel_unit Unit{GPURT_ABI_KERNEL_FORMAT + 1, 0, nullptr, nullptr, nullptr};
  gpurt_abi_add_kernels(&Unit);
  gpurt_kernel* kernel = nullptr;
  EXPECT_TRUE(test::failsWith(gpurt_kernel_find(&kernel, "other"), GPURT_ERROR_NOT_SUPPORTED,
                              "a newer gpurt-kernels"));
}

}  // namespace
