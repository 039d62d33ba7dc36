#include "arrays/overlap.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <numeric>

namespace gpurt::core {
namespace {

// The values that `start + stride1 * index1 + stride2 * index2 + ...` takes, with each index in a range.
class Offsets {
 public:
  explicit Offsets(std::int64_t start) : start_(start) {}

  // An index from `first` to `last`.
  void add(std::int64_t stride, std::int64_t first, std::int64_t last) {
    start_ += std::min(first * stride, last * stride);
    if (stride == 0 || first == last) return;
    // Terms of one stride are one term. That leaves little to search where both sides have one layout.
    Term* const end = terms_.data() + count_;
    Term* place =
        std::find_if(terms_.data(), end, [&](const Term& term) { return term.stride >= std::abs(stride); });
    if (place == end || place->stride != std::abs(stride)) {
      std::move_backward(place, end, end + 1);
      *place = {std::abs(stride), 0};
      ++count_;
    }
    place->last += last - first;
  }

  // Whether two runs of `width` bytes that lie one of these offsets apart can share a byte.
  bool comeWithin(std::size_t width) const {
    const auto slack = static_cast<std::int64_t>(width) - 1;
    return reach(count_, -slack - start_, slack - start_);
  }

 private:
  // Its stride is positive, and its index runs from 0.
  struct Term {
    std::int64_t stride;
    std::int64_t last;
  };

  // Whether the first `count` terms, which have the smallest strides, can add up to between low and high.
  bool reach(std::size_t count, std::int64_t low, std::int64_t high) const {
    if (high < 0) return false;
    if (low <= 0) return true;
    if (count == 0) return false;
    const Term& largest = terms_[count - 1];
    std::int64_t mostOfRest = 0;
    std::int64_t divisor = largest.stride;
    for (std::size_t place = 0; place + 1 < count; ++place) {
      mostOfRest += terms_[place].stride * terms_[place].last;
      divisor = std::gcd(divisor, terms_[place].stride);
    }
    if (high / divisor * divisor < low) return false;
    const std::int64_t first = low > mostOfRest ? (low - mostOfRest - 1) / largest.stride + 1 : 0;
    for (std::int64_t index = first; index <= std::min(largest.last, high / largest.stride); ++index) {
      if (reach(count - 1, low - index * largest.stride, high - index * largest.stride)) return true;
    }
    return false;
  }

  std::int64_t start_;
  std::array<Term, 2 * GPURT_MAX_RANK> terms_{};
  std::size_t count_ = 0;
};

std::int64_t lastOf(const Move::Axis& axis) noexcept { return static_cast<std::int64_t>(axis.size) - 1; }

}  // namespace

bool sidesOverlap(const Move& move) {
  Offsets distances(reinterpret_cast<std::intptr_t>(move.to) - reinterpret_cast<std::intptr_t>(move.from));
  for (int axis = 0; axis < move.rank; ++axis) {
    distances.add(move.axes[axis].toStride, 0, lastOf(move.axes[axis]));
    distances.add(-move.axes[axis].fromStride, 0, lastOf(move.axes[axis]));
  }
  return distances.comeWithin(move.width);
}

bool targetOverlapsItself(const Move& move) {
  // Two different points have a last axis on which they differ.
  for (int last = 0; last < move.rank; ++last) {
    if (move.axes[last].size == 1) continue;
    Offsets distances(0);
    distances.add(move.axes[last].toStride, 1, lastOf(move.axes[last]));
    for (int axis = 0; axis < last; ++axis)
      distances.add(move.axes[axis].toStride, -lastOf(move.axes[axis]), lastOf(move.axes[axis]));
    if (distances.comeWithin(move.width)) return true;
  }
  return false;
}

}  // namespace gpurt::core
