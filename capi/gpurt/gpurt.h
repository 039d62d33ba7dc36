/** \file
 * The C interface of gpurt (C99).
 *
 * Every function is thread-safe, needs no initialization, and never aborts, exits or throws, although checked
 * mode (`GPURT_CHECKED=1`) or a faulty kernel can end the process. A function that fails sets its outputs to
 * zero, changes nothing else unless it says so, and records the error code and a detailed message for the
 * calling thread.
 *
 * Unless it says otherwise, a function that is given a stream is asynchronous: it queues its work there and
 * returns, so the memory that the work uses must stay valid until it has run. With a null or no stream, it is
 * synchronous: the work is ordered after everything queued on gpurt's streams of that device, and is complete
 * on return, except inside a #gpurt_batch.
 *
 * Device-accessible memory is device, managed or mapped memory. A box is a range of indices on each axis.
 *
 * A struct with a `size` member may grow in later releases. Set `size` to the struct's `sizeof` before
 * passing it. On return it holds the number of bytes that the library filled, which is smaller if the library
 * is older than the headers.
 */
#ifndef GPURT_GPURT_H
#define GPURT_GPURT_H

#include <stddef.h>
#include <stdint.h>

/** The major version. It would increase if the ABI broke, which is not planned. */
#define GPURT_VERSION_MAJOR 1
/** The minor version. It increases when features are added. */
#define GPURT_VERSION_MINOR 1
/** The patch version. It increases for bug fixes. */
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
  GPURT_ERROR_INVALID_VALUE = 1,      /**< An argument, a handle or a setting is invalid. */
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
  GPURT_ERROR_SHUTTING_DOWN = 14,     /**< The process is exiting and the GPU runtime has shut down. */
  GPURT_ERROR_CONTEXT_DESTROYED = 15, /**< The GPU's context was destroyed. */
  GPURT_ERROR_SYSTEM = 16,            /**< Another failure of the vendor's runtime or the system. */
  GPURT_ERROR_NO_COMPILER = 17,       /**< The compiler for run-time kernels is not installed. */
  GPURT_ERROR_COMPILE_FAILED = 18     /**< A run-time kernel's source has errors. */
};

/** Returns this thread's last error and clears it. Successful calls do not clear it. */
GPURT_API gpurt_error gpurt_get_last_error(void);
/** Returns a description of `error`, as a static string that is never null. */
GPURT_API const char* gpurt_get_error_string(gpurt_error error);
/** Returns advice on how to fix `error`, as a static string that is never null. */
GPURT_API const char* gpurt_get_error_hint(gpurt_error error);
/** Returns the detailed message of this thread's last failure, or "". gpurt owns the string, which is valid
 * until the thread's next failure. */
GPURT_API const char* gpurt_get_error_detail(void);
/** Returns nonzero if `error` means that the GPU runtime has already shut down at process exit. */
GPURT_API int gpurt_is_shutdown_error(gpurt_error error);

/** The argument of a failure handler. Its strings are valid until the handler returns or throws. */
typedef struct gpurt_failure {
  uint32_t size;       /**< `sizeof(gpurt_failure)` in the code that reported the failure. */
  gpurt_error error;   /**< What went wrong. */
  const char* call;    /**< The call that failed. */
  const char* file;    /**< The source file of the call. */
  int32_t line;        /**< The line of the call. */
  uint32_t reserved;   /**< Zero. */
  const char* message; /**< All of the above, with the description, the detail and the hint. */
} gpurt_failure;

/** A callback for failures in #GPURT_CHECK and in the C++ functions that do not return an error code. It may
 * throw or end the process. If it returns, the message is printed and the process aborts. */
typedef void (*gpurt_failure_handler)(const gpurt_failure* failure);

/** Sets the failure handler for the whole process and returns the previous one. Null restores the default,
 * which prints the message and aborts. */
GPURT_API gpurt_failure_handler gpurt_set_failure_handler(gpurt_failure_handler handler);

/** Evaluates `call`, and calls the failure handler unless the result is #GPURT_SUCCESS. */
#define GPURT_CHECK(call) gpurt_abi_check((call), #call, __FILE__, __LINE__)

/** \}
 * \name Back ends and devices
 * \{ */

/** Selects the back end "cuda", "hip" or "host" for the process, overriding `GPURT_BACKEND`. "auto" selects
 * none, and leaves the choice to the first call that needs one. Fails if another back end is already in use.
 * If the named one cannot start, every call fails until another, or "auto", is selected. */
