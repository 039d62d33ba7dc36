#include <gpurt/detail/reduce_plan.hpp>
#include <utility>
#include <vector>

#include "algorithms/algorithms.hpp"
#include "algorithms/arrays.hpp"
#include "algorithms/shapes.hpp"
#include "algorithms/steps.hpp"
#include "base/types.hpp"

namespace gpurt::core {
namespace {

template <class T>
T initialOf(gpurt_reduction reduction) {
  if (reduction == GPURT_REDUCE_SUM) return T{};
  return reduction == GPURT_REDUCE_MIN ? detail::worstFor<T>(Min{}) : detail::worstFor<T>(Max{});
}

// Adding a positive zero would change a negative one.
template <class T>
T neutralOf(gpurt_reduction reduction) {
  return reduction == GPURT_REDUCE_SUM ? static_cast<T>(-0.0) : initialOf<T>(reduction);
}

struct Scan {
  Variant variant() const {
    constexpr const char* Combiners[] = {"gpurt::Plus", "gpurt::Min", "gpurt::Max"};
    return {Algorithm::Scan,
            {format("NUMBER=%s", typeName(type)), format("COMBINE=%s", Combiners[reduction])}};
  }

  void onGpu(const GpuSteps& steps) const {
    const Grid grid = gridOfTiles(count * bytesOf(type), detail::ScanTileBytes, detail::ScanThreads);
    std::uint64_t* const words = steps.zeros(detail::TicketWords + grid.x * bytesOf(type) / 4);
    withNumberType(type, [&](auto zero) {
      using T = decltype(zero);
      steps.queue(exclusive ? "exclusive" : "inclusive", grid, in, out, count, neutralOf<T>(reduction),
                  initialOf<T>(reduction), words);
    });
  }

  void onCpu(void* /*result*/) const {
    withNumberType(type, [&](auto zero) {
      using T = decltype(zero);
      if (reduction == GPURT_REDUCE_MIN) return scanPieces<T>(Min{});
      if (reduction == GPURT_REDUCE_MAX) return scanPieces<T>(Max{});
      scanPieces<T>(Plus{});
    });
  }

  // Each piece's total first, and then each piece again from the total of those before it.
  template <class T, class Combine>
  void scanPieces(Combine combine) const {
    const T* const from = static_cast<const T*>(in);
    T* const to = static_cast<T*>(out);
    const CpuPieces pieces(count);
    std::vector<T> totals(pieces.count());
    pieces.forEach([&](std::size_t piece, std::size_t begin, std::size_t end) {
      if (end == count) return;
      T total = from[begin];
      while (++begin < end) total = combine(total, from[begin]);
      totals[piece] = total;
    });
    T running = exclusive ? initialOf<T>(reduction) : neutralOf<T>(reduction);
    for (T& total : totals) total = std::exchange(running, combine(running, total));
    pieces.forEach([&](std::size_t piece, std::size_t begin, std::size_t end) {
      const bool lags = exclusive;
      for (T total = totals[piece]; begin < end; ++begin) {
        const T before = std::exchange(total, combine(total, from[begin]));
        to[begin] = lags ? before : total;
      }
    });
  }

  const void* in;
  void* out;
  std::uint64_t count;
  gpurt_type type;
  gpurt_reduction reduction;
  bool exclusive;
};

}  // namespace

void scanArray(void* out, const void* in, gpurt_type type, std::size_t n, gpurt_reduction reduction,
               bool exclusive, gpurt_stream* stream) {
  checkNumberType("in", type);
  if (reduction < GPURT_REDUCE_SUM || reduction > GPURT_REDUCE_MAX)
    fail(GPURT_ERROR_INVALID_VALUE, "`reduction` is %d, which is no GPURT_REDUCE_ constant", reduction);
  const GivenArray input{"in", in, n, bytesOf(type), bytesOf(type)};
  const GivenArray output{"out", out, n, bytesOf(type), bytesOf(type)};
  checkArray(input);
  checkArray(output);
  if (in != out) checkApart(input, output);
  runSteps(Scan{in, out, n, reduction == GPURT_REDUCE_SUM ? wrappingType(type) : type, reduction, exclusive},
           {exclusive ? "exclusive scan" : "inclusive scan", n, stream});
}

}  // namespace gpurt::core
