// One scatter-add, and what it refuses. Its passes clear the sums, measure the values if they have no bound,
// add them up, and add the sums to the target.
#pragma once

#include <cstddef>
#include <cstdint>
#include <gpurt/detail/portable/scatter_adder.hpp>

namespace gpurt::detail {
inline namespace GPURT_DETAIL_COMPILER {

// `source(number, adder)` adds one index's values.
template <class T, int Rank, class Source>
struct ScatterWork {
  Source source;
  ScatterSums<T, Rank> sums;
  std::size_t count;
};

template <class Call>
void refuseChangedValues([[maybe_unused]] Call call, Caller caller) {
  GPURT_DETAIL_REFUSE(
      call, caller,
      "the functor is called twice for each index, and added other values the second time; let it "
      "change nothing else, or give a bound, with which it is called once");
}

template <class T, int Rank>
void refuseFault(const ScatterSums<T, Rank>& sums, const ScatterFindings<Rank>& found,
                 [[maybe_unused]] const char* call, Caller caller) {
  if (found.fault == ScatterFindings<Rank>::NoFault) return;
  BoxText cell{};
  for (int axis = 0, used = 0; axis < Rank; ++axis) {
    used += __builtin_snprintf(cell.text + used, sizeof cell.text - static_cast<std::size_t>(used), "%s%lld",
                               axis == 0 ? "" : ", ", static_cast<long long>(found.cell[axis]));
  }
  if (found.fault == ScatterFindings<Rank>::CellOutside) {
    GPURT_DETAIL_REFUSE(
        call, caller,
        "cell (%s) is outside %s, the box of the target%s; nothing was added. Check the functor's indices",
        cell.text, textOf(sums.target.box()).text, quotedLabelAt(sums.target.data()).text);
  }
  if (!sums.isBounded()) refuseChangedValues(call, caller);
  GPURT_DETAIL_REFUSE(call, caller,
                      "the value %.17g for cell (%s) is beyond the bound of %.17g; nothing was added. Raise "
                      "the bound, or leave it out",
                      found.value, cell.text, sameBits<double>(sums.bound));
}

template <class T, int Rank>
GPURT_HOST_DEVICE T& elementAt(const View<T, Rank>& target, const std::int64_t* at) {
  std::int64_t offset = 0;
  for (int axis = 0; axis < Rank; ++axis) offset += (at[axis] - target.begin(axis)) * target.stride(axis);
  return target.data()[offset];
}

}  // namespace GPURT_DETAIL_COMPILER
}  // namespace gpurt::detail
