// For algorithms that take different steps on the CPU and on a GPU.
#pragma once

#include <cstddef>
#include <gpurt/detail/loop.hpp>

namespace gpurt::detail {

// Uninitialized memory for loops, freed in stream order.
template <class T>
class Scratch {
 public:
  Scratch(std::size_t count, const char* call, const LoopOptions& options)
      : count_(count), stream_(options.stream) {
    static_assert(alignof(T) <= 256, "gpurt: algorithms need an element alignment of at most 256");
    check(gpurt_mem_alloc_async(&data_, bytesOf(count, sizeof(T)), stream_), call, options.caller);
  }
  ~Scratch() { gpurt_mem_free_async(data_, stream_); }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  T* data() const noexcept { return static_cast<T*>(data_); }
  T& operator[](std::size_t index) const noexcept { return data()[index]; }
  PODSpan<T> span() const noexcept { return {data(), count_}; }

 private:
  void* data_ = nullptr;
  std::size_t count_;
  gpurt_stream* stream_;
};

// Pieces of an array for the CPU's threads. They depend on the count alone, so results do not vary with the
// threads.
class Pieces {
 public:
  explicit Pieces(std::size_t count) noexcept : elements_(count) {
    while (count / size_ >= 256) size_ *= 2;
  }
  std::size_t size() const noexcept { return size_; }
  std::size_t count() const noexcept { return (elements_ + size_ - 1) / size_; }
  std::size_t start(std::size_t piece) const noexcept {
    return piece * size_ < elements_ ? piece * size_ : elements_;
  }

 private:
  std::size_t elements_;
  std::size_t size_ = 4096;
};

inline namespace GPURT_DETAIL_COMPILER {

inline bool runsOnHost() noexcept { return gpurt_abi_runs_on(GPURT_ABI_HOST, 1) != 0; }

template <class Work>
struct HostRangeBody {
  using Functor = Work;
  static void onHost(const gpurt_abi_loop& /*loop*/, const Work& work, std::size_t begin, std::size_t end) {
    work(begin, end);
  }
};

// Calls work(begin, end) on the CPU's threads. Only for the host back end, so `work` may capture by
// reference.
template <class Work>
void runRangesOnHost(std::size_t count, const char* call, const LoopOptions& options, const Work& work) {
  gpurt_abi_loop loop = loopOver(count);
  loop.run_range = runRange<HostRangeBody<Work>>;
  loop.functor = &work;
  const gpurt_abi_variant variants[] = {{DefaultBlockSize, 0, 1, 0, nullptr, nullptr}};
  submit(loop, variants, call, options);
}

template <class Work>
void runEachOnHost(std::size_t count, const char* call, const LoopOptions& options, const Work& work) {
  runRangesOnHost(count, call, options, [&](std::size_t begin, std::size_t end) {
    for (std::size_t index = begin; index < end; ++index) work(index);
  });
}

// All of an algorithm's steps on the CPU, as a loop of one index.
template <class Algorithm>
struct StepsBody {
  struct Functor {
    Algorithm algorithm;
    const char* call;
  };
  static void onHost(const gpurt_abi_loop& loop, const Functor& steps, std::size_t /*begin*/,
                     std::size_t /*end*/) {
    LoopOptions options(loop.label);
    options.caller.file = loop.file;
    options.caller.line = loop.line;
    steps.algorithm.runOnHost(steps.call, options);
  }
};

// The steps borrow from this call, so checked mode can hold them back only as a whole.
template <class Algorithm>
void queueStepsOnHost(const Algorithm& algorithm, const char* call, const LoopOptions& options) {
  if (options.stream == nullptr || gpurt_abi_checked() == 0) return algorithm.runOnHost(call, options);
  const typename StepsBody<Algorithm>::Functor steps{algorithm, call};
  gpurt_abi_loop loop = loopOver(1);
  loop.run_range = runRange<StepsBody<Algorithm>>;
  lendFunctor(loop, steps);
  const gpurt_abi_variant variants[] = {{DefaultBlockSize, 0, 1, 0, nullptr, nullptr}};
  submit(loop, variants, call, options);
}

}  // namespace GPURT_DETAIL_COMPILER
}  // namespace gpurt::detail
