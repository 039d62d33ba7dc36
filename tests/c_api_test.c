/* The C interface from C99: a whole job, and a refusal for every kind of bad argument. Prints TAP. */
#include <gpurt/abi.h>
#include <gpurt/gpurt.h>
#include <setjmp.h>
#include <stdio.h>
#include <string.h>

static int testsRun = 0;

static void report(int passed, const char* what) {
  printf("%s %d - %s\n", passed ? "ok" : "not ok", ++testsRun, what);
  if (!passed) printf("# %s\n", gpurt_get_error_detail());
}

static int isRefusal(gpurt_error error, const char* reason) {
  return error != GPURT_SUCCESS && strstr(gpurt_get_error_detail(), reason) != NULL &&
         gpurt_get_last_error() == error;
}

#define HOLDS(condition) report(condition, #condition)
/* Many of the calls have more than one thing wrong, so only the reason shows which was found. */
#define REFUSED(call, reason) (gpurt_get_last_error(), report(isRefusal(call, reason), "refuses " #call))

/* Each job has numbers of its own, since it may get the blocks of the last one from the cache. */
static void runJob(int first) {
  const int sent[4] = {first, first + 1, first + 2, first + 3};
  void* device = NULL;
  void* pinned = NULL;
  gpurt_stream* stream = NULL;
  gpurt_event* event = NULL;
  int done = 0;
  GPURT_CHECK(gpurt_stream_create(&stream));
  GPURT_CHECK(gpurt_event_create(&event));
  GPURT_CHECK(gpurt_mem_alloc_host(&pinned, sizeof sent));
  GPURT_CHECK(gpurt_mem_alloc_async(&device, sizeof sent, stream));
  GPURT_CHECK(gpurt_memcpy_async(device, sent, sizeof sent, GPURT_MEMCPY_HOST_TO_DEVICE, stream));
  GPURT_CHECK(gpurt_memcpy_async(pinned, device, sizeof sent, GPURT_MEMCPY_DEVICE_TO_HOST, stream));
  GPURT_CHECK(gpurt_mem_free_async(device, stream));
  GPURT_CHECK(gpurt_event_record(event, stream));
  GPURT_CHECK(gpurt_event_synchronize(event));
  GPURT_CHECK(gpurt_event_query(event, &done));
  HOLDS(done && memcmp(pinned, sent, sizeof sent) == 0);
  GPURT_CHECK(gpurt_stream_wait_event(NULL, event));
  GPURT_CHECK(gpurt_stream_synchronize(NULL));
  done = 0;
  GPURT_CHECK(gpurt_stream_query(NULL, &done));
  GPURT_CHECK(gpurt_stream_native(NULL, &device));
  HOLDS(done && device == NULL);
  GPURT_CHECK(gpurt_mem_free_host(pinned));
  GPURT_CHECK(gpurt_event_destroy(event));
  GPURT_CHECK(gpurt_stream_destroy(stream));
}

static jmp_buf afterFailure;

static void leave(const gpurt_failure* failure) { longjmp(afterFailure, failure->error); }

static void replaceHandler(void) {
  volatile int reached = 0;
  gpurt_set_failure_handler(leave);
  if (setjmp(afterFailure) == 0) {
    GPURT_CHECK(gpurt_set_device(-1));
    reached = 1;
  }
  HOLDS(gpurt_set_failure_handler(NULL) == leave && !reached);
}

static void passNulls(void) {
  char byte = 0;
  REFUSED(gpurt_select_backend(NULL), "`name` is null");
  REFUSED(gpurt_probe_backend(NULL), "`name` is null");
  REFUSED(gpurt_get_device_count(NULL), "`count` is null");
  REFUSED(gpurt_get_device(NULL), "`device` is null");
  REFUSED(gpurt_get_device_properties(NULL, 0), "`properties` is null");
  REFUSED(gpurt_stream_create(NULL), "`stream` is null");
  REFUSED(gpurt_stream_wrap(NULL, NULL), "`stream` is null");
  REFUSED(gpurt_event_create(NULL), "`event` is null");
  REFUSED(gpurt_event_synchronize(NULL), "the event is null");
  REFUSED(gpurt_mem_alloc(NULL, 1), "`pointer` is null");
  REFUSED(gpurt_mem_alloc_managed(NULL, 1), "`pointer` is null");
  REFUSED(gpurt_mem_alloc_host(NULL, 1), "`pointer` is null");
  REFUSED(gpurt_mem_alloc_host_mapped(NULL, 1), "`pointer` is null");
  REFUSED(gpurt_mem_alloc_async(NULL, 1, NULL), "`pointer` is null");
  REFUSED(gpurt_mem_pin(NULL, 1), "`pointer` is null");
  REFUSED(gpurt_mem_set_label(&byte, NULL), "`label` is null");
  REFUSED(gpurt_kernel_create(NULL, "", "f", NULL), "`out` is null");
  REFUSED(gpurt_kernel_precompile("", NULL, NULL, "host"), "`name` is null");
  REFUSED(gpurt_kernel_precompile("", "f", NULL, NULL), "`architecture` is null");
  REFUSED(gpurt_kernel_launch(NULL, 1, NULL, 0, NULL), "the kernel is null");
  REFUSED(gpurt_kernel_launch_box(NULL, 1, NULL, NULL, NULL, 0, NULL), "`begin` is null");
  REFUSED(gpurt_kernel_reduce(NULL, 1, NULL, 0, GPURT_REDUCE_SUM, NULL, GPURT_TYPE_F32, NULL),
          "`result` is null");
  REFUSED(gpurt_mem_prefetch(NULL, 1, 0, NULL), "`pointer` is null");
  REFUSED(gpurt_mem_cache_get_stats(NULL), "`stats` is null");
  REFUSED(gpurt_memcpy(NULL, &byte, 1, GPURT_MEMCPY_DEFAULT), "`dst` is null");
  REFUSED(gpurt_memcpy_2d(&byte, 1, NULL, 1, 1, 1, GPURT_MEMCPY_DEFAULT), "`src` is null");
  REFUSED(gpurt_mem_fill(NULL, 0, 1), "`dst` is null");
  REFUSED(gpurt_abi_run_loop(NULL), "`loop` is null");
  REFUSED(gpurt_abi_scratch(NULL, NULL, 1), "`pointer` is null");
  REFUSED(gpurt_abi_store(NULL, &byte, 1), "`dst` is null");
  REFUSED(gpurt_abi_vendor_error(1, NULL), "`call` is null");
  HOLDS(gpurt_tuning_report(NULL, 100) == 0);
}

