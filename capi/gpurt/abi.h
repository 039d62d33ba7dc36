/* What the C++ header layer calls. Compiled programs depend on it, so it is as stable as <gpurt/gpurt.h>,
 * but applications should not call it themselves.
 *
 * A struct with a `size` grows at its end, and zero in a new member means what was done before. The library
 * accepts every size that was ever released. It refuses flags and further bytes that it does not know, unless
 * they are zero. Headers test `size` before they touch a later member of a struct that the library made. */
#ifndef GPURT_ABI_H
#define GPURT_ABI_H

#include <gpurt/gpurt.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Also the type of the ELF note, named "gpurt", by which a file announces the compiler of its loops. */
enum gpurt_abi_backend { GPURT_ABI_HOST = 1, GPURT_ABI_CUDA = 2, GPURT_ABI_HIP = 3 };

/* Records a failure that the header layer found, and returns `error`. */
GPURT_API gpurt_error gpurt_abi_set_error(gpurt_error error, const char* format, ...)
    __attribute__((format(printf, 2, 3)));
/* Records and translates a status of the application's own copy of the vendor runtime. */
GPURT_API gpurt_error gpurt_abi_vendor_error(int status, const char* call);
/* Nonzero if `backend` is the one running. Unless `choose` is set, it leaves an open choice open. */
GPURT_API int gpurt_abi_runs_on(int32_t backend, int choose);

enum gpurt_abi_memory {
  GPURT_ABI_MEMORY_HOST = 0,
  GPURT_ABI_MEMORY_DEVICE = 1,
  GPURT_ABI_MEMORY_MANAGED = 2,
  GPURT_ABI_MEMORY_PINNED = 3,
  GPURT_ABI_MEMORY_MAPPED = 4
};

/* A MemoryResource holds one, so it cannot grow beyond its spare room. */
typedef struct gpurt_abi_resource {
  uint32_t size;
  uint16_t host_accessible;
  uint16_t device_accessible;
  void* context;
  gpurt_error (*allocate)(void* context, void** pointer, size_t bytes, size_t alignment);
  gpurt_error (*deallocate)(void* context, void* pointer, size_t bytes, size_t alignment);
  void* reserved[4];
} gpurt_abi_resource;

/* The library's resource for a gpurt_abi_memory, or null. It lasts as long as the process. */
GPURT_API gpurt_abi_resource* gpurt_abi_get_resource(int32_t memory);
/* Copies between any two kinds of memory. Writing to the host resource chooses no back end. */
GPURT_API gpurt_error gpurt_abi_store(void* dst, const void* src, size_t bytes);

/* Since 1.1. gpurt_memcpy_2d_async() under the name and place of its caller. `file` may be null. */
GPURT_API gpurt_error gpurt_abi_copy_rows(void* dst, size_t dst_pitch, const void* src, size_t src_pitch,
                                          size_t width, size_t rows, gpurt_stream* stream, const char* call,
                                          const char* file, int line);
/* Since 1.1. Lets checked mode count an allocation in elements, from `low` to `high` if `rank` is not 0. */
GPURT_API void gpurt_abi_describe_array(const void* pointer, size_t element_bytes, int rank,
                                        const int64_t* low, const int64_t* high);

/* Since 1.1. gpurt_view_copy() and gpurt_view_fill() under the name and place of their caller. */
GPURT_API gpurt_error gpurt_abi_copy_view(const gpurt_view* to, const gpurt_view* from, gpurt_stream* stream,
                                          const char* call, const char* file, int line);
GPURT_API gpurt_error gpurt_abi_fill_view(const gpurt_view* view, const void* value, gpurt_stream* stream,
                                          const char* call, const char* file, int line);
/* Since 1.1. Labels the allocation that is exactly these bytes, if gpurt made one. `label` may be null. */
GPURT_API void gpurt_abi_set_array_label(const void* pointer, size_t bytes, const char* label);
/* Since 1.1. The label of the allocation that holds `pointer`, or "". It lasts until that is freed or
 * labelled again. */
GPURT_API const char* gpurt_abi_array_label(const void* pointer);