GPURT_API gpurt_error gpurt_select_backend(const char* name);
/** Returns the back end's name, "cuda", "hip" or "host", as a static string. If none has been selected yet,
 * this call selects it. Returns "none" if `GPURT_BACKEND` holds an invalid name. */
GPURT_API const char* gpurt_backend_name(void);
/** Returns #GPURT_SUCCESS if the named back end could run, and otherwise the reason why not. It initializes
 * that back end's driver, but does not select it. */
GPURT_API gpurt_error gpurt_probe_backend(const char* name);

/** Gets the number of GPUs that the back end sees, which is 0 on the host back end. */
GPURT_API gpurt_error gpurt_get_device_count(int* count);
/** Returns nonzero if the back end runs on a GPU. Records no error. */
GPURT_API int gpurt_device_available(void);
/** Sets this thread's current device, in the CUDA or HIP runtime too. A new thread starts on device 0, unless
 * gpurt_bind_local_rank() was called. On the host back end, device 0 is the emulated device. */
GPURT_API gpurt_error gpurt_set_device(int device);
/** Gets this thread's current device. */
GPURT_API gpurt_error gpurt_get_device(int* device);
/** Assigns a node's GPUs to its MPI ranks round-robin. It reads the local rank that Open MPI, MPICH, MVAPICH,
 * PALS or Slurm put in the environment, and takes device 0 if there is none. The device becomes current for
 * the caller and for every thread that has not set one. `device` receives it, and may be null. */
GPURT_API gpurt_error gpurt_bind_local_rank(int* device);
/** Blocks until all earlier work on this thread's device has finished, including the application's own. */
GPURT_API gpurt_error gpurt_device_synchronize(void);

/** A description of a GPU or, on the host back end, of the CPU. */
typedef struct gpurt_device_properties {
  uint32_t size;                      /**< The caller sets it to the struct's `sizeof`. */
  int32_t multiprocessors;            /**< SMs, compute units or CPU threads. */
  int32_t threads_per_multiprocessor; /**< The most threads resident on one multiprocessor. */
  int32_t warp_size;                  /**< Threads per warp or wavefront. */
  uint64_t total_bytes;               /**< The size of the device's memory. */
  uint64_t free_bytes;                /**< Free memory now. Blocks in gpurt's cache count as used. */
  char name[256];                     /**< The product's name. */
  char architecture[64];              /**< Such as "sm_90", "gfx90a" or "x86_64". */
} gpurt_device_properties;

/** Gets the properties of `device`. This creates a context on it, in order to read its free memory. */
GPURT_API gpurt_error gpurt_get_device_properties(gpurt_device_properties* properties, int device);

/** \}
 * \name Streams and events
 * On the host back end, queued work runs immediately, on the caller's OpenMP threads. In checked mode it is
 * deferred until a synchronization, and a query may also run it. When a query finds that work has finished, a
 * memory cache that is over its limit frees blocks, and the vendor's runtime may block to do that.
 * \{ */

/** An in-order queue of asynchronous work on one device, like a `cudaStream_t`. */
typedef struct gpurt_stream gpurt_stream;
/** A marker in a stream, for synchronization and timing, like a `cudaEvent_t`. */
typedef struct gpurt_event gpurt_event;

/** Creates a stream on this thread's device. The caller destroys it. */
GPURT_API gpurt_error gpurt_stream_create(gpurt_stream** stream);
/** Creates a non-owning wrapper of a `cudaStream_t` or `hipStream_t` on this thread's device. The caller
 * destroys the wrapper. A null `native` is the default stream, and `cudaStreamPerThread` or
 * `hipStreamPerThread` means the stream of whichever thread uses the wrapper. A non-blocking stream is not
 * ordered with calls that take no stream. */
GPURT_API gpurt_error gpurt_stream_wrap(gpurt_stream** stream, void* native);
/** Synchronizes and destroys a stream from gpurt_stream_create(). For one from gpurt_stream_wrap(), it
 * destroys only the wrapper, without synchronizing. A null stream is a no-op. */
GPURT_API gpurt_error gpurt_stream_destroy(gpurt_stream* stream);
/** Gets the stream's `cudaStream_t` or `hipStream_t`, without passing ownership. The result is null for a
 * null stream and on the host back end. Inside a batch, the call first submits the deferred work, and a null
 * `stream` means the batch's stream. */
GPURT_API gpurt_error gpurt_stream_native(gpurt_stream* stream, void** native);
/** Blocks until the work queued on the stream so far has finished. With a null stream, it synchronizes all of
 * gpurt's streams on this thread's device. */
