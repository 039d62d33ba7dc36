#include <cstdarg>
#include <cstdio>

#include "boundary.hpp"
#include "checked/checked.hpp"
#include "kernels/reduction.hpp"
#include "loops/index_faults.hpp"

using namespace gpurt::core;

gpurt_arg gpurt_arg_i32(int32_t value) { return valueArgument(&value, GPURT_TYPE_I32); }
gpurt_arg gpurt_arg_i64(int64_t value) { return valueArgument(&value, GPURT_TYPE_I64); }
gpurt_arg gpurt_arg_u32(uint32_t value) { return valueArgument(&value, GPURT_TYPE_U32); }
gpurt_arg gpurt_arg_u64(uint64_t value) { return valueArgument(&value, GPURT_TYPE_U64); }
gpurt_arg gpurt_arg_f32(float value) { return valueArgument(&value, GPURT_TYPE_F32); }
gpurt_arg gpurt_arg_f64(double value) { return valueArgument(&value, GPURT_TYPE_F64); }
gpurt_arg gpurt_arg_value(const void* value, gpurt_type type) { return valueArgument(value, type); }
gpurt_arg gpurt_arg_struct(const void* value, size_t bytes) { return structArgument(value, bytes); }
gpurt_arg gpurt_arg_ptr(const void* pointer) { return arrayArgument(pointer, GPURT_TYPE_ANY); }
gpurt_arg gpurt_arg_ptr_typed(const void* array, gpurt_type type) { return arrayArgument(array, type); }
gpurt_arg gpurt_arg_ptr_struct(const void* array, size_t element_bytes) {
  return structArrayArgument(array, element_bytes);
}
gpurt_arg gpurt_arg_ptr_i32(const int32_t* array) { return arrayArgument(array, GPURT_TYPE_I32); }
gpurt_arg gpurt_arg_ptr_i64(const int64_t* array) { return arrayArgument(array, GPURT_TYPE_I64); }
gpurt_arg gpurt_arg_ptr_f32(const float* array) { return arrayArgument(array, GPURT_TYPE_F32); }
gpurt_arg gpurt_arg_ptr_f64(const double* array) { return arrayArgument(array, GPURT_TYPE_F64); }
gpurt_arg gpurt_arg_view(const gpurt_view* view) { return viewArgument(view); }

gpurt_error gpurt_kernel_create(gpurt_kernel** out, const char* source, const char* name,
                                const char* options) {
  return atBoundary(__func__, [&] {
    produce(out, "out", [&] { return createKernel(Request::of(source, name, options, checked())); });
  });
}

gpurt_error gpurt_kernel_create_from_file(gpurt_kernel** out, const char* path, const char* name,
                                          const char* options) {
  return atBoundary(__func__, [&] {
    produce(out, "out", [&] { return createKernel(Request::ofFile(path, name, options, checked())); });
  });
}

gpurt_error gpurt_kernel_find(gpurt_kernel** out, const char* name) {
  return atBoundary(__func__, [&] {
    produce(out, "out", [&] { return createKernel(findLinkedKernel(&required(name, "name"), checked())); });
  });
}

void gpurt_abi_add_kernels(const gpurt_abi_kernel_unit* unit) {
  atBoundary(__func__, [&] { addLinkedUnit(required(unit, "unit")); });
}

void gpurt_abi_fortran_fault(const char* place, const char* format, ...) {
  char problem[512];
  std::va_list arguments;
  va_start(arguments, format);
  std::vsnprintf(problem, sizeof problem, format, arguments);
  va_end(arguments);
  abortAtFortranFault(place, problem);
}

gpurt_error gpurt_abi_count_parameters(gpurt_kernel* kernel, gpurt_stream* stream, size_t* count) {
  return atBoundary(__func__,
                    [&] { produce(count, "count", [&] { return countParameters(kernel, stream); }); });
}

gpurt_error gpurt_kernel_precompile(const char* source, const char* name, const char* options,
                                    const char* architecture) {
  return atBoundary(__func__, [&] {
    precompile(Request::of(source, name, options, checked()), &required(architecture, "architecture"));
  });
}

gpurt_error gpurt_kernel_destroy(gpurt_kernel* kernel) {
  return atBoundary(__func__, [&] { destroyKernel(kernel); });
}

gpurt_error gpurt_kernel_launch(gpurt_kernel* kernel, size_t n, const gpurt_arg* args, size_t count,
                                gpurt_stream* stream) {
  return atBoundary(__func__, [&] { launchKernel({kernel, args, count, stream}, 1, rangeOf(n)); });
}

gpurt_error gpurt_kernel_launch_box(gpurt_kernel* kernel, int rank, const int64_t* begin, const int64_t* end,
                                    const gpurt_arg* args, size_t count, gpurt_stream* stream) {
  return atBoundary(__func__, [&] {
    const KernelCall call{kernel, args, count, stream};
    launchKernel(call, rank, boxFor(call, rank, begin, end));
  });
}

gpurt_error gpurt_kernel_launch_teams(gpurt_kernel* kernel, size_t teams, unsigned team_size,
                                      size_t scratch_bytes, const gpurt_arg* args, size_t count,
                                      gpurt_stream* stream) {
  return atBoundary(
      __func__, [&] { launchTeams({kernel, args, count, stream, true}, teams, team_size, scratch_bytes); });
}

gpurt_error gpurt_kernel_reduce(gpurt_kernel* kernel, size_t n, const gpurt_arg* args, size_t count,
                                gpurt_reduction reduction, void* result, gpurt_type type,
                                gpurt_stream* stream) {
  return atBoundary(__func__, [&] {
    reduceKernel({kernel, args, count, stream}, n, reduction, &required(static_cast<char*>(result), "result"),
                 type);
  });
}

gpurt_error gpurt_kernel_reduce_box(gpurt_kernel* kernel, int rank, const int64_t* begin, const int64_t* end,
                                    const gpurt_arg* args, size_t count, const gpurt_reduction* reductions,
                                    size_t value_count, void* results, gpurt_type type,
                                    gpurt_stream* stream) {
  return atBoundary(__func__, [&] {
    reduceKernelOverBox({kernel, args, count, stream}, rank, boundsOf(rank, begin, end),
                        {reductions, value_count, results, type, false});
  });
}

gpurt_error gpurt_kernel_reduce_box_into(gpurt_kernel* kernel, int rank, const int64_t* begin,
                                         const int64_t* end, const gpurt_arg* args, size_t count,
                                         const gpurt_reduction* reductions, size_t value_count, void* results,
                                         gpurt_type type, gpurt_stream* stream) {
  return atBoundary(__func__, [&] {
    reduceKernelOverBox({kernel, args, count, stream}, rank, boundsOf(rank, begin, end),
                        {reductions, value_count, results, type, true});
  });
}