static void passImpossibleValues(void) {
  char from = 0;
  char to = 0;
  void* block = NULL;
  gpurt_abi_loop loop = {0};
  gpurt_mem_cache_stats stats = {.size = UINT32_MAX};
  REFUSED(gpurt_mem_alloc_async(&block, SIZE_MAX, NULL), "no machine has that much");
  REFUSED(gpurt_mem_pin(&to, SIZE_MAX), "no array has");
  REFUSED(gpurt_mem_prefetch(&to, SIZE_MAX, 0, NULL), "is the size negative");
  REFUSED(gpurt_mem_prefetch(&to, 1, -2, NULL), "no device -2");
  REFUSED(gpurt_mem_cache_get_stats(&stats), "set it to the struct");
  REFUSED(gpurt_memcpy(&to, &from, SIZE_MAX, GPURT_MEMCPY_DEFAULT), "is the size negative");
  REFUSED(gpurt_memcpy_async(&to, &from, 1, -1, NULL), "`kind` is -1");
  REFUSED(gpurt_memcpy_2d(&to, 1, &from, 1, 1, SIZE_MAX, GPURT_MEMCPY_DEFAULT), "is the size negative");
  REFUSED(gpurt_memcpy_2d_async(&to, SIZE_MAX, &from, SIZE_MAX, SIZE_MAX, 2, GPURT_MEMCPY_DEFAULT, NULL),
          "overflow");
  REFUSED(gpurt_mem_fill(&to, 0, SIZE_MAX), "is the size negative");
  REFUSED(gpurt_abi_run_loop(&loop), "malformed");
  HOLDS(gpurt_abi_get_resource(-1) == NULL && gpurt_abi_get_resource(5) == NULL);
}

static void passDestroyedHandles(void) {
  gpurt_stream* stream = NULL;
  gpurt_stream* live = NULL;
  gpurt_event* event = NULL;
  void* block = NULL;
  char bytes[2] = {0};
  int done = 0;
  double seconds = 0;
  GPURT_CHECK(gpurt_stream_create(&stream));
  GPURT_CHECK(gpurt_stream_destroy(stream));
  GPURT_CHECK(gpurt_stream_create(&live));
  GPURT_CHECK(gpurt_event_create(&event));
  REFUSED(gpurt_event_record(event, stream), "not a live stream");
  REFUSED(gpurt_event_query(event, NULL), "`done` is null");
  REFUSED(gpurt_stream_query(live, NULL), "`done` is null");
  REFUSED(gpurt_stream_native(live, NULL), "`native` is null");
  gpurt_stream* wrapper = NULL;
  HOLDS(gpurt_stream_wrap(&wrapper, live) != GPURT_SUCCESS && strstr(gpurt_get_error_detail(), "already"));
  GPURT_CHECK(gpurt_event_destroy(event));
  REFUSED(gpurt_stream_destroy(stream), "not a live stream");
  REFUSED(gpurt_stream_native(stream, &block), "not a live stream");
  REFUSED(gpurt_stream_synchronize(stream), "not a live stream");
  REFUSED(gpurt_stream_query(stream, &done), "not a live stream");
  REFUSED(gpurt_stream_wait_event(live, event), "not a live event");
  REFUSED(gpurt_event_destroy(event), "not a live event");
  REFUSED(gpurt_event_record(event, live), "not a live event");
  REFUSED(gpurt_event_synchronize(event), "not a live event");
  REFUSED(gpurt_event_query(event, &done), "not a live event");
  REFUSED(gpurt_event_elapsed_seconds(&seconds, event, event), "not a live event");
  REFUSED(gpurt_mem_alloc_async(&block, 1, stream), "not a live stream");
  REFUSED(gpurt_mem_free_async(NULL, stream), "not a live stream");
  REFUSED(gpurt_memcpy_async(bytes, bytes + 1, 1, GPURT_MEMCPY_DEFAULT, stream), "not a live stream");
  REFUSED(gpurt_mem_fill_async(bytes, 0, 1, stream), "not a live stream");
  GPURT_CHECK(gpurt_stream_destroy(live));
}

int main(void) {
  runJob(1);
  replaceHandler();
  passNulls();
  passImpossibleValues();
  passDestroyedHandles();
  runJob(5);
  printf("1..%d\n", testsRun);
  return 0;
}
