// A copy or a fill of strided memory, counted in bytes.
#pragma once

#include <cstddef>
#include <cstdint>

#include "base/function_ref.hpp"
#include "memory/view.hpp"

namespace gpurt::core {

// A run of `width` bytes for each point of a box.
struct Move {
  struct Axis {
    std::uint64_t size;
    std::int64_t toStride;
    std::int64_t fromStride;
  };

  // Between views of one shape, which are not empty.
  static Move between(const ValidView& to, const ValidView& from);
  // Every element of a view, with no source.
  static Move onto(const ValidView& to);

  // The same bytes with the fewest axes, whose strides in the target are positive and ascend. A fill's runs
  // keep their width.
  Move simplified() const;
  // Puts the axes in the order of the size of one side's strides.
  void sortBy(std::int64_t Axis::* stride) noexcept;
  std::uint64_t runs() const noexcept;
  // The largest of 1, 2, 4 and 8 bytes that divides the width and the address of every run.
  std::size_t widestWord() const noexcept;
  // Calls visit(part) for each point of the axes from `kept` on. The parts have only the earlier axes.
  void forEachPart(int kept, FunctionRef<void(const Move& part)> visit) const;

  char* to;
  const char* from;     // null in a fill
  std::uint64_t value;  // a fill's run, of at most 8 bytes
  std::size_t width;
  int rank;
  Axis axes[GPURT_MAX_RANK + 1];  // one more, for the words of a run
};

}  // namespace gpurt::core
