// What the library calls. After the source comes one of these macros for each entry point that is wanted.
// The structs gpurt_chosen0, gpurt_chosen1 and so on name the functions.
namespace gpurt::detail {

// In place of a fixed gpurt_reduction.
constexpr int ChosenAtRunTime = -1;

template <class Chosen>
struct Entries : Kernel<typename Chosen::gpurt_pointer> {
  using Called = Kernel<typename Chosen::gpurt_pointer>;
  using typename Called::Arguments;
  using typename Called::Value;

  template <unsigned Rank>
  GPURT_HOST_DEVICE static Value visit(const Arguments& arguments, int64_t i, int64_t j = 0, int64_t k = 0) {
    return Called::template call<Chosen::gpurt_function, Rank>(arguments, i, j, k);
  }

  template <int Fixed>
  struct Results {
    using T = Value;
    static constexpr bool Plain = true;
    const Arguments& arguments;
    int reduction;
    T identity;

    GPURT_HOST_DEVICE T value(uint64_t index) const {
      return visit<1>(arguments, static_cast<int64_t>(index));
    }
    GPURT_HOST_DEVICE T combine(T a, T b) const {
      return combineAs(Fixed == ChosenAtRunTime ? reduction : Fixed, a, b);
    }
  };

#ifdef GPURT_GPU_COMPILE
  template <unsigned Rank>
  __device__ __forceinline__ static void loop(const Arguments& arguments, const RangePart& part) {
    awaitPredecessor();
    walkOnDevice<KernelBlockSize>(part.first, part.count, part.perBlock,
                                  [&](size_t i) { visit<Rank>(arguments, static_cast<int64_t>(i)); });
  }

  template <unsigned Rank>
  __device__ __forceinline__ static void loop(const Arguments& arguments, const BoxPart& part) {
    awaitPredecessor();
    walkBoxOnDevice<Rank>(part, [&](int64_t i, int64_t j, int64_t k) { visit<Rank>(arguments, i, j, k); });
  }

  template <int Fixed, bool Wide>
  __device__ __forceinline__ static void reduce(const Arguments& arguments, const ReductionPass& pass,
                                                int reduction) {
    awaitPredecessor();
    if constexpr (Called::Reducible) {
      const Results<Fixed> values{arguments, reduction, 0};
      DeviceTree<Results<Fixed>>(values, pass.zero).template reduceTile<Wide>(pass, KernelBlockSize);
    }
  }
#else
  template <unsigned Rank>
  static void loop(const void* shared, const Extents* box, uint64_t begin, uint64_t end) {
    const Arguments arguments = *static_cast<const Arguments*>(shared);
    walkBoxOnHost<Rank>(*box, begin, end, [&](int64_t first, int64_t last, int64_t j, int64_t k) {
      for (int64_t i = first; i < last; ++i) visit<Rank>(arguments, i, j, k);
    });
  }

  template <int Reduction>
  static void reduce(const void* arguments, uint64_t first, uint64_t count, void* result) {
    if constexpr (Called::Reducible) {
      const Results<Reduction> values{*static_cast<const Arguments*>(arguments), Reduction, 0};
      const Value value = HostTree<Results<Reduction>>(values).reduce(first, count);
      GPURT_DETAIL_COPY_BYTES(result, &value, sizeof value);
    }
  }
#endif
};

#ifdef GPURT_GPU_COMPILE
template <class Value, int Fixed>
struct Partials {
  using T = Value;
  static constexpr bool Plain = true;
  const T* partials;
  int reduction;
  T identity;