/* Since 1.1. An index that a bounds check has refused. */
typedef struct gpurt_abi_index_fault {
  const void* data;
  int64_t rank; /* a GPU writes it last. -1 says that index[0] is an axis, of an array of rank end[0] */
  int64_t index[7];
  int64_t begin[7];
  int64_t end[7];
} gpurt_abi_index_fault;

/* Records it as the thread's error, and gives the place of the loop that this thread is running, if any. */
GPURT_API gpurt_error gpurt_abi_index_error(const gpurt_abi_index_fault* fault, const char** file, int* line);
/* The mapped memory in which a GPU leaves one, before it stops the kernel. It lasts as long as the process.
 */
GPURT_API gpurt_error gpurt_abi_index_mailbox(gpurt_abi_index_fault** mailbox);

/* Frees device, managed, pinned or mapped memory: a Fortran pointer does not know which it is. */
GPURT_API gpurt_error gpurt_abi_free_any(void* pointer);

typedef struct gpurt_abi_loop gpurt_abi_loop;

/* One part of a loop, to be queued on the current device. */
typedef struct gpurt_abi_launch {
  uint32_t size;
  uint32_t items_per_thread; /* from 1 to the variant's own */
  uint32_t overlap;          /* the kernel may start before its predecessor in the stream has drained */
  uint32_t light;            /* the functor seems to do little for each index */
  void* native_stream;
  uint64_t first;
  uint64_t count; /* at most 2^31, unless the loop is GPURT_ABI_LOOP_WHOLE */
  const void* in; /* element `first` of each array, in memory that the device reaches */
  void* out;
  void* result;   /* mapped memory for the loop's result_bytes */
  uint32_t* done; /* if not null, the last kernel sets it once all its writes are visible to the host */
  void* scratch_owner;

  /* Since 1.1. Both are zero unless the loop is GPURT_ABI_LOOP_HOLDABLE and a batch takes its kernels. */
  void* holder;   /* each kernel goes to gpurt_abi_hold_kernel(), and not to the stream */
  uint64_t trail; /* for the kernels' awaitPredecessor() */
  /* Since 1.1. The loop is large and its kernel has few registers. Unlike `light`, this never depends on a
   * clock, so it may choose between kernels whose arithmetic the compiler has fused differently. */
  uint64_t large_and_lean;
} gpurt_abi_launch;

/* Since 1.1. One launch of a kernel. It cannot grow. */
typedef struct gpurt_abi_kernel_call {
  void* function; /* a CUfunction or hipFunction_t, or else the stub by which the host's code names it */
  /* If not null, it gives a stub's function on the current device. Otherwise hipLaunchKernel() takes the
   * stub. */
  gpurt_error (*find_function)(void** function, const void* stub);
  uint32_t is_stub;
  uint32_t overlap;
  uint32_t grid[3];
  uint32_t threads;
  uint32_t shared_bytes;   /* of each block */
  uint32_t argument_count; /* at most 8 */
  void** arguments;
  const uint32_t* argument_bytes;
} gpurt_abi_kernel_call;

typedef struct gpurt_abi_kernel_traits {
  uint32_t size;
  uint32_t registers;
  uint32_t local_bytes;
  uint32_t can_overlap; /* the code that this device runs waits for its predecessor by itself */
} gpurt_abi_kernel_traits;

/* A loop's kernels for one launch setting. Loops hold arrays of these, so it cannot grow. */
typedef struct gpurt_abi_variant {
  uint32_t block_size;
  uint32_t min_resident_threads;
  uint32_t items_per_thread; /* what suits a light functor */
  uint32_t reserved;
  gpurt_error (*launch)(const gpurt_abi_loop* loop, const gpurt_abi_launch* launch);
  gpurt_error (*inspect)(const gpurt_abi_loop* loop, gpurt_abi_kernel_traits* traits); /* may be null */
} gpurt_abi_variant;

/* Since 1.1. One member of a team on the CPU. Only checked mode gives a team more than one. */
typedef struct gpurt_abi_member {
  uint32_t size;
  uint32_t number;
  uint32_t count;
  uint32_t scratch_taken; /* the member notes here where its last piece ends */
  unsigned char* scratch;
  void* exchange; /* 128 bytes through which members pass a value */
  /* Each member calls it as a step begins and as it ends. Null in a team of one. */
  void (*barrier)(struct gpurt_abi_member* member);
} gpurt_abi_member;

