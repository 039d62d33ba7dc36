#include "backends/choice.hpp"
#include "backends/host/loop.hpp"
#include "backends/host/threads.hpp"
#include "boundary.hpp"
#include "checked/checked.hpp"
#include "checked/loop_checks.hpp"
#include "loops/index_faults.hpp"
#include "loops/loop.hpp"
#include "loops/tuning.hpp"
#include "loops/validation.hpp"
#include "sized_structs.hpp"

using namespace gpurt::core;

gpurt_error gpurt_abi_run_loop(const gpurt_abi_loop* loop) {
  return atBoundary("", [&] {
    if (required(loop, "loop").size == sizeof *loop) return runLoop(*loop);
    gpurt_abi_loop resized;
    readSized(*loop, resized) ? runLoop(resized) : refuseMalformedLoop();
  });
}

int gpurt_abi_host_threads() { return threadLimit(); }

int gpurt_abi_checked() { return checked() ? 1 : 0; }

void gpurt_abi_examine_functor(const void* functor, size_t bytes, const char* file, int line) {
  if (functor != nullptr && file != nullptr) attempt([&] { warnOfHostPointers(functor, bytes, file, line); });
}

void gpurt_abi_examine_box(int rank, const int64_t* begin, const int64_t* end, const char* file, int line) {
  if (begin != nullptr && end != nullptr && file != nullptr)
    attempt([&] { warnOfCorners(rank, begin, end, file, line); });
}

gpurt_error gpurt_abi_index_error(const gpurt_abi_index_fault* fault, const char** file, int* line) {
  return atBoundary("", [&] {
    const gpurt_abi_loop* loop = loopOnThisThread();
    output(file, "file") = loop != nullptr ? loop->file : nullptr;
    output(line, "line") = loop != nullptr ? loop->line : 0;
    throw Failure(GPURT_ERROR_INVALID_VALUE, describeIndexFault(required(fault, "fault"), loop));
  });
}

gpurt_error gpurt_abi_index_mailbox(gpurt_abi_index_fault** mailbox) {
  return atBoundary("", [&] { produce(mailbox, "mailbox", [] { return indexMailbox(backend()); }); });
}

gpurt_error gpurt_abi_scratch(const gpurt_abi_launch* launch, void** pointer, size_t bytes) {
  return atBoundary("", [&] {
    produce(pointer, "pointer", [&] { return allocateLaunchScratch(required(launch, "launch"), bytes); });
  });
}

gpurt_error gpurt_abi_workspace(const gpurt_abi_launch* launch, uint32_t** counters, void** pointer,
                                size_t bytes) {
  return atBoundary("", [&] {
    output(counters, "counters");
    output(pointer, "pointer");
    const Workspace found = findLaunchWorkspace(required(launch, "launch"), bytes);
    *counters = found.counters;
    *pointer = found.room;
  });
}

size_t gpurt_tuning_report(char* text, size_t capacity) {
  std::string report;
  attempt([&] { report = tuningReport(); });
  if (text != nullptr && capacity != 0) text[report.copy(text, capacity - 1)] = '\0';
  return report.size();
}
