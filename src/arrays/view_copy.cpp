#include "arrays/view_copy.hpp"

#include <algorithm>
#include <cstring>
#include <memory>

#include "arrays/overlap.hpp"
#include "backends/choice.hpp"
#include "base/types.hpp"
#include "memory/allocation.hpp"
#include "memory/copy.hpp"
#include "memory/stream_ordered.hpp"
#include "queue/open_batch.hpp"
#include "queue/profiled.hpp"
#include "queue/progress.hpp"
#include "queue/streams.hpp"

namespace gpurt::core {
namespace {

void requireOneShape(const ValidView& to, const ValidView& from) {
  const gpurt_view& a = to.members();
  const gpurt_view& b = from.members();
  if (a.element_bytes != b.element_bytes ||
      (a.type != b.type && a.type != GPURT_TYPE_ANY && b.type != GPURT_TYPE_ANY)) {
    fail(GPURT_ERROR_INVALID_VALUE, "an element of %s is %s, and one of %s is %s; convert them in a loop",
         to.name().c_str(), to.element().c_str(), from.name().c_str(), from.element().c_str());
  }
  const bool alike = std::equal(to.bounds().size, to.bounds().size + a.rank, from.bounds().size);
  if (a.rank != b.rank || !(alike || (to.empty() && from.empty()))) {
    fail(GPURT_ERROR_INVALID_VALUE, "%s has %s elements and %s has %s; give them the same shape",
         to.name().c_str(), to.shape().c_str(), from.name().c_str(), from.shape().c_str());
  }
}

// Memory for one side of a staged copy. On the device it is freed in the stream's order.
class Temporary {
 public:
  Temporary(const Stream& stream, bool onDevice, std::size_t bytes) : stream_(stream) {
    if (bytes == 0) return;
    if (!onDevice) {
      onHost_.reset(new char[bytes]);
    } else {
      onDevice_ = stream.isImplied() ? allocate(MemoryKind::Device, bytes) : allocateInOrder(stream, bytes);
    }
  }
  ~Temporary() {
    if (onDevice_ != nullptr)
      attempt([&] {
        stream_.isImplied() ? release(onDevice_, {MemoryKind::Device}) : releaseInOrder(stream_, onDevice_);
      });
  }
  Temporary(const Temporary&) = delete;
  Temporary& operator=(const Temporary&) = delete;

  char* data() const noexcept { return onDevice_ != nullptr ? static_cast<char*>(onDevice_) : onHost_.get(); }

 private:
  const Stream& stream_;
  std::unique_ptr<char[]> onHost_;
  void* onDevice_ = nullptr;
};

// Chooses the way for one call's moves, by the kinds of memory on their two sides.
class Router {
 public:
  Router(gpurt_stream* handle, const Origin& origin)
      : backend_(backend()), handle_(handle), stream_(streamOrDefault(backend_, handle)), origin_(origin) {}

  Location locate(const ValidView& view) const { return view.locateIn(backend_); }

  void run(const Move& move, Location to, Location from) const {
    if (!inReach(to) || !inReach(from)) {
      if (!onDevice(to) && !onDevice(from)) return runOnCpu(move);
      if (canUseLoop(to, from)) return stage(move, onDevice(to), onDevice(to) ? from : to);
    } else if (canUseLoop(to, from)) {
      moveInLoop(backend_, move, handle_, origin_);
      // Like any other copy with a side that the host reaches, it waits inside a batch too.
      if (stream_.isImplied() && !(onDevice(to) && onDevice(from))) finishOpenBatch();
      return;
    }
    moveByRows(backend_, move, handle_);
  }

 private:
  static bool onDevice(Location side) noexcept { return side.kind == MemoryKind::Device; }

  bool inReach(Location side) const noexcept {
    const bool reachAll = !backend_.memory.isAcrossBus() && backend_.memory.loopsMayReachUnknown();
    return reachAll || loopsReach(side.kind);
  }

  bool canUseLoop(Location to, Location from) const {
    const auto isElsewhere = [&](Location side) { return onDevice(side) && side.device != stream_.device; };
    return !isElsewhere(to) && !isElsewhere(from) && canMoveInLoop(backend_);
  }

  void runOnCpu(const Move& move) const {
    waitForStream(backend_, stream_);
    moveOnCpu(move);
  }

