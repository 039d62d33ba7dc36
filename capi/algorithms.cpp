#include "algorithms/algorithms.hpp"

#include "boundary.hpp"

using namespace gpurt::core;

gpurt_error gpurt_array_inclusive_scan(void* out, const void* in, gpurt_type type, size_t n,
                                       gpurt_reduction reduction, gpurt_stream* stream) {
  return atBoundary(__func__, [&] { scanArray(out, in, type, n, reduction, false, stream); });
}

gpurt_error gpurt_array_exclusive_scan(void* out, const void* in, gpurt_type type, size_t n,
                                       gpurt_reduction reduction, gpurt_stream* stream) {
  return atBoundary(__func__, [&] { scanArray(out, in, type, n, reduction, true, stream); });
}

gpurt_error gpurt_array_sort_by_key(void* keys, gpurt_type type, void* values, size_t value_bytes, size_t n,
                                    gpurt_stream* stream) {
  return atBoundary(__func__, [&] { sortArray(keys, type, values, value_bytes, n, stream); });
}

gpurt_error gpurt_array_select(void* out, size_t* count, const void* in, size_t element_bytes,
                               const void* flags, gpurt_type flag_type, size_t n, gpurt_stream* stream) {
  return atBoundary(__func__, [&] {
    produce(count, "count",
            [&] { return selectFromArray(out, in, element_bytes, flags, flag_type, n, stream); });
  });
}

gpurt_error gpurt_array_scatter_add(void* target, int64_t begin, int64_t end, const void* cells,
                                    gpurt_type cell_type, const void* values, gpurt_type type, size_t n,
                                    gpurt_stream* stream) {
  return atBoundary(__func__,
                    [&] { scatterAddArray(target, begin, end, values, type, cells, cell_type, n, stream); });
}
