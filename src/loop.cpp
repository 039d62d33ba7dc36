#include "loop.hpp"

#include <algorithm>
#include <cinttypes>

#include "backend_choice.hpp"
#include "checked/checked.hpp"
#include "streams.hpp"

namespace gpurt::core {
namespace {

void requireWellFormed(bool condition) {
  if (!condition) {
    fail(GPURT_ERROR_INVALID_VALUE,
         "the loop's description is malformed, or from newer headers than this libgpurt");
  }
}

void checkArrays(const gpurt_abi_loop& loop) {
  if (loop.count != loop.out_count) {
    fail(GPURT_ERROR_INVALID_VALUE,
         "the input has %" PRIu64 " elements and the output %" PRIu64 "; give them the same size", loop.count,
         loop.out_count);
  }
  if (loop.count == 0) return;
  if (loop.in == nullptr || loop.out == nullptr) {
    fail(GPURT_ERROR_INVALID_VALUE, "the %s is null", loop.in == nullptr ? "input" : "output");
  }
  const auto in = reinterpret_cast<std::uintptr_t>(loop.in);
  const auto out = reinterpret_cast<std::uintptr_t>(loop.out);
  if (in == out && (loop.flags & GPURT_ABI_LOOP_SAME_TYPE) != 0) return;
  if (in < out + loop.count * loop.out_element_bytes && out < in + loop.count * loop.in_element_bytes) {
    fail(
        GPURT_ERROR_INVALID_VALUE,
        "the input (%p) and the output (%p) overlap; use separate arrays, or the very same array of one type",
        loop.in, loop.out);
  }
}

// A newer header's request must never be dropped in silence.
bool asksOnlyForWhatIsKnown(const gpurt_abi_loop& loop) {
  constexpr std::uint32_t KnownFlags = GPURT_ABI_LOOP_SAME_TYPE | GPURT_ABI_LOOP_HOST_ARRAYS |
                                       GPURT_ABI_LOOP_WHOLE | GPURT_ABI_LOOP_CHECK_ONLY |
                                       GPURT_ABI_LOOP_SIGNALS;
  const auto* bytes = reinterpret_cast<const unsigned char*>(&loop);
  return (loop.flags & ~KnownFlags) == 0 && loop.reserved == 0 &&
         std::all_of(bytes + sizeof loop, bytes + loop.size, [](unsigned char byte) { return byte == 0; }) &&
         std::all_of(loop.variants, loop.variants + loop.variant_count,
                     [](const gpurt_abi_variant& variant) { return variant.reserved == 0; });
}

void checkLoop(const gpurt_abi_loop& loop) {
  requireWellFormed(loop.size >= sizeof loop && loop.size <= LargestStruct && loop.variants != nullptr &&
                    loop.variant_count != 0 && loop.compiled_for >= GPURT_ABI_HOST &&
                    loop.compiled_for <= GPURT_ABI_HIP && asksOnlyForWhatIsKnown(loop));
  const std::uint64_t limit = std::uint64_t{INT32_MAX} * loop.variants->block_size;
  if (loop.count > limit) {
    fail(GPURT_ERROR_INVALID_VALUE,
         "n is %" PRIu64 ", above the limit of %" PRIu64 " for this BlockSize; is the count negative?",
         loop.count, limit);
  }
  if (loop.in_element_bytes != 0) checkArrays(loop);
}

}  // namespace

void runLoop(const gpurt_abi_loop& loop) {
  checkLoop(loop);
  if (checked() && loop.count != 0) checkReachable(backend(), loop);
  if (loop.count == 0 || (loop.flags & GPURT_ABI_LOOP_CHECK_ONLY) != 0) return;

  Backend& running = backend();
  admitLoopCompiledFor(static_cast<gpurt_abi_backend>(loop.compiled_for), running);
  requireWellFormed(running.isGpu() ? loop.variants->launch != nullptr : loop.run_range != nullptr);
  if (running.isGpu()) return runOnGpu(running, loop);
  if (loop.stream != nullptr) findStream(loop.stream);
  checked() ? runCheckedOnHost(loop) : runOnHost(loop);
}

}  // namespace gpurt::core
