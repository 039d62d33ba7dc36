// A team's steps on the CPU. It has one member, or in checked mode a few that take turns.
#pragma once

#include <gpurt/detail/portable/team_parts.hpp>

#ifndef GPURT_DEVICE_PASS

namespace gpurt::detail {

template <class T, class Combine>
class TreeOfMember {
  static constexpr unsigned Block = 32;

 public:
  explicit TreeOfMember(const Combine& combine) : combine_(combine) {}

  template <class Step>
  GPURT_DETAIL_IN_ROWS T reduce(const Step& step) const {
    auto join = [this](const T& left, const T& right) { return joined(left, right); };
    Subtrees<T> subtrees;
    Uninitialized<T, Block> block;
    const unsigned last = (step.points - 1) / Block;
    for (unsigned number = 0; number < last; ++number) {
      gather(step, number * Block, Block, block);
      subtrees.add(number, fold<Block>(block.each), join);
    }
    const unsigned rest = step.points - last * Block;
    gather(step, last * Block, rest, block);
    return subtrees.withLast(last, foldSome<Block>(block.each, rest), join);
  }

 private:
  // Through memory, which both vectorizes and keeps the compiler from fusing.
  template <class Step>
  GPURT_DETAIL_IN_ROWS static void gather(const Step& step, unsigned first, unsigned count,
                                          Uninitialized<T, Block>& block) {
    T* place = block.each;
    step.walk(first, count, [&](const auto& call) { *place++ = static_cast<T>(call()); });
    hideFromOptimizer(block);
  }

  GPURT_DETAIL_IN_ROWS T joined(const T& left, const T& right) const {
    T sum = static_cast<T>(combine_(left, right));
#if !defined(__ASSOCIATIVE_MATH__) && !defined(__FAST_MATH__)
    if constexpr (!IsPlainRule<T, Combine>)
#endif
      hideFromOptimizer(sum);
    return sum;
  }

  template <unsigned Count>
  GPURT_DETAIL_IN_ROWS T fold(const T* values) const {
    if constexpr (Count == 1) {
      return *values;
    } else {
      const T left = fold<Count / 2>(values);
      return joined(left, fold<Count / 2>(values + Count / 2));
    }
  }

  // For 1 to Most values.
  template <unsigned Most>
  GPURT_DETAIL_IN_ROWS T foldSome(const T* values, unsigned count) const {
    if constexpr (Most == 1) {
      return *values;
    } else {
      const unsigned skipped = count > Most / 2 ? Most / 2 : 0;
      const T right = foldSome<Most / 2>(values + skipped, count - skipped);
      if (skipped == 0) return right;
      return joined(fold<Most / 2>(values), right);
    }
  }

  const Combine& combine_;
};

// Each step ends in a barrier.
class MembersOnCpu {
 public:
  explicit MembersOnCpu(gpurt_abi_member& member) noexcept : turns_(member.count > 1 ? &member : nullptr) {}

  MembersOnCpu alone() const noexcept { return {}; }
  void barrier() const {
    if (turns_ != nullptr) turns_->barrier(turns_);
  }
  void noteScratch(unsigned taken) const noexcept {
    if (turns_ != nullptr) turns_->scratch_taken = taken;
  }

  template <int Rank, class First, class F>
  GPURT_DETAIL_IN_ROWS void forEach(const Step<Rank, First, F>& step) const {
    if (__builtin_expect(turns_ != nullptr, 0)) {
      // Neighbouring points go to different members, and backwards, so that one which needs another's work
      // shows.
      for (unsigned back = turns_->number; back < step.points; back += turns_->count)
        step(step.points - 1 - back);
    } else if (step.points != 0) {
      int64_t at[Rank] = {};
      step.visit(at);
    }
    barrier();
  }

  template <class Work>
  GPURT_DETAIL_IN_ROWS auto once(const Work& work) const {
    return byMember(0, work);
  }

  template <class T, class Combine, class Step>
  GPURT_DETAIL_IN_ROWS T reduce(const Step& step, const T& /*any*/, const Combine& combine) const {
    return byMember(1, [&] { return TreeOfMember<T, Combine>(combine).reduce(step); });
  }

  template <class T, class Step, class Use>
  GPURT_DETAIL_IN_ROWS T scan(const Step& step, const Use& use) const {
    return byMember(1, [&] {
      T total{};
      for (unsigned number = 0; number < step.points; ++number) {
        T value = static_cast<T>(step(number));
        if constexpr (!IsBuiltInInteger<T>) hideFromOptimizer(value);
        use(number, total);
        total = sumInOrder(total, value);
      }
      return total;
    });
  }

 private:
  MembersOnCpu() = default;

  // The others get its result. Sums go to another member than once(), so that a functor's changes to a local
  // variable are lost, as they are on a GPU.
  template <class Work>
  GPURT_DETAIL_IN_ROWS auto byMember(unsigned number, const Work& work) const {
    using T = decltype(work());
    const bool isOwn = turns_ == nullptr || turns_->number == number;
    if constexpr (IsSame<T, void>) {
      if (isOwn) work();
      barrier();
    } else {
      Uninitialized<T, 1> result;
      if (isOwn) {
        const T own = work();
        if (turns_ == nullptr) return own;
        GPURT_DETAIL_COPY_BYTES(turns_->exchange, &own, sizeof own);
      }
      barrier();
      GPURT_DETAIL_COPY_BYTES(static_cast<void*>(result.each), turns_->exchange, sizeof(T));
      return result.each[0];
    }
  }

  gpurt_abi_member* turns_ = nullptr;
};

}  // namespace gpurt::detail

#endif
