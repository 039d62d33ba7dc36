// Takes a thread's commands while a batch is open: holds those that a graph can replay, and keeps all in
// order.
#pragma once

#include <array>
#include <exception>
#include <vector>

#include "batches/functions.hpp"
#include "batches/graph_cache.hpp"
#include "batches/temporaries.hpp"
#include "queue/open_batch.hpp"

namespace gpurt::core {

class Recorder final : public OpenBatch, LaunchHolder {
 public:
  // An implied stream makes the end wait. False if the back end runs all work at once, and needs no recorder.
  bool begin(Backend& backend, const Stream& stream);
  // It has ended even if this throws.
  void end();
  // Forgets all that it has of the vendor's, and passes its graphs on to be destroyed.
  void giveUpGraphs(GraphCache& heir) noexcept;

  const Stream& stream() const noexcept override { return stream_; }
  void take(Backend& backend, Command& command) override;
  void flush() override;
  void finish() override;
  void flushQuietly() noexcept override;
  void finishQuietly() noexcept override;
  void makeWayFor(const Stream& other) override;
  void lendStream() override;
  void* allocate(std::size_t bytes) override;
  bool release(void* pointer) override;

 private:
  void hold(const KernelLaunch& launch, const std::shared_ptr<const void>& code) override;
  void letGo() override { flush(); }

  // Keeps its failure for the next call that can report one.
  template <class Action>
  void quietly(const Action& action) noexcept;
  void reportQuietFailure();
  bool isOwn(const Stream& stream) const noexcept;
  void adopt(Command& command);
  void followOtherStreams();
  bool canHold(const Command& command);
  void holdCommand(Command& command);
  void forgetUnloadedCode();
  void holdLoop(Command& command);
  void holdNode(const GraphNode& node, const std::shared_ptr<const void>& code);
  bool endsStretch(const GraphNode& next) const;
  void runInPlace(Command& command);
  void forgetHeld() noexcept;
  // finish() without the report.
  void settle();
  void noteSkippedWait() noexcept;
  void noteFinished() noexcept;
  CallNumber numberOf(const Command& command);

  Backend* backend_ = nullptr;
  Stream stream_;
  bool waitsAtEnd_ = false;
  bool ownsStream_ = false;
  // A call has returned that would have waited outside the batch.
  bool owesWait_ = false;
  // Some stream may have work from inside the batch.
  bool isBusy_ = false;
  bool mayBeCaptured_ = false;
  std::exception_ptr unreported_;

  Stretch held_;
  Stretch::Source source_;
  std::size_t nextCut_ = 0;
  // What the held work needs until it has been queued.
  std::vector<Free> scratch_;
  std::shared_ptr<const void> workspace_;
  Temporaries temporaries_;
  GraphCache graphs_;
  Functions functions_;
  unsigned long long unloadedLibraries_ = 0;

  Trail trail_;
  CallNumber lastOnTrail_ = 0;
  struct NumberedCall {
    std::uint64_t hash = 0;
    CallNumber number = 0;
  };
  std::array<NumberedCall, 1024> numbered_;
};

}  // namespace gpurt::core
