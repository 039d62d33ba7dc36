#include "batches/recorder.hpp"

#include <algorithm>
#include <memory>
#include <optional>
#include <utility>

#include "backends/call_sites.hpp"
#include "base/hash.hpp"
#include "base/shared_library.hpp"
#include "batches/replay.hpp"
#include "memory/stream_ordered.hpp"
#include "queue/call_name.hpp"
#include "queue/profiled.hpp"
#include "queue/progress.hpp"
#include "queue/streams.hpp"
#include "queue/submit.hpp"

namespace gpurt::core {
namespace {

// After a wait the device is idle until the first cut, so the stretches start short and double.
constexpr std::size_t FirstCut = 10;
// From this length a run is cut where its first node comes again, so that its stretches repeat whatever the
// step's length. From twice that, the node's arguments may differ.
constexpr std::size_t SteadyCut = 48;
constexpr std::size_t MostNodes = 256;
// Such a loop hides the launches after it, and the device should not wait for them.
constexpr std::uint64_t LargeLoopIndices = std::uint64_t{1} << 22;
constexpr std::size_t LargeCopyBytes = 32 * Mebibyte;
constexpr std::size_t MostRetiredBytes = 64 * Mebibyte;

bool isLarge(const Command& command) {
  if (const auto* loop = std::get_if<Loop>(&command.action))
    return loop->described->count >= LargeLoopIndices;
  const auto* rows = std::get_if<Rows>(&command.action);
  return (rows != nullptr ? rows->width : std::get<Fill>(command.action).bytes) >= LargeCopyBytes;
}

bool isWork(const Command& command) noexcept {
  return std::holds_alternative<Loop>(command.action) || std::holds_alternative<Rows>(command.action) ||
         std::holds_alternative<Fill>(command.action);
}

// The streams on which this thread's runs have left calls that would have waited outside a batch, the latest
// first. Nothing tells of a stream's end, so the oldest drops out.
thread_local std::array<StreamId, 64> streamsWithSkippedWaits{};

bool takeSkippedWaits(StreamId stream) noexcept {
  auto& all = streamsWithSkippedWaits;
  const auto found = std::find(all.begin(), all.end(), stream);
  if (found == all.end()) return false;
  *std::copy(found + 1, all.end(), found) = ImmediateStream;
  return true;
}

void leaveSkippedWaits(StreamId stream) noexcept {
  takeSkippedWaits(stream);
  auto& all = streamsWithSkippedWaits;
  std::copy_backward(all.begin(), all.end() - 1, all.end());
  all.front() = stream;
}

// Without making the host wait. Both are of one device.
void orderAfter(Backend& backend, const Stream& later, const Stream& earlier) {
  const DeviceScope scope(backend.devices, later.device);
  const auto destroy = [&](void* event) { attempt([&] { backend.streams.destroyEvent(event); }); };
  const std::unique_ptr<void, decltype(destroy)> event(backend.streams.createEvent(), destroy);
  backend.streams.recordEvent(event.get(), earlier.native);
  backend.streams.waitForEvent(later.native, event.get());
}

}  // namespace

bool Recorder::begin(Backend& backend, const Stream& stream) {
  backend_ = &backend;
  stream_ = stream;
  waitsAtEnd_ = stream.isImplied();
  // An emulated device holds work back only on a stream of the kind that applications create.
  ownsStream_ = stream.isImplied() && backend.graphs == nullptr;
  if (ownsStream_) stream_ = openStream(backend, stream.device, StreamOrder::WithDefault);
  if (stream_.identity.id == ImmediateStream) return false;
  // Its calls no longer wait, which is what an implied stream would say.
  stream_.origin = Stream::Origin::Wrapped;
  owesWait_ = !waitsAtEnd_ && takeSkippedWaits(stream_.identity.id);
  isBusy_ = false;
  mayBeCaptured_ = true;
  nextCut_ = waitsAtEnd_ ? FirstCut : SteadyCut;
  if (backend.graphs != nullptr) trail_ = Trail(backend, stream_.device, stream_.identity.id);
  return true;
}

template <class Action>
void Recorder::quietly(const Action& action) noexcept {
  try {
    action();
  } catch (const std::exception&) {
    if (!unreported_) unreported_ = std::current_exception();
  }
}

void Recorder::end() {
  const BatchPause pause;
  temporaries_.forgetAll();
  flushQuietly();
  if (waitsAtEnd_ && isBusy_) {
    quietly([&] {
      backend_->devices.requireUsable();
      waitForStream(*backend_, Stream::defaultOf(stream_.device));
      noteFinished();
    });
  }
  // Outside the batch, any stream may use a new block at once.
  quietly([&] {
    if (temporaries_.hasLentBusyBlock() && captureOf(*backend_, stream_) == NoCapture) settle();
  });
  temporaries_.noteStreamFinished();
  if (owesWait_) leaveSkippedWaits(stream_.identity.id);
  if (ownsStream_) quietly([&] { backend_->streams.destroy(stream_.native); });
  trail_ = {};
  reportQuietFailure();
}

void Recorder::reportQuietFailure() {
  if (unreported_) std::rethrow_exception(std::exchange(unreported_, nullptr));
}

bool Recorder::isOwn(const Stream& stream) const noexcept {
  return stream.device == stream_.device && stream.identity.id == stream_.identity.id;
}

void Recorder::take(Backend& backend, Command& command) {
  const BatchPause pause;
  if (&backend != backend_) {
    finish();
    return submit(backend, command);
  }
  if (const Free* free = std::get_if<Free>(&command.action)) {
    temporaries_.forget(free->block);
    flushQuietly();
    return runInPlace(command);
  }
  reportQuietFailure();
  const bool runsOnDevice = command.staysOnDevice || std::holds_alternative<Loop>(command.action);
  // A loop without a stream is for the current device already.
  std::optional<DeviceScope> scope;
  if (!command.stream.isImplied() && isOwn(command.stream)) scope.emplace(backend.devices, stream_.device);
  if (command.stream.isImplied() && command.stream.device == stream_.device && runsOnDevice) adopt(command);
  if (canHold(command)) return holdCommand(command);
  runInPlace(command);
}

void Recorder::adopt(Command& command) {
  followOtherStreams();
  command.stream = stream_;
  command.skipsWait = command.staysOnDevice;
  if (command.skipsWait) command.waits = false;
  noteSkippedWait();
}

void Recorder::noteSkippedWait() noexcept { owesWait_ = isBusy_ = true; }

// A call without a stream comes after the work on other streams. On the default stream that takes nothing.
void Recorder::followOtherStreams() {
  if (stream_.identity.id == DefaultStream) return;
  const bool threadHasUsedOthers = takeOtherQueuings(stream_);
  // A stream of the batch's own stands for the default one, which follows other threads' work too.
  const bool startsOwnStream = ownsStream_ && !isBusy_;
  if (!threadHasUsedOthers && !startsOwnStream) return;
  // The application's graph will run at another time.
  if (captureOf(*backend_, stream_) != NoCapture) return noteUsed(Stream::defaultOf(stream_.device));
  try {
    orderAfter(*backend_, stream_, Stream::defaultOf(stream_.device));
  } catch (const Failure&) {
    // They are still to be followed.
    noteUsed(Stream::defaultOf(stream_.device));
    throw;
  }
}

bool Recorder::canHold(const Command& command) {
  if (backend_->graphs == nullptr || !isOwn(command.stream) || command.stream.isImplied()) return false;
  bool isReplayable = false;
  if (const auto* loop = std::get_if<Loop>(&command.action)) {
    const std::uint32_t flags =
        loop->described->flags & (GPURT_ABI_LOOP_HOLDABLE | GPURT_ABI_LOOP_HOST_ARRAYS);
    isReplayable = flags == GPURT_ABI_LOOP_HOLDABLE && loop->startEvent == nullptr;
  } else if (const auto* rows = std::get_if<Rows>(&command.action)) {
    isReplayable = command.staysOnDevice && rows->count == 1;
  } else {
    isReplayable = command.staysOnDevice && std::holds_alternative<Fill>(command.action);
  }
  // The application's capture could end before the work is let go. One can begin only where it has the
  // stream.
  if (isReplayable && mayBeCaptured_) mayBeCaptured_ = captureOf(*backend_, stream_) != NoCapture;
  return isReplayable && !mayBeCaptured_;
}

// A library that has been unloaded may have left the addresses of its kernels and names to others.
void Recorder::forgetUnloadedCode() {
  const unsigned long long unloaded = countUnloadedLibraries();
  if (std::exchange(unloadedLibraries_, unloaded) == unloaded) return;
  graphs_.clear();
  functions_.clear();
  numbered_ = {};
}

void Recorder::giveUpGraphs(GraphCache& heir) noexcept {
  heir.takeFrom(graphs_);
  functions_.clear();
}

void Recorder::holdCommand(Command& command) {
  if (held_.empty()) forgetUnloadedCode();
  source_ = {numberOf(command), isProfiled() ? countInProfile(command) : nullptr};
  isBusy_ = true;
  if (std::holds_alternative<Loop>(command.action)) {
    holdLoop(command);
  } else {
    showToObservers(command);
    const auto* rows = std::get_if<Rows>(&command.action);
    holdNode(rows != nullptr ? GraphNode(*rows) : GraphNode(std::get<Fill>(command.action)), nullptr);
  }
  if (isLarge(command)) flush();
}

void Recorder::holdLoop(Command& command) {
  lastOnTrail_ = source_.call;
  const auto keepWhatItNeeds = [&] {
    if (held_.empty()) return command.releaseScratch(*backend_, false);
    command.moveScratchTo(scratch_);
    if (command.workspace) workspace_ = std::move(command.workspace);
  };
  try {
    if (submitToHolder(*backend_, command, *this, trail_.of(source_.call)) != Progress::Queued)
      return noteFinished();
  } catch (...) {
    keepWhatItNeeds();
    throw;
  }
  keepWhatItNeeds();
}

void Recorder::hold(const KernelLaunch& launch, const std::shared_ptr<const void>& code) {
  holdNode(functions_.resolve(launch, stream_.device), code);
}

void Recorder::holdNode(const GraphNode& node, const std::shared_ptr<const void>& code) {
  if (endsStretch(node)) {
    nextCut_ = std::min(2 * nextCut_, SteadyCut);
    flush();
  }
  held_.add(node, source_, code);
}

bool Recorder::endsStretch(const GraphNode& next) const {
  if (held_.size() < nextCut_) return false;
  if (nextCut_ < SteadyCut || held_.size() >= MostNodes) return true;
  const Stretch::Likeness likeness = held_.likenessToFirst(next);
  return likeness == Stretch::Likeness::Whole ||
         (likeness == Stretch::Likeness::OfShape && held_.size() >= 2 * SteadyCut);
}

void Recorder::runInPlace(Command& command) {
  makeWayFor(command.stream);
  const bool isOnOwnStream = isOwn(command.stream);
  if (isOnOwnStream && isWork(command) && backend_->graphs != nullptr && !command.waits)
    lastOnTrail_ = trail_.noteSilent(numberOf(command), lastOnTrail_);
  submit(*backend_, command);
  if (command.waits && isWork(command) && (isOnOwnStream || command.stream.isImplied()) &&
      command.stream.device == stream_.device)
    noteFinished();
}

void Recorder::makeWayFor(const Stream& other) {
  flush();
  isBusy_ = true;
  mayBeCaptured_ = true;
  if (isOwn(other)) return;
  if (!other.isImplied()) temporaries_.forgetAll();
  if (!owesWait_) return;
  if (other.device != stream_.device || captureOf(*backend_, other) != NoCapture) {
    settle();
    isBusy_ = true;
    return;
  }
  // The default stream and those that precede it wait for each other.
  const bool isInOrder = other.identity.precedesDefault && stream_.identity.precedesDefault &&
                         (other.identity.id == DefaultStream || stream_.identity.id == DefaultStream);
  if (!isInOrder) orderAfter(*backend_, other, stream_);
}

void Recorder::lendStream() {
  const BatchPause pause;
  followOtherStreams();
  flush();
  noteSkippedWait();
  mayBeCaptured_ = true;
  static const CallNumber ownWork = numberCall("the application's own work on the batch's stream");
  lastOnTrail_ = trail_.noteSilent(ownWork, lastOnTrail_);
}

void Recorder::flush() {
  if (held_.empty()) return;
  const BatchPause pause;
  try {
    queueStretch(*backend_, stream_, held_, graphs_);
  } catch (...) {
    forgetHeld();
    throw;
  }
  forgetHeld();
}

void Recorder::forgetHeld() noexcept {
  noteQueued(stream_);
  held_.clear();
  workspace_.reset();
  // Backwards, so that the next stretch gets each block for the same use, and needs no patch.
  for (; !scratch_.empty(); scratch_.pop_back())
    attempt([&] { scratch_.back().release(*backend_, stream_, scratch_.back().block, false); });
  temporaries_.releaseRetired(stream_);
}

void Recorder::finish() {
  // After a wait, the application may hand its memory to work that the batch does not see.
  temporaries_.forgetAll();
  settle();
  reportQuietFailure();
}

void Recorder::settle() {
  const BatchPause pause;
  flush();
  if (!owesWait_) return;
  backend_->devices.requireUsable();
  waitForStream(*backend_, stream_);
  noteFinished();
}

void Recorder::flushQuietly() noexcept {
  quietly([&] { flush(); });
}

void Recorder::finishQuietly() noexcept {
  flushQuietly();
  quietly([&] { settle(); });
}

void Recorder::noteFinished() noexcept {
  owesWait_ = false;
  temporaries_.noteStreamFinished();
  lastOnTrail_ = 0;
  nextCut_ = FirstCut;
  if (stream_.identity.id == DefaultStream) isBusy_ = false;
}

void* Recorder::allocate(std::size_t bytes) {
  void* pointer = temporaries_.reuse(bytes);
  // Not paused, since memory that runs out needs the retired blocks.
  if (pointer == nullptr) pointer = temporaries_.allocate(stream_, bytes);
  if (temporaries_.hasLentBusyBlock()) noteSkippedWait();
  return pointer;
}

bool Recorder::release(void* pointer) {
  if (!temporaries_.forget(pointer)) return false;
  const BatchPause pause;
  if (held_.empty()) {
    releaseInOrder(stream_, pointer);
  } else {
    temporaries_.retire(pointer);
    if (temporaries_.retiredBytes() > MostRetiredBytes) flushQuietly();
  }
  return true;
}

CallNumber Recorder::numberOf(const Command& command) {
  const auto* loop = CallName::exists() ? nullptr : std::get_if<Loop>(&command.action);
  std::uint64_t hash = CallName::currentHash();
  if (loop != nullptr) {
    const gpurt_abi_loop& described = *loop->described;
    hash = mixedWith(reinterpret_cast<std::uintptr_t>(described.file), static_cast<unsigned>(described.line));
    if (described.label != nullptr) hash = mixedWith(hash, std::string_view(described.label));
  }
  NumberedCall& known = numbered_[hash % numbered_.size()];
  if (known.hash != hash || known.number == 0)
    known = {hash, numberCall(loop != nullptr ? describeLoop(*loop->described) : CallName::current())};
  return known.number;
}

}  // namespace gpurt::core
