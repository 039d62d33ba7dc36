// The class of <gpurt/team.hpp>.
#pragma once

#include <gpurt/detail/portable/members_on_cpu.hpp>
#include <gpurt/detail/portable/members_on_gpu.hpp>
#include <gpurt/detail/portable/pod_span.hpp>
#include <gpurt/detail/portable/team_grid.hpp>

namespace gpurt {

/// The default number of threads in a team on a GPU: 128.
constexpr unsigned DefaultTeamSize = detail::UsualTeamSize;
/// The maximum scratch memory of a team on every back end: 48,128 bytes.
constexpr size_t MaxScratchBytes = detail::LargestScratch;

/// \cond
namespace detail {
inline namespace GPURT_DETAIL_COMPILER {

#ifdef GPURT_DEVICE_PASS
using Members = MembersOnGpu;
#else
using Members = MembersOnCpu;
#endif

// What one member knows. It ends up in registers, and most of it in constants.
struct MemberState {
  Members members;
  unsigned char* scratch;
  unsigned scratchBytes;
  unsigned taken = 0;  // without the gaps between the pieces
  unsigned end = 0;
  bool isInStep = false;
};

}  // namespace GPURT_DETAIL_COMPILER
}  // namespace detail
/// \endcond

inline namespace GPURT_DETAIL_COMPILER {

/// A handle to the threads, called members, that cooperate on one index of parallelForTeams(). It is valid
/// only during that call of the functor.
///
/// forEach(), once(), scan() and the reductions are collective operations, called steps. Each begins and ends
/// with a barrier. The code between steps runs on every member, so it must only read memory and compute. A
/// step nested in another runs serially on the member that reaches it.
///
/// A step's `points` is a count, a Range or a box, of at most 2^31 points. With a count the step's functor
/// takes a `size_t`, and otherwise an `int64_t` for each axis. Errors call the failure handler, or on a GPU
/// abort the kernel.
class Team {
 public:
  /// \cond
  GPURT_HOST_DEVICE Team(detail::MemberState& state, size_t number) noexcept
      : state_(&state), index_(number) {}
  /// \endcond

  /// The team's index, counted from 0.
  GPURT_HOST_DEVICE size_t index() const noexcept { return index_; }

  /// Allocates `count` uninitialized elements from the team's scratch memory, valid until the team's functor
  /// returns. Call it between steps, not inside one. All allocations together must fit in the `scratchBytes`
  /// of the launch.
  template <class T>
  GPURT_DETAIL_IN_TEAM PODSpan<T> scratch(size_t count, detail::Caller caller = {}) const {
    static_assert(__is_trivially_copyable(T) && alignof(T) <= detail::ScratchAlignment,
                  "gpurt: scratch holds trivially copyable elements, with an alignment of at most 16");
    detail::MemberState& state = *state_;
    if (state.isInStep)
      GPURT_DETAIL_REFUSE("Team::scratch", caller, "it is called inside a step; take the piece before it");
    const unsigned start =
        (state.end + unsigned{alignof(T)} - 1) / unsigned{alignof(T)} * unsigned{alignof(T)};
    if (count > (state.scratchBytes - state.taken) / sizeof(T)) {
      GPURT_DETAIL_REFUSE("Team::scratch", caller,
                          "%zu elements of %zu bytes do not fit: the loop asked for %u bytes, of which %u "
                          "are left. Ask it for the bytes of all pieces together",
                          count, sizeof(T), state.scratchBytes, state.scratchBytes - state.taken);
    }
    if (start - state.taken > detail::GapBytes) {
      GPURT_DETAIL_REFUSE(
          "Team::scratch", caller,
          "the gaps that align the pieces exceed %u bytes; take those of larger elements first",
          detail::GapBytes);
    }
    state.taken += static_cast<unsigned>(count * sizeof(T));
    state.end = start + static_cast<unsigned>(count * sizeof(T));
    state.members.noteScratch(state.end);
    return {reinterpret_cast<T*>(state.scratch + start), count};
  }

  /// Like scratch() with a count, but returns a View with an element for each point of `box`.
  template <class T, class Box, detail::IfBox<Box> = 0>
  GPURT_DETAIL_IN_TEAM auto scratch(const Box& box, detail::Caller caller = {}) const {
    // C++ loops and run-time kernels each declare this function later, with their kind of view.
    return viewOver(scratch<T>(detail::boundsOf(box).points(), caller).data(), detail::boundsOf(box));
  }

  // The points go by value, since nvcc cannot bind a reference to a constant of the host's.

  /// Calls `f` once for each point, spread over the members in no particular order. The calls must not depend
  /// on each other.
  template <class Points = Range, class F>
  GPURT_DETAIL_IN_TEAM void forEach(Points points, const F& f, detail::Caller caller = {}) const {
    auto step = stepOver(points, f, "Team::forEach", caller);
    Entry entry(*state_);
    entry.members.forEach(step);
  }

  /// Calls `f()` on one member, and broadcasts its result, if any, to every member.
  template <class F>
  GPURT_DETAIL_IN_TEAM auto once(const F& f) const {
    auto work = [&] { return f(); };
    if constexpr (!detail::IsSame<decltype(work()), void>) checkValue<decltype(work())>();
    Entry entry(*state_);
    return entry.members.once(work);
  }

  /// Reduces the values of `f` with `combine`, and returns the result to every member. It is bitwise
  /// identical to that of parallelReduce(), and is `identity` if there are no points.
  template <class Points = Range, class T, class Combine, class F>
  GPURT_DETAIL_IN_TEAM T reduce(Points points, T identity, const Combine& combine, const F& f,
                                detail::Caller caller = {}) const {
    checkValue<T>();
    auto step = stepOver(points, f, "Team::reduce", caller);
    using Value = decltype(step(0));
    static_assert(!detail::IsSame<Value, void>, "gpurt: a reduction's functor must return its value");
    static_assert(
        !detail::IsBuiltInInteger<T> || !detail::IsReal<Value>,
        "gpurt: an integer identity would truncate every value; write it as a floating-point number");
    if constexpr (detail::IsBuiltInInteger<Value> || detail::IsReal<Value>) {
      static_assert(detail::IsSame<T, bool> || sizeof(T) >= sizeof(Value),
                    "gpurt: the identity is narrower than the values; give it the functor's result type");
    }
    if (step.points == 0) return identity;
    Entry entry(*state_);
    return entry.members.reduce(step, identity, combine);
  }

  /// Returns the sum of the values of `f` to every member. It is bitwise identical to that of parallelSum().
  template <class Points = Range, class F>
  GPURT_DETAIL_IN_TEAM auto sum(Points points, const F& f, detail::Caller caller = {}) const {
    using T = decltype(stepOver(points, f, "", caller)(0));
    static_assert(!detail::IsSame<T, void>, "gpurt: a reduction's functor must return its value");
    static_assert(!detail::IsBuiltInInteger<T> || sizeof(T) >= 4,
                  "gpurt: a sum of bool or of small integers would wrap; return a 32- or 64-bit integer");
    return reduce(points, T{}, typename detail::Summing<T>::Operation{}, f, caller);
  }

  /// Returns the minimum of the values of `f` to every member, by the rules of parallelMin().
  template <class Points = Range, class F>
  GPURT_DETAIL_IN_TEAM auto(min)(Points points, const F& f, detail::Caller caller = {}) const {
    using T = decltype(stepOver(points, f, "", caller)(0));
    return reduce(points, detail::extremeOf<T, true>(), Min{}, f, caller);
  }

  /// Returns the maximum of the values of `f` to every member, by the rules of parallelMax().
  template <class Points = Range, class F>
  GPURT_DETAIL_IN_TEAM auto(max)(Points points, const F& f, detail::Caller caller = {}) const {
    using T = decltype(stepOver(points, f, "", caller)(0));
    return reduce(points, detail::extremeOf<T, false>(), Max{}, f, caller);
  }

  /// Exclusive prefix sum: calls `value(i)` and then `use(i, offset)` for each point, where `offset` is the
  /// sum of the earlier points' values. Returns the total to every member. Integers are summed in 64 bits.
  /// Other sums are bitwise identical to those of a serial loop. A call of `use` must not change anything
  /// that `value` or `use` reads for another point.
  template <class Points = Range, class F, class Use>
  GPURT_DETAIL_IN_TEAM auto scan(Points points, const F& value, const Use& use,
                                 detail::Caller caller = {}) const {
    auto step = stepOver(points, value, "Team::scan", caller);
    using T = typename detail::Widened<decltype(step(0))>::Type;
    checkValue<T>();
    Entry entry(*state_);
    return entry.members.template scan<T>(step, [&](unsigned number, const T& offset) {
      auto withOffset = [&](auto... indices) { use(indices..., offset); };
      stepOver(points, withOffset, "Team::scan", caller)(number);
    });
  }

 private:
  // Begins a step. Until it ends, the member is a team of its own.
  class Entry {
   public:
    GPURT_DETAIL_IN_TEAM explicit Entry(detail::MemberState& state)
        : members(state.members), state_(state), wasInStep_(state.isInStep) {
      // Another member may still be reading what this step will change.
      members.barrier();
      state.members = members.alone();
      state.isInStep = true;
    }
    GPURT_DETAIL_IN_TEAM ~Entry() {
      state_.members = members;
      state_.isInStep = wasInStep_;
    }
    Entry(const Entry&) = delete;
    Entry& operator=(const Entry&) = delete;

    detail::Members members;

   private:
    detail::MemberState& state_;
    bool wasInStep_;
  };

  template <class Points, class F>
  GPURT_DETAIL_IN_TEAM static auto stepOver(const Points& points, const F& f,
                                            [[maybe_unused]] const char* call, detail::Caller caller) {
    auto box = boxOf(points);
    if (box.points() > detail::MostPointsOfStep) {
      GPURT_DETAIL_REFUSE(call, caller,
                          "it is given %zu points, and the limit is 2^31; is the count negative?",
                          static_cast<size_t>(box.points()));
    }
    using First = typename detail::Either<detail::IsInteger<Points>, size_t, int64_t>::Type;
    constexpr int Rank = detail::RankOf<Points> != 0 ? detail::RankOf<Points> : 1;
    static_assert(
        detail::takesPoint<Rank, F, First>(),
        "gpurt: a step's functor must take an index for each axis and nothing else. That of a reduction "
        "returns its value, and does not add it to an argument");
    return detail::Step<Rank, First, F>{box, static_cast<unsigned>(box.points()), f};
  }

  template <class Points>
  GPURT_DETAIL_IN_TEAM static auto boxOf(const Points& points) {
    if constexpr (detail::RankOf<Points> != 0) {
      return detail::boundsOf(points);
    } else if constexpr (detail::IsSame<Points, Range>) {
      return detail::Bounds<1>{{points.begin}, {points.size()}};
    } else {
      static_assert(detail::IsInteger<Points>, "gpurt: a team's step takes a count, a Range or a box");
      return detail::Bounds<1>{{0}, {static_cast<uint64_t>(points)}};
    }
  }

  template <class T>
  GPURT_DETAIL_IN_TEAM static void checkValue() {
    static_assert(
        __is_trivially_copyable(T) && sizeof(T) <= detail::LargestTeamValue &&
            alignof(T) <= detail::ScratchAlignment,
        "gpurt: a team passes trivially copyable values of up to 128 bytes, with an alignment of at most 16");
  }

  detail::MemberState* state_;
  size_t index_;
};

}  // namespace GPURT_DETAIL_COMPILER

/// \cond
namespace detail {
inline namespace GPURT_DETAIL_COMPILER {

#ifdef GPURT_DEVICE_PASS
// `size` is part.size, as a constant where that is known.
template <class Play>
__device__ __forceinline__ void playOnDevice(const TeamPart& part, unsigned size, const Play& play) {
  extern __shared__ uint4 sharedByTeams[];
  auto* const shared = reinterpret_cast<unsigned char*>(sharedByTeams);
  const bool isSmall = size <= LargestSmallTeam;
  const unsigned inBlock = isSmall ? threadIdx.x / size : 0;
  const unsigned number = isSmall ? blockIdx.x * part.perBlock + inBlock : blockIdx.x;
  if (isSmall && number >= part.count) return;
  MemberState state{
      {size, shared, part.zero}, shared + (isSmall ? inBlock * part.room : ExchangeBytes), part.scratchBytes};
  play(Team(state, part.first + number));
}
#else
template <class Play>
GPURT_DETAIL_IN_ROWS void playOnHost(gpurt_abi_member& member, unsigned scratchBytes, uint64_t begin,
                                     uint64_t end, const Play& play) {
  MemberState fresh{MembersOnCpu(member), member.scratch, scratchBytes};
  for (; begin < end; ++begin) {
    MemberState state = fresh;
    play(Team(state, begin));
  }
}
#endif

}  // namespace GPURT_DETAIL_COMPILER
}  // namespace detail
/// \endcond

}  // namespace gpurt
