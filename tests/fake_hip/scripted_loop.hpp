// Loops as hipcc's headers would describe them, whose kernels are work for the stand-in.
#pragma once

#include <functional>

#include "fake_hip.hpp"
#include "support.hpp"

namespace test {

constexpr std::size_t Mebibyte = 1 << 20;

using Launch = std::function<gpurt_error(const gpurt_abi_launch& part)>;

// The kernel seems light and does not print. More than one variant asks for tuning.
inline gpurt::Error runScripted(gpurt_abi_loop loop, gpurt_stream* stream, const Launch& launch,
                                unsigned variantCount = 1) {
  const gpurt_abi_variant variant{
      128,
      0,
      3,
      0,
      [](const gpurt_abi_loop* described, const gpurt_abi_launch* part) {
        return (*static_cast<const Launch*>(described->functor))(*part);
      },
      [](const gpurt_abi_loop*, gpurt_abi_kernel_traits*) -> gpurt_error { return GPURT_SUCCESS; }};
  const std::vector<gpurt_abi_variant> variants(variantCount, variant);
  loop.size = sizeof loop;
  loop.compiled_for = GPURT_ABI_HIP;
  loop.variant_count = variantCount;
  loop.variants = variants.data();
  loop.functor = &launch;
  loop.stream = stream;
  return gpurt_abi_run_loop(&loop);
}

// Adds 1 to each byte, by way of scratch memory, in two kernels.
inline gpurt::Error incrementBytes(void* bytes, std::size_t count, std::uint32_t flags, gpurt_stream* stream,
                                   const char* label = nullptr, bool tuned = false) {
  const gpurt::PODSpan<char> array(static_cast<char*>(bytes), count);
  gpurt_abi_loop loop = gpurt::detail::loopOverArrays(array, array, flags);
  loop.label = label;
  const auto launch = [](const gpurt_abi_launch& part) -> gpurt_error {
    void* scratch = nullptr;
    if (const gpurt_error error = gpurt_abi_scratch(&part, &scratch, 1)) return error;
    char* step = static_cast<char*>(scratch);
    fake::launch(part.native_stream, [step] { *step = 1; });
    fake::launch(part.native_stream, [part, step] {
      for (std::size_t i = 0; i < part.count; ++i)
        static_cast<char*>(part.out)[i] = static_cast<char>(static_cast<const char*>(part.in)[i] + *step);
      *step = 0;
    });
    return GPURT_SUCCESS;
  };
  return runScripted(loop, stream, launch, tuned ? 2 : 1);
}

}  // namespace test
