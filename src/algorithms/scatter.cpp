#include <cinttypes>
#include <gpurt/detail/portable/scatter_passes.hpp>
#include <vector>

#include "algorithms/algorithms.hpp"
#include "algorithms/arrays.hpp"
#include "algorithms/steps.hpp"
#include "backends/host/threads.hpp"
#include "base/types.hpp"
#include "queue/open_batch.hpp"

namespace gpurt::core {
namespace {

using detail::ScatterPass;
using Findings = detail::ScatterFindings<1>;

void refuseFault(const Findings& found, std::int64_t begin, std::int64_t end) {
  if (found.fault == Findings::NoFault) return;
  if (found.fault == Findings::ValueTooLarge)
    fail(GPURT_ERROR_INVALID_VALUE,
         "`values` changed during the call; nothing was added. Wait for what writes it");
  fail(GPURT_ERROR_INVALID_VALUE,
       "cell %" PRId64 " is outside the target, whose cells run from %" PRId64 " to %" PRId64
       "; nothing was added. Check `cells`",
       found.cell[0], begin, end - 1);
}

// View's own constructors report to the failure handler, which the library never does.
template <class T>
struct Target : View<T, 1> {
  Target(T* first, std::int64_t begin, std::int64_t end) noexcept {
    this->data_ = first;
    this->begin_[0] = begin;
    this->end_[0] = end;
    this->stride_[0] = 1;
    this->findOrigin();
  }
};

template <class T>
struct Scatter {
  using Sums = detail::ScatterSums<T, 1>;

  Variant variant() const {
    return {Algorithm::Scatter, {format("NUMBER=%s", typeName(type)), format("CELL=%s", typeName(cellType))}};
  }

  void onGpu(const GpuSteps& steps) const {
    Sums sums{target, Sums::NoBound};
    std::uint64_t* const words = steps.zeros(detail::FindingsWords + (Sums::IsExact ? 1 : 2) * target.size());
    sums.findings = reinterpret_cast<Findings*>(words);
    sums.low = reinterpret_cast<std::int64_t*>(words) + detail::FindingsWords;
    sums.high = sums.low + target.size();
    const auto queuePass = [&](const char* kernel, ScatterPass pass) {
      const detail::ScatterGrid grid = detail::scatterGridOf(pass, count, target.size());
      steps.queue(kernel, {grid.blocks, 1, 1, detail::ScatterThreads, grid.sharedBytes}, sums, values, cells,
                  count);
    };
    if (sums.needsMeasuring()) queuePass("measure", ScatterPass::Measure);
    detail::addsNearbyOnGpu(count, target.size()) ? queuePass("addNearby", ScatterPass::Nearby)
                                                  : queuePass("addDirectly", ScatterPass::Direct);
    steps.queue("settle", plainGrid(target.size()), sums, steps.result());
  }

  void onCpu(void* /*result*/) const {
    Findings findings{};
    Sums sums{target, Sums::NoBound, &findings};
    const int threads = threadsFor(static_cast<float>(count));
    const bool isNearby = detail::chooseCopiesOnCpu(sums, count, static_cast<std::size_t>(threads));
    std::vector<std::int64_t> words((sums.copies + 1) * sums.stride);
    sums.high = words.data();
    sums.low = words.data() + sums.stride;
    const int shares = isNearby ? static_cast<int>(sums.copies) : threads;
    const auto runPass = [&](ScatterPass pass) {
      runOnThreads(threads, [&](int index, int size) {
        for (int share = index; share < shares; share += size) {
          addRange(sums, pass, isNearby ? sums.low + static_cast<std::size_t>(share) * sums.stride : nullptr,
                   shareStart(count, share, shares), shareStart(count, share + 1, shares));
        }
      });
    };
    if (sums.needsMeasuring()) runPass(ScatterPass::Measure);
    runPass(isNearby ? ScatterPass::Nearby : ScatterPass::Direct);
    refuseFault(findings, target.begin(0), target.end(0));
    CpuPieces(target.size()).forEach([&](std::size_t /*piece*/, std::size_t begin, std::size_t end) {
      for (; begin < end; ++begin) sums.settle(target.data()[begin], begin);
    });
  }

  // `sums` is a copy, so that the compiler sees that no addition changes it.
  void addRange(const Sums sums, ScatterPass pass, std::int64_t* own, std::size_t begin,
                std::size_t end) const {
    detail::PendingAdditions pending{};
    detail::ScatterAdder<T, 1> adder(sums, pass, detail::Depositor(own, pending));
    for (; begin < end; ++begin) {
      adder.add({cellType == GPURT_TYPE_I32 ? static_cast<const std::int32_t*>(cells)[begin]
                                            : static_cast<const std::int64_t*>(cells)[begin]},
                values[begin]);
    }
    adder.depositor.finish(sums);
    if (pass == ScatterPass::Measure) atomicMax(&sums.findings->largestExponent, adder.largestExponent);
  }

  View<T, 1> target;
  const T* values;
  const void* cells;
  std::uint64_t count;
  gpurt_type type;
  gpurt_type cellType;
};

}  // namespace

void scatterAddArray(void* target, std::int64_t begin, std::int64_t end, const void* values, gpurt_type type,
                     const void* cells, gpurt_type cellType, std::size_t n, gpurt_stream* stream) {
  checkNumberType("values", type);
  if (cellType != GPURT_TYPE_I32 && cellType != GPURT_TYPE_I64)
    fail(GPURT_ERROR_INVALID_VALUE, "`cells` holds %s; it must hold int32_t or int64_t", typeName(cellType));
  const GivenArray sums{"target", target, detail::lengthOf(begin, end), bytesOf(type), bytesOf(type)};
  checkArray(sums);
  for (const GivenArray& input : {GivenArray{"values", values, n, bytesOf(type), bytesOf(type)},
                                  GivenArray{"cells", cells, n, bytesOf(cellType), bytesOf(cellType)}}) {
    checkArray(input);
    checkApart(input, sums);
  }
  Findings findings{};
  AlgorithmCall call{"scatter-add", n, stream};
  if (stream == nullptr && batchDepth == 0) {
    call.result = &findings;
    call.resultBytes = sizeof findings;
  }
  withNumberType(wrappingType(type), [&](auto zero) {
    using T = decltype(zero);
    if constexpr (!detail::IsSigned<T> || detail::IsReal<T>) {
      const Target<T> view(static_cast<T*>(target), begin, std::max(begin, end));
      runSteps(Scatter<T>{view, static_cast<const T*>(values), cells, n, wrappingType(type), cellType}, call);
    }
  });
  refuseFault(findings, begin, end);
}

}  // namespace gpurt::core