GPURT_API gpurt_error gpurt_stream_synchronize(gpurt_stream* stream);
/** Sets `*done` to nonzero if all work queued on the stream has finished. Does not block. */
GPURT_API gpurt_error gpurt_stream_query(gpurt_stream* stream, int* done);
/** Makes later work on the stream wait until the event's most recent recording has completed. With a null
 * stream, the calling thread blocks instead. */
GPURT_API gpurt_error gpurt_stream_wait_event(gpurt_stream* stream, gpurt_event* event);

/** Creates an event on this thread's device. The caller destroys it. */
GPURT_API gpurt_error gpurt_event_create(gpurt_event** event);
/** Destroys an event without blocking. A null event is a no-op. */
GPURT_API gpurt_error gpurt_event_destroy(gpurt_event* event);
/** Records the event on a stream of the event's device: it completes when the work queued there so far has
 * finished. With a null stream, the call blocks until then. */
GPURT_API gpurt_error gpurt_event_record(gpurt_event* event, gpurt_stream* stream);
/** Blocks until the event has completed. An event that was never recorded counts as complete. */
GPURT_API gpurt_error gpurt_event_synchronize(gpurt_event* event);
/** Sets `*done` to nonzero if the event has completed. Does not block. */
GPURT_API gpurt_error gpurt_event_query(gpurt_event* event, int* done);
/** Blocks until both events have completed, and gets the time from `start` to `stop`. Both must have been
 * recorded, on the same device. */
GPURT_API gpurt_error gpurt_event_elapsed_seconds(double* seconds, gpurt_event* start, gpurt_event* stop);

/** \}
 * \name Batches and regions
 * A batch removes the launch and synchronization overhead of many small calls. A region names work for
 * profilers.
 * \{ */

/** A scope in which calls are deferred, and work that repeats is replayed as a CUDA or HIP graph with the
 * current arguments. The batch caches those graphs, so reuse it.
 *
 * Between gpurt_batch_begin() and gpurt_batch_end(), the thread's calls without a stream stay in order but do
 * not block, unless they move data to or from the host or synchronize. Other threads are not affected. Only
 * one thread at a time may have a batch open. Since 1.1. */
typedef struct gpurt_batch gpurt_batch;

/** Creates a batch. The caller destroys it. Since 1.1. */
GPURT_API gpurt_error gpurt_batch_create(gpurt_batch** batch);
/** Destroys a batch, which must not be open. It may block until the batch's work has finished. A null batch
 * is a no-op. Since 1.1. */
GPURT_API gpurt_error gpurt_batch_destroy(gpurt_batch* batch);
/** Opens a batch on this thread. Its work goes to `stream`, which may be null and must stay valid until
 * gpurt_batch_end(). A nested batch with a null stream or the same stream merges into the outer one.
 * Since 1.1. */
GPURT_API gpurt_error gpurt_batch_begin(gpurt_batch* batch, gpurt_stream* stream);
/** Closes this thread's innermost batch and submits its deferred work. It blocks until the work has finished,
 * unless the batch has a stream or has merged into an outer one. The batch is closed even if its work fails.
 * Since 1.1. */
GPURT_API gpurt_error gpurt_batch_end(gpurt_batch* batch);

/** Opens a named profiling range on this thread, for `GPURT_PROFILE=1`, NVTX and ROCTX. Regions nest, and
 * `name` is copied. It does not block, and does not select a back end. Since 1.1. */
GPURT_API gpurt_error gpurt_region_begin(const char* name);
/** Closes this thread's innermost region. Does not block. Since 1.1. */
GPURT_API gpurt_error gpurt_region_end(void);

/** \}
 * \name Memory
 * Allocations are 256-byte aligned and uninitialized, and the caller must free them. A request for zero bytes
 * gives null, and so does a failure. Freeing null is a no-op.
 * \{ */

/** Allocates memory on this thread's device. Free it with gpurt_mem_free(). */
GPURT_API gpurt_error gpurt_mem_alloc(void** pointer, size_t bytes);
/** Allocates managed (unified) memory, which both host and device can access. Free it with
 * gpurt_mem_free(). */
GPURT_API gpurt_error gpurt_mem_alloc_managed(void** pointer, size_t bytes);
/** Synchronizes the device that owns the memory, then frees device or managed memory. */
GPURT_API gpurt_error gpurt_mem_free(void* pointer);
/** Allocates pinned (page-locked) host memory, for copies at full speed. Free it with
 * gpurt_mem_free_host(). */
