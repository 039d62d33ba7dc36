#include "arrays/move.hpp"

#include <cstdlib>
#include <utility>

namespace gpurt::core {

Move Move::onto(const ValidView& to) {
  const gpurt_view& view = to.members();
  Move move{static_cast<char*>(view.data), nullptr, 0, view.element_bytes, view.rank, {}};
  for (int axis = 0; axis < view.rank; ++axis)
    move.axes[axis] = {to.bounds().size[axis], view.stride[axis] * static_cast<std::int64_t>(move.width), 0};
  return move;
}

Move Move::between(const ValidView& to, const ValidView& from) {
  Move move = onto(to);
  move.from = static_cast<const char*>(from.members().data);
  for (int axis = 0; axis < move.rank; ++axis)
    move.axes[axis].fromStride = from.members().stride[axis] * static_cast<std::int64_t>(move.width);
  return move;
}

Move Move::simplified() const {
  Move sorted{to, from, value, width, 0, {}};
  for (int place = 0; place < rank; ++place) {
    Axis axis = axes[place];
    if (axis.size == 1) continue;
    if (axis.toStride < 0) {
      const auto last = static_cast<std::int64_t>(axis.size - 1);
      sorted.to += last * axis.toStride;
      sorted.from += last * axis.fromStride;
      axis = {axis.size, -axis.toStride, -axis.fromStride};
    }
    sorted.axes[sorted.rank++] = axis;
  }
  sorted.sortBy(&Axis::toStride);

  Move merged{sorted.to, sorted.from, value, width, 0, {}};
  for (int place = 0; place < sorted.rank; ++place) {
    const Axis& axis = sorted.axes[place];
    const auto continues = [&](const Axis& inner) {
      const auto size = static_cast<std::int64_t>(inner.size);
      return axis.toStride == size * inner.toStride && axis.fromStride == size * inner.fromStride;
    };
    if (merged.rank == 0 && continues({merged.width, 1, 1})) {
      merged.width *= axis.size;
    } else if (merged.rank != 0 && continues(merged.axes[merged.rank - 1])) {
      merged.axes[merged.rank - 1].size *= axis.size;
    } else {
      merged.axes[merged.rank++] = axis;
    }
  }
  return merged;
}

void Move::sortBy(std::int64_t Axis::* stride) noexcept {
  for (int next = 1; next < rank; ++next) {
    for (int place = next; place > 0 && std::abs(axes[place].*stride) < std::abs(axes[place - 1].*stride);
         --place)
      std::swap(axes[place], axes[place - 1]);
  }
}

std::uint64_t Move::runs() const noexcept {
  std::uint64_t count = 1;
  for (int axis = 0; axis < rank; ++axis) count *= axes[axis].size;
  return count;
}

std::size_t Move::widestWord() const noexcept {
  std::uint64_t bits =
      8 | width | reinterpret_cast<std::uintptr_t>(to) | reinterpret_cast<std::uintptr_t>(from);
  for (int axis = 0; axis < rank; ++axis)
    bits |= static_cast<std::uint64_t>(axes[axis].toStride | axes[axis].fromStride);
  return std::size_t{1} << __builtin_ctzll(bits);
}

void Move::forEachPart(int kept, FunctionRef<void(const Move& part)> visit) const {
  if (rank <= kept) return visit(*this);
  Move part = *this;
  const Axis& outer = axes[--part.rank];
  for (std::int64_t index = 0; index < static_cast<std::int64_t>(outer.size); ++index) {
    part.to = to + index * outer.toStride;
    part.from = from + index * outer.fromStride;
    part.forEachPart(kept, visit);
  }
}

}  // namespace gpurt::core