enum gpurt_abi_loop_flags {
  GPURT_ABI_LOOP_SAME_TYPE = 1,      /* in and out may be the very same array */
  GPURT_ABI_LOOP_HOST_ARRAYS = 2,    /* in and out are host memory, which the library stages */
  GPURT_ABI_LOOP_WHOLE = 4,          /* launch is called once, and minds the grid limits itself */
  GPURT_ABI_LOOP_CHECK_ONLY = 8,     /* the count and the arrays are checked, and nothing runs */
  GPURT_ABI_LOOP_SIGNALS = 16,       /* the kernels heed launch->done */
  GPURT_ABI_LOOP_FRESH_THREAD = 32,  /* since 1.1: launch needs a thread that has no vendor error */
  GPURT_ABI_LOOP_CHECKS_BOUNDS = 64, /* since 1.1: the library must be able to name it for an index fault */
  GPURT_ABI_LOOP_OVER_BOXES = 128,   /* since 1.1: some of its kernels' registers only hold indices */
  GPURT_ABI_LOOP_HOLDABLE = 256      /* since 1.1: launch heeds launch->holder, and queues nothing else */
};

struct gpurt_abi_loop {
  uint32_t size;
  int32_t compiled_for; /* a gpurt_abi_backend */
  uint32_t flags;
  uint32_t variant_count; /* at least 1; more ask for tuning */
  const gpurt_abi_variant* variants;
  /* Runs [begin, end) on the CPU, from any thread. Nonzero abandons the ranges not yet begun. Null in a
   * loop that is only for a GPU, as `launch` is in one that is only for the CPU. */
  int (*run_range)(const gpurt_abi_loop* loop, uint64_t begin, uint64_t end);
  const void* functor;
  const void* identity; /* tells loops apart that share their callbacks; otherwise null */
  void* context;        /* the caller's own; null in a copy that outlives the call */
  uint64_t count;
  const void* in; /* in_element_bytes is 0 in a loop without arrays */
  void* out;
  uint64_t out_count;
  uint64_t in_element_bytes;
  uint64_t out_element_bytes;
  void* result; /* receives what kernels wrote to launch->result; the call then waits */
  uint64_t result_bytes;
  gpurt_stream* stream;
  const char* label; /* may be null */
  const char* file;
  int32_t line;
  uint32_t reserved;

  /* Since 1.1. With these the library can copy the functor, and run the loop after the call has returned. */
  uint32_t functor_bytes; /* 0 if it must run at once */
  uint32_t functor_alignment;
  int (*copy_functor)(void* to, const void* from); /* null if copying the bytes will do; nonzero on failure */
  void (*destroy_functor)(void* functor);          /* may be null */

  /* Since 1.1. A reduction has these in place of run_range. Its value goes to `result`, or to `out` if
   * result_bytes is 0. Values are unaligned, and nonzero abandons the loop. Any other loop that writes one
   * value to `out` may give its size too, for checked mode. */
  uint64_t value_bytes;
  int (*reduce_range)(const gpurt_abi_loop* loop, uint64_t begin, uint64_t end, void* value);
  int (*combine)(const gpurt_abi_loop* loop, void* left, const void* right);

  /* Since 1.1. A loop over teams has this in place of run_range, and its count is that of the teams. */
  int (*run_teams)(const gpurt_abi_loop* loop, uint64_t begin, uint64_t end, gpurt_abi_member* member);
  uint64_t team_size; /* on a GPU */
  uint64_t team_scratch_bytes;
};

/* Checks the loop and runs it: on the host back end through its callbacks, on OpenMP's threads. */
GPURT_API gpurt_error gpurt_abi_run_loop(const gpurt_abi_loop* loop);
/* Since 1.1. The threads among which the host back end would share a loop of this thread's. */
GPURT_API int gpurt_abi_host_threads(void);
/* Nonzero in checked mode, in which the header layer shows the library each functor's bytes. */
GPURT_API int gpurt_abi_checked(void);
GPURT_API void gpurt_abi_examine_functor(const void* functor, size_t bytes, const char* file, int line);
/* Since 1.1. In checked mode it is also shown each box, as `rank` beginnings and ends. */
GPURT_API void gpurt_abi_examine_box(int rank, const int64_t* begin, const int64_t* end, const char* file,
                                     int line);
