// A view as run-time kernels have it. That of C++ loops also knows of boxes.
namespace gpurt {

template <class T, int Rank>
class View : public detail::Strided<T, Rank> {
 public:
  View() = default;

  template <class Writable, detail::IfSame<const Writable, T> = 0>
  GPURT_HOST_DEVICE View(const View<Writable, Rank>& other) {
    this->takeShape(other);
  }

  // For a team's scratch.
  GPURT_HOST_DEVICE View(T* first, const detail::Bounds<Rank>& box) {
    uint64_t step = 1;
    for (int axis = 0; axis < Rank; ++axis) {
      this->begin_[axis] = box.begin[axis];
      this->end_[axis] = detail::indexAt(box.begin[axis], box.size[axis]);
      this->stride_[axis] = step;
      step *= box.size[axis];
    }
    this->data_ = first;
    this->findOrigin();
  }

  GPURT_HOST_DEVICE auto slice(int axis, int64_t index) const {
#ifdef GPURT_CHECK_BOUNDS
    int64_t at[Rank];
    for (int each = 0; each < Rank; ++each) at[each] = each == axis ? index : this->begin_[each];
    this->check(at, axis, axis + 1);
#endif
    View<T, Rank - 1> result;
    result.takeSlice(*this, axis, index);
    return result;
  }

 private:
  template <class, int>
  friend class View;
};

}  // namespace gpurt
