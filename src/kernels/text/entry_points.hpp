// The end of every run-time kernel: what the library calls. gpurt_chosen names the user's function.
#ifdef __HIP__
#pragma clang force_cuda_host_device end
#endif

namespace gpurt::detail {

using Called = Kernel<gpurt_chosen::gpurt_pointer>;

template <unsigned Rank>
GPURT_HOST_DEVICE inline Called::Value visit(const Called::Arguments& arguments, int64_t i, int64_t j = 0,
                                             int64_t k = 0) {
  return Called::call<gpurt_chosen::gpurt_function, Rank>(arguments, i, j, k);
}

// A GPU chooses the gpurt_reduction at run time, which compiles faster.
constexpr int ChosenAtRunTime = -1;

template <int Fixed = ChosenAtRunTime>
struct Results {
  using T = Called::Value;
  static constexpr bool Plain = true;
  const Called::Arguments& arguments;
  int reduction;
  T identity;

  GPURT_HOST_DEVICE T value(uint64_t index) const { return visit<1>(arguments, static_cast<int64_t>(index)); }
  GPURT_HOST_DEVICE T combine(T a, T b) const {
    return combineAs(Fixed == ChosenAtRunTime ? reduction : Fixed, a, b);
  }
};

#ifdef GPURT_GPU_COMPILE

#ifdef __HIP__
#define GPURT_ENTRY extern "C" __global__ void __launch_bounds__(KernelBlockSize)
#else
#define GPURT_ENTRY extern "C" __global__ void __launch_bounds__(KernelBlockSize, 3)
#endif

extern "C" {
__device__ Signature gpurt_signature = Called::describe();
}

GPURT_ENTRY gpurt_loop1(const Called::Arguments arguments, size_t first, unsigned count, unsigned perBlock) {
  awaitPredecessor();
  walkOnDevice<KernelBlockSize>(first, count, perBlock,
                                [&](size_t i) { visit<1>(arguments, static_cast<int64_t>(i)); });
}

GPURT_ENTRY gpurt_loop2(const Called::Arguments arguments, const BoxPart part) {
  awaitPredecessor();
  walkBoxOnDevice<2>(part, [&](int64_t i, int64_t j, int64_t) { visit<2>(arguments, i, j); });
}

GPURT_ENTRY gpurt_loop3(const Called::Arguments arguments, const BoxPart part) {
  awaitPredecessor();
  walkBoxOnDevice<3>(part, [&](int64_t i, int64_t j, int64_t k) { visit<3>(arguments, i, j, k); });
}

struct Partials : Results<> {
  const T* partials;
  __device__ T value(uint64_t index) const { return partials[index]; }
};

template <bool Wide, class Values>
__device__ void reducePass(const Values& values, const ReductionPass& pass) {
  awaitPredecessor();
  if constexpr (Called::Reducible)
    DeviceTree<Values>(values, pass.zero).template reduceTile<Wide>(pass, KernelBlockSize);
}

GPURT_ENTRY gpurt_reduce_narrow(const Called::Arguments arguments, const ReductionPass pass, int reduction) {
  reducePass<false>(Results<>{arguments, reduction, 0}, pass);
}

GPURT_ENTRY gpurt_reduce_wide(const Called::Arguments arguments, const ReductionPass pass, int reduction) {
  reducePass<true>(Results<>{arguments, reduction, 0}, pass);
}

GPURT_ENTRY gpurt_reduce_partials(const Called::Arguments arguments, const ReductionPass pass,
                                  int reduction) {
  reducePass<true>(Partials{{arguments, reduction, 0}, static_cast<const Called::Value*>(pass.partials)},
                   pass);
}

#else

#define GPURT_ENTRY extern "C" __attribute__((visibility("default")))

GPURT_ENTRY const Signature gpurt_signature = Called::describe();

template <unsigned Rank>
void walk(const Called::Arguments* shared, const Extents* box, uint64_t begin, uint64_t end) {
  const Called::Arguments arguments = *shared;
  walkBoxOnHost<Rank>(*box, begin, end, [&](int64_t first, int64_t last, int64_t j, int64_t k) {
    for (int64_t i = first; i < last; ++i) visit<Rank>(arguments, i, j, k);
  });
}

GPURT_ENTRY void gpurt_loop1(const Called::Arguments* arguments, const Extents* box, uint64_t begin,
                             uint64_t end) {
  walk<1>(arguments, box, begin, end);
}

GPURT_ENTRY void gpurt_loop2(const Called::Arguments* arguments, const Extents* box, uint64_t begin,
                             uint64_t end) {
  walk<2>(arguments, box, begin, end);
}

GPURT_ENTRY void gpurt_loop3(const Called::Arguments* arguments, const Extents* box, uint64_t begin,
                             uint64_t end) {
  walk<3>(arguments, box, begin, end);
}

template <int Reduction>
void reduceSubtree(const Called::Arguments& arguments, uint64_t first, uint64_t count, void* result) {
  if constexpr (Called::Reducible) {
    const Results<Reduction> values{arguments, Reduction, 0};
    const Called::Value value = HostTree<Results<Reduction> >(values).reduce(first, count);
    GPURT_DETAIL_COPY_BYTES(result, &value, sizeof value);
  }
}

GPURT_ENTRY void gpurt_reduce_subtree(const Called::Arguments* arguments, int reduction, uint64_t first,
                                      uint64_t count, void* result) {
  if (reduction == GPURT_REDUCE_SUM) reduceSubtree<GPURT_REDUCE_SUM>(*arguments, first, count, result);
  if (reduction == GPURT_REDUCE_MIN) reduceSubtree<GPURT_REDUCE_MIN>(*arguments, first, count, result);
  if (reduction == GPURT_REDUCE_MAX) reduceSubtree<GPURT_REDUCE_MAX>(*arguments, first, count, result);
}

#endif

}  // namespace gpurt::detail
