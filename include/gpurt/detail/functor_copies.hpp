// Tells the library how to copy a loop's functor, so that it can run the loop after the call has returned.
#pragma once

#include <gpurt/config.hpp>
#include <new>
#include <type_traits>

namespace gpurt::detail {
inline namespace GPURT_DETAIL_COMPILER {

template <class Functor>
int copyFunctor(void* to, const void* from) noexcept {
#ifdef __cpp_exceptions
  try {
#endif
    ::new (to) Functor(*static_cast<const Functor*>(from));
#ifdef __cpp_exceptions
  } catch (const std::bad_alloc&) {
    return 1;
  }
#endif
  return 0;
}

template <class Functor>
void destroyFunctor(void* functor) noexcept {
  static_cast<Functor*>(functor)->~Functor();
}

template <class Functor>
void lendFunctor(gpurt_abi_loop& loop, const Functor& functor) noexcept {
  loop.functor = __builtin_addressof(functor);
  loop.functor_bytes = sizeof(Functor);
  loop.functor_alignment = alignof(Functor);
  // nvcc's wrapper of a lambda keeps the host's copy on the heap.
  if constexpr (!std::is_trivially_copyable_v<Functor>) {
    loop.copy_functor = copyFunctor<Functor>;
    loop.destroy_functor = destroyFunctor<Functor>;
  }
}

}  // namespace GPURT_DETAIL_COMPILER
}  // namespace gpurt::detail
