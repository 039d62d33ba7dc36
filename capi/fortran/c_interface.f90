! gpurt's C interface under its C names. <gpurt/gpurt.h> documents each name, with its ownership, blocking and thread
! safety.
module gpurt_c_interface
  use, intrinsic :: iso_c_binding, only: c_char, c_double, c_float, c_funptr, c_int, c_int32_t, c_int64_t, &
                                         c_null_char, c_null_ptr, c_ptr, c_size_t
  implicit none
  private :: c_char, c_double, c_float, c_funptr, c_int, c_int32_t, c_int64_t, c_null_char, c_null_ptr, c_ptr, c_size_t
  private :: terminated

  integer(c_int32_t), parameter :: GPURT_VERSION_MAJOR = 1
  integer(c_int32_t), parameter :: GPURT_VERSION_MINOR = 1
  integer(c_int32_t), parameter :: GPURT_VERSION_PATCH = 0
  integer(c_int32_t), parameter :: GPURT_CPU_DEVICE = -1
  integer(c_int32_t), parameter :: GPURT_MAX_RANK = 7
  integer(c_int32_t), parameter :: GPURT_SUCCESS = 0
  integer(c_int32_t), parameter :: GPURT_ERROR_INVALID_VALUE = 1
  integer(c_int32_t), parameter :: GPURT_ERROR_OUT_OF_MEMORY = 2
  integer(c_int32_t), parameter :: GPURT_ERROR_NOT_SUPPORTED = 3
  integer(c_int32_t), parameter :: GPURT_ERROR_BACKEND_NOT_BUILT = 4
  integer(c_int32_t), parameter :: GPURT_ERROR_NO_DRIVER = 5
  integer(c_int32_t), parameter :: GPURT_ERROR_DRIVER_MISMATCH = 6
  integer(c_int32_t), parameter :: GPURT_ERROR_NO_DEVICE = 7
  integer(c_int32_t), parameter :: GPURT_ERROR_WRONG_COMPILER = 8
  integer(c_int32_t), parameter :: GPURT_ERROR_NO_CODE_FOR_DEVICE = 9
  integer(c_int32_t), parameter :: GPURT_ERROR_PTX_TOO_NEW = 10
  integer(c_int32_t), parameter :: GPURT_ERROR_LAUNCH_FAILED = 11
  integer(c_int32_t), parameter :: GPURT_ERROR_CONTEXT_LOST = 12
  integer(c_int32_t), parameter :: GPURT_ERROR_FORKED = 13
  integer(c_int32_t), parameter :: GPURT_ERROR_SHUTTING_DOWN = 14
  integer(c_int32_t), parameter :: GPURT_ERROR_CONTEXT_DESTROYED = 15
  integer(c_int32_t), parameter :: GPURT_ERROR_SYSTEM = 16
  integer(c_int32_t), parameter :: GPURT_ERROR_NO_COMPILER = 17
  integer(c_int32_t), parameter :: GPURT_ERROR_COMPILE_FAILED = 18
  integer(c_int32_t), parameter :: GPURT_MEMCPY_HOST_TO_HOST = 0
  integer(c_int32_t), parameter :: GPURT_MEMCPY_HOST_TO_DEVICE = 1
  integer(c_int32_t), parameter :: GPURT_MEMCPY_DEVICE_TO_HOST = 2
  integer(c_int32_t), parameter :: GPURT_MEMCPY_DEVICE_TO_DEVICE = 3
  integer(c_int32_t), parameter :: GPURT_MEMCPY_DEFAULT = 4
  integer(c_int32_t), parameter :: GPURT_TYPE_ANY = 0
  integer(c_int32_t), parameter :: GPURT_TYPE_I8 = 1
  integer(c_int32_t), parameter :: GPURT_TYPE_I16 = 2
  integer(c_int32_t), parameter :: GPURT_TYPE_I32 = 3
  integer(c_int32_t), parameter :: GPURT_TYPE_I64 = 4
  integer(c_int32_t), parameter :: GPURT_TYPE_U8 = 5
  integer(c_int32_t), parameter :: GPURT_TYPE_U16 = 6
  integer(c_int32_t), parameter :: GPURT_TYPE_U32 = 7
  integer(c_int32_t), parameter :: GPURT_TYPE_U64 = 8
  integer(c_int32_t), parameter :: GPURT_TYPE_F32 = 9
  integer(c_int32_t), parameter :: GPURT_TYPE_F64 = 10
  integer(c_int32_t), parameter :: GPURT_TYPE_C32 = 11
  integer(c_int32_t), parameter :: GPURT_TYPE_C64 = 12
  integer(c_int32_t), parameter :: GPURT_TYPE_BOOL = 13
  integer(c_int32_t), parameter :: GPURT_TYPE_STRUCT = 14
  integer(c_int32_t), parameter :: GPURT_REDUCE_SUM = 0
  integer(c_int32_t), parameter :: GPURT_REDUCE_MIN = 1
  integer(c_int32_t), parameter :: GPURT_REDUCE_MAX = 2

  ! The four handle types each wrap the C pointer, and are passed to C as that pointer. They have no finalizer, so call the
  ! matching destroy function. gpurt_stream() is the null stream.
  type, bind(c) :: gpurt_stream
    type(c_ptr) :: handle = c_null_ptr
  end type

  type, bind(c) :: gpurt_event
    type(c_ptr) :: handle = c_null_ptr
  end type

  type, bind(c) :: gpurt_batch
    type(c_ptr) :: handle = c_null_ptr
  end type

  type, bind(c) :: gpurt_kernel
    type(c_ptr) :: handle = c_null_ptr
  end type

  type, bind(c) :: gpurt_failure
    integer(c_int32_t) :: size, error
    type(c_ptr) :: call, file
    integer(c_int32_t) :: line, reserved
    type(c_ptr) :: message
  end type

  type, bind(c) :: gpurt_device_properties
    integer(c_int32_t) :: size = 352
    integer(c_int32_t) :: multiprocessors = 0, threads_per_multiprocessor = 0, warp_size = 0
    integer(c_int64_t) :: total_bytes = 0, free_bytes = 0
    character(kind=c_char) :: name(256) = c_null_char, architecture(64) = c_null_char
  end type

  type, bind(c) :: gpurt_mem_cache_stats
    integer(c_int32_t) :: size = 72, reserved = 0
    integer(c_int64_t) :: device_used_bytes = 0, device_cached_bytes = 0, device_limit_bytes = 0
    integer(c_int64_t) :: pinned_used_bytes = 0, pinned_cached_bytes = 0, pinned_limit_bytes = 0
    integer(c_int64_t) :: hits = 0, misses = 0
  end type

  type, bind(c) :: gpurt_view
    type(c_ptr) :: data = c_null_ptr
    integer(c_int32_t) :: type = GPURT_TYPE_ANY, rank = 0
    integer(c_int64_t) :: element_bytes = 0
    integer(c_int64_t) :: begin(GPURT_MAX_RANK) = 0, end(GPURT_MAX_RANK) = 0, stride(GPURT_MAX_RANK) = 0
  end type

  type, bind(c) :: gpurt_arg
    integer(c_int64_t) :: opaque(6) = 0
  end type

  interface
    integer(c_int) function gpurt_version() bind(c)
      import
    end function
    integer(c_int32_t) function gpurt_get_last_error() bind(c)
      import
    end function
    type(c_ptr) function gpurt_get_error_string(error) bind(c)
      import
      integer(c_int32_t), value :: error
    end function
    type(c_ptr) function gpurt_get_error_hint(error) bind(c)
      import
      integer(c_int32_t), value :: error
    end function
    type(c_ptr) function gpurt_get_error_detail() bind(c)
      import
    end function
    integer(c_int) function gpurt_is_shutdown_error(error) bind(c)
      import
      integer(c_int32_t), value :: error
    end function
    type(c_funptr) function gpurt_set_failure_handler(handler) bind(c)
      import
      type(c_funptr), value :: handler
    end function
    integer(c_int32_t) function c_select_backend(name) &
        bind(c, name='gpurt_select_backend')
      import
      character(kind=c_char), intent(in) :: name(*)
    end function
    type(c_ptr) function gpurt_backend_name() bind(c)
      import
    end function
    integer(c_int32_t) function c_probe_backend(name) &
        bind(c, name='gpurt_probe_backend')
      import
      character(kind=c_char), intent(in) :: name(*)
    end function
    integer(c_int32_t) function gpurt_get_device_count(count) bind(c)
      import
      integer(c_int), intent(out) :: count
    end function
    integer(c_int) function gpurt_device_available() bind(c)
      import
    end function
    integer(c_int32_t) function gpurt_set_device(device) bind(c)
      import
      integer(c_int), value :: device
    end function
    integer(c_int32_t) function gpurt_get_device(device) bind(c)
      import
      integer(c_int), intent(out) :: device
    end function
    integer(c_int32_t) function gpurt_bind_local_rank(device) bind(c)
      import
      integer(c_int), intent(out), optional :: device
    end function
    integer(c_int32_t) function gpurt_device_synchronize() bind(c)
      import
    end function
    integer(c_int32_t) function gpurt_get_device_properties(properties, device) bind(c)
      import
      type(gpurt_device_properties), intent(inout) :: properties
      integer(c_int), value :: device
    end function
    integer(c_int32_t) function gpurt_stream_create(stream) bind(c)
      import
      type(gpurt_stream), intent(out) :: stream
    end function
    integer(c_int32_t) function gpurt_stream_wrap(stream, native) bind(c)
      import
      type(gpurt_stream), intent(out) :: stream
      type(c_ptr), value :: native
    end function
    integer(c_int32_t) function gpurt_stream_destroy(stream) bind(c)
      import
      type(gpurt_stream), value :: stream
    end function
    integer(c_int32_t) function gpurt_stream_native(stream, native) bind(c)
      import
      type(gpurt_stream), value :: stream
      type(c_ptr), intent(out) :: native
    end function
    integer(c_int32_t) function gpurt_stream_synchronize(stream) bind(c)
      import
      type(gpurt_stream), value :: stream
    end function
    integer(c_int32_t) function gpurt_stream_query(stream, done) bind(c)
      import
      type(gpurt_stream), value :: stream
      integer(c_int), intent(out) :: done
    end function
    integer(c_int32_t) function gpurt_stream_wait_event(stream, event) bind(c)
      import
      type(gpurt_stream), value :: stream
      type(gpurt_event), value :: event
    end function
    integer(c_int32_t) function gpurt_event_create(event) bind(c)
      import
      type(gpurt_event), intent(out) :: event
    end function
    integer(c_int32_t) function gpurt_event_destroy(event) bind(c)
      import
      type(gpurt_event), value :: event
    end function
    integer(c_int32_t) function gpurt_event_record(event, stream) bind(c)
      import
      type(gpurt_event), value :: event
      type(gpurt_stream), value :: stream
    end function
    integer(c_int32_t) function gpurt_event_synchronize(event) bind(c)
      import
      type(gpurt_event), value :: event
    end function
    integer(c_int32_t) function gpurt_event_query(event, done) bind(c)
      import
      type(gpurt_event), value :: event
      integer(c_int), intent(out) :: done
    end function
    integer(c_int32_t) function gpurt_event_elapsed_seconds(seconds, start, stop) bind(c)
      import
      real(c_double), intent(out) :: seconds
      type(gpurt_event), value :: start, stop
    end function
    integer(c_int32_t) function gpurt_batch_create(batch) bind(c)
      import
      type(gpurt_batch), intent(out) :: batch
    end function
    integer(c_int32_t) function gpurt_batch_destroy(batch) bind(c)
      import
      type(gpurt_batch), value :: batch
    end function
    integer(c_int32_t) function c_batch_begin(batch, stream) bind(c, name='gpurt_batch_begin')
      import
      type(gpurt_batch), value :: batch
      type(gpurt_stream), value :: stream
    end function
    integer(c_int32_t) function gpurt_batch_end(batch) bind(c)
      import
      type(gpurt_batch), value :: batch
    end function
    integer(c_int32_t) function c_region_begin(name) bind(c, name='gpurt_region_begin')
      import
      character(kind=c_char), intent(in) :: name(*)
    end function
    integer(c_int32_t) function gpurt_region_end() bind(c)
      import
    end function
    integer(c_int32_t) function gpurt_mem_alloc(pointer, bytes) bind(c)
      import
      type(c_ptr), intent(out) :: pointer
      integer(c_size_t), value :: bytes
    end function
    integer(c_int32_t) function gpurt_mem_alloc_managed(pointer, bytes) bind(c)
      import
      type(c_ptr), intent(out) :: pointer
      integer(c_size_t), value :: bytes
    end function
    integer(c_int32_t) function gpurt_mem_free(pointer) bind(c)
      import
      type(c_ptr), value :: pointer
    end function
    integer(c_int32_t) function gpurt_mem_alloc_host(pointer, bytes) bind(c)
      import
      type(c_ptr), intent(out) :: pointer
      integer(c_size_t), value :: bytes
    end function
    integer(c_int32_t) function gpurt_mem_alloc_host_mapped(pointer, bytes) bind(c)
      import
      type(c_ptr), intent(out) :: pointer
      integer(c_size_t), value :: bytes
    end function
    integer(c_int32_t) function gpurt_mem_free_host(pointer) bind(c)
      import
      type(c_ptr), value :: pointer
    end function
    integer(c_int32_t) function gpurt_mem_alloc_async(pointer, bytes, stream) bind(c)
      import
      type(c_ptr), intent(out) :: pointer
      integer(c_size_t), value :: bytes
      type(gpurt_stream), value :: stream
    end function
    integer(c_int32_t) function gpurt_mem_free_async(pointer, stream) bind(c)
      import
      type(c_ptr), value :: pointer
      type(gpurt_stream), value :: stream
    end function
    integer(c_int32_t) function gpurt_mem_pin(pointer, bytes) bind(c)
      import
      type(c_ptr), value :: pointer
      integer(c_size_t), value :: bytes
    end function
    integer(c_int32_t) function gpurt_mem_unpin(pointer) bind(c)
      import
      type(c_ptr), value :: pointer
    end function
    integer(c_int32_t) function c_mem_set_label(pointer, label) &
        bind(c, name='gpurt_mem_set_label')
      import
      type(c_ptr), value :: pointer
      character(kind=c_char), intent(in) :: label(*)
    end function
    integer(c_int32_t) function gpurt_mem_prefetch(pointer, bytes, device, stream) bind(c)
      import
      type(c_ptr), value :: pointer
      type(gpurt_stream), value :: stream
      integer(c_size_t), value :: bytes
      integer(c_int), value :: device
    end function
    integer(c_int32_t) function gpurt_mem_cache_get_stats(stats) bind(c)
      import
      type(gpurt_mem_cache_stats), intent(inout) :: stats
    end function
    integer(c_int32_t) function gpurt_mem_cache_set_limit(bytes) bind(c)
      import
      integer(c_size_t), value :: bytes
    end function
    integer(c_int32_t) function gpurt_mem_cache_trim() bind(c)
      import
    end function
    integer(c_int32_t) function gpurt_memcpy(dst, src, bytes, kind) bind(c)
      import
      type(c_ptr), value :: dst, src
      integer(c_size_t), value :: bytes
      integer(c_int32_t), value :: kind
    end function
    integer(c_int32_t) function gpurt_memcpy_async(dst, src, bytes, kind, stream) bind(c)
      import
      type(c_ptr), value :: dst, src
      type(gpurt_stream), value :: stream
      integer(c_size_t), value :: bytes
      integer(c_int32_t), value :: kind
    end function
    integer(c_int32_t) function gpurt_memcpy_2d(dst, dst_pitch, src, src_pitch, width, rows, kind) bind(c)
      import
      type(c_ptr), value :: dst, src
      integer(c_size_t), value :: dst_pitch, src_pitch, width, rows
      integer(c_int32_t), value :: kind
    end function
    integer(c_int32_t) function &
        gpurt_memcpy_2d_async(dst, dst_pitch, src, src_pitch, width, rows, kind, stream) bind(c)
      import
      type(c_ptr), value :: dst, src
      type(gpurt_stream), value :: stream
      integer(c_size_t), value :: dst_pitch, src_pitch, width, rows
      integer(c_int32_t), value :: kind
    end function
    integer(c_int32_t) function gpurt_mem_fill(dst, value, bytes) bind(c)
      import
      type(c_ptr), value :: dst
      integer(c_int), value :: value
      integer(c_size_t), value :: bytes
    end function
    integer(c_int32_t) function gpurt_mem_fill_async(dst, value, bytes, stream) bind(c)
      import
      type(c_ptr), value :: dst
      type(gpurt_stream), value :: stream
      integer(c_int), value :: value
      integer(c_size_t), value :: bytes
    end function
    integer(c_int32_t) function c_view_alloc(view, type, rank, begin, end, label) &
        bind(c, name='gpurt_view_alloc')
      import
      type(gpurt_view), intent(out) :: view
      integer(c_int32_t), value :: type
      integer(c_int), value :: rank
      integer(c_int64_t), intent(in) :: begin(*), end(*)
      character(kind=c_char), intent(in) :: label(*)
    end function
    integer(c_int32_t) function gpurt_view_wrap(view, data, type, rank, begin, end, strides) bind(c)
      import
      type(gpurt_view), intent(out) :: view
      type(c_ptr), value :: data
      integer(c_int32_t), value :: type
      integer(c_int), value :: rank
      integer(c_int64_t), intent(in) :: begin(*), end(*)
      integer(c_int64_t), intent(in), optional :: strides(*)
    end function
    integer(c_int32_t) function gpurt_view_part(part, whole, begin, end) bind(c)
      import
      type(gpurt_view), intent(out) :: part
      type(gpurt_view), intent(in) :: whole
      integer(c_int64_t), intent(in) :: begin(*), end(*)
    end function
    integer(c_int32_t) function gpurt_view_slice(slice, whole, axis, index) bind(c)
      import
      type(gpurt_view), intent(out) :: slice
      type(gpurt_view), intent(in) :: whole
      integer(c_int), value :: axis
      integer(c_int64_t), value :: index
    end function
    integer(c_int32_t) function gpurt_view_copy(to, from, stream) bind(c)
      import
      type(gpurt_view) :: to  ! with intent(in), the compiler could assume that the elements stay as they are
      type(gpurt_view), intent(in) :: from
      type(gpurt_stream), value :: stream
    end function
    integer(c_int32_t) function gpurt_view_fill(view, value, stream) bind(c)
      import
      type(gpurt_view) :: view
      type(c_ptr), value :: value
      type(gpurt_stream), value :: stream
    end function
    type(gpurt_arg) function gpurt_arg_i32(value) bind(c)
      import
      integer(c_int32_t), value :: value
    end function
    type(gpurt_arg) function gpurt_arg_i64(value) bind(c)
      import
      integer(c_int64_t), value :: value
    end function
    type(gpurt_arg) function gpurt_arg_u32(value) bind(c)
      import
      integer(c_int32_t), value :: value
    end function
    type(gpurt_arg) function gpurt_arg_u64(value) bind(c)
      import
      integer(c_int64_t), value :: value
    end function
    type(gpurt_arg) function gpurt_arg_f32(value) bind(c)
      import
      real(c_float), value :: value
    end function
    type(gpurt_arg) function gpurt_arg_f64(value) bind(c)
      import
      real(c_double), value :: value
    end function
    type(gpurt_arg) function gpurt_arg_value(value, type) bind(c)
      import
      type(c_ptr), value :: value
      integer(c_int32_t), value :: type
    end function
    type(gpurt_arg) function gpurt_arg_struct(value, bytes) bind(c)
      import
      type(c_ptr), value :: value
      integer(c_size_t), value :: bytes
    end function
    type(gpurt_arg) function gpurt_arg_ptr(pointer) bind(c)
      import
      type(c_ptr), value :: pointer
    end function
    type(gpurt_arg) function gpurt_arg_ptr_typed(array, type) bind(c)
      import
      type(c_ptr), value :: array
      integer(c_int32_t), value :: type
    end function
    type(gpurt_arg) function gpurt_arg_ptr_struct(array, element_bytes) bind(c)
      import
      type(c_ptr), value :: array
      integer(c_size_t), value :: element_bytes
    end function
    type(gpurt_arg) function gpurt_arg_ptr_i32(array) bind(c)
      import
      type(c_ptr), value :: array
    end function
    type(gpurt_arg) function gpurt_arg_ptr_i64(array) bind(c)
      import
      type(c_ptr), value :: array
    end function
    type(gpurt_arg) function gpurt_arg_ptr_f32(array) bind(c)
      import
      type(c_ptr), value :: array
    end function
    type(gpurt_arg) function gpurt_arg_ptr_f64(array) bind(c)
      import
      type(c_ptr), value :: array
    end function
    type(gpurt_arg) function gpurt_arg_view(view) bind(c)
      import
      type(gpurt_view), target, intent(in) :: view
    end function
    integer(c_int32_t) function c_kernel_create(out, source, name, options) &
        bind(c, name='gpurt_kernel_create')
      import
      type(gpurt_kernel), intent(out) :: out
      character(kind=c_char), intent(in) :: source(*), name(*)
      character(kind=c_char), intent(in) :: options(*)
    end function
    integer(c_int32_t) function c_kernel_create_from_file(out, path, name, options) &
        bind(c, name='gpurt_kernel_create_from_file')
      import
      type(gpurt_kernel), intent(out) :: out
      character(kind=c_char), intent(in) :: path(*), name(*), options(*)
    end function
    integer(c_int32_t) function c_kernel_find(out, name) bind(c, name='gpurt_kernel_find')
      import
      type(gpurt_kernel), intent(out) :: out
      character(kind=c_char), intent(in) :: name(*)
    end function
    integer(c_int32_t) function c_kernel_precompile(source, name, options, architecture) &
        bind(c, name='gpurt_kernel_precompile')
      import
      character(kind=c_char), intent(in) :: source(*), name(*), architecture(*)
      character(kind=c_char), intent(in) :: options(*)
    end function
    integer(c_int32_t) function gpurt_kernel_destroy(kernel) bind(c)
      import
      type(gpurt_kernel), value :: kernel
    end function
    integer(c_int32_t) function gpurt_kernel_launch(kernel, n, args, count, stream) bind(c)
      import
      type(gpurt_kernel), value :: kernel
      type(gpurt_stream), value :: stream
      integer(c_size_t), value :: n, count
      type(gpurt_arg), intent(in) :: args(*)
    end function
    integer(c_int32_t) function gpurt_kernel_launch_box(kernel, rank, begin, end, args, count, stream) bind(c)
      import
      type(gpurt_kernel), value :: kernel
      type(gpurt_stream), value :: stream
      integer(c_int), value :: rank
      integer(c_int64_t), intent(in) :: begin(*), end(*)
      type(gpurt_arg), intent(in) :: args(*)
      integer(c_size_t), value :: count
    end function
    integer(c_int32_t) function &
        gpurt_kernel_launch_teams(kernel, teams, team_size, scratch_bytes, args, count, stream) bind(c)
      import
      type(gpurt_kernel), value :: kernel
      type(gpurt_stream), value :: stream
      integer(c_size_t), value :: teams, scratch_bytes, count
      integer(c_int), value :: team_size
      type(gpurt_arg), intent(in) :: args(*)
    end function
    integer(c_int32_t) function &
        gpurt_kernel_reduce(kernel, n, args, count, reduction, result, type, stream) bind(c)
      import
      type(gpurt_kernel), value :: kernel
      type(c_ptr), value :: result
      type(gpurt_stream), value :: stream
      integer(c_size_t), value :: n, count
      type(gpurt_arg), intent(in) :: args(*)
      integer(c_int32_t), value :: reduction, type
    end function
    integer(c_int32_t) function &
        gpurt_kernel_reduce_box(kernel, rank, begin, end, args, count, reductions, value_count, results, type, stream) &
        bind(c)
      import
      type(gpurt_kernel), value :: kernel
      integer(c_int), value :: rank
      integer(c_int64_t), intent(in) :: begin(*), end(*)
      type(gpurt_arg), intent(in) :: args(*)
      integer(c_size_t), value :: count, value_count
      integer(c_int32_t), intent(in) :: reductions(*)
      type(c_ptr), value :: results
      integer(c_int32_t), value :: type
      type(gpurt_stream), value :: stream
    end function
    integer(c_int32_t) function &
        gpurt_kernel_reduce_box_into(kernel, rank, begin, end, args, count, reductions, value_count, results, type, stream) &
        bind(c)
      import
      type(gpurt_kernel), value :: kernel
      integer(c_int), value :: rank
      integer(c_int64_t), intent(in) :: begin(*), end(*)
      type(gpurt_arg), intent(in) :: args(*)
      integer(c_size_t), value :: count, value_count
      integer(c_int32_t), intent(in) :: reductions(*)
      type(c_ptr), value :: results
      integer(c_int32_t), value :: type
      type(gpurt_stream), value :: stream
    end function
    integer(c_int32_t) function gpurt_array_inclusive_scan(out, in, type, n, reduction, stream) bind(c)
      import
      type(c_ptr), value :: out, in
      integer(c_int32_t), value :: type, reduction
      integer(c_size_t), value :: n
      type(gpurt_stream), value :: stream
    end function
    integer(c_int32_t) function gpurt_array_exclusive_scan(out, in, type, n, reduction, stream) bind(c)
      import
      type(c_ptr), value :: out, in
      integer(c_int32_t), value :: type, reduction
      integer(c_size_t), value :: n
      type(gpurt_stream), value :: stream
    end function
    integer(c_int32_t) function gpurt_array_sort_by_key(keys, type, values, value_bytes, n, stream) bind(c)
      import
      type(c_ptr), value :: keys, values
      integer(c_int32_t), value :: type
      integer(c_size_t), value :: value_bytes, n
      type(gpurt_stream), value :: stream
    end function
    integer(c_int32_t) function gpurt_array_select(out, count, in, element_bytes, flags, flag_type, n, stream) bind(c)
      import
      type(c_ptr), value :: out, in, flags
      integer(c_size_t), intent(out) :: count
      integer(c_size_t), value :: element_bytes, n
      integer(c_int32_t), value :: flag_type
      type(gpurt_stream), value :: stream
    end function
    integer(c_int32_t) function &
        gpurt_array_scatter_add(target, begin, end, cells, cell_type, values, type, n, stream) bind(c)
      import
      type(c_ptr), value :: target, values, cells
      integer(c_int64_t), value :: begin, end
      integer(c_int32_t), value :: type, cell_type
      integer(c_size_t), value :: n
      type(gpurt_stream), value :: stream
    end function
    integer(c_size_t) function gpurt_tuning_report(text, capacity) bind(c)
      import
      character(kind=c_char), intent(out) :: text(*)
      integer(c_size_t), value :: capacity
    end function
  end interface

