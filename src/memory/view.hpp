// Makes and checks the views of the C interface.
#pragma once

#include <cstddef>
#include <cstdint>
#include <gpurt/detail/portable/box_points.hpp>
#include <string>

#include "backends/backend.hpp"
#include "memory/pointers.hpp"

namespace gpurt::core {

// Axes beyond the rank have the one index 0.
using AnyBounds = detail::Bounds<GPURT_MAX_RANK>;
// The indices below `n`.
constexpr AnyBounds rangeOf(std::size_t n) noexcept { return {{}, {n, 1, 1, 1, 1, 1, 1}}; }
// Refuses a rank that no box has.
AnyBounds boundsOf(int rank, const std::int64_t* begin, const std::int64_t* end);

// A view whose members make sense, and whose addresses do not overflow.
class ValidView {
 public:
  // `name` is for messages, as in "the target", and must outlive it.
  ValidView(const gpurt_view* view, const char* name);

  const gpurt_view& members() const noexcept { return view_; }
  const AnyBounds& bounds() const noexcept { return bounds_; }
  bool empty() const noexcept { return bounds_.points() == 0; }
  // Its name, and its array's label if that has one.
  std::string name() const;
  // Such as "3 x 4".
  std::string shape() const;
  std::string element() const;

  // For a view that is not empty. Refuses one that is null, or that leaves its allocation.
  Location locateIn(Backend& backend) const;

 private:
  gpurt_view view_;
  const char* name_;
  AnyBounds bounds_;
  // The bytes that it spans, counted from its data.
  std::int64_t lowest_ = 0;
  std::int64_t end_ = 0;
};

gpurt_view wrapView(void* data, gpurt_type type, int rank, const std::int64_t* begin, const std::int64_t* end,
                    const std::int64_t* strides);
gpurt_view allocateView(gpurt_type type, int rank, const std::int64_t* begin, const std::int64_t* end,
                        const char* label);
gpurt_view partOf(const ValidView& whole, const std::int64_t* begin, const std::int64_t* end);
gpurt_view sliceOf(const ValidView& whole, int axis, std::int64_t index);

}  // namespace gpurt::core
