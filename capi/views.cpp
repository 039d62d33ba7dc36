#include "arrays/view_copy.hpp"
#include "boundary.hpp"
#include "queue/call_name.hpp"

using namespace gpurt::core;

namespace {

// The result may be the very struct that it is made from, so a failure clears it only afterwards.
template <class Make>
gpurt_error produceView(const char* call, gpurt_view* result, const char* name, const Make& make) {
  const gpurt_error error = atBoundary(call, [&] {
    gpurt_view& target = required(result, name);
    target = make();
  });
  if (error != GPURT_SUCCESS && result != nullptr) *result = {};
  return error;
}

}  // namespace

gpurt_error gpurt_view_alloc(gpurt_view* view, gpurt_type type, int rank, const int64_t* begin,
                             const int64_t* end, const char* label) {
  const gpurt_error error =
      produceView(__func__, view, "view", [&] { return allocateView(type, rank, begin, end, label); });
  if (error != GPURT_SUCCESS || view->data == nullptr) return error;
  int64_t last[GPURT_MAX_RANK];
  for (int axis = 0; axis < rank; ++axis) last[axis] = view->end[axis] - 1;
  gpurt_abi_describe_array(view->data, view->element_bytes, rank, view->begin, last);
  return GPURT_SUCCESS;
}

gpurt_error gpurt_view_wrap(gpurt_view* view, void* data, gpurt_type type, int rank, const int64_t* begin,
                            const int64_t* end, const int64_t* strides) {
  return produceView(__func__, view, "view", [&] { return wrapView(data, type, rank, begin, end, strides); });
}

gpurt_error gpurt_view_part(gpurt_view* part, const gpurt_view* whole, const int64_t* begin,
                            const int64_t* end) {
  return produceView(__func__, part, "part", [&] { return partOf({whole, "`whole`"}, begin, end); });
}

gpurt_error gpurt_view_slice(gpurt_view* slice, const gpurt_view* whole, int axis, int64_t index) {
  return produceView(__func__, slice, "slice", [&] { return sliceOf({whole, "`whole`"}, axis, index); });
}

gpurt_error gpurt_view_copy(const gpurt_view* to, const gpurt_view* from, gpurt_stream* stream) {
  return gpurt_abi_copy_view(to, from, stream, __func__, nullptr, 0);
}

gpurt_error gpurt_view_fill(const gpurt_view* view, const void* value, gpurt_stream* stream) {
  return gpurt_abi_fill_view(view, value, stream, __func__, nullptr, 0);
}

gpurt_error gpurt_abi_copy_view(const gpurt_view* to, const gpurt_view* from, gpurt_stream* stream,
                                const char* call, const char* file, int line) {
  const CallName name(call, file, line);
  return atBoundary(file != nullptr ? "" : call,
                    [&] { copyView({to, "the target"}, {from, "the source"}, stream, {call, file, line}); });
}

gpurt_error gpurt_abi_fill_view(const gpurt_view* view, const void* value, gpurt_stream* stream,
                                const char* call, const char* file, int line) {
  const CallName name(call, file, line);
  return atBoundary(file != nullptr ? "" : call,
                    [&] { fillView({view, "the view"}, value, stream, {call, file, line}); });
}

void gpurt_abi_set_array_label(const void* pointer, size_t bytes, const char* label) {
  attempt([&] { labelWholeAllocation(pointer, bytes, label); });
}

const char* gpurt_abi_array_label(const void* pointer) { return labelAt(pointer); }