GPURT_API gpurt_error gpurt_mem_alloc_host(void** pointer, size_t bytes);
/** Allocates mapped memory: pinned host memory that kernels can access through the same pointer. Free it with
 * gpurt_mem_free_host(). */
GPURT_API gpurt_error gpurt_mem_alloc_host_mapped(void** pointer, size_t bytes);
/** Synchronizes every device in use, then frees pinned or mapped memory. */
GPURT_API gpurt_error gpurt_mem_free_host(void* pointer);
/** Allocates device memory in stream order: work queued later on the stream may use it. The call may block
 * when memory has run out, or when the memory cache is over its limit and has no block of this size. */
GPURT_API gpurt_error gpurt_mem_alloc_async(void** pointer, size_t bytes, gpurt_stream* stream);
/** Frees device memory in stream order, after the stream's earlier work. No other stream may still be using
 * the memory. */
GPURT_API gpurt_error gpurt_mem_free_async(void* pointer, gpurt_stream* stream);
/** Pins (page-locks) host memory that the application allocated. Call gpurt_mem_unpin() before freeing it. */
GPURT_API gpurt_error gpurt_mem_pin(void* pointer, size_t bytes);
/** Synchronizes every device in use, then undoes gpurt_mem_pin(). */
GPURT_API gpurt_error gpurt_mem_unpin(void* pointer);

/** Sets the name that error messages use for the allocation that contains `pointer`. `label` is copied, and
 * may be truncated. */
GPURT_API gpurt_error gpurt_mem_set_label(const void* pointer, const char* label);

/** The device number of the CPU, as the destination of a prefetch. */
#define GPURT_CPU_DEVICE (-1)
/** Prefetches managed memory to `device`, which may be #GPURT_CPU_DEVICE. With a null stream, it is ordered
 * with the work of the destination device, or of this thread's device if the destination is the CPU. Does
 * nothing on systems where pages cannot migrate. */
GPURT_API gpurt_error gpurt_mem_prefetch(const void* pointer, size_t bytes, int device, gpurt_stream* stream);

/** Statistics of the memory cache, which keeps freed blocks for reuse. They cover this thread's device and
 * pinned memory. */
typedef struct gpurt_mem_cache_stats {
  uint32_t size;                /**< The caller sets it to the struct's `sizeof`. */
  uint32_t reserved;            /**< Zero. */
  uint64_t device_used_bytes;   /**< Device memory in allocated blocks. */
  uint64_t device_cached_bytes; /**< Device memory in freed blocks that are cached. */
  uint64_t device_limit_bytes;  /**< The limit on `device_cached_bytes`. */
  uint64_t pinned_used_bytes;   /**< Pinned memory in allocated blocks. */
  uint64_t pinned_cached_bytes; /**< Pinned memory in freed blocks that are cached. */
  uint64_t pinned_limit_bytes;  /**< The limit on `pinned_cached_bytes`. */
  uint64_t hits;                /**< Allocations served from the cache. */
  uint64_t misses;              /**< Allocations that went to the vendor's allocator. */
} gpurt_mem_cache_stats;

/** Gets the memory cache's statistics. */
GPURT_API gpurt_error gpurt_mem_cache_get_stats(gpurt_mem_cache_stats* stats);
/** Sets how many freed bytes the memory cache may keep for each device, and for pinned memory. 0 turns the
 * cache off. */
GPURT_API gpurt_error gpurt_mem_cache_set_limit(size_t bytes);
/** Synchronizes every device in use, then releases all cached memory blocks and graphs, the code of kernels
 * that are no longer in use, and gpurt's idle internal streams. */
GPURT_API gpurt_error gpurt_mem_cache_trim(void);

/** \}
 * \name Copies
 * Source and destination must not overlap, and each must end inside its allocation. An asynchronous copy
 * overlaps with other work only if all of its host memory is pinned; otherwise the call may block.
 * \{ */

/** The direction of a copy: one of #gpurt_memcpy_kind_code. */
typedef int32_t gpurt_memcpy_kind;

/** The values of #gpurt_memcpy_kind. Managed and mapped memory count as both host and device memory. */
enum gpurt_memcpy_kind_code {
  GPURT_MEMCPY_HOST_TO_HOST = 0,     /**< Both sides are host memory. */
  GPURT_MEMCPY_HOST_TO_DEVICE = 1,   /**< From host memory to device memory. */
  GPURT_MEMCPY_DEVICE_TO_HOST = 2,   /**< From device memory to host memory. */
  GPURT_MEMCPY_DEVICE_TO_DEVICE = 3, /**< Both sides are device memory. */
  GPURT_MEMCPY_DEFAULT = 4           /**< The direction is inferred from the pointers. */
};

