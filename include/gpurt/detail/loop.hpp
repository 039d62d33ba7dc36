// Describes a loop to the library, which decides where and how it runs.
//
// A Body says what the loop does. It has a Functor type, ItemsPerThread, onHost(loop, functor, begin, end)
// and, in a GPU compile, launch<BlockSize, MinResidentThreads> and inspect<...> as gpurt_abi_variant wants
// them. A Body over boxes has onHostByRows(functor, begin, end) instead, which copies the functor itself.
#pragma once

#include <cstddef>
#include <exception>
#include <gpurt/detail/functor_bytes.hpp>
#include <gpurt/detail/functor_copies.hpp>
#include <gpurt/detail/functor_rules.hpp>
#include <gpurt/detail/gpu_launch.hpp>
#include <gpurt/loop_options.hpp>
#include <gpurt/pod_span.hpp>
#include <type_traits>

namespace gpurt::detail {
inline namespace GPURT_DETAIL_COMPILER {

// Leaves an ELF note in every file that instantiates a loop, which tells the library the file's compiler.
template <class Body>
__attribute__((used)) void announceCompiler() {
#ifndef GPURT_DEVICE_PASS
#if defined(GPURT_DETAIL_HIP_COMPILE)
#define GPURT_NOTE_TYPE "3"
#elif defined(GPURT_DETAIL_CUDA_COMPILE)
#define GPURT_NOTE_TYPE "2"
#else
#define GPURT_NOTE_TYPE "1"
#endif
  asm volatile(".ifndef .Lgpurt_announced" GPURT_NOTE_TYPE
               "\n"
               ".set .Lgpurt_announced" GPURT_NOTE_TYPE
               ", 1\n"
               ".pushsection .note.gpurt, \"a\", %%note\n"
               ".balign 4\n"
               ".long 6, 0, " GPURT_NOTE_TYPE
               "\n"
               ".asciz \"gpurt\"\n"
               ".balign 4\n"
               ".popsection\n"
               ".endif"
               :);
#undef GPURT_NOTE_TYPE
#endif
}

template <unsigned BlockSize, unsigned MinResidentThreads>
constexpr bool checkSetting() {
  static_assert(BlockSize == Tuned || (BlockSize != 0 && BlockSize % 64 == 0 && BlockSize <= 1024),
                "gpurt: BlockSize must be a multiple of 64 from 64 to 1024");
  static_assert(MinResidentThreads <= 2048,
                "gpurt: MinResidentThreads must be at most 2048; 0 asks for no minimum");
  static_assert(BlockSize != Tuned || MinResidentThreads == DefaultMinResidentThreads,
                "gpurt: Tuned chooses MinResidentThreads too; leave it out");
  return true;
}

template <class F, class... Arguments>
auto callOnHost(const F& f, const Arguments&... arguments) {
  if constexpr (std::is_invocable_v<const F&, const Arguments&...>) {
    return f(arguments...);
  } else {
    F copy = f;
    return copy(arguments...);
  }
}

// For a functor of gpurt's that calls the user's, from the side that it runs on.
#ifdef GPURT_DEVICE_PASS
#define GPURT_DETAIL_CALL_HERE callOnDevice
#else
#define GPURT_DETAIL_CALL_HERE callOnHost
#endif

// Carries a functor's exception around the library's C frames.
struct CaughtException {
  std::exception_ptr exception;
  bool taken = false;
};

// The body of each callback for the CPU.
template <class Work>
int keepingException([[maybe_unused]] const gpurt_abi_loop* loop, const Work& work) noexcept {
#ifdef __cpp_exceptions
  try {
#endif
    work();
#ifdef __cpp_exceptions
  } catch (...) {
    auto* caught = static_cast<CaughtException*>(loop->context);
    if (caught == nullptr) std::terminate();  // the call that could throw it again has returned
    if (!__atomic_exchange_n(&caught->taken, true, __ATOMIC_RELAXED))
      caught->exception = std::current_exception();
    return 1;
  }
#endif
  return 0;
}

template <class Body>
GPURT_DETAIL_UNIT_STRIDES int runRange(const gpurt_abi_loop* loop, uint64_t begin, uint64_t end) noexcept {
  return keepingException(loop, [&] {
    // A copy of its own lets the compiler see that no store can change the functor's members.
    const typename Body::Functor functor = *static_cast<const typename Body::Functor*>(loop->functor);
    Body::onHost(*loop, functor, begin, end);
  });
}

template <class Body>
int runRows(const gpurt_abi_loop* loop, uint64_t begin, uint64_t end) noexcept {
  return keepingException(loop, [&] {
    Body::onHostByRows(*static_cast<const typename Body::Functor*>(loop->functor), begin, end);
  });
}

template <class Body, class = void>
constexpr bool HasRows = false;
template <class Body>
constexpr bool HasRows<Body, std::void_t<decltype(&Body::onHostByRows)>> = true;

template <class Body, class = void>
constexpr bool HasHostPath = false;
template <class Body>
constexpr bool HasHostPath<Body, std::void_t<decltype(&Body::onHost)>> = true;

// A Body that queues anything but through launchKernel says so with a member of this name.
template <class Body, class = void>
constexpr bool UsesStreamItself = false;
template <class Body>
constexpr bool UsesStreamItself<Body, std::void_t<decltype(Body::UsesStream)>> = Body::UsesStream;

#if defined(GPURT_GPU_COMPILE) && defined(GPURT_CHECK_BOUNDS)
[[maybe_unused]] static __global__ void openMailbox(gpurt_abi_index_fault* mailbox) {
  indexMailbox = mailbox;
}

template <gpurt_error (*Launch)(const gpurt_abi_loop*, const gpurt_abi_launch*)>
gpurt_error launchWithMailbox(const gpurt_abi_loop* loop, const gpurt_abi_launch* launch) {
  gpurt_abi_launch inOrder{};
  inOrder.native_stream = launch->native_stream;
  gpurt_abi_index_fault* mailbox = nullptr;
  if (const gpurt_error error = gpurt_abi_index_mailbox(&mailbox)) return error;
  if (const gpurt_error error = launchKernel(openMailbox, 1, 1, inOrder, mailbox)) return error;
  return Launch(loop, launch);
}
#endif

template <class Body, unsigned BlockSize, unsigned MinResidentThreads>
constexpr gpurt_abi_variant variantOf() {
#ifdef GPURT_GPU_COMPILE
  return {BlockSize,
          MinResidentThreads,
          Body::ItemsPerThread,
          0,
#ifdef GPURT_CHECK_BOUNDS
          &launchWithMailbox<&Body::template launch<BlockSize, MinResidentThreads>>,
#else
          &Body::template launch<BlockSize, MinResidentThreads>,
#endif
          &Body::template inspect<BlockSize, MinResidentThreads>};
#else
  return {BlockSize, MinResidentThreads, 1, 0, nullptr, nullptr};
#endif
}

template <std::size_t Count>
void submit(gpurt_abi_loop& loop, const gpurt_abi_variant (&variants)[Count], const char* call,
            const LoopOptions& options) {
  CaughtException caught;
  loop.size = sizeof loop;
#ifdef GPURT_CHECK_BOUNDS
  loop.flags |= GPURT_ABI_LOOP_CHECKS_BOUNDS;
#endif
  loop.compiled_for = GPURT_DETAIL_COMPILED_FOR;
  loop.variant_count = Count;
  loop.variants = variants;
  loop.context = &caught;
  loop.stream = options.stream;
  loop.label = options.label;
  loop.file = options.caller.file;
  loop.line = options.caller.line;
  const gpurt_error error = gpurt_abi_run_loop(&loop);
  if (caught.taken) std::rethrow_exception(caught.exception);
  check(error, call, options.caller);
}

// `loop` arrives with its count, and with its flags, arrays and result if it has any.
template <unsigned BlockSize, unsigned MinResidentThreads, class Body>
void runLoop(gpurt_abi_loop&& loop, const typename Body::Functor& functor, const char* call,
             const LoopOptions& options) {
  static_assert(checkSetting<BlockSize, MinResidentThreads>());
  static_cast<void>(&announceCompiler<Body>);
  if constexpr (HasRows<Body>) {
    loop.run_range = runRows<Body>;
  } else if constexpr (HasHostPath<Body>) {
    loop.run_range = runRange<Body>;
  }
#if defined(GPURT_GPU_COMPILE) && !defined(GPURT_CHECK_BOUNDS)
  if constexpr (!UsesStreamItself<Body>) loop.flags |= GPURT_ABI_LOOP_HOLDABLE;
#endif
  lendFunctor(loop, functor);
  if constexpr (BlockSize == Tuned) {
    // Register budgets of 168, 255, 128, 80, 64, 40 and 32, across the block sizes that suit them.
    const gpurt_abi_variant variants[] = {variantOf<Body, DefaultBlockSize, DefaultMinResidentThreads>(),
                                          variantOf<Body, 64, 0>(),
                                          variantOf<Body, 256, 512>(),
                                          variantOf<Body, 64, 768>(),
                                          variantOf<Body, 128, 1024>(),
                                          variantOf<Body, 512, 1024>(),
                                          variantOf<Body, 128, 1536>(),
                                          variantOf<Body, 256, 2048>()};
    submit(loop, variants, call, options);
  } else {
    const gpurt_abi_variant variants[] = {variantOf<Body, BlockSize, MinResidentThreads>()};
    submit(loop, variants, call, options);
  }
}

template <unsigned BlockSize = DefaultBlockSize>
void checkLoop(gpurt_abi_loop loop, const char* call, const LoopOptions& options) {
  loop.flags |= GPURT_ABI_LOOP_CHECK_ONLY;
  const gpurt_abi_variant variants[] = {
      {BlockSize == Tuned ? DefaultBlockSize : BlockSize, 0, 1, 0, nullptr, nullptr}};
  submit(loop, variants, call, options);
}

inline gpurt_abi_loop loopOver(uint64_t count, uint32_t flags = 0) noexcept {
  // In parts, because g++ clears a larger block with `rep stos`, which takes longer than a tiny loop.
  constexpr std::size_t Part = 64;
  gpurt_abi_loop loop;
  __builtin_memset(&loop, 0, Part);
  __builtin_memset(reinterpret_cast<char*>(&loop) + Part, 0, Part);
  __builtin_memset(reinterpret_cast<char*>(&loop) + 2 * Part, 0, Part);
  __builtin_memset(reinterpret_cast<char*>(&loop) + 3 * Part, 0, sizeof loop - 3 * Part);
  loop.count = count;
  loop.flags = flags;
  return loop;
}

template <class In, class Out>
gpurt_abi_loop loopOverArrays(PODSpan<In> in, PODSpan<Out> out, uint32_t flags = 0) noexcept {
  constexpr uint32_t SameType = std::is_same_v<std::remove_const_t<In>, Out> ? GPURT_ABI_LOOP_SAME_TYPE : 0;
  gpurt_abi_loop loop = loopOver(in.size(), flags | SameType);
  loop.in = in.data();
  loop.in_element_bytes = sizeof(In);
  loop.out = out.data();
  loop.out_element_bytes = sizeof(Out);
  loop.out_count = out.size();
  return loop;
}

// For an array that has no output beside it.
template <class In>
void checkInput(PODSpan<In> in, const char* call, const LoopOptions& options) {
  using Element = std::remove_const_t<In>;
  checkLoop(loopOverArrays(in, PODSpan<Element>(const_cast<Element*>(in.data()), in.size())), call, options);
}

template <class Functor>
const Functor& functorOf(const gpurt_abi_loop* loop) noexcept {
  return *static_cast<const Functor*>(loop->functor);
}

}  // namespace GPURT_DETAIL_COMPILER
}  // namespace gpurt::detail
