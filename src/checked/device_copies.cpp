#include "checked/device_copies.hpp"

#include <sys/mman.h>

#include <cstring>
#include <functional>
#include <string_view>
#include <utility>

#include "backends/backend.hpp"
#include "checked/findings.hpp"
#include "checked/guard_pages.hpp"
#include "checked/held_streams.hpp"
#include "checked/host_watch.hpp"
#include "checked/work_names.hpp"
#include "memory/pointers.hpp"
#include "queue/call_name.hpp"

namespace gpurt::core {
namespace {

void copyNow(const Rows& rows) {
  const DeviceAccess access;
  access.open(Strided::targetOf(rows).extent());
  access.open(Strided::sourceOf(rows).extent());
  hostBackend().work.copy(rows, nullptr);
}

void fillNow(const Fill& fill) {
  const DeviceAccess access;
  access.open(Span::of(fill.dst, fill.bytes));
  hostBackend().work.fill(fill, nullptr);
}

// One side of a held copy or fill. Closed pages miss some of the host's accesses, and all that it makes to a
// source, so a change is also looked for when the work runs.
class Side {
 public:
  Side(const char* role, const Strided& memory)
      : role_(role), memory_(memory), kind_(findAllocation(memory.first).value_or(Allocation{}).kind) {
    if (onDevice()) return;
    const bool loopsMayWrite =
        (kind_ == MemoryKind::Managed || kind_ == MemoryKind::Mapped) && hasUnfinishedWork();
    if (!loopsMayWrite && !isHostTarget(memory.rows())) digest_ = digest();
  }

  bool onDevice() const noexcept { return kind_ == MemoryKind::Device; }
  // A GPU's runtime reads such a source before the call returns.
  bool isReadAtOnce() const noexcept {
    return digest_ && (kind_ == MemoryKind::Unknown || kind_ == MemoryKind::Host);
  }

  void requireUnchanged(const std::string& call) const {
    if (!digest_) return;
    const Span pages = pagesAround(memory_.extent());
    if (msync(pages.data(), pages.size(), MS_ASYNC) == 0 && digest() == digest_) return;
    stopWith(
        format("missing wait: the %s of %s, at %p, was changed or freed before that call had run. "
               "Synchronize its stream first, or an event recorded after it.",
               role_, call.c_str(), memory_.first));
  }

 private:
  std::size_t digest() const {
    std::size_t all = 0;
    for (const Span& row : memory_.rows())
      all = all * 31 + std::hash<std::string_view>()({row.data(), row.size()});
    return all;
  }

  const char* role_;
  Strided memory_;
  MemoryKind kind_;
  std::optional<std::size_t> digest_;
};

class HeldWrite : public HeldWork {
 public:
  explicit HeldWrite(const Strided& target) : memory_(target), target_("target", target) {
    uses = {target.extent()};
    if (!target_.onDevice()) hostTargets = target.rows();
  }

  void watch() override {
    if (!hostTargets.empty())
      watchForHost(number, {call, memory_.extent().begin, hostTargets, hostTargets, {}});
  }

  void run(bool /*awaited*/) override {
    target_.requireUnchanged(call);
    write();
  }

 protected:
  const std::string call = CallName::current();

 private:
  virtual void write() = 0;

  Strided memory_;
  Side target_;
};

class HeldCopy final : public HeldWrite {
 public:
  explicit HeldCopy(const Rows& rows)
      : HeldWrite(Strided::targetOf(rows)), rows_(rows), source_("source", Strided::sourceOf(rows)) {
    if (!source_.isReadAtOnce()) {
      uses.push_back(Strided::sourceOf(rows).extent());
      return;
    }
    staged_.reserve(bytesHeld = rows.width * rows.count);
    for (const Span& row : Strided::sourceOf(rows).rows()) staged_.append(row.data(), row.size());
    rows_.src = staged_.data();
    rows_.srcPitch = rows.width;
  }

 private:
  void write() override {
    if (staged_.empty()) source_.requireUnchanged(call);
    copyNow(rows_);
    std::string().swap(staged_);
  }

  Rows rows_;
  Side source_;
  std::string staged_;
};

class HeldFill final : public HeldWrite {
 public:
  explicit HeldFill(const Fill& fill) : HeldWrite({fill.dst, fill.bytes, fill.bytes, 1}), fill_(fill) {}

 private:
  void write() override { fillNow(fill_); }

  Fill fill_;
};

class HeldFree final : public HeldWork {
 public:
  explicit HeldFree(const Allocation& allocation) : pointer_(allocation.pointer) {
    uses = {Span::of(allocation.pointer, allocation.bytes)};
    bytesHeld = allocation.bytes;
  }

  void watch() override { noteFreeQueued(pointer_); }
  void run(bool /*awaited*/) override { runQueuedFree(pointer_); }

 private:
  const void* pointer_;
};

template <class Held, class Action>
void holdOrRun(const Action& action, void* stream, void (*runNow)(const Action&)) {
  const WatchPause pause(holdsWork(stream) ? WatchPause::OfSharedPages : WatchPause::OfEverything);
  if (holdsWork(stream)) return hold(stream, std::make_shared<Held>(action));
  runEarlierWork(stream);
  runNow(action);
}

}  // namespace

void queueOnDevice(const Rows& rows, void* stream) { holdOrRun<HeldCopy>(rows, stream, copyNow); }

void queueOnDevice(const Fill& fill, void* stream) { holdOrRun<HeldFill>(fill, stream, fillNow); }

void queueFreeOnDevice(const void* pointer, void* stream) {
  // The allocator refuses any other pointer.
  const std::optional<Allocation> freed = findAllocation(pointer);
  if (!freed || !freed->live || freed->kind != MemoryKind::Device || freed->block != pointer ||
      freed->pointer != pointer || runningWork() != nullptr) {
    return;
  }
  hold(stream, std::make_shared<HeldFree>(*freed));
  if (!holdsWork(stream)) runEarlierWork(stream);
}

}  // namespace gpurt::core