/* Device memory for the work that a launch callback queues. The library frees it in stream order. */
GPURT_API gpurt_error gpurt_abi_scratch(const gpurt_abi_launch* launch, void** pointer, size_t bytes);
/* Since 1.1. The same for a single kernel, with 64 counters that are zero and that it must leave so. If there
 * are none to be had, both results are null. */
GPURT_API gpurt_error gpurt_abi_workspace(const gpurt_abi_launch* launch, uint32_t** counters, void** pointer,
                                          size_t bytes);
/* Since 1.1. Copies the call and its arguments, to launch it later. */
GPURT_API gpurt_error gpurt_abi_hold_kernel(const gpurt_abi_launch* launch,
                                            const gpurt_abi_kernel_call* call);
/* Since 1.1. Nonzero if this thread is inside a batch. */
GPURT_API int gpurt_abi_in_batch(void);
/* Since 1.1. Finishes what this thread's batch owes, before the application's own allocator frees a block. A
 * failure is reported by a later call. */
GPURT_API void gpurt_abi_settle_batch(void);
/* Since 1.1. Ends a batch that an exception is leaving. A failure is printed. */
GPURT_API void gpurt_abi_abandon_batch(gpurt_batch* batch);

/* Since 1.1. The number of a kernel's parameters, with its indices or its team. */
GPURT_API gpurt_error gpurt_abi_count_parameters(gpurt_kernel* kernel, gpurt_stream* stream, size_t* count);

/* Since 1.1. The rest describes an object that gpurt-kernels has made. Its entry points and their arguments
 * are part of the format, so a change to them or to these structs needs a new number. */
enum gpurt_abi_kernel_format { GPURT_ABI_KERNEL_FORMAT = 1 };

typedef struct gpurt_abi_symbol {
  const char* name; /* null ends a list */
  const void* address;
} gpurt_abi_symbol;

typedef struct gpurt_abi_code {
  const char* target;     /* such as "host", "sm_90", "gfx90a", or "compute_90" for PTX; null ends a list */
  uint64_t checks_bounds; /* it is for checked mode */
  const void* image;      /* for the host, a list of gpurt_abi_symbol */
  uint64_t bytes;
} gpurt_abi_code;

/* A Fortran variable of the program's. The CPU's usual code reads it there, and other code has a copy. */
typedef struct gpurt_abi_variable {
  const char* name;   /* for messages; null ends a list */
  const char* symbol; /* of a GPU's copy */
  const void* address;
  void* checked_copy;
  uint64_t bytes;
} gpurt_abi_variable;

typedef struct gpurt_abi_linked_kernel {
  const char* name;              /* null ends a list */
  const char* const* parameters; /* in Fortran, each one's name and type, for messages; otherwise null */
  const gpurt_abi_variable* variables;
} gpurt_abi_linked_kernel;

enum gpurt_abi_kernel_unit_flags {
  GPURT_ABI_UNIT_TEAMS = 1,     /* it has entry points for teams */
  GPURT_ABI_UNIT_PRINTS = 2,    /* it may call printf */
  GPURT_ABI_UNIT_OF_LIBRARY = 4 /* it holds kernels that the library would otherwise compile for itself */
};

/* Kernels that were compiled together. */
typedef struct gpurt_abi_kernel_unit {
  uint32_t format;
  uint32_t flags;
  const char* files;
  const gpurt_abi_linked_kernel* kernels;
  const gpurt_abi_code* codes;
} gpurt_abi_kernel_unit;

/* The object's constructor calls it. A shared library that holds the unit then stays loaded. */
GPURT_API void gpurt_abi_add_kernels(const gpurt_abi_kernel_unit* unit);
/* Stands in for the function by which gfortran's bounds checks report. It prints, and aborts. */
GPURT_API void gpurt_abi_fortran_fault(const char* place, const char* format, ...)
    __attribute__((noreturn, format(printf, 2, 3)));

#ifdef __cplusplus
}
#endif

#endif