/** Copies `bytes` bytes from `src` to `dst`, synchronously. */
GPURT_API gpurt_error gpurt_memcpy(void* dst, const void* src, size_t bytes, gpurt_memcpy_kind kind);
/** Queues gpurt_memcpy() on a stream. It may block unless all of the host memory is pinned. */
GPURT_API gpurt_error gpurt_memcpy_async(void* dst, const void* src, size_t bytes, gpurt_memcpy_kind kind,
                                         gpurt_stream* stream);
/** Copies `rows` rows of `width` bytes, synchronously. A pitch is the distance between rows, in bytes. */
GPURT_API gpurt_error gpurt_memcpy_2d(void* dst, size_t dst_pitch, const void* src, size_t src_pitch,
                                      size_t width, size_t rows, gpurt_memcpy_kind kind);
/** Queues gpurt_memcpy_2d() on a stream. It may block unless all of the host memory is pinned. */
GPURT_API gpurt_error gpurt_memcpy_2d_async(void* dst, size_t dst_pitch, const void* src, size_t src_pitch,
                                            size_t width, size_t rows, gpurt_memcpy_kind kind,
                                            gpurt_stream* stream);
/** Sets `bytes` bytes of any kind of memory to the low byte of `value`, synchronously. */
GPURT_API gpurt_error gpurt_mem_fill(void* dst, int value, size_t bytes);
/** Queues gpurt_mem_fill() on a stream. For pageable host memory, it synchronizes the stream. */
GPURT_API gpurt_error gpurt_mem_fill_async(void* dst, int value, size_t bytes, gpurt_stream* stream);

/** \}
 * \name Views
 * A view describes a multidimensional array. Each index runs from its `begin` up to but not including its
 * `end`, and a view with an empty range has no elements.
 * \{ */

/** The type of a value, or of an array's elements: one of #gpurt_type_code. */
typedef int32_t gpurt_type;