contains

  ! The functions below take Fortran strings, with or without a terminating null. Trailing blanks are ignored.
  function terminated(text)
    character(*), intent(in), optional :: text
    character(kind=c_char), allocatable :: terminated(:)
    terminated = [c_null_char]
    if (present(text)) terminated = transfer(trim(text)//c_null_char, terminated)
  end function

  integer(c_int32_t) function gpurt_select_backend(name)
    character(*), intent(in) :: name
    gpurt_select_backend = c_select_backend(terminated(name))
  end function

  integer(c_int32_t) function gpurt_probe_backend(name)
    character(*), intent(in) :: name
    gpurt_probe_backend = c_probe_backend(terminated(name))
  end function

  integer(c_int32_t) function gpurt_mem_set_label(pointer, label)
    type(c_ptr), intent(in) :: pointer
    character(*), intent(in) :: label
    gpurt_mem_set_label = c_mem_set_label(pointer, terminated(label))
  end function

  integer(c_int32_t) function gpurt_batch_begin(batch, stream)
    type(gpurt_batch), intent(in) :: batch
    type(gpurt_stream), intent(in), optional :: stream
    type(gpurt_stream) :: chosen
    if (present(stream)) chosen = stream
    gpurt_batch_begin = c_batch_begin(batch, chosen)
  end function

  integer(c_int32_t) function gpurt_region_begin(name)
    character(*), intent(in) :: name
    gpurt_region_begin = c_region_begin(terminated(name))
  end function

  integer(c_int32_t) function gpurt_view_alloc(view, type, rank, begin, end, label)
    type(gpurt_view), intent(out) :: view
    integer(c_int32_t), intent(in) :: type
    integer(c_int), intent(in) :: rank
    integer(c_int64_t), intent(in) :: begin(*), end(*)
    character(*), intent(in), optional :: label
    gpurt_view_alloc = c_view_alloc(view, type, rank, begin, end, terminated(label))
  end function

  integer(c_int32_t) function gpurt_kernel_create(out, source, name, options)
    type(gpurt_kernel), intent(out) :: out
    character(*), intent(in) :: source, name
    character(*), intent(in), optional :: options
    gpurt_kernel_create = c_kernel_create(out, terminated(source), terminated(name), terminated(options))
  end function

  integer(c_int32_t) function gpurt_kernel_create_from_file(out, path, name, options)
    type(gpurt_kernel), intent(out) :: out
    character(*), intent(in) :: path, name
    character(*), intent(in), optional :: options
    gpurt_kernel_create_from_file = c_kernel_create_from_file(out, terminated(path), terminated(name), terminated(options))
  end function

  integer(c_int32_t) function gpurt_kernel_find(out, name)
    type(gpurt_kernel), intent(out) :: out
    character(*), intent(in) :: name
    gpurt_kernel_find = c_kernel_find(out, terminated(name))
  end function

  integer(c_int32_t) function gpurt_kernel_precompile(source, name, options, architecture)
    character(*), intent(in) :: source, name, architecture
    character(*), intent(in), optional :: options
    gpurt_kernel_precompile = c_kernel_precompile(terminated(source), terminated(name), terminated(options), &
                                                  terminated(architecture))
  end function
end module

