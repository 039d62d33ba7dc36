#include <cstring>
#include <utility>
#include <vector>

#include "algorithms/algorithms.hpp"
#include "algorithms/arrays.hpp"
#include "algorithms/shapes.hpp"
#include "algorithms/steps.hpp"
#include "base/types.hpp"

namespace gpurt::core {
namespace {

struct Selection {
  std::size_t wordBytes() const noexcept { return widestWord(elementBytes, {in, out}); }

  Variant variant() const {
    return {Algorithm::Select, {"FLAG=" + wordName(flagBytes), "WORD=" + wordName(wordBytes())}};
  }

  void onGpu(const GpuSteps& steps) const {
    const Grid grid = gridOfTiles(count, detail::SelectTile, detail::SelectThreads);
    steps.queue("selectFlagged", grid, in, out, flags, count, std::uint64_t{elementBytes / wordBytes()},
                steps.zeros(detail::TicketWords + std::size_t{2} * grid.x), steps.result());
  }

  void onCpu(void* result) const {
    std::uint64_t& total = *static_cast<std::uint64_t*>(result);
    total = flagBytes == 1   ? selectBy<std::uint8_t>()
            : flagBytes == 2 ? selectBy<std::uint16_t>()
            : flagBytes == 4 ? selectBy<std::uint32_t>()
                             : selectBy<std::uint64_t>();
  }

  template <class Flag>
  std::uint64_t selectBy() const {
    const Flag* const chosen = static_cast<const Flag*>(flags);
    const CpuPieces pieces(count);
    std::vector<std::size_t> starts(pieces.count());
    pieces.forEach([&](std::size_t piece, std::size_t begin, std::size_t end) {
      starts[piece] =
          end - begin - static_cast<std::size_t>(std::count(chosen + begin, chosen + end, Flag{0}));
    });
    std::size_t total = 0;
    for (std::size_t& start : starts) start = std::exchange(total, total + start);
    pieces.forEach([&](std::size_t piece, std::size_t begin, std::size_t end) {
      const std::size_t bytes = elementBytes;
      const char* const from = in;
      for (char* to = out + starts[piece] * bytes; begin < end; ++begin) {
        if (chosen[begin] == 0) continue;
        std::memcpy(to, from + begin * bytes, bytes);
        to += bytes;
      }
    });
    return total;
  }

  const char* in;
  char* out;
  const void* flags;
  std::uint64_t count;
  std::size_t elementBytes;
  std::size_t flagBytes;
};

}  // namespace

std::size_t selectFromArray(void* out, const void* in, std::size_t elementBytes, const void* flags,
                            gpurt_type flagType, std::size_t n, gpurt_stream* stream) {
  if (flagType != GPURT_TYPE_BOOL && (flagType < GPURT_TYPE_I8 || flagType > GPURT_TYPE_U64))
    fail(GPURT_ERROR_INVALID_VALUE, "`flags` holds %s; it must hold bool or integers", typeName(flagType));
  if (elementBytes == 0)
    fail(GPURT_ERROR_INVALID_VALUE, "`element_bytes` is 0; give the size of one element");
  const GivenArray output{"out", out, n, elementBytes, 1};
  checkArray(output);
  for (const GivenArray& input : {GivenArray{"in", in, n, elementBytes, 1},
                                  GivenArray{"flags", flags, n, bytesOf(flagType), bytesOf(flagType)}}) {
    checkArray(input);
    checkApart(input, output);
  }
  std::uint64_t total = 0;
  runSteps(Selection{static_cast<const char*>(in), static_cast<char*>(out), flags, n, elementBytes,
                     bytesOf(flagType)},
           {"select", n, stream, &total, sizeof total});
  return total;
}

}  // namespace gpurt::core