  __device__ T value(uint64_t index) const { return partials[index]; }
  __device__ T combine(T a, T b) const {
    return combineAs(Fixed == ChosenAtRunTime ? reduction : Fixed, a, b);
  }
};

template <class T, int Fixed, class... Functions>
__device__ __forceinline__ void reducePartialsIfOf(const ReductionPass& pass, int reduction, int type) {
  if constexpr (((Functions::Returned == TypeOf<T>::Code) || ...)) {
    if (type != TypeOf<T>::Code) return;
    const Partials<T, Fixed> values{static_cast<const T*>(pass.partials), reduction, 0};
    DeviceTree<Partials<T, Fixed>>(values, pass.zero).template reduceTile<true>(pass, KernelBlockSize);
  }
}

// The later passes call no function, so one entry point serves them all.
template <int Fixed, class... Functions>
__device__ __forceinline__ void reducePartials(const ReductionPass& pass, int reduction, int type) {
  awaitPredecessor();
  reducePartialsIfOf<int32_t, Fixed, Functions...>(pass, reduction, type);
  reducePartialsIfOf<int64_t, Fixed, Functions...>(pass, reduction, type);
  reducePartialsIfOf<uint32_t, Fixed, Functions...>(pass, reduction, type);
  reducePartialsIfOf<uint64_t, Fixed, Functions...>(pass, reduction, type);
  reducePartialsIfOf<float, Fixed, Functions...>(pass, reduction, type);
  reducePartialsIfOf<double, Fixed, Functions...>(pass, reduction, type);
}
#endif

template <unsigned Count>
struct Signatures {
  Signature each[Count];
};

template <class... Functions>
constexpr Signatures<sizeof...(Functions)> describeAll() {
  return {{Functions::describe()...}};
}

}  // namespace gpurt::detail

// clang-format off
#define GPURT_DETAIL_ENTRIES(number) ::gpurt::detail::Entries<GPURT_DETAIL_SOURCE_SCOPE::gpurt_chosen##number>

#ifdef GPURT_GPU_COMPILE

#ifdef __HIP__
#define GPURT_DETAIL_ENTRY extern "C" __global__ void __launch_bounds__(::gpurt::detail::KernelBlockSize)
#else
#define GPURT_DETAIL_ENTRY extern "C" __global__ void __launch_bounds__(::gpurt::detail::KernelBlockSize, 3)
#endif

#define GPURT_DETAIL_SIGNATURES(count, ...) \
  extern "C" { __device__ ::gpurt::detail::Signatures<count> gpurt_signatures = ::gpurt::detail::describeAll<__VA_ARGS__>(); }
#define GPURT_DETAIL_LOOP(symbol, rank, Part, Function) \
  GPURT_DETAIL_ENTRY symbol(const Function::Arguments arguments, const ::gpurt::detail::Part part) { \
    Function::loop<rank>(arguments, part); \
  }
#define GPURT_DETAIL_PASS(symbol, fixed, wide, Function) \
  GPURT_DETAIL_ENTRY symbol(const Function::Arguments arguments, \
                            const ::gpurt::detail::ReductionPass pass, int reduction) { \
    Function::reduce<fixed, wide>(arguments, pass, reduction); \
  }
#define GPURT_DETAIL_REDUCE(symbol, fixed, Function) GPURT_DETAIL_PASS(symbol, fixed, false, Function)
#define GPURT_DETAIL_REDUCE_WIDE(symbol, fixed, Function) GPURT_DETAIL_PASS(symbol, fixed, true, Function)
#define GPURT_DETAIL_PARTIALS(symbol, fixed, ...) \
  GPURT_DETAIL_ENTRY symbol(const ::gpurt::detail::ReductionPass pass, int reduction, int type) { \
    ::gpurt::detail::reducePartials<fixed, __VA_ARGS__>(pass, reduction, type); \
  }

#else

#define GPURT_DETAIL_ENTRY extern "C" __attribute__((visibility("default")))

#define GPURT_DETAIL_SIGNATURES(count, ...) \
  GPURT_DETAIL_ENTRY const ::gpurt::detail::Signatures<count> gpurt_signatures = ::gpurt::detail::describeAll<__VA_ARGS__>();
#define GPURT_DETAIL_LOOP(symbol, rank, Part, Function) \
  GPURT_DETAIL_ENTRY void symbol(const void* arguments, const ::gpurt::detail::Extents* box, unsigned long begin, \
                                 unsigned long end) { \
    Function::loop<rank>(arguments, box, begin, end); \
  }
#define GPURT_DETAIL_REDUCE(symbol, reduction, Function) \
  GPURT_DETAIL_ENTRY void symbol(const void* arguments, unsigned long first, unsigned long count, void* result) { \
    Function::reduce<reduction>(arguments, first, count, result); \
  }

#endif
// clang-format on