/** The values of #gpurt_type. */
enum gpurt_type_code {
  GPURT_TYPE_ANY = 0,    /**< For an array whose element type is not to be checked. */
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

/** The maximum rank (number of indices) of a view or a box. Since 1.1. */
#define GPURT_MAX_RANK 7

/** A non-owning, strided view of an array in any kind of memory. Make one with gpurt_view_alloc() or
 * gpurt_view_wrap(). For an array of structs, set the members yourself. Since 1.1. */
typedef struct gpurt_view {
  void* data;                     /**< The element whose indices are `begin`. */
  gpurt_type type;                /**< The elements' type. */
  int32_t rank;                   /**< The number of indices, from 1 to #GPURT_MAX_RANK. */
  uint64_t element_bytes;         /**< The size of one element. */
  int64_t begin[GPURT_MAX_RANK];  /**< The first value of each index. */
  int64_t end[GPURT_MAX_RANK];    /**< One past the last value of each index. */
  int64_t stride[GPURT_MAX_RANK]; /**< The stride of each index, in elements. */
} gpurt_view;

/** Allocates a contiguous array on this thread's device, with the first index fastest. `label` names it in
 * messages, is copied, and may be null. The caller frees the array with `gpurt_mem_free(view->data)`.
 * Since 1.1. */
GPURT_API gpurt_error gpurt_view_alloc(gpurt_view* view, gpurt_type type, int rank, const int64_t* begin,
                                       const int64_t* end, const char* label);
/** Makes a view of an existing array, without taking ownership. `strides` are in elements, and may be
 * negative. Null `strides` mean a contiguous array with the first index fastest. Since 1.1. */
GPURT_API gpurt_error gpurt_view_wrap(gpurt_view* view, void* data, gpurt_type type, int rank,
                                      const int64_t* begin, const int64_t* end, const int64_t* strides);
/** Makes a subview of `whole` over the box from `begin` to `end`, which must lie inside `whole` or be empty.
 * The elements keep their indices, and are not copied. Since 1.1. */
GPURT_API gpurt_error gpurt_view_part(gpurt_view* part, const gpurt_view* whole, const int64_t* begin,
                                      const int64_t* end);
/** Makes a view of one rank less, by fixing `axis` of `whole` at `index`. Axes count from 0. The elements are
 * not copied. Since 1.1. */
GPURT_API gpurt_error gpurt_view_slice(gpurt_view* slice, const gpurt_view* whole, int axis, int64_t index);
/** Copies between views of the same type and shape. Their bounds, strides and kinds of memory may differ, and
 * they must share no element. With a stream it may still block, unless it copies within device memory or
 * between that and pinned, contiguous host memory. Since 1.1. */
GPURT_API gpurt_error gpurt_view_copy(const gpurt_view* to, const gpurt_view* from, gpurt_stream* stream);
/** Sets every element of the view to `*value`, which is in host memory and is read before the call returns.
 * With a stream it may still block if the stream's device cannot access the memory or does not own it, or if
 * the GPU's run-time compiler is missing. Since 1.1. */
GPURT_API gpurt_error gpurt_view_fill(const gpurt_view* view, const void* value, gpurt_stream* stream);

/** \}
 * \name Kernels
 * A kernel is a C++ function whose first parameters are the indices:
 * `GPURT_KERNEL void axpy(size_t i, double a, const double* x, double* y) { y[i] += a * x[i]; }`
 *
 * A kernel that is compiled at run time is first compiled only for the kind of launch or reduction that its
 * declaration suggests. The first call of another kind compiles it again, and so can block briefly and return
 * a compile error. The `gpurt-kernels` tool compiles kernels ahead of time for every kind of call, and
 * accepts Fortran too.
 * \{ */

/** A compiled kernel, which can be launched on every device of the back end. */
typedef struct gpurt_kernel gpurt_kernel;

/** One argument of a launch. Make it with a `gpurt_arg_` function. Those functions cannot fail: the launch
 * reports an invalid argument. */
typedef struct gpurt_arg {
  uint64_t opaque[6]; /**< Private to the library. */
} gpurt_arg;

/** Makes an `int32_t` argument. */
GPURT_API gpurt_arg gpurt_arg_i32(int32_t value);
/** Makes an `int64_t` argument. */
GPURT_API gpurt_arg gpurt_arg_i64(int64_t value);
/** Makes a `uint32_t` argument. */
GPURT_API gpurt_arg gpurt_arg_u32(uint32_t value);
/** Makes a `uint64_t` argument. */
GPURT_API gpurt_arg gpurt_arg_u64(uint64_t value);
/** Makes a `float` argument. */
GPURT_API gpurt_arg gpurt_arg_f32(float value);
/** Makes a `double` argument. */
GPURT_API gpurt_arg gpurt_arg_f64(double value);
/** Makes a scalar argument, such as a complex number, by copying `*value`. `type` may be any #gpurt_type_code
 * except a struct. */
GPURT_API gpurt_arg gpurt_arg_value(const void* value, gpurt_type type);
/** Makes an argument that passes a struct by value. `*value` is read by the launch, so it must stay valid
 * until that call returns. */
GPURT_API gpurt_arg gpurt_arg_struct(const void* value, size_t bytes);
/** Makes a pointer argument whose element type is not checked. It must point into device-accessible memory or
 * one past its end, or be null. */
GPURT_API gpurt_arg gpurt_arg_ptr(const void* pointer);
/** Like gpurt_arg_ptr(), but the launch checks the element `type` against the kernel's parameter. */
GPURT_API gpurt_arg gpurt_arg_ptr_typed(const void* array, gpurt_type type);
/** Like gpurt_arg_ptr(), for an array of structs. The launch checks `element_bytes` against the kernel's
 * parameter. Since 1.1. */
GPURT_API gpurt_arg gpurt_arg_ptr_struct(const void* array, size_t element_bytes);
/** gpurt_arg_ptr_typed() for an array of `int32_t`. */
GPURT_API gpurt_arg gpurt_arg_ptr_i32(const int32_t* array);
/** gpurt_arg_ptr_typed() for an array of `int64_t`. */
GPURT_API gpurt_arg gpurt_arg_ptr_i64(const int64_t* array);
/** gpurt_arg_ptr_typed() for an array of `float`. */
GPURT_API gpurt_arg gpurt_arg_ptr_f32(const float* array);
/** gpurt_arg_ptr_typed() for an array of `double`. */
GPURT_API gpurt_arg gpurt_arg_ptr_f64(const double* array);
/** Makes the argument for a `gpurt::View<T, Rank>` parameter of the same element type and rank. `*view` is
 * read by the launch, so it must stay valid until that call returns. Since 1.1. */
GPURT_API gpurt_arg gpurt_arg_view(const gpurt_view* view);

/** Compiles the function `name` of `source` together with the source's other kernels, or finds it in the
 * kernel cache. `options` holds compiler flags, separated by spaces that are not in quotes, and may be null.
 * The strings and the included headers are copied. After a compile error, gpurt_get_error_detail() has the
 * compiler's messages. It blocks while compiling, and threads that ask for the same source share one
 * compilation. The caller destroys the kernel. */
GPURT_API gpurt_error gpurt_kernel_create(gpurt_kernel** out, const char* source, const char* name,
                                          const char* options);
/** Like gpurt_kernel_create(), with the source in the file `path`, which is read during the call. The file's
 * directory is searched for included headers. Since 1.1. */
GPURT_API gpurt_error gpurt_kernel_create_from_file(gpurt_kernel** out, const char* path, const char* name,
                                                    const char* options);
/** Looks up the kernel `name` in the `gpurt-kernels` objects that the program has linked or loaded, and loads
 * its code on this thread's device. Fortran names are case-insensitive. Launching a Fortran kernel
 * synchronizes the device if a module variable that it reads has changed. The caller destroys the kernel.
 * Since 1.1. */
GPURT_API gpurt_error gpurt_kernel_find(gpurt_kernel** out, const char* name);
/** Compiles a kernel into the kernel cache, for an architecture such as "sm_90", "gfx90a" or "host". It needs
 * no GPU. The cached code covers every kind of launch, and can be used on a machine that has no compiler. */
GPURT_API gpurt_error gpurt_kernel_precompile(const char* source, const char* name, const char* options,
                                              const char* architecture);
/** Destroys a kernel. Launches that are already queued still run. A null kernel is a no-op. */
GPURT_API gpurt_error gpurt_kernel_destroy(gpurt_kernel* kernel);
/** Calls the kernel once for each index below `n`. `args` holds the `count` arguments that follow the index,
 * and is copied. Synchronous unless given a stream. */
GPURT_API gpurt_error gpurt_kernel_launch(gpurt_kernel* kernel, size_t n, const gpurt_arg* args, size_t count,
                                          gpurt_stream* stream);
/** Like gpurt_kernel_launch(), over a box of `rank` indices, from 1 to #GPURT_MAX_RANK (to 3 before 1.1).
 * Each index runs from its `begin` up to but not including its `end`, and the first runs fastest. */
GPURT_API gpurt_error gpurt_kernel_launch_box(gpurt_kernel* kernel, int rank, const int64_t* begin,
                                              const int64_t* end, const gpurt_arg* args, size_t count,
                                              gpurt_stream* stream);
/** Like gpurt_kernel_launch(), for a kernel whose first parameter is a `const gpurt::Team&`. It is called for
 * each of `teams` teams of cooperating threads. Each team has `scratch_bytes` of scratch (shared) memory, at
 * most 48,128. On a GPU it has `team_size` threads: a power of two up to 1,024, or 0 for the default of 128.
 * Since 1.1. */
GPURT_API gpurt_error gpurt_kernel_launch_teams(gpurt_kernel* kernel, size_t teams, unsigned team_size,
                                                size_t scratch_bytes, const gpurt_arg* args, size_t count,
                                                gpurt_stream* stream);

/** How a kernel's results are combined: one of #gpurt_reduction_code. */
typedef int32_t gpurt_reduction;

/** The values of #gpurt_reduction. A minimum or maximum is NaN if any value is. */
enum gpurt_reduction_code {
  GPURT_REDUCE_SUM = 0, /**< The sum; 0 for an empty range. */
  GPURT_REDUCE_MIN = 1, /**< The minimum; infinity, or the type's largest value, for an empty range. */
  GPURT_REDUCE_MAX = 2  /**< The maximum; minus infinity, or the type's lowest value, for an empty range. */
};

/** Reduces the values that the kernel returns for the indices below `n`. The result is bitwise identical to
 * that of the C++ reductions. Always blocks; with a stream, it synchronizes that stream.
 *
 * `result` points to host memory. `type` is the type of `*result`, and must be the kernel's return type: a
 * 32- or 64-bit integer or float. Any other type is an error that leaves `*result` unchanged instead of
 * zeroing it, since its size is then unknown. */
GPURT_API gpurt_error gpurt_kernel_reduce(gpurt_kernel* kernel, size_t n, const gpurt_arg* args, size_t count,
                                          gpurt_reduction reduction, void* result, gpurt_type type,
                                          gpurt_stream* stream);
/** Like gpurt_kernel_reduce(), over a box and for one or more values. The results are bitwise identical to
 * those of gpurt_kernel_reduce() over the box's points in order, with the first index fastest. The kernel
 * returns one number, or up to 16 of one type in a `gpurt::Values`. `value_count` is how many, and
 * `reductions` and `results` have one element for each. A failure leaves `results` unchanged. Since 1.1. */
GPURT_API gpurt_error gpurt_kernel_reduce_box(gpurt_kernel* kernel, int rank, const int64_t* begin,
                                              const int64_t* end, const gpurt_arg* args, size_t count,
                                              const gpurt_reduction* reductions, size_t value_count,
                                              void* results, gpurt_type type, gpurt_stream* stream);
/** Like gpurt_kernel_reduce_box(), with `results` in device-accessible memory. With a stream, or inside a
 * batch, it does not block. Since 1.1. */
GPURT_API gpurt_error gpurt_kernel_reduce_box_into(gpurt_kernel* kernel, int rank, const int64_t* begin,
                                                   const int64_t* end, const gpurt_arg* args, size_t count,
                                                   const gpurt_reduction* reductions, size_t value_count,
                                                   void* results, gpurt_type type, gpurt_stream* stream);

/** \}
 * \name Algorithms
 * These take device-accessible arrays of `n` elements, and are synchronous unless given a stream. `type` is a
 * 32- or 64-bit integer or float. On a GPU, the first call for a type compiles its kernels as
 * gpurt_kernel_create() would, or finds them in the kernel cache. The CPU needs no compiler.
 * \{ */

/** Inclusive scan: sets `out[i]` to the sum, minimum or maximum of `in[0]` to `in[i]`. `out` may be `in`.
 * Integer sums wrap around. Floating-point sums can differ in their last bits between back ends, and on a GPU
 * between runs. Since 1.1. */
GPURT_API gpurt_error gpurt_array_inclusive_scan(void* out, const void* in, gpurt_type type, size_t n,
                                                 gpurt_reduction reduction, gpurt_stream* stream);
/** Exclusive scan: like gpurt_array_inclusive_scan(), but `out[i]` covers `in[0]` to `in[i - 1]`. `out[0]` is
 * the reduction's identity, which #gpurt_reduction_code lists. Since 1.1. */
GPURT_API gpurt_error gpurt_array_exclusive_scan(void* out, const void* in, gpurt_type type, size_t n,
                                                 gpurt_reduction reduction, gpurt_stream* stream);
/** Stable sort of `keys` in place, in ascending order. `values` has an element of `value_bytes` bytes for
 * each key, and is permuted with them. To sort keys alone, pass null and 0. -0.0 equals +0.0. A negative NaN
 * sorts before minus infinity, and a positive NaN after infinity. Since 1.1. */
GPURT_API gpurt_error gpurt_array_sort_by_key(void* keys, gpurt_type type, void* values, size_t value_bytes,
                                              size_t n, gpurt_stream* stream);
/** Stream compaction: copies the elements of `in` whose flag is nonzero to `out`, in order. `out` must have
 * room for `n` elements, and must not overlap `in` or `flags`. `flag_type` is `bool` or any integer type.
 * `*count`, in host memory, receives the number copied, so the call always blocks; with a stream, it
 * synchronizes that stream. Since 1.1. */
GPURT_API gpurt_error gpurt_array_select(void* out, size_t* count, const void* in, size_t element_bytes,
                                         const void* flags, gpurt_type flag_type, size_t n,
                                         gpurt_stream* stream);
/** Adds each `values[i]` to `target[cells[i] - begin]`: the target's cells are numbered from `begin` up to
 * but not including `end`. `cell_type` is #GPURT_TYPE_I32 or #GPURT_TYPE_I64. The result is bitwise identical
 * to that of `parallelScatterAdd`, on every run and back end. An out-of-range cell is an error that leaves
 * the target unchanged, but on a GPU with a stream or in a batch it aborts the kernel. Since 1.1. */
GPURT_API gpurt_error gpurt_array_scatter_add(void* target, int64_t begin, int64_t end, const void* cells,
                                              gpurt_type cell_type, const void* values, gpurt_type type,
                                              size_t n, gpurt_stream* stream);

/** \}
 * \name Tuning
 * \{ */

/** Writes the autotuner's report: a line for each tuned call site, device and size, with the fastest setting
 * so far. Like `snprintf`, it writes at most `capacity` bytes and returns the length of the whole text. The
 * text is meant for people, and its format may change. */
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
