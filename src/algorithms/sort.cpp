#include "algorithms/sort.hpp"

#include <utility>

#include "algorithms/algorithms.hpp"
#include "algorithms/arrays.hpp"
#include "base/types.hpp"

namespace gpurt::core {
namespace {

struct Sort : SortedArrays {
  Variant variant() const {
    return {
        Algorithm::Sort,
        {"KEY=" + wordName(keyBytes), format("KIND=%d", static_cast<int>(kind)),
         "VALUE=" + wordName(valueBytes != 0 ? carriedBytes() : 4),
         format("HAS_VALUES=%d", valueBytes != 0 ? 1 : 0), "WORD=" + wordName(gathers() ? wordBytes : 1)}};
  }

  void onGpu(const GpuSteps& steps) const {
    if (!gathers()) return sortCarrying(steps, values);
    void* const numbers = steps.scratch(count * carriedBytes());
    void* const copy = steps.scratch(count * valueBytes);
    const std::uint64_t width = valueBytes / wordBytes;
    steps.queue("setAside", plainGrid(count * width), values, copy, numbers, count, width);
    sortCarrying(steps, numbers);
    steps.queue("gather", plainGrid(count * width), values, copy, numbers, count, width);
  }

  void sortCarrying(const GpuSteps& steps, void* carried) const {
    const std::size_t tile =
        std::size_t{detail::SortThreads} * detail::sortRoundsOf(keyBytes, carriedBytes());
    const Grid grid = gridOfTiles(count, tile, detail::SortThreads);
    std::uint64_t* const words = steps.zeros(detail::TicketWords + (keyBytes + grid.x) * detail::Digits);
    // Each block ends by adding up its counts, so there are only enough to fill a large GPU.
    constexpr unsigned MostCountingBlocks = 1024;
    steps.queue("countDigits", {std::min(grid.x, MostCountingBlocks), 1, 1, detail::PlainThreads}, keys,
                count, words + detail::TicketWords);
    void* from = keys;
    void* to = steps.scratch(count * keyBytes);
    void* carriedTo = valueBytes != 0 ? steps.scratch(count * carriedBytes()) : nullptr;
    // The number of passes is even, so the last one writes the application's arrays.
    for (unsigned pass = 0; pass < keyBytes; ++pass) {
      steps.queue("sweep", grid, from, to, carried, carriedTo, count, pass, words);
      std::swap(from, to);
      std::swap(carried, carriedTo);
    }
  }

  void onCpu(void* /*result*/) const { sortOnCpu(*this); }
};

detail::KeyKind kindOf(gpurt_type type) noexcept {
  if (type >= GPURT_TYPE_F32) return detail::KeyKind::Real;
  return type >= GPURT_TYPE_U8 ? detail::KeyKind::Unsigned : detail::KeyKind::Signed;
}

}  // namespace

void sortArray(void* keys, gpurt_type type, void* values, std::size_t valueBytes, std::size_t n,
               gpurt_stream* stream) {
  checkNumberType("keys", type);
  if (values != nullptr && valueBytes == 0)
    fail(GPURT_ERROR_INVALID_VALUE, "`value_bytes` is 0; give the size of one value, or no values");
  const GivenArray sorted{"keys", keys, n, bytesOf(type), bytesOf(type)};
  const GivenArray moved{"values", values, valueBytes != 0 ? n : 0, valueBytes, 1};
  checkArray(sorted);
  checkArray(moved);
  checkApart(sorted, moved);
  runSteps(Sort{{keys, values, n, bytesOf(type), valueBytes, widestWord(valueBytes, {values}), kindOf(type)}},
           {"sort", n, stream});
}

}  // namespace gpurt::core
