// Runs an algorithm of CUB or rocPRIM as a loop, with scratch memory from the cache.
#pragma once

#include <cstddef>
#include <gpurt/buffer.hpp>
#include <gpurt/detail/steps.hpp>
#include <utility>

namespace gpurt::detail {
inline namespace GPURT_DETAIL_COMPILER {

#ifdef GPURT_GPU_COMPILE
using NativeStream = GPURT_DETAIL_VENDOR(Stream_t);

// Gives the vendor's library a functor as gpurt's own loops would call it, with the result as a `Result`.
template <class Result, class F>
struct ForVendor {
  F f;
  template <class... Arguments>
  __host__ __device__ Result operator()(const Arguments&... arguments) const {
    F copy = f;
    return static_cast<Result>(copy(arguments...));
  }
};
#endif

// An Algorithm has run(temporary, bytes, stream, result), which only sets `bytes` if `temporary` is null.
template <class Algorithm>
struct VendorBody {
  using Functor = Algorithm;
  static constexpr unsigned ItemsPerThread = 1;
  static constexpr bool UsesStream = true;

#ifdef GPURT_GPU_COMPILE
  template <unsigned, unsigned>
  static gpurt_error launch(const gpurt_abi_loop* loop, const gpurt_abi_launch* whole) {
    const auto& algorithm = functorOf<Algorithm>(loop);
    std::size_t bytes = 0;
    void* temporary = nullptr;
    int status = algorithm.run(temporary, bytes, nativeStreamOf(*whole), whole->result);
    if (status == 0) {
      if (const gpurt_error error = gpurt_abi_scratch(whole, &temporary, bytes + 1)) return error;
      status = algorithm.run(temporary, bytes, nativeStreamOf(*whole), whole->result);
    }
    return gpurt_abi_vendor_error(status, "the vendor's algorithm");
  }

  template <unsigned, unsigned>
  static gpurt_error inspect(const gpurt_abi_loop* /*loop*/, gpurt_abi_kernel_traits* /*traits*/) {
    return GPURT_SUCCESS;
  }
#endif
};

template <class Algorithm>
void runVendorAlgorithm(gpurt_abi_loop loop, const Algorithm& algorithm, const char* call,
                        const LoopOptions& options) {
  loop.flags |= GPURT_ABI_LOOP_WHOLE;
#ifdef GPURT_GPU_COMPILE
  // Both libraries would take an unread error of the application's for their own, and clear it.
  if (loop.count != 0 && gpurt_abi_runs_on(GPURT_DETAIL_COMPILED_FOR, 1) != 0 &&
      GPURT_DETAIL_VENDOR(PeekAtLastError)() != 0) {
    loop.flags |= GPURT_ABI_LOOP_FRESH_THREAD;
  }
#endif
  runLoop<DefaultBlockSize, DefaultMinResidentThreads, VendorBody<Algorithm>>(std::move(loop), algorithm,
                                                                              call, options);
}

// Anything but a loop's options. nvcc 12 cannot be asked what converts to LoopOptions itself.
template <class Operation>
constexpr bool IsOperation =
    !std::is_same_v<Operation, LoopOptions> && !std::is_convertible_v<const Operation&, const char*> &&
    !std::is_convertible_v<const Operation&, gpurt_stream*>;

template <class In, class Out>
constexpr bool checkSameElements() {
  static_assert(!std::is_const_v<Out>, "gpurt: the output is const; pass a writable span or buffer");
  constexpr bool Same = std::is_same_v<const In, const Out>;
  static_assert(Same, "gpurt: input and output must have one element type; transform first");
  constexpr bool Plain = std::is_trivially_copyable_v<Out> && std::is_default_constructible_v<Out>;
  static_assert(
      Plain, "gpurt: element types must be trivially copyable and default-constructible; use plain values");
  return !std::is_const_v<Out> && Same && Plain && checkNoLongDouble<Out>();
}

}  // namespace GPURT_DETAIL_COMPILER
}  // namespace gpurt::detail
