// Loops whose kernels a batch can hold, as hipcc's headers would launch them.
#pragma once

#include <hip/hip_runtime_api.h>

#include "random_program.hpp"
#include "scripted_loop.hpp"

namespace test {

// `F` is called with each index, and may give a fault's status. The count travels as the size of the grid.
template <class F>
gpurt_error launchScripted(const gpurt_abi_launch& part, std::size_t n, const F& f) {
  struct Argument {
    F f;
    std::uint64_t trail;
  };
  static fake::Kernel kernel{
      sizeof(Argument), [](const void* bytes, unsigned blocks) {
        const Argument& argument = *static_cast<const Argument*>(bytes);
        const std::uint64_t address = argument.trail << (64 - gpurt::detail::TrailAddressBits) >>
                                      (64 - gpurt::detail::TrailAddressBits);
        if (argument.trail >> gpurt::detail::TrailAddressBits != 0)
          *reinterpret_cast<std::uint32_t*>(address & ~gpurt::detail::TrailAdmitsNext) =
              static_cast<std::uint32_t>(argument.trail >> gpurt::detail::TrailAddressBits);
        if constexpr (std::is_void_v<decltype(argument.f(0))>) {
          for (std::size_t i = 0; i < blocks; ++i) argument.f(i);
          return 0;
        } else {
          return argument.f(0);
        }
      }};
  Argument argument{f, part.trail};
  void* addresses[] = {&argument};
  const std::uint32_t bytes[] = {sizeof argument};
  const auto blocks = static_cast<unsigned>(n);
  if (part.holder == nullptr) {
    return gpurt_abi_vendor_error(
        hipLaunchKernel(&kernel, blocks, 1, addresses, 0, static_cast<hipStream_t>(part.native_stream)),
        "the launch");
  }
  const gpurt_abi_kernel_call call{&kernel, nullptr, 1, 0, {blocks, 1, 1}, 1, 0, 1, addresses, bytes};
  return gpurt_abi_hold_kernel(&part, &call);
}

struct ScriptedLoops {
  template <class F>
  static gpurt::Error tryRun(std::size_t n, const F& f, gpurt_stream* stream, const char* label = nullptr,
                             std::uint32_t flags = GPURT_ABI_LOOP_HOLDABLE) {
    gpurt_abi_loop loop = gpurt::detail::loopOver(n, flags);
    loop.label = label;
    loop.file = "script.cpp";
    loop.line = 7;
    return runScripted(loop, stream,
                       [&](const gpurt_abi_launch& part) { return launchScripted(part, n, f); });
  }

  template <class F>
  static void run(std::size_t n, const F& f, gpurt_stream* stream, const char* label = nullptr) {
    GPURT_CHECK(tryRun(n, f, stream, label));
  }

  // As a loop from the headers of release 1.0 does.
  static void runInPlace(std::size_t n, const Mix<0>& mix) {
    GPURT_CHECK(tryRun(n, mix, nullptr, nullptr, 0));
  }

  static void runOwnKernel(std::size_t n, const Mix<0>& mix) {
    gpurt_abi_launch own{};
    own.native_stream = gpurt::nativeStream();
    GPURT_CHECK(launchScripted(own, n, mix));
  }

  static Word sum(std::size_t n, const Word* in) {
    Word result = 0;
    reduce(n, in, nullptr, &result);
    return result;
  }
  static void sumInto(Word* result, std::size_t n, const Word* in) { reduce(n, in, result, nullptr); }

 private:
  struct Add {
    Word* total;
    const Word* in;
    void operator()(std::size_t i) const { *total = (i != 0 ? *total : 0) + in[i]; }
  };

  // In two kernels, by way of scratch memory.
  static void reduce(std::size_t n, const Word* in, Word* onDevice, Word* onHost) {
    gpurt_abi_loop loop = gpurt::detail::loopOver(n, GPURT_ABI_LOOP_HOLDABLE);
    loop.result = onHost;
    loop.result_bytes = onHost != nullptr ? sizeof(Word) : 0;
    GPURT_CHECK(runScripted(loop, nullptr, [&](const gpurt_abi_launch& part) -> gpurt_error {
      void* scratch = nullptr;
      if (const gpurt_error error = gpurt_abi_scratch(&part, &scratch, sizeof(Word))) return error;
      auto* partial = static_cast<Word*>(scratch);
      if (const gpurt_error error = launchScripted(part, n, Add{partial, in})) return error;
      return launchScripted(part, 1,
                            Add{onHost != nullptr ? static_cast<Word*>(part.result) : onDevice, partial});
    }));
  }
};

}  // namespace test
