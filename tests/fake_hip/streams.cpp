// The stand-in's streams, events and captures.
#include <utility>

#include "runtime.hpp"

namespace fake {
namespace {

// One at a time, in the global mode.
struct Capture {
  std::shared_ptr<Queue> queue;
  unsigned long long number = 0;
  bool spoiled = false;
  std::vector<Work> graph;
};

Capture& capture = *new Capture;
thread_local hipStreamCaptureMode captureMode = hipStreamCaptureModeGlobal;
int readsOfDestroyedStreams = 0;

void spoilCaptureIf(bool condition, hipError_t status = hipErrorStreamCaptureUnsupported) {
  if (capture.queue == nullptr || !condition) return;
  capture.spoiled = true;
  throw status;
}

bool isDefault(const std::shared_ptr<Queue>& queue) {
  return queue == state.timeline.defaultQueue(queue->device);
}

// Not through `use`, since a stream may be asked about on any device.
std::shared_ptr<Queue> find(void* stream) {
  if (stream == nullptr) return state.timeline.defaultQueue(currentDevice());
  if (stream == hipStreamPerThread) {
    thread_local const std::shared_ptr<Queue> own = state.timeline.open(currentDevice(), true);
    return own;
  }
  const auto found = state.objects.find(stream);
  if (found != state.objects.end() && found->second.queue != nullptr) return found->second.queue;
  require(version() >= 700, hipErrorContextIsDestroyed);
  ++readsOfDestroyedStreams;
  return std::make_shared<Queue>();
}

std::vector<Point> endForHost(const std::shared_ptr<Queue>& queue) {
  spoilCaptureIf(queue == capture.queue);
  if (!isDefault(queue)) refuseInStrictCapture();
  return state.timeline.endOf(queue);
}

// From HIP 6, the host's questions about an event look at the stream of its last recording, as that is now.
Point recordingForHost(hipEvent_t event) {
  const Point& recorded = state.objects.at(event).recorded;
  if (version() < 600 || recorded.queue == nullptr) return recorded;
  if (recorded.queue->closed) ++readsOfDestroyedStreams;
  spoilCaptureIf(recorded.queue == capture.queue, hipErrorCapturedEvent);
  return recorded;
}

void requireReached(const std::vector<Point>& goals) {
  require(state.timeline.poll(goals), hipErrorNotReady);
}

}  // namespace

std::shared_ptr<Queue> queueOf(void* stream) {
  std::shared_ptr<Queue> queue = find(stream);
  if (stream == nullptr || stream == hipStreamPerThread) return queue;
  if (state.objects.count(stream) == 0) crash("work on a destroyed stream");
  return use(stream).queue;
}

Point add(void* stream, Work work) {
  const std::shared_ptr<Queue> queue = queueOf(stream);
  if (queue != capture.queue) {
    const bool wouldJoinCapture = stream == nullptr && capture.queue != nullptr && capture.queue->blocking;
    spoilCaptureIf(wouldJoinCapture && version() >= 701, hipErrorStreamCaptureImplicit);
    return state.timeline.add(queue, std::move(work));
  }
  require(!capture.spoiled, hipErrorStreamCaptureInvalidated);
  capture.graph.push_back(std::move(work));
  return {queue, 0};
}

void waitFor(const std::vector<Point>& goals) {
  ++state.waits[currentDevice()];
  state.timeline.reach(goals);
}

void refuseInStrictCapture() { spoilCaptureIf(captureMode != hipStreamCaptureModeRelaxed); }
void refuseInAnyCapture() { spoilCaptureIf(true); }

void seedOrder(unsigned seed) {
  locked([&] { state.timeline.seed(seed); });
}

void launch(void* stream, std::function<void()> work) {
  locked([&] { add(stream, std::move(work)); });
}

void launchFault(void* stream, int status) {
  launch(stream, [status] { state.fault = static_cast<hipError_t>(status); });
}

std::size_t heldWork() {
  return locked([] { return state.timeline.heldWork(); });
}

void beginCapture(void* stream) {
  locked([&] { capture = {find(stream), capture.number + 1, false, {}}; });
}

std::vector<Work> endCapture(void* stream) {
  return locked([&] {
    const bool isWhole = std::exchange(capture.queue, nullptr) == find(stream) && !capture.spoiled;
    return isWhole ? capture.graph : std::vector<Work>();
  });
}

int destroyedStreamReads() {
  return locked([] { return readsOfDestroyedStreams; });
}

extern "C" {

hipError_t hipStreamCreateWithFlags(hipStream_t* stream, unsigned flags) {
  return call(__func__, [&] {
    require(flags == hipStreamDefault || flags == hipStreamNonBlocking);
    *stream = static_cast<hipStream_t>(create(Kind::Handle));
    use(*stream).queue = state.timeline.open(currentDevice(), flags != hipStreamNonBlocking);
  });
}

hipError_t hipStreamDestroy(hipStream_t stream) {
  return call(__func__, [&] {
    require(stream != nullptr && stream != hipStreamPerThread, hipErrorInvalidHandle);
    state.timeline.close(queueOf(stream));
    destroy(stream);
  });
}

hipError_t hipStreamGetFlags(hipStream_t stream, unsigned* flags) {
  return call(__func__, [&] {
    require(stream != nullptr);
    // HIP would answer. CUDA does not, and the same code serves both.
    spoilCaptureIf(find(stream) == capture.queue);
    *flags = queueOf(stream)->blocking ? hipStreamDefault : hipStreamNonBlocking;
  });
}

hipError_t hipStreamSynchronize(hipStream_t stream) {
  return call(__func__, [&] { waitFor(endForHost(queueOf(stream))); });
}

hipError_t hipStreamQuery(hipStream_t stream) {
  return call(__func__, [&] { requireReached(endForHost(queueOf(stream))); });
}

hipError_t hipStreamWaitEvent(hipStream_t stream, hipEvent_t event, unsigned flags) {
  return call(__func__, [&] {
    require(flags == 0);
    const Point& recorded = state.objects.at(event).recorded;
    const bool isFromBeforeCapture = recorded.count != 0 && recorded.queue == capture.queue;
    require(version() < 600 || !isFromBeforeCapture, hipErrorStreamCaptureIsolation);
    state.timeline.add(queueOf(stream), [] {}, {recorded});
  });
}

hipError_t hipStreamGetCaptureInfo(hipStream_t stream, hipStreamCaptureStatus* status,
                                   unsigned long long* number) {
  return call(__func__, [&] {
    require(stream != nullptr || capture.queue == nullptr || !capture.queue->blocking,
            hipErrorStreamCaptureImplicit);
    *status = hipStreamCaptureStatusNone;
    if (find(stream) != capture.queue) return;
    *status = capture.spoiled ? hipStreamCaptureStatusInvalidated : hipStreamCaptureStatusActive;
    if (!capture.spoiled) *number = capture.number;
  });
}

hipError_t hipThreadExchangeStreamCaptureMode(hipStreamCaptureMode* mode) {
  std::swap(*mode, captureMode);
  return hipSuccess;
}

hipError_t hipEventCreate(hipEvent_t* event) {
  return call(__func__, [&] { *event = static_cast<hipEvent_t>(create(Kind::Handle)); });
}

hipError_t hipEventDestroy(hipEvent_t event) {
  return call(__func__, [&] {
    require(event != nullptr, hipErrorInvalidHandle);
    require(state.objects.count(event) != 0, hipErrorContextIsDestroyed);
    destroy(event);
  });
}

hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream) {
  return call(__func__, [&] {
    const std::shared_ptr<Queue> queue = queueOf(stream);
    require(use(event).device == queue->device, hipErrorInvalidHandle);
    use(event).recorded = queue == capture.queue ? Point{queue, 0} : add(stream, [] {});
  });
}

hipError_t hipEventSynchronize(hipEvent_t event) {
  return call(__func__, [&] {
    const Point recorded = recordingForHost(event);
    if (recorded.queue != nullptr && !isDefault(recorded.queue)) refuseInStrictCapture();
    state.timeline.reach({recorded});
  });
}

hipError_t hipEventQuery(hipEvent_t event) {
  return call(__func__, [&] {
    const Point recorded = recordingForHost(event);
    // As in HIP 7 and in CUDA. Earlier versions allow it.
    refuseInStrictCapture();
    requireReached({recorded});
  });
}

hipError_t hipEventElapsedTime(float* milliseconds, hipEvent_t start, hipEvent_t stop) {
  return call(__func__, [&] {
    const Object& first = state.objects.at(start);
    const Object& last = state.objects.at(stop);
    require(first.device == last.device && first.recorded.count != 0 && last.recorded.count != 0,
            hipErrorInvalidHandle);
    requireReached({first.recorded, last.recorded});
    *milliseconds = start != stop ? 1 : 0;
  });
}

}  // extern "C"
}  // namespace fake
