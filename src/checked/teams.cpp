#include "checked/teams.hpp"

#include <sys/mman.h>
#include <ucontext.h>

#include <algorithm>
#include <cstring>
#include <gpurt/detail/portable/team_grid.hpp>
#include <memory>
#include <new>
#include <utility>

#include "backends/call_sites.hpp"
#include "base/error.hpp"
#include "checked/findings.hpp"
#include "checked/race_fibers.hpp"

namespace gpurt::core {
namespace {

constexpr unsigned MemberCount = 4;
constexpr std::size_t StackBytes = std::size_t{8} << 20;
// A multiple of any page size.
constexpr std::size_t GuardBytes = std::size_t{64} << 10;
// As a float or a double this is NaN, and as an integer -1.
constexpr unsigned char Unwritten = 0xff;
// How far outside the team's scratch a write is looked for.
constexpr std::size_t WatchedBytes = 1024;
constexpr std::size_t LargestRoom = detail::roomFor(detail::LargestScratch) + WatchedBytes;

// All that the members need, in pages that no other check closes.
struct Stage {
  struct Member {
    alignas(GuardBytes) unsigned char guard[GuardBytes];
    unsigned char stack[StackBytes];
    ucontext_t context;
    gpurt_abi_member described;
    bool hasEnded;
    RaceFiber fiber;
  };

  Member members[MemberCount];
  ucontext_t director;
  alignas(64) unsigned char beforeScratch[WatchedBytes];
  unsigned char scratch[LargestRoom];
  unsigned char scratchAfterStep[LargestRoom];
  unsigned char exchange[detail::LargestTeamValue];
};

class MappedStage {
 public:
  MappedStage()
      : pages_(mmap(nullptr, Bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1,
                    0)) {
    if (pages_ == MAP_FAILED)
      stopWith("there is no memory for the stacks of a team's members; use fewer threads");
    void* start = pages_;
    std::size_t room = Bytes;
    stage_ = new (std::align(alignof(Stage), sizeof(Stage), start, room)) Stage;
    for (Stage::Member& member : stage_->members) mprotect(member.guard, GuardBytes, PROT_NONE);
  }
  ~MappedStage() {
    stage_->~Stage();
    munmap(pages_, Bytes);
  }
  MappedStage(const MappedStage&) = delete;
  MappedStage& operator=(const MappedStage&) = delete;

  Stage& get() const noexcept { return *stage_; }

 private:
  static constexpr std::size_t Bytes = sizeof(Stage) + alignof(Stage);
  void* pages_;
  Stage* stage_;
};

// A plain pointer, since the destructors of globals can still run teams after this thread's have ended.
thread_local MappedStage* spare = nullptr;

struct SpareReleaser {
  ~SpareReleaser() { delete std::exchange(spare, nullptr); }
};

class Performance {
 public:
  Performance(Stage& stage, const gpurt_abi_loop& loop, FunctionRef<bool(gpurt_abi_member&)> play)
      : stage_(stage),
        loop_(loop),
        play_(play),
        watched_(detail::roomFor(static_cast<unsigned>(loop.team_scratch_bytes)) + WatchedBytes),
        outer_(std::exchange(current, this)) {
    std::memset(stage.beforeScratch, Unwritten, WatchedBytes);
    std::memset(stage.scratch, Unwritten, watched_);
    for (unsigned number = 0; number < MemberCount; ++number) prepare(number);
  }
  ~Performance() { current = outer_; }
  Performance(const Performance&) = delete;
  Performance& operator=(const Performance&) = delete;

  // The barriers begin and end steps by turns.
  bool run() {
    for (;;) {
      std::memcpy(stage_.scratchAfterStep, stage_.scratch, watched_);
      if (!giveEachATurn()) return false;
      if (std::memcmp(stage_.scratchAfterStep, stage_.scratch, watched_) != 0) {
        stop("a team writes to its scratch between steps",
             "every member runs that code, so put it in once() or forEach()");
      }
      if (haveEnded()) return true;
      if (!giveEachATurn()) return false;
      checkForOverrun();
    }
  }

 private:
  void prepare(unsigned number) {
    Stage::Member& member = stage_.members[number];
    member.described = {sizeof member.described, number,          MemberCount, 0,
                        stage_.scratch,          stage_.exchange, yield};
    member.hasEnded = false;
    getcontext(&member.context);
    member.context.uc_stack = {member.stack, 0, StackBytes};
    member.context.uc_link = &stage_.director;
    makecontext(&member.context, begin, 0);
  }

  static void begin() {
    Performance& own = *current;
    Stage::Member& member = *own.playing_;
    own.goesOn_ = own.play_(member.described);
    member.hasEnded = true;
  }

  static void yield(gpurt_abi_member* /*member*/) {
    swapcontext(&current->playing_->context, &current->stage_.director);
  }

  // False if a member has failed. The others then never resume.
  bool giveEachATurn() {
    for (Stage::Member& member : stage_.members) {
      if (!goesOn_) break;
      playing_ = &member;
      member.fiber.enter();
      swapcontext(&stage_.director, &member.context);
      member.fiber.leave();
    }
    for (Stage::Member& member : stage_.members) member.fiber.join();
    if (!goesOn_) return false;
    const auto differs = [&](const Stage::Member& member) { return member.hasEnded != haveEnded(); };
    if (std::any_of(std::begin(stage_.members), std::end(stage_.members), differs)) {
      stop("the members of a team take different steps, on which a GPU would hang",
           "let no branch depend on a variable that a step has changed, or on a write between steps");
    }
    return true;
  }

  bool haveEnded() const noexcept { return stage_.members[0].hasEnded; }

  void checkForOverrun() const {
    const unsigned char* const taken = stage_.scratch + stage_.members[0].described.scratch_taken;
    const unsigned char* const end = stage_.scratch + watched_;
    const auto isWritten = [](unsigned char byte) { return byte != Unwritten; };
    if (std::any_of(taken, end, isWritten) ||
        std::any_of(std::begin(stage_.beforeScratch), std::end(stage_.beforeScratch), isWritten)) {
      stop("write out of bounds: a team writes outside its pieces of scratch",
           "check the step's range against the piece's size");
    }
  }

  [[noreturn]] void stop(const char* finding, const char* remedy) const {
    stopWith(format("%s, in %s; %s", finding, describeLoop(loop_).c_str(), remedy));
  }

  static thread_local Performance* current;

  Stage& stage_;
  const gpurt_abi_loop& loop_;
  FunctionRef<bool(gpurt_abi_member&)> play_;
  std::size_t watched_;
  Performance* outer_;
  Stage::Member* playing_ = nullptr;
  bool goesOn_ = true;
};

thread_local Performance* Performance::current = nullptr;

}  // namespace

bool playInTurns(const gpurt_abi_loop& loop, FunctionRef<bool(gpurt_abi_member& member)> play) {
  static thread_local const SpareReleaser releaser;
  // A team's functor may itself run a loop of teams, which then finds no spare stage.
  std::unique_ptr<MappedStage> stage(spare != nullptr ? std::exchange(spare, nullptr) : new MappedStage);
  const bool goesOn = Performance(stage->get(), loop, play).run();
  if (spare == nullptr) spare = stage.release();
  return goesOn;
}

}  // namespace gpurt::core
