#include "memory/view.hpp"

#include <cinttypes>

#include "base/types.hpp"
#include "memory/allocation.hpp"

namespace gpurt::core {
namespace {

void* elementAt(const gpurt_view& view, int axis, std::int64_t index) noexcept {
  return static_cast<char*>(view.data) +
         (index - view.begin[axis]) * view.stride[axis] * static_cast<std::int64_t>(view.element_bytes);
}

}  // namespace

AnyBounds boundsOf(int rank, const std::int64_t* begin, const std::int64_t* end) {
  if (rank < 1 || rank > GPURT_MAX_RANK)
    fail(GPURT_ERROR_INVALID_VALUE, "`rank` is %d; it must be from 1 to %d", rank, GPURT_MAX_RANK);
  required(begin, "begin");
  required(end, "end");
  AnyBounds bounds = rangeOf(1);
  for (int axis = 0; axis < rank; ++axis) {
    bounds.begin[axis] = begin[axis];
    bounds.size[axis] = detail::lengthOf(begin[axis], end[axis]);
  }
  return bounds;
}

ValidView::ValidView(const gpurt_view* view, const char* name) : name_(name) {
  if (view == nullptr) fail(GPURT_ERROR_INVALID_VALUE, "%s is null", name_);
  view_ = *view;
  const std::size_t typeBytes = bytesOf(view_.type);
  if (view_.rank < 1 || view_.rank > GPURT_MAX_RANK || !isType(view_.type) || view_.element_bytes == 0 ||
      (typeBytes != 0 && typeBytes != view_.element_bytes)) {
    fail(GPURT_ERROR_INVALID_VALUE,
         "%s is not valid, with rank %d, type %d and elements of %" PRIu64
         " bytes; make it with a gpurt_view_ function",
         name_, view_.rank, view_.type, view_.element_bytes);
  }
  bounds_ = boundsOf(view_.rank, view_.begin, view_.end);
  if (empty()) return;
  bool overflows = bounds_.points() > PTRDIFF_MAX / view_.element_bytes;
  end_ = static_cast<std::int64_t>(view_.element_bytes);
  for (int axis = 0; axis < view_.rank && !overflows; ++axis) {
    std::int64_t reach = 0;
    std::int64_t& edge = view_.stride[axis] < 0 ? lowest_ : end_;
    overflows =
        __builtin_mul_overflow(view_.stride[axis], (bounds_.size[axis] - 1) * view_.element_bytes, &reach) ||
        __builtin_add_overflow(edge, reach, &edge);
    // It would never be used, and may be anything.
    if (bounds_.size[axis] == 1 && __builtin_mul_overflow(view_.stride[axis], view_.element_bytes, &reach))
      view_.stride[axis] = 0;
  }
  // With room to spare, so that sums and differences of two views' addresses fit too.
  if (overflows || lowest_ < -PTRDIFF_MAX / 8 || end_ > PTRDIFF_MAX / 8) {
    fail(GPURT_ERROR_INVALID_VALUE,
         "the size of %s, which has %s elements, overflows; check its bounds and strides", name_,
         shape().c_str());
  }
}

std::string ValidView::name() const {
  const char* label = labelAt(view_.data);
  return *label != '\0' ? format("%s (\"%s\")", name_, label) : name_;
}

std::string ValidView::shape() const {
  std::string text = std::to_string(bounds_.size[0]);
  for (int axis = 1; axis < view_.rank; ++axis) text += " x " + std::to_string(bounds_.size[axis]);
  return text;
}

std::string ValidView::element() const { return describeValue(view_.type, view_.element_bytes); }

Location ValidView::locateIn(Backend& backend) const {
  if (view_.data == nullptr)
    fail(GPURT_ERROR_INVALID_VALUE, "%s has %s elements, but its data is null", name_, shape().c_str());
  const Pointee pointee = locate(backend, view_.data);
  const std::optional<Allocation>& holder = pointee.allocation;
  if (holder && !holder->live)
    fail(GPURT_ERROR_INVALID_VALUE, "%s is in %s, which has been freed", name_,
         holder->description().c_str());
  if (holder && holder->kind != MemoryKind::Registered &&
      !holder->holds(static_cast<const char*>(view_.data) + lowest_,
                     static_cast<std::size_t>(end_ - lowest_))) {
    fail(GPURT_ERROR_INVALID_VALUE,
         "%s, which has %s elements, reaches outside %s; check its bounds and strides", name_,
         shape().c_str(), holder->description().c_str());
  }
  return {pointee.kind, pointee.device};
}

gpurt_view wrapView(void* data, gpurt_type type, int rank, const std::int64_t* begin, const std::int64_t* end,
                    const std::int64_t* strides) {
  const AnyBounds bounds = boundsOf(rank, begin, end);
  if (bytesOf(type) == 0) {
    fail(GPURT_ERROR_INVALID_VALUE,
         "`type` is %d, which has no size; give a GPURT_TYPE_ of a number, or for structs set the view's "
         "members",
         type);
  }
  gpurt_view view{data, type, rank, bytesOf(type), {}, {}, {}};
  std::uint64_t step = 1;
  for (int axis = 0; axis < rank; ++axis) {
    view.begin[axis] = begin[axis];
    view.end[axis] = end[axis];
    view.stride[axis] = strides != nullptr ? strides[axis] : static_cast<std::int64_t>(step);
    step *= bounds.size[axis];
  }
  return ValidView(&view, "the array").members();
}

gpurt_view allocateView(gpurt_type type, int rank, const std::int64_t* begin, const std::int64_t* end,
                        const char* label) {
  gpurt_view view = wrapView(nullptr, type, rank, begin, end, nullptr);
  const std::size_t bytes = boundsOf(rank, begin, end).points() * view.element_bytes;
  view.data = allocate(MemoryKind::Device, bytes);
  labelWholeAllocation(view.data, bytes, label);
  return view;
}

gpurt_view partOf(const ValidView& whole, const std::int64_t* begin, const std::int64_t* end) {
  gpurt_view part = whole.members();
  const bool empty = boundsOf(part.rank, begin, end).points() == 0;
  for (int axis = 0; axis < part.rank; ++axis) {
    if (!empty && (begin[axis] < part.begin[axis] || end[axis] > part.end[axis])) {
      fail(GPURT_ERROR_INVALID_VALUE,
           "on axis %d the part is {%" PRId64 ", %" PRId64 "}, which is not inside the {%" PRId64 ", %" PRId64
           "} of %s; take a smaller part",
           axis, begin[axis], end[axis], part.begin[axis], part.end[axis], whole.name().c_str());
    }
    if (!empty && !whole.empty()) part.data = elementAt(part, axis, begin[axis]);
    part.begin[axis] = begin[axis];
    part.end[axis] = end[axis];
  }
  return part;
}

gpurt_view sliceOf(const ValidView& whole, int axis, std::int64_t index) {
  gpurt_view slice = whole.members();
  if (slice.rank == 1)
    fail(GPURT_ERROR_INVALID_VALUE, "%s has one index, and a slice needs two or more; take a part instead",
         whole.name().c_str());
  if (axis < 0 || axis >= slice.rank)
    fail(GPURT_ERROR_INVALID_VALUE, "`axis` is %d; with %d indices it must be from 0 to %d", axis, slice.rank,
         slice.rank - 1);
  if (index < slice.begin[axis] || index >= slice.end[axis]) {
    fail(GPURT_ERROR_INVALID_VALUE,
         "`index` is %" PRId64 ", which is not inside the {%" PRId64 ", %" PRId64 "} on axis %d of %s", index,
         slice.begin[axis], slice.end[axis], axis, whole.name().c_str());
  }
  if (!whole.empty()) slice.data = elementAt(slice, axis, index);
  --slice.rank;
  for (std::int64_t* each : {slice.begin, slice.end, slice.stride}) {
    for (int later = axis; later < slice.rank; ++later) each[later] = each[later + 1];
    each[slice.rank] = 0;
  }
  return slice;
}

}  // namespace gpurt::core
