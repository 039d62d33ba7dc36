/** \file
 * The C interface of gpurt (C99).
 *
 * Every function is thread-safe, needs no initialization, and never aborts, exits or throws. One that
 * fails gives zero for its results, changes nothing else unless it says so, and records its error and a
 * detailed message for the calling thread.
 *
 * A function that takes a stream queues its work there and returns, so the memory that the work uses must
 * last until it has run. Given a null stream, and in every function without one, the work is ordered after
 * all that is queued on gpurt's streams of that device, and is complete on return, except inside a batch.
 *
 * A struct with a `size` member may grow. Set `size` to its `sizeof` before passing it. On return it holds
 * the number of bytes that the library filled, which is smaller if the library is older than the headers.
 */
#ifndef GPURT_GPURT_H
#define GPURT_GPURT_H

#include <stddef.h>
#include <stdint.h>

/** Raised when the ABI breaks, which it is not planned to. */
#define GPURT_VERSION_MAJOR 1
/** Raised when something is added. */
#define GPURT_VERSION_MINOR 1
/** Raised for corrections. */
#define GPURT_VERSION_PATCH 0
/** The headers' version as one number, to compare with gpurt_version(). */
#define GPURT_VERSION (GPURT_VERSION_MAJOR * 10000 + GPURT_VERSION_MINOR * 100 + GPURT_VERSION_PATCH)

/** \cond */
#define GPURT_API __attribute__((visibility("default")))
/** \endcond */

