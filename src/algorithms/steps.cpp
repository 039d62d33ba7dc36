#include "algorithms/steps.hpp"

#include <atomic>

#include "algorithms/shapes.hpp"
#include "backends/host/threads.hpp"

namespace gpurt::core {

std::uint64_t* GpuSteps::zeros(std::size_t count) const {
  auto* const words = static_cast<std::uint64_t*>(scratch(count * sizeof(std::uint64_t)));
  queue("clear", plainGrid(count), words, std::uint64_t{count});
  return words;
}

Grid plainGrid(std::size_t count) noexcept {
  constexpr std::size_t MostElementsAtOnce = std::size_t{1} << 21;
  return gridOfTiles(std::clamp<std::size_t>(count, 1, MostElementsAtOnce), detail::PlainThreads,
                     detail::PlainThreads);
}

Grid gridOfTiles(std::size_t count, std::size_t tile, unsigned threads) noexcept {
  return {static_cast<unsigned>((count + tile - 1) / tile), 1, 1, threads};
}

void CpuPieces::forEach(FunctionRef<void(std::size_t, std::size_t, std::size_t)> work) const {
  std::atomic<std::size_t> next{0};
  // About a nanosecond for each element.
  const int threads = count() > 1 ? threadsFor(static_cast<float>(elements_)) : 1;
  runOnThreads(threads, [&](int /*index*/, int /*size*/) {
    for (std::size_t piece = next++; piece < count(); piece = next++)
      work(piece, piece * size_, std::min((piece + 1) * size_, elements_));
  });
}

void runAlgorithmLoop(gpurt_abi_loop loop, const AlgorithmCall& call, const GpuCode* code,
                      decltype(gpurt_abi_variant::launch) launch) {
  const auto inspect = [](const gpurt_abi_loop* described, gpurt_abi_kernel_traits* traits) {
    backend().modules.inspect(static_cast<const GpuCode*>(described->identity)->kernel("clear"), *traits);
    return gpurt_error{GPURT_SUCCESS};
  };
  const gpurt_abi_variant variant{detail::PlainThreads, 0, 1, 0, launch, inspect};
  loop.size = sizeof loop;
  loop.compiled_for = backend().id;
  loop.flags = GPURT_ABI_LOOP_WHOLE | GPURT_ABI_LOOP_HOLDABLE;
  loop.variant_count = 1;
  loop.variants = &variant;
  loop.identity = code;
  // On the CPU the steps share out their own work.
  loop.count = code != nullptr || call.count == 0 ? call.count : 1;
  loop.result = call.result;
  loop.result_bytes = call.resultBytes;
  loop.stream = call.stream;
  loop.label = loop.file = call.name;
  runLoop(loop);
}

}  // namespace gpurt::core
