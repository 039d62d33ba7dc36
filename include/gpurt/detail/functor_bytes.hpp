// Shows a functor's bytes to checked mode, which looks there for pointers that a GPU cannot follow. Padding
// can hold what was on the stack before, so it is cleared where the compiler can tell it from the members.
#pragma once

#include <cstddef>
#include <cstdint>
#include <gpurt/detail/functor_rules.hpp>
#include <gpurt/loop_options.hpp>
#include <type_traits>

namespace gpurt::detail {
inline namespace GPURT_DETAIL_COMPILER {

#if defined(__clang__) && __clang_major__ >= 15 && !defined(__NVCC__)

template <class T, class = void>
constexpr bool IsPlainClass = false;
template <class T>
constexpr bool IsPlainClass<T, std::enable_if_t<sizeof(T) != 0>> =
    std::is_class_v<T> && std::is_trivially_destructible_v<T>;

// Copies an object's members and not its padding. __builtin_dump_struct calls it like printf, with each
// number and pointer as an lvalue, and with the address of any other member.
class MemberCopier {
 public:
  MemberCopier(const void* object, std::size_t bytes, unsigned char* target) noexcept
      : object_(static_cast<const unsigned char*>(object)), bytes_(bytes), target_(target) {}

  template <class T>
  void copy(const T& member) {
    if constexpr (IsPlainClass<std::remove_all_extents_t<T>> && !std::is_volatile_v<T>) {
      if constexpr (std::is_array_v<T>) {
        for (const auto& element : member) copy(element);
      } else {
        __builtin_dump_struct(__builtin_addressof(member), *this);
      }
    } else {
      // This is also the one way to see what clang's lambdas capture.
      static_cast<void>(checkNoLongDouble<std::remove_all_extents_t<T>>());
      const std::size_t offset = offsetOf(__builtin_addressof(member));
      // NOLINTNEXTLINE(bugprone-sizeof-expression): where the member is a pointer, its own size is meant
      if (offset < bytes_) __builtin_memcpy(target_ + offset, object_ + offset, sizeof(T));
    }
  }

  template <class... Arguments>
  void operator()(const char* /*format*/, Arguments&&... arguments) {
    (take(static_cast<Arguments&&>(arguments)), ...);
  }

  // For a bit-field, to which no reference binds. It is no pointer, so it need not be copied.
  template <class T>
  void operator()(const char* /*format*/, const char* /*indent*/, const char* /*type*/, const char* /*name*/,
                  std::size_t /*bits*/, T /*value*/) {}

 private:
  // A pointer to a restrict pointer does not convert to void*.
  template <class T>
  std::size_t offsetOf(T* address) const noexcept {
    return reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(object_);
  }

  template <class Argument>
  void take(Argument&& argument) {
    if constexpr (std::is_lvalue_reference_v<Argument>) {
      copy(argument);
    } else if constexpr (std::is_pointer_v<Argument>) {
      using Member = std::remove_pointer_t<Argument>;
      if constexpr (IsPlainClass<Member> || std::is_scalar_v<Member> || std::extent_v<Member> != 0) {
        if (offsetOf(argument) < bytes_) return copy(*argument);
      }
      // Such as a reference, whose own place is not told.
      __builtin_memcpy(target_, object_, bytes_);
    }
  }

  const unsigned char* object_;
  std::size_t bytes_;
  unsigned char* target_;
};

template <class F>
void copyWithoutPadding(const F& f, unsigned char* zeros) {
  MemberCopier(__builtin_addressof(f), sizeof f, zeros).copy(f);
}

#else

template <class F>
void copyWithoutPadding(const F& f, unsigned char* zeros) {
  F copy = f;
#if __GNUC__ >= 11 && !defined(__clang__) && !defined(__CUDA_ARCH__) && \
    (!defined(__NVCC__) || __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1204)
  __builtin_clear_padding(__builtin_addressof(copy));
#endif
  __builtin_memcpy(zeros, static_cast<const void*>(__builtin_addressof(copy)), sizeof f);
  // nvcc's wrapper of a lambda holds a heap pointer that only the host uses. It is what differs between
  // copies.
  if constexpr (!IsPlainFunctor<F>) {
    constexpr std::size_t Word = sizeof(void*);
    const auto* original = reinterpret_cast<const unsigned char*>(__builtin_addressof(f));
    for (std::size_t at = 0; at + Word <= sizeof f; at += Word) {
      if (__builtin_memcmp(zeros + at, original + at, Word) != 0) __builtin_memset(zeros + at, 0, Word);
    }
  }
}

#endif

template <class F>
__attribute__((noinline, cold)) void showFunctor(const F& f, Caller caller) {
  unsigned char bytes[sizeof f] = {};
  copyWithoutPadding(f, bytes);
  gpurt_abi_examine_functor(bytes, sizeof f, caller.file, caller.line);
}

template <class F>
void examineFunctor([[maybe_unused]] const F& f, [[maybe_unused]] const LoopOptions& options) {
  if constexpr (sizeof f >= sizeof(void*)) {
    if (gpurt_abi_checked() != 0) showFunctor(f, options.caller);
  }
}

}  // namespace GPURT_DETAIL_COMPILER
}  // namespace gpurt::detail
