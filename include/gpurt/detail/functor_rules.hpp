// What is asked of a functor when it is compiled.
//
// A check returns false after one of its static_asserts has fired. Its caller then compiles nothing more, so
// that no other error buries the message.
#pragma once

#include <cstddef>
#include <gpurt/detail/long_double.hpp>
#include <type_traits>
#include <utility>

namespace gpurt::detail {
inline namespace GPURT_DETAIL_COMPILER {

// 4,096 bytes of kernel arguments is the portable limit, and gpurt's own need some.
constexpr std::size_t LargestFunctor = 4032;

template <class F, class... Arguments>
constexpr bool IsCallable = std::disjunction_v<std::is_invocable<const F&, const Arguments&...>,
                                               std::is_invocable<F&, const Arguments&...>>;

template <class Exists, class F, class... Arguments>
struct Call {
  using Result = void;
};
template <class F, class... Arguments>
struct Call<std::enable_if_t<std::is_invocable_v<F&, const Arguments&...>>, F, Arguments...> {
  using Result = std::decay_t<std::invoke_result_t<F&, const Arguments&...>>;
};

// Void if there is no such call.
template <class F, class... Arguments>
using ResultOf = typename Call<void, F, Arguments...>::Result;

template <class From, class To, class = void>
constexpr bool CastsTo = false;
template <class From, class To>
constexpr bool CastsTo<From, To, std::void_t<decltype(static_cast<To>(std::declval<From>()))>> = true;

// A functor is never assigned. That matters because clang says that a struct which holds a const lambda
// cannot be assigned trivially.
template <class F>
constexpr bool IsPlainFunctor =
    std::is_trivially_copyable_v<F> ||
    (std::is_trivially_copy_constructible_v<F> && std::is_trivially_destructible_v<F>);

template <class Lambda>
[[deprecated("gpurt: a lambda must be trivially copyable; capture spans or pointers, not containers")]]
constexpr void warnOfCaptures() {}

template <class F>
constexpr bool isCopiedAsBytes() {
#if defined(__NVCC__) && defined(__CUDACC_EXTENDED_LAMBDA__)
#ifdef __CUDA_ARCH__
  // nvcc can launch such a lambda, and programs rely on that.
  if constexpr (__nv_is_extended_host_device_lambda_closure_type(F) && !IsPlainFunctor<F>) {
    warnOfCaptures<F>();
    return true;
  } else {
    return IsPlainFunctor<F>;
  }
#else
  // For the host, nvcc replaces each lambda with a wrapper that is not. So its pass for the GPU decides.
  return true;
#endif
#else
  return IsPlainFunctor<F>;
#endif
}

template <class F>
constexpr bool checkFunctor() {
#if defined(__NVCC__) && defined(__CUDACC_EXTENDED_LAMBDA__)
  constexpr bool OnlyOnDevice = __nv_is_extended_device_lambda_closure_type(F);
#else
  constexpr bool OnlyOnDevice = false;
#endif
  if constexpr (OnlyOnDevice || !std::is_class_v<F>) {
    static_assert(!OnlyOnDevice,
                  "gpurt: a __device__-only lambda cannot run on the CPU; mark it GPURT_HOST_DEVICE");
    static_assert(std::is_class_v<F>,
                  "gpurt: a function's address means nothing on a GPU; pass a struct or a lambda");
    return false;
  } else {
    static_assert(isCopiedAsBytes<F>(),
                  "gpurt: the functor must be trivially copyable; hold spans or pointers, not containers");
    static_assert(
        sizeof(F) <= LargestFunctor,
        "gpurt: the functor is too large for a launch (4,096 bytes of arguments); put its data in a Buffer");
    return isCopiedAsBytes<F>() && sizeof(F) <= LargestFunctor && checkNoLongDouble<F>();
  }
}

template <class F, class... Indices>
constexpr bool checkLoopFunctor() {
  if constexpr (checkFunctor<F>()) {
    constexpr bool Fits = IsCallable<F, Indices...>;
    static_assert(Fits || sizeof...(Indices) != 1,
                  "gpurt: the functor of a loop over n must take one index, and be GPURT_HOST_DEVICE");
    static_assert(Fits || sizeof...(Indices) != 2,
                  "gpurt: the functor of a loop over a Box2 must take two indices, and be GPURT_HOST_DEVICE");
    static_assert(
        Fits || sizeof...(Indices) != 3,
        "gpurt: the functor of a loop over a Box3 must take three indices, and be GPURT_HOST_DEVICE");
    static_assert(
        Fits || sizeof...(Indices) <= 3,
        "gpurt: the functor must take an index for each range of the box, and be GPURT_HOST_DEVICE");
    return Fits;
  } else {
    return false;
  }
}

// For reductions and scans.
template <class Operation, class T>
constexpr bool checkOperation() {
  if constexpr (checkFunctor<Operation>()) {
    constexpr bool Fits = CastsTo<ResultOf<Operation, T, T>, T>;
    static_assert(Fits,
                  "gpurt: the operation must take two values, change neither, and return their combination");
    return Fits;
  } else {
    return false;
  }
}

}  // namespace GPURT_DETAIL_COMPILER
}  // namespace gpurt::detail