  // Crosses the bus without gaps, in the order of the host's side. A side that is not already so is gathered
  // or scattered where it lies.
  void stage(const Move& whole, bool uploads, Location host) const {
    Move move = whole;
    move.sortBy(uploads ? &Move::Axis::fromStride : &Move::Axis::toStride);
    Move gather = move;
    Move scatter = move;
    std::size_t bytes = move.width;
    bool gathers = false;
    bool scatters = false;
    for (int axis = 0; axis < move.rank; ++axis) {
      const auto packed = static_cast<std::int64_t>(bytes);
      gathers = gathers || move.axes[axis].fromStride != packed;
      scatters = scatters || move.axes[axis].toStride != packed;
      gather.axes[axis].toStride = scatter.axes[axis].fromStride = packed;
      bytes *= move.axes[axis].size;
    }
    // The CPU could gather or scatter only after a wait, which page-locked rows do not need.
    const bool isLocked = host.kind == MemoryKind::Pinned || host.kind == MemoryKind::Registered;
    if ((uploads ? gathers : scatters) && isLocked && !stream_.isImplied() && hasRows(whole))
      return moveByRows(backend_, whole, handle_);
    const Temporary gathered(stream_, !uploads, gathers ? bytes : 0);
    const Temporary scattered(stream_, uploads, scatters ? bytes : 0);
    gather.to = gathered.data();
    scatter.from = scattered.data();

    const auto runWhereItLies = [&](const Move& half, bool liesOnDevice) {
      liesOnDevice ? moveInLoop(backend_, half.simplified(), handle_, origin_) : runOnCpu(half.simplified());
    };
    if (gathers) runWhereItLies(gather, !uploads);
    copyRows(Rows::flat(scatters ? scattered.data() : move.to, gathers ? gathered.data() : move.from, bytes),
             GPURT_MEMCPY_DEFAULT, handle_);
    // The host's temporary must last until it has been read.
    if (gathers && uploads) waitForStream(backend_, stream_);
    if (scatters) runWhereItLies(scatter, uploads);
  }

  Backend& backend_;
  gpurt_stream* handle_;
  Stream stream_;
  const Origin& origin_;
};

void requireSeparateElements(const Move& move, const ValidView& target) {
  if (targetOverlapsItself(move))
    fail(GPURT_ERROR_INVALID_VALUE, "the elements of %s overlap each other; check its strides",
         target.name().c_str());
}

}  // namespace

void copyView(const ValidView& to, const ValidView& from, gpurt_stream* stream, const Origin& origin) {
  requireOneShape(to, from);
  if (to.empty()) return;
  const Router router(stream, origin);
  const Location target = router.locate(to);
  const Location source = router.locate(from);
  const Move move = Move::between(to, from).simplified();
  requireSeparateElements(move, to);
  if (sidesOverlap(move)) {
    fail(GPURT_ERROR_INVALID_VALUE, "%s and %s overlap; copy through another array", to.name().c_str(),
         from.name().c_str());
  }
  const bool staysOnDevice = target.kind == MemoryKind::Device && source.kind == MemoryKind::Device;
  const WholeCall profiled(move.runs() * move.width, stream == nullptr && !staysOnDevice);
  suitsRows(move) ? moveByRows(backend(), move, stream) : router.run(move, target, source);
}

void fillView(const ValidView& view, const void* value, gpurt_stream* stream, const Origin& origin) {
  const char* const bytes = &required(static_cast<const char*>(value), "value");
  if (view.empty()) return;
  const Router router(stream, origin);
  if (locate(backend(), value).kind == MemoryKind::Device)
    fail(GPURT_ERROR_INVALID_VALUE, "`value` (%p) is device memory; it must be host memory", value);
  const Location target = router.locate(view);
  const Move whole = Move::onto(view).simplified();
  requireSeparateElements(whole, view);
  const WholeCall profiled(whole.runs() * whole.width,
                           stream == nullptr && target.kind != MemoryKind::Device);
  // The value may be one of the elements.
  const std::string element(bytes, whole.width);

  const bool hasGaps =
      whole.rank > 1 || (whole.rank == 1 && whole.axes[0].toStride != static_cast<std::int64_t>(whole.width));
  if (!hasGaps && element.find_first_not_of(element[0]) == std::string::npos)
    return fillBytes(whole.to, element[0], whole.runs() * whole.width, stream);
  const std::size_t word = whole.widestWord();
  for (std::size_t offset = 0; offset < whole.width; offset += word) {
    Move part = whole;
    part.to += offset;
    part.width = word;
    std::memcpy(&part.value, &element[offset], word);
    router.run(part, target, target);
  }
}

}  // namespace gpurt::core