#ifdef __cplusplus
extern "C" {
#endif

/** The running library's version, in the form of #GPURT_VERSION. */
GPURT_API int gpurt_version(void);

/** \name Errors
 * \{ */

/** The outcome of a call: one of #gpurt_error_code. Later releases may add codes. */
typedef int32_t gpurt_error;

/** The values of #gpurt_error. */
enum gpurt_error_code {
  GPURT_SUCCESS = 0,                  /**< No error. */
  GPURT_ERROR_INVALID_VALUE = 1,      /**< An argument, a handle or a setting was refused. */
  GPURT_ERROR_OUT_OF_MEMORY = 2,      /**< Device or host memory ran out. */
  GPURT_ERROR_NOT_SUPPORTED = 3,      /**< The device or its runtime lacks the feature. */
  GPURT_ERROR_BACKEND_NOT_BUILT = 4,  /**< The library was built without the back end. */
  GPURT_ERROR_NO_DRIVER = 5,          /**< The vendor's driver or runtime is not installed. */
  GPURT_ERROR_DRIVER_MISMATCH = 6,    /**< The driver or runtime has a version that gpurt cannot use. */
  GPURT_ERROR_NO_DEVICE = 7,          /**< The driver sees no GPU. */
  GPURT_ERROR_WRONG_COMPILER = 8,     /**< The loop was not compiled for the running back end. */
  GPURT_ERROR_NO_CODE_FOR_DEVICE = 9, /**< The program holds no code for this GPU's architecture. */
  GPURT_ERROR_PTX_TOO_NEW = 10,       /**< The program's PTX is newer than the driver. */
  GPURT_ERROR_LAUNCH_FAILED = 11,     /**< The GPU refused to start a kernel. */
  GPURT_ERROR_CONTEXT_LOST = 12,      /**< A kernel faulted; this process cannot use the GPU again. */
  GPURT_ERROR_FORKED = 13,            /**< The GPU was first used before this process was forked. */
  GPURT_ERROR_SHUTTING_DOWN = 14,     /**< The process is exiting and the GPU runtime has gone. */
  GPURT_ERROR_CONTEXT_DESTROYED = 15, /**< The GPU's context was destroyed. */
  GPURT_ERROR_SYSTEM = 16,            /**< Another failure of the vendor's runtime or the system. */
  GPURT_ERROR_NO_COMPILER = 17,       /**< The compiler for run-time kernels is not installed. */
  GPURT_ERROR_COMPILE_FAILED = 18     /**< A run-time kernel's source has errors. */
};

/** Returns this thread's last error and clears it. Successful calls leave it alone. */
GPURT_API gpurt_error gpurt_get_last_error(void);
/** What `error` means. A static string, never null. */
GPURT_API const char* gpurt_get_error_string(gpurt_error error);
/** What to do about `error`. A static string, never null. */
GPURT_API const char* gpurt_get_error_hint(gpurt_error error);
/** This thread's last failure in full, or "". Valid until the thread's next failure. */
GPURT_API const char* gpurt_get_error_detail(void);
/** Nonzero for the errors that calls return once the GPU runtime has shut down at exit. */
GPURT_API int gpurt_is_shutdown_error(gpurt_error error);

/** What a failure handler is told. The strings last until the handler returns or throws. */
typedef struct gpurt_failure {
  uint32_t size;       /**< `sizeof(gpurt_failure)` where the failure was reported. */
  gpurt_error error;   /**< What went wrong. */
  const char* call;    /**< The call that failed. */
  const char* file;    /**< Its source file. */
  int32_t line;        /**< Its line. */
  uint32_t reserved;   /**< Zero. */
  const char* message; /**< All of the above, with the description, the detail and the hint. */
} gpurt_failure;

/** Receives failures of #GPURT_CHECK and of C++ functions that return no error. It may throw or end the
 * process. If it returns, the message is printed and the process aborts. */
typedef void (*gpurt_failure_handler)(const gpurt_failure* failure);

/** Sets the handler for the whole process and returns the previous one. Null means: print and abort. */
GPURT_API gpurt_failure_handler gpurt_set_failure_handler(gpurt_failure_handler handler);

/** Runs `call`, and reports to the failure handler unless it gives #GPURT_SUCCESS. */
#define GPURT_CHECK(call) gpurt_abi_check((call), #call, __FILE__, __LINE__)

/** \}
 * \name Back ends and devices
 * \{ */

/** Chooses "cuda", "hip" or "host", overriding `GPURT_BACKEND`; "auto" leaves the choice open. Fails once
 * another back end is in use. If the one named cannot start, every call fails until another, or "auto", is
 * selected. */
GPURT_API gpurt_error gpurt_select_backend(const char* name);
/** Fixes the back end and returns "cuda", "hip" or "host"; "none" if `GPURT_BACKEND` holds no valid name. */
GPURT_API const char* gpurt_backend_name(void);
/** Tells whether the named back end could run, and why not, without choosing it. Starts its driver. */
GPURT_API gpurt_error gpurt_probe_backend(const char* name);

/** The number of GPUs that the back end sees: 0 on the host back end. */
GPURT_API gpurt_error gpurt_get_device_count(int* count);
/** Nonzero if the back end runs on a GPU. Records no error. */
GPURT_API int gpurt_device_available(void);
/** Chooses this thread's device, for the vendor's runtime too. A new thread starts on device 0, which on
 * the host back end is the emulated device. */
GPURT_API gpurt_error gpurt_set_device(int device);
/** This thread's device. */
GPURT_API gpurt_error gpurt_get_device(int* device);
/** Gives each MPI rank of a node its own GPU, in turn, by the local rank that Open MPI, MPICH, MVAPICH, PALS
 * or Slurm put in the environment; without one, device 0. It holds for every thread that has not chosen a
 * device. `device` receives the choice, and may be null. */
GPURT_API gpurt_error gpurt_bind_local_rank(int* device);
/** Waits for all earlier work on this thread's device, the application's own included. */
GPURT_API gpurt_error gpurt_device_synchronize(void);

/** A description of a GPU or, on the host back end, of the CPU. */
typedef struct gpurt_device_properties {
  uint32_t size;                      /**< Set by the caller. */
  int32_t multiprocessors;            /**< SMs, compute units or CPU threads. */
  int32_t threads_per_multiprocessor; /**< How many can be resident at once. */
  int32_t warp_size;                  /**< Threads that run in step. */
  uint64_t total_bytes;               /**< The device's memory. */
  uint64_t free_bytes;                /**< What is unused now. Cached blocks count as used. */
  char name[256];                     /**< The product's name. */
  char architecture[64];              /**< Such as "sm_90", "gfx90a" or "x86_64". */
} gpurt_device_properties;

/** Describes `device`. Reading its free memory creates a context on it. */
GPURT_API gpurt_error gpurt_get_device_properties(gpurt_device_properties* properties, int device);

/** \}
 * \name Streams and events
 * On the host back end, queued work runs at once, on the caller's OpenMP threads; in checked mode it is held
 * until a wait, and a query may run it. A query that finds work done lets an overfull cache free blocks, for
 * which the vendor may wait.
 * \{ */

/** A queue of work on one device. */
typedef struct gpurt_stream gpurt_stream;
/** A point in a stream's work. */
typedef struct gpurt_event gpurt_event;

/** Creates a stream on this thread's device. The caller destroys it. */
GPURT_API gpurt_error gpurt_stream_create(gpurt_stream** stream);
/** Wraps a `cudaStream_t` or `hipStream_t` of this thread's device, which the application still owns.
 * Null is the default stream, and the per-thread handle means the stream of whichever thread uses the
 * wrapper. A non-blocking stream is not ordered with calls that take no stream. */
GPURT_API gpurt_error gpurt_stream_wrap(gpurt_stream** stream, void* native);
/** Waits for a created stream and destroys it. A wrapped one is only forgotten. Null succeeds. */
GPURT_API gpurt_error gpurt_stream_destroy(gpurt_stream* stream);
/** Lends the stream's `cudaStream_t` or `hipStream_t`; null for a null stream and on the host back end.
 * Inside a batch it first queues what is held, and a null stream stands for the batch's. */
GPURT_API gpurt_error gpurt_stream_native(gpurt_stream* stream, void** native);
/** Waits for the work queued so far; with a null stream, on all of gpurt's streams of this device. */
GPURT_API gpurt_error gpurt_stream_synchronize(gpurt_stream* stream);
/** Sets `*done` to nonzero if all queued work has finished. Does not wait. */
GPURT_API gpurt_error gpurt_stream_query(gpurt_stream* stream, int* done);
/** Makes the stream's later work, or with a null stream the caller, wait for the event's last recording. */
GPURT_API gpurt_error gpurt_stream_wait_event(gpurt_stream* stream, gpurt_event* event);

/** Creates an event on this thread's device. The caller destroys it. */
GPURT_API gpurt_error gpurt_event_create(gpurt_event** event);
/** Destroys an event without waiting. Null succeeds. */
GPURT_API gpurt_error gpurt_event_destroy(gpurt_event* event);
/** Marks the end of the work queued so far on a stream of the event's device. */
GPURT_API gpurt_error gpurt_event_record(gpurt_event* event, gpurt_stream* stream);
/** Waits until the event has happened. One that was never recorded counts as having happened. */
GPURT_API gpurt_error gpurt_event_synchronize(gpurt_event* event);
/** Sets `*done` to nonzero if the event has happened. Does not wait. */
GPURT_API gpurt_error gpurt_event_query(gpurt_event* event, int* done);
/** Waits for two recorded events of one device and gives the time from `start` to `stop`. */
GPURT_API gpurt_error gpurt_event_elapsed_seconds(double* seconds, gpurt_event* start, gpurt_event* stop);

/** \}
 * \name Batches and regions
 * Between a batch's begin and end, the thread's calls without a stream keep their order but do not wait,
 * unless they give data to the host or take it from there. Work that repeats is replayed as a graph, with the
 * current arguments. Other threads are not affected. All are since 1.1.
 * \{ */

/** Remembers the work that has run inside it. One thread at a time may have it open. */
typedef struct gpurt_batch gpurt_batch;

/** Creates a batch. The caller destroys it. */
GPURT_API gpurt_error gpurt_batch_create(gpurt_batch** batch);
/** Destroys a batch that is not open. It may wait for the batch's work. Null succeeds. */
GPURT_API gpurt_error gpurt_batch_destroy(gpurt_batch* batch);
/** Opens a batch on this thread. Its work goes to `stream`, which may be null and must last until the end.
 * Inside another batch, one with a null stream or the same stream becomes part of that one. */
GPURT_API gpurt_error gpurt_batch_begin(gpurt_batch* batch, gpurt_stream* stream);
/** Ends the batch that this thread began last, and queues what it holds. It waits for the work, unless the
 * batch has a stream or is part of another. The batch is closed even if its work fails. */
GPURT_API gpurt_error gpurt_batch_end(gpurt_batch* batch);

/** Opens a region of this thread's work, for `GPURT_PROFILE=1`, NVTX and ROCTX. Regions nest, and `name` is
 * copied. It does not wait, and does not choose a back end. */
GPURT_API gpurt_error gpurt_region_begin(const char* name);
/** Ends the region that this thread opened last. */
GPURT_API gpurt_error gpurt_region_end(void);

/** \}
 * \name Memory
 * Allocations are 256-byte aligned, uninitialized, and the caller's to free. Zero bytes give null, and so
 * does a failure. Freeing null succeeds.
 * \{ */

/** Allocates memory on this thread's device. */
GPURT_API gpurt_error gpurt_mem_alloc(void** pointer, size_t bytes);
/** Allocates memory that host and device both reach. gpurt_mem_free() frees it. */
GPURT_API gpurt_error gpurt_mem_alloc_managed(void** pointer, size_t bytes);
/** Waits for the owning device, then frees device or managed memory. */
GPURT_API gpurt_error gpurt_mem_free(void* pointer);
/** Allocates page-locked host memory, which copies reach at full speed. */
GPURT_API gpurt_error gpurt_mem_alloc_host(void** pointer, size_t bytes);
/** Allocates page-locked host memory whose pointer is valid in a kernel too. */
GPURT_API gpurt_error gpurt_mem_alloc_host_mapped(void** pointer, size_t bytes);
/** Waits for the devices in use, then frees page-locked memory. */
GPURT_API gpurt_error gpurt_mem_free_host(void* pointer);
/** Allocates device memory that the stream's later work may use. It may wait when memory has run out, or when
 * the cache is over its bound and has no block of this size. */
GPURT_API gpurt_error gpurt_mem_alloc_async(void** pointer, size_t bytes, gpurt_stream* stream);
/** Frees device memory once the stream's earlier work is done. No other stream may still be using it. */
GPURT_API gpurt_error gpurt_mem_free_async(void* pointer, gpurt_stream* stream);
/** Page-locks an array of the application's. Unpin it before freeing it. */
GPURT_API gpurt_error gpurt_mem_pin(void* pointer, size_t bytes);
/** Waits for the devices in use, then undoes gpurt_mem_pin(). */
GPURT_API gpurt_error gpurt_mem_unpin(void* pointer);

/** Names the allocation that holds `pointer` in error messages. `label` is copied, and may be shortened. */
GPURT_API gpurt_error gpurt_mem_set_label(const void* pointer, const char* label);

/** The device number of the CPU, as the destination of a prefetch. */
#define GPURT_CPU_DEVICE (-1)
/** Moves managed memory to `device` or to #GPURT_CPU_DEVICE. Without a stream, it is ordered on the device
 * that it moves to, or for the CPU on this thread's. Does nothing where pages cannot migrate. */
GPURT_API gpurt_error gpurt_mem_prefetch(const void* pointer, size_t bytes, int device, gpurt_stream* stream);

/** The state of the cache of freed blocks, for this thread's device and for page-locked memory. */
typedef struct gpurt_mem_cache_stats {
  uint32_t size;                /**< Set by the caller. */
  uint32_t reserved;            /**< Zero. */
  uint64_t device_used_bytes;   /**< In allocated blocks. */
  uint64_t device_cached_bytes; /**< In freed blocks that are kept. */
  uint64_t device_limit_bytes;  /**< The bound on those. */
  uint64_t pinned_used_bytes;   /**< In allocated blocks. */
  uint64_t pinned_cached_bytes; /**< In freed blocks that are kept. */
  uint64_t pinned_limit_bytes;  /**< The bound on those. */
  uint64_t hits;                /**< Allocations served by a kept block. */
  uint64_t misses;              /**< Allocations that went to the vendor's allocator. */
} gpurt_mem_cache_stats;

/** Reads the cache's statistics. */
GPURT_API gpurt_error gpurt_mem_cache_get_stats(gpurt_mem_cache_stats* stats);
/** Bounds the freed bytes kept for each device, and for page-locked memory. 0 turns the cache off. */
GPURT_API gpurt_error gpurt_mem_cache_set_limit(size_t bytes);
/** Waits for the devices in use, and gives back every kept block, graph, idle kernel and internal stream. */
GPURT_API gpurt_error gpurt_mem_cache_trim(void);

/** \}
 * \name Copies
 * Ranges must not overlap, and must end inside their allocation. A queued copy overlaps other work only if
 * all of its host side is page-locked; otherwise the call may wait.
 * \{ */

/** The direction of a copy: one of #gpurt_memcpy_kind_code. */
typedef int32_t gpurt_memcpy_kind;

/** The values of #gpurt_memcpy_kind. Managed and mapped memory can stand on either side. */
enum gpurt_memcpy_kind_code {
  GPURT_MEMCPY_HOST_TO_HOST = 0,     /**< Both sides are host memory. */
  GPURT_MEMCPY_HOST_TO_DEVICE = 1,   /**< An upload. */
  GPURT_MEMCPY_DEVICE_TO_HOST = 2,   /**< A download. */
  GPURT_MEMCPY_DEVICE_TO_DEVICE = 3, /**< Both sides are device memory. */
  GPURT_MEMCPY_DEFAULT = 4           /**< The pointers decide. */
};

/** Copies `bytes` bytes. */
GPURT_API gpurt_error gpurt_memcpy(void* dst, const void* src, size_t bytes, gpurt_memcpy_kind kind);
/** Queues gpurt_memcpy(). */
GPURT_API gpurt_error gpurt_memcpy_async(void* dst, const void* src, size_t bytes, gpurt_memcpy_kind kind,
                                         gpurt_stream* stream);
/** Copies `rows` rows of `width` bytes. A pitch is the bytes from the start of one row to the next. */
GPURT_API gpurt_error gpurt_memcpy_2d(void* dst, size_t dst_pitch, const void* src, size_t src_pitch,
                                      size_t width, size_t rows, gpurt_memcpy_kind kind);
/** Queues gpurt_memcpy_2d(). */
GPURT_API gpurt_error gpurt_memcpy_2d_async(void* dst, size_t dst_pitch, const void* src, size_t src_pitch,
                                            size_t width, size_t rows, gpurt_memcpy_kind kind,
                                            gpurt_stream* stream);
/** Sets `bytes` bytes of any kind of memory to the low byte of `value`. */
GPURT_API gpurt_error gpurt_mem_fill(void* dst, int value, size_t bytes);
/** Queues gpurt_mem_fill(). For host memory that is not page-locked, it waits for the stream. */
GPURT_API gpurt_error gpurt_mem_fill_async(void* dst, int value, size_t bytes, gpurt_stream* stream);

/** \}
 * \name Views
 * A view gives an array a shape and bounds. It owns nothing. Each index runs from its `begin` up to but not
 * including its `end`, and a view with an empty range has no elements. All of this is since 1.1.
 * \{ */

/** The type of a value, or of an array's elements: one of #gpurt_type_code. */
typedef int32_t gpurt_type;

/** The values of #gpurt_type. */
enum gpurt_type_code {
  GPURT_TYPE_ANY = 0,    /**< In an array: not checked. */
  GPURT_TYPE_I8 = 1,     /**< `int8_t`. */
  GPURT_TYPE_I16 = 2,    /**< `int16_t`. */
  GPURT_TYPE_I32 = 3,    /**< `int32_t`. */
  GPURT_TYPE_I64 = 4,    /**< `int64_t`. */
  GPURT_TYPE_U8 = 5,     /**< `uint8_t`. */
  GPURT_TYPE_U16 = 6,    /**< `uint16_t`. */
  GPURT_TYPE_U32 = 7,    /**< `uint32_t`. */
  GPURT_TYPE_U64 = 8,    /**< `uint64_t`. */
  GPURT_TYPE_F32 = 9,    /**< `float`. */
  GPURT_TYPE_F64 = 10,   /**< `double`. */
  GPURT_TYPE_C32 = 11,   /**< `gpurt::Complex<float>`. */
  GPURT_TYPE_C64 = 12,   /**< `gpurt::Complex<double>`. */
  GPURT_TYPE_BOOL = 13,  /**< `bool`. */
  GPURT_TYPE_STRUCT = 14 /**< Any other plain struct. */
};

/** The most indices of a view or a box. */
#define GPURT_MAX_RANK 7

/** An array in any kind of memory. The functions below make one. For an array of structs, set its members. */
typedef struct gpurt_view {
  void* data;                     /**< The element whose indices are `begin`. */
  gpurt_type type;                /**< The elements' type. */
  int32_t rank;                   /**< The number of indices, from 1 to #GPURT_MAX_RANK. */
  uint64_t element_bytes;         /**< The size of one element. */
  int64_t begin[GPURT_MAX_RANK];  /**< The first value of each index. */
  int64_t end[GPURT_MAX_RANK];    /**< One past its last. */
  int64_t stride[GPURT_MAX_RANK]; /**< The elements from one value of the index to the next. */
} gpurt_view;

/** Allocates an array on this thread's device, with the first index fastest. `label` names it in messages, is
 * copied, and may be null. The caller frees it with `gpurt_mem_free(view->data)`. */
GPURT_API gpurt_error gpurt_view_alloc(gpurt_view* view, gpurt_type type, int rank, const int64_t* begin,
                                       const int64_t* end, const char* label);
/** Describes the application's own array. `strides` count elements, and may be negative. Null means that the
 * array has no gaps and that its first index runs fastest. */
GPURT_API gpurt_error gpurt_view_wrap(gpurt_view* view, void* data, gpurt_type type, int rank,
                                      const int64_t* begin, const int64_t* end, const int64_t* strides);
/** The elements of `whole` in a box, which must lie inside it or be empty. They keep their indices. */
GPURT_API gpurt_error gpurt_view_part(gpurt_view* part, const gpurt_view* whole, const int64_t* begin,
                                      const int64_t* end);
/** The elements of `whole` that have `index` on `axis`, which counts from 0. The rank is one lower. */
GPURT_API gpurt_error gpurt_view_slice(gpurt_view* slice, const gpurt_view* whole, int axis, int64_t index);
/** Copies between views of one type and shape, whatever their bounds, strides and kinds of memory. They must
 * share no element. With a stream it may still wait, unless its host side is page-locked and has no gaps. */
GPURT_API gpurt_error gpurt_view_copy(const gpurt_view* to, const gpurt_view* from, gpurt_stream* stream);
/** Sets every element to `*value`, which is in host memory and is read before the call returns. With a stream
 * it may still wait for memory that loops cannot reach. */
GPURT_API gpurt_error gpurt_view_fill(const gpurt_view* view, const void* value, gpurt_stream* stream);

/** \}
 * \name Kernels
 * A kernel is a C++ function whose first parameters are the indices:
 * `GPURT_KERNEL void axpy(size_t i, double a, const double* x, double* y) { y[i] += a * x[i]; }`
 * At run time, a function is compiled for the use that its declaration suggests. The first launch or
 * reduction that needs other code compiles it, and so can block for a moment and return a compiler's error.
 * `gpurt-kernels` compiles kernels ahead of time for every use, and takes Fortran too.
 * \{ */

/** A compiled function, for every device of the back end. */
typedef struct gpurt_kernel gpurt_kernel;

/** One argument of a launch. Make it with a `gpurt_arg_` function. Those cannot fail: the launch refuses an
 * argument that is wrong. */
typedef struct gpurt_arg {
  uint64_t opaque[6]; /**< Not for applications. */
} gpurt_arg;

/** An `int32_t`. */
GPURT_API gpurt_arg gpurt_arg_i32(int32_t value);
/** An `int64_t`. */
GPURT_API gpurt_arg gpurt_arg_i64(int64_t value);
/** A `uint32_t`. */
GPURT_API gpurt_arg gpurt_arg_u32(uint32_t value);
/** A `uint64_t`. */
GPURT_API gpurt_arg gpurt_arg_u64(uint64_t value);
/** A `float`. */
GPURT_API gpurt_arg gpurt_arg_f32(float value);
/** A `double`. */
GPURT_API gpurt_arg gpurt_arg_f64(double value);
/** A copy of one value of any #gpurt_type_code but a struct: a complex number, for instance. */
GPURT_API gpurt_arg gpurt_arg_value(const void* value, gpurt_type type);
/** A struct, passed by value. It is read at the launch, so it must last until that call returns. */
GPURT_API gpurt_arg gpurt_arg_struct(const void* value, size_t bytes);
/** A pointer into memory that the device reaches, one past its end, or null. Its type is not checked. */
GPURT_API gpurt_arg gpurt_arg_ptr(const void* pointer);
/** The same, with the type of its elements, which is checked. */
GPURT_API gpurt_arg gpurt_arg_ptr_typed(const void* array, gpurt_type type);
/** An array of structs, whose size is checked. Since 1.1. */
GPURT_API gpurt_arg gpurt_arg_ptr_struct(const void* array, size_t element_bytes);
/** An array of `int32_t`. */
GPURT_API gpurt_arg gpurt_arg_ptr_i32(const int32_t* array);
/** An array of `int64_t`. */
GPURT_API gpurt_arg gpurt_arg_ptr_i64(const int64_t* array);
/** An array of `float`. */
GPURT_API gpurt_arg gpurt_arg_ptr_f32(const float* array);
/** An array of `double`. */
GPURT_API gpurt_arg gpurt_arg_ptr_f64(const double* array);
/** For a `gpurt::View<T, Rank>` of the same type and rank. `*view` is read at the launch, so it must last
 * until that call returns. Since 1.1. */
GPURT_API gpurt_arg gpurt_arg_view(const gpurt_view* view);

/** Compiles the function `name` of `source` together with the source's other kernels, or finds it in the
 * cache. `options` holds compiler flags, separated by spaces that are not in quotes, and may be null. The
 * strings and the included headers are copied. On a compile error, the error's detail has the compiler's
 * messages. Threads that ask for one source share a compilation. The caller destroys the kernel. */
GPURT_API gpurt_error gpurt_kernel_create(gpurt_kernel** out, const char* source, const char* name,
                                          const char* options);
/** The same for the source in a file, which is read at once. Headers are looked for beside it. Since 1.1. */
GPURT_API gpurt_error gpurt_kernel_create_from_file(gpurt_kernel** out, const char* path, const char* name,
                                                    const char* options);
/** Gives the kernel `name` from an object that `gpurt-kernels` made and the program has linked or loaded, and
 * loads its code on this thread's device. The case of a Fortran name does not matter. A launch of a Fortran
 * kernel waits for the device if a module variable that it reads has changed. The caller destroys the kernel.
 * Since 1.1. */
GPURT_API gpurt_error gpurt_kernel_find(gpurt_kernel** out, const char* name);
/** Compiles into the cache for an architecture such as "sm_90", "gfx90a" or "host". It needs no GPU. The code
 * covers every kind of launch, and also serves a machine that has no compiler. */
GPURT_API gpurt_error gpurt_kernel_precompile(const char* source, const char* name, const char* options,
                                              const char* architecture);
/** Destroys a kernel. Launches that are queued still run. Null succeeds. */
GPURT_API gpurt_error gpurt_kernel_destroy(gpurt_kernel* kernel);
/** Calls the function once for each index below `n`, with `count` further arguments, which are copied. */
GPURT_API gpurt_error gpurt_kernel_launch(gpurt_kernel* kernel, size_t n, const gpurt_arg* args, size_t count,
                                          gpurt_stream* stream);
/** Calls it with `rank` indices, 1 to #GPURT_MAX_RANK, each from its `begin` up to but not including its
 * `end`. The first index runs fastest. */
GPURT_API gpurt_error gpurt_kernel_launch_box(gpurt_kernel* kernel, int rank, const int64_t* begin,
                                              const int64_t* end, const gpurt_arg* args, size_t count,
                                              gpurt_stream* stream);
/** Calls a function whose first parameter is a `const gpurt::Team&` once for each of `teams` teams. Each has
 * `scratch_bytes` of scratch memory, at most 48,128. On a GPU it has `team_size` members: a power of two up
 * to 1,024, or 0 for the default. Since 1.1. */
GPURT_API gpurt_error gpurt_kernel_launch_teams(gpurt_kernel* kernel, size_t teams, unsigned team_size,
                                                size_t scratch_bytes, const gpurt_arg* args, size_t count,
                                                gpurt_stream* stream);

/** How a kernel's results are combined: one of #gpurt_reduction_code. */
typedef int32_t gpurt_reduction;

/** The values of #gpurt_reduction. NaN wins a minimum or a maximum. */
enum gpurt_reduction_code {
  GPURT_REDUCE_SUM = 0, /**< 0 for an empty range. */
  GPURT_REDUCE_MIN = 1, /**< Infinity, or the type's largest value, for an empty range. */
  GPURT_REDUCE_MAX = 2  /**< Minus infinity, or the type's lowest value, for an empty range. */
};

/** Combines what the function returns for the indices below `n`, with the same bits as the C++ reductions.
 * `type` is that of `*result`, in host memory, and must be the function's: an integer or a float of 32 or 64
 * bits. Any other type is refused and leaves `*result` as it was, since its size is then unknown. Waits, with
 * a stream for that stream. */
GPURT_API gpurt_error gpurt_kernel_reduce(gpurt_kernel* kernel, size_t n, const gpurt_arg* args, size_t count,
                                          gpurt_reduction reduction, void* result, gpurt_type type,
                                          gpurt_stream* stream);
/** The same over a box, with the bits of gpurt_kernel_reduce() over its points in order, the first index
 * fastest. The function returns one number, or up to 16 of one type in a `gpurt::Values`. `reductions` and
 * `results` have `values` elements, one for each. A failure leaves `results` as they were. Since 1.1. */
GPURT_API gpurt_error gpurt_kernel_reduce_box(gpurt_kernel* kernel, int rank, const int64_t* begin,
                                              const int64_t* end, const gpurt_arg* args, size_t count,
                                              const gpurt_reduction* reductions, size_t values, void* results,
                                              gpurt_type type, gpurt_stream* stream);
/** The same into memory that kernels reach. With a stream it does not wait. Since 1.1. */
GPURT_API gpurt_error gpurt_kernel_reduce_box_into(gpurt_kernel* kernel, int rank, const int64_t* begin,
                                                   const int64_t* end, const gpurt_arg* args, size_t count,
                                                   const gpurt_reduction* reductions, size_t values,
                                                   void* results, gpurt_type type, gpurt_stream* stream);

/** \}
 * \name Algorithms
 * They take arrays that kernels reach, of `n` elements. Numbers are integers or floats of 32 or 64 bits. On a
 * GPU, the first call for a type compiles its kernels as gpurt_kernel_create() would, or finds them in the
 * cache. The CPU needs no compiler. All are since 1.1.
 * \{ */

/** `out[i]` becomes the sum, minimum or maximum of `in[0]` to `in[i]`. `out` may be `in`. Sums of integers
 * wrap. Those of floats can differ in their last bits between back ends, and on a GPU between runs. */
GPURT_API gpurt_error gpurt_array_inclusive_scan(void* out, const void* in, gpurt_type type, size_t n,
                                                 gpurt_reduction reduction, gpurt_stream* stream);
/** The same up to `in[i - 1]`. `out[0]` becomes what the reduction gives for an empty range. */
GPURT_API gpurt_error gpurt_array_exclusive_scan(void* out, const void* in, gpurt_type type, size_t n,
                                                 gpurt_reduction reduction, gpurt_stream* stream);
/** Sorts the keys in ascending order, and moves with each its `value_bytes` bytes of `values`. For keys
 * alone, those are 0 and null. Equal keys keep their order. The two zeros are equal, and a NaN goes beyond
 * the infinity of its sign. */
GPURT_API gpurt_error gpurt_array_sort_by_key(void* keys, gpurt_type type, void* values, size_t value_bytes,
                                              size_t n, gpurt_stream* stream);
/** Copies to `out`, in their order, the elements of `in` whose flag is not zero. `out` has room for `n`, and
 * does not overlap the others. Flags are `bool` or any integers. `*count`, in host memory, receives the
 * number copied, so the call waits, with a stream for that stream. */
GPURT_API gpurt_error gpurt_array_select(void* out, size_t* count, const void* in, size_t element_bytes,
                                         const void* flags, gpurt_type flag_type, size_t n,
                                         gpurt_stream* stream);
/** Adds each `values[i]` to the cell `cells[i]` of `target`, whose cells are numbered from `begin` up to but
 * not including `end`. `cell_type` is #GPURT_TYPE_I32 or #GPURT_TYPE_I64. The result has the bits of
 * `parallelScatterAdd`, on every run and back end. A cell outside the target leaves it unchanged and is an
 * error, but on a GPU with a stream or in a batch it stops the kernel. */
GPURT_API gpurt_error gpurt_array_scatter_add(void* target, int64_t begin, int64_t end, const void* values,
                                              gpurt_type type, const void* cells, gpurt_type cell_type,
                                              size_t n, gpurt_stream* stream);

/** \}
 * \name Tuning
 * \{ */

/** Writes a line for each tuned call site, device and size, with the setting that won so far. Like
 * `snprintf`, it fills at most `capacity` bytes and returns the length of the whole text. The text is for
 * people, and its form may change. */
GPURT_API size_t gpurt_tuning_report(char* text, size_t capacity);

/** \} */

/** \cond */
GPURT_API gpurt_failure_handler gpurt_abi_describe_failure(gpurt_failure* failure, char* message,
                                                           size_t capacity);
GPURT_API void gpurt_abi_print_failure(const gpurt_failure* failure);

#ifdef __cplusplus
}
#define GPURT_INLINE inline
#else
#define GPURT_INLINE static inline
#endif

/* In the caller's code, so that a handler's exception crosses no frame of the library. */
__attribute__((noreturn, cold)) GPURT_INLINE void gpurt_abi_fail(gpurt_error error, const char* call,
                                                                 const char* file, int line) {
  char message[5120];
  gpurt_failure failure = {sizeof(gpurt_failure), error, call, file, line, 0, message};
  const gpurt_failure_handler handler = gpurt_abi_describe_failure(&failure, message, sizeof message);
  if (handler) handler(&failure);
  gpurt_abi_print_failure(&failure);
  __builtin_abort();
}

GPURT_INLINE void gpurt_abi_check(gpurt_error error, const char* call, const char* file, int line) {
  if (error != GPURT_SUCCESS) gpurt_abi_fail(error, call, file, line);
}

#undef GPURT_INLINE
/** \endcond */

#endif
