// What the library calls. After the source comes one of these macros for each entry point that is wanted.
// The structs gpurt_chosen0, gpurt_chosen1 and so on name the functions.
namespace gpurt::detail {

// In place of a fixed gpurt_reduction.
constexpr int ChosenAtRunTime = -1;

template <class Value, int Fixed>
struct Combining {
  using T = Value;
  // Its long runs would be slow to compile.
  static constexpr bool Plain = sizeof(T) <= 8 || (Fixed != ChosenAtRunTime && sizeof(T) <= 64);
  static constexpr bool FavoursStores = Fixed == GPURT_REDUCE_SUM;
  static constexpr bool InPieces = false;
  unsigned reductions;
  T identity;

  GPURT_HOST_DEVICE T combine(T a, T b) const {
    return combineAs(Fixed == ChosenAtRunTime ? reductions : Fixed, a, b);
  }
};

#ifdef GPURT_GPU_COMPILE
template <class T, int Fixed>
struct Partials : Combining<T, Fixed> {
  const T* partials;

  template <bool Wide>
  __device__ T value(uint64_t index) const {
    return partials[index];
  }
};

template <class T, int Fixed>
__device__ __forceinline__ void reducePartialsOf(const ReductionPass& pass, unsigned reductions) {
  const Partials<T, Fixed> values{{reductions, {}}, static_cast<const T*>(pass.partials)};
  DeviceTree<Partials<T, Fixed>, true>(values, pass.zero).template reduceTile<false>(pass, KernelBlockSize);
}

template <class T, int Fixed, class... Functions>
__device__ __forceinline__ void reducePartialsIfOf(const ReductionPass& pass, unsigned reductions, int type) {
  if constexpr (((Functions::Returned == TypeOf<T>::Code && Functions::ResultCount == 0) || ...)) {
    if (type == TypeOf<T>::Code) reducePartialsOf<T, Fixed>(pass, reductions);
  }
}

// The later passes call no function, so one entry point serves all that return a plain number.
template <int Fixed, class... Functions>
__device__ __forceinline__ void reducePartials(const ReductionPass& pass, unsigned reductions, int type) {
  awaitPredecessor(pass.trail);
  reducePartialsIfOf<int32_t, Fixed, Functions...>(pass, reductions, type);
  reducePartialsIfOf<int64_t, Fixed, Functions...>(pass, reductions, type);
  reducePartialsIfOf<uint32_t, Fixed, Functions...>(pass, reductions, type);
  reducePartialsIfOf<uint64_t, Fixed, Functions...>(pass, reductions, type);
  reducePartialsIfOf<float, Fixed, Functions...>(pass, reductions, type);
  reducePartialsIfOf<double, Fixed, Functions...>(pass, reductions, type);
}
#endif

template <class Chosen>
struct Entries : Kernel<typename Chosen::gpurt_pointer> {
  using Called = Kernel<typename Chosen::gpurt_pointer>;
  using typename Called::Arguments;
  using typename Called::Value;
  using Named = Chosen;

  // The ranks at which one entry point serves every box, and every loop of more than three indices.
  static constexpr int EveryRank = Called::describe().indices != 0 ? Called::describe().indices : 1;
  static constexpr int EveryLargeRank = EveryRank > 4 ? EveryRank : 4;

  static constexpr bool FirstIsInt = Called::describe().parameters[0].type == GPURT_TYPE_I32;
  // On the CPU a copy lets the compiler see that no store changes them.
#ifdef GPURT_GPU_COMPILE
  using HeldArguments = const Arguments&;
#else
  using HeldArguments = Arguments;
#endif

  // An entry point must compile even where the library would refuse to call it.
  struct NoArguments {};
  static constexpr bool FitsLargeBox = Called::describe().bytes <= MostArgumentBytesBesideLargeBox;
  using ArgumentsBesideLargeBox = typename Either<FitsLargeBox, Arguments, NoArguments>::Type;
  template <int Rank>
  using ArgumentsOfLoop = typename Either<Rank <= 3, Arguments, ArgumentsBesideLargeBox>::Type;

  template <unsigned Rank, class Index>
  GPURT_HOST_DEVICE static Value visit(const Arguments& arguments, Index i, const int64_t* at = nullptr) {
    return Called::template call<Chosen::gpurt_function, Rank>(arguments, i, at);
  }

  template <int Fixed>
  struct OverRange : Combining<Value, Fixed> {
    static constexpr bool InRows = false;
    HeldArguments arguments;

    template <bool Wide = false>
    GPURT_HOST_DEVICE Value value(uint64_t index) const {
      return visit<1>(arguments, static_cast<int64_t>(index));
    }
  };

  template <int Fixed, int Rank>
  struct OverBox : Combining<Value, Fixed> {
    static constexpr bool InRows = true;
    static constexpr bool TakesInt = FirstIsInt;
    HeldArguments arguments;
    const BoxPoints<Rank>& points;

    template <bool Wide = false>
    GPURT_HOST_DEVICE Value value(uint64_t number) const {
      int64_t at[Rank];
      points.template locate<Wide>(number, at);
      return visit<Rank>(arguments, at[0], at);
    }

#ifdef GPURT_GPU_COMPILE
    static constexpr bool InPieces = BoxPoints<Rank>::InPieces;
    // Eight rounds would spend more on finding their planes than their stores can gain.
    static constexpr bool FavoursStores = Fixed == GPURT_REDUCE_SUM && !InPieces;
    __device__ Plane<Rank> pieceOf(uint64_t number) const { return points.pieceOf(number); }
    __device__ Value valueIn(const Plane<Rank>& plane, uint64_t number) const {
      int64_t at[Rank];
      plane.locate(number, at);
      return visit<Rank>(arguments, at[0], at);
    }
#else
    RowCursor<Rank> cursorAt(uint64_t number) const { return rowsFrom(points, number); }
    template <class Index>
    Value valueAt(uint64_t /*number*/, Index i, const int64_t* at) const {
      return visit<Rank>(arguments, i, at);
    }
#endif
  };

#ifdef GPURT_GPU_COMPILE
  __device__ __forceinline__ static void loop(const Arguments& arguments, const RangePart& part) {
    awaitPredecessor(part.trail, arguments);
    walkOnDevice<KernelBlockSize>(part.first, part.count, part.perBlock,
                                  [&](size_t i) { visit<1>(arguments, static_cast<int64_t>(i)); });
  }

  template <int Rank>
  __device__ __forceinline__ static void loop(const ArgumentsOfLoop<Rank>& arguments,
                                              const BoxLaunch<Rank>& part, uint64_t trail) {
    awaitPredecessor(trail, arguments, part);
#ifdef __clang__
    // LLVM steps the addresses along a column, and does not multiply anew, only if no index is narrowed.
    constexpr bool AlongInt = Called::describe().parameters[ColumnAxis<Rank>].type == GPURT_TYPE_I32;
#else
    constexpr bool AlongInt = false;
#endif
    if constexpr (Rank <= EveryRank && (Rank <= 3 || FitsLargeBox))
      walkBoxOnDevice<true, typename Either<AlongInt, int, int64_t>::Type>(
          part, [&](const int64_t* at) { visit<Rank>(arguments, at[0], at); });
  }

  template <int Fixed, bool Wide>
  __device__ __forceinline__ static void reduce(const Arguments& arguments, const ReductionPass& pass,
                                                unsigned reductions) {
    awaitPredecessor(pass.trail, arguments);
    if constexpr (Called::Reducible && Called::ResultCount == 0) {
      const OverRange<Fixed> values{{reductions, {}}, arguments};
      DeviceTree<OverRange<Fixed>, Wide>(values, pass.zero).reduceTile(pass, KernelBlockSize);
    }
  }

  template <int Fixed, bool Wide, int Rank>
  __device__ __forceinline__ static void reduce(const ArgumentsBesideLargeBox& arguments,
                                                const ReductionPass& pass, unsigned reductions,
                                                const BoxPoints<Rank>& points) {
    awaitPredecessor(pass.trail, arguments);
    if constexpr (Called::Reducible && FitsLargeBox) {
      const OverBox<Fixed, Rank> values{{reductions, {}}, arguments, points};
      DeviceTree<OverBox<Fixed, Rank>, Wide>(values, pass.zero).reduceTile(pass, KernelBlockSize);
    }
  }

  template <int Fixed>
  __device__ __forceinline__ static void reduceOwnPartials(const ReductionPass& pass, unsigned reductions) {
    awaitPredecessor(pass.trail);
    if constexpr (Called::Reducible) reducePartialsOf<Value, Fixed>(pass, reductions);
  }
#else
  template <int Rank>
  GPURT_DETAIL_OVER_ROWS static void loop(const void* shared, const Bounds<MostRank>* box, uint64_t begin,
                                          uint64_t end) {
    if constexpr (Rank <= EveryRank) {
      const Arguments arguments = *static_cast<const Arguments*>(shared);
      forEachPoint<FirstIsInt>(RowCursor<Rank>(leadingAxes<Rank>(*box), begin), end - begin,
                               [&](auto i, const int64_t* at) { visit<Rank>(arguments, i, at); });
    }
  }

  template <class Values>
  static void reduceInto(void* result, const Values& values, uint64_t first, uint64_t count) {
    const Value value = HostTree<Values>(values).reduce(first, count);
    GPURT_DETAIL_COPY_BYTES(result, &value, sizeof value);
  }

  // A rank of 0 stands for the indices below a count.
  template <int Fixed, int Rank>
  static void reduce(const void* shared, const Bounds<MostRank>* box, unsigned reductions, uint64_t first,
                     uint64_t count, void* result) {
    const Arguments& arguments = *static_cast<const Arguments*>(shared);
    if constexpr (Called::Reducible && Rank != 0) {
      const BoxPoints<Rank> points = pointsOf(leadingAxes<Rank>(*box));
      reduceInto(result, OverBox<Fixed, Rank>{{reductions, {}}, arguments, points}, first, count);
    } else if constexpr (Called::Reducible && Called::ResultCount == 0) {
      reduceInto(result, OverRange<Fixed>{{reductions, {}}, arguments}, first, count);
    }
  }
#endif
};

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
#define GPURT_DETAIL_ENTRY_WITH(threads, blocks) extern "C" __global__ void __launch_bounds__(threads)
#else
#define GPURT_DETAIL_ENTRY_WITH(threads, blocks) extern "C" __global__ void __launch_bounds__(threads, blocks)
#endif
#define GPURT_DETAIL_ENTRY GPURT_DETAIL_ENTRY_WITH(::gpurt::detail::KernelBlockSize, 3)

#define GPURT_DETAIL_SIGNATURES(count, ...) \
  extern "C" { __device__ ::gpurt::detail::Signatures<count> gpurt_signatures = ::gpurt::detail::describeAll<__VA_ARGS__>(); }
#define GPURT_DETAIL_LINE(symbol, Function) \
  GPURT_DETAIL_ENTRY symbol(const Function::Arguments arguments, const ::gpurt::detail::RangePart part) { \
    Function::loop(arguments, part); \
  }
#define GPURT_DETAIL_LOOP(symbol, rank, Function) \
  GPURT_DETAIL_ENTRY_WITH(::gpurt::detail::BoundOverBoxes, 1) \
  symbol(const Function::ArgumentsOfLoop<rank> arguments, const ::gpurt::detail::BoxLaunch<rank> part, \
         unsigned long trail) { \
    Function::loop<rank>(arguments, part, trail); \
  }
#define GPURT_DETAIL_PASS(symbol, fixed, wide, Function) \
  GPURT_DETAIL_ENTRY symbol(const Function::Arguments arguments, \
                            const ::gpurt::detail::ReductionPass pass, unsigned reductions) { \
    Function::reduce<fixed, wide>(arguments, pass, reductions); \
  }
#define GPURT_DETAIL_REDUCE(symbol, fixed, Function) \
  GPURT_DETAIL_PASS(symbol, fixed, false, Function) \
  GPURT_DETAIL_PASS(symbol##_wide, fixed, true, Function)
#define GPURT_DETAIL_PARTIALS(symbol, fixed, ...) \
  GPURT_DETAIL_ENTRY symbol(const ::gpurt::detail::ReductionPass pass, unsigned reductions, int type) { \
    ::gpurt::detail::reducePartials<fixed, __VA_ARGS__>(pass, reductions, type); \
  }
#define GPURT_DETAIL_BOX_PASS(symbol, fixed, wide, rank, Function) \
  GPURT_DETAIL_ENTRY symbol(const Function::ArgumentsBesideLargeBox arguments, const ::gpurt::detail::ReductionPass pass, \
                            unsigned reductions, const ::gpurt::detail::BoxPoints<rank> points) { \
    Function::reduce<fixed, wide, rank>(arguments, pass, reductions, points); \
  }
#define GPURT_DETAIL_REDUCE_BOX(symbol, fixed, rank, Function) \
  GPURT_DETAIL_BOX_PASS(symbol, fixed, false, rank, Function) \
  GPURT_DETAIL_BOX_PASS(symbol##_wide, fixed, true, rank, Function) \
  GPURT_DETAIL_ENTRY symbol##_partials(const ::gpurt::detail::ReductionPass pass, unsigned reductions, int) { \
    Function::reduceOwnPartials<fixed>(pass, reductions); \
  }

#ifdef GPURT_CHECK_BOUNDS
GPURT_DETAIL_ENTRY gpurt_watch_bounds(gpurt_abi_index_fault* mailbox) { ::gpurt::detail::indexMailbox = mailbox; }
#endif

#else

#define GPURT_DETAIL_ENTRY extern "C" __attribute__((visibility("default")))

#define GPURT_DETAIL_SIGNATURES(count, ...) \
  GPURT_DETAIL_ENTRY const ::gpurt::detail::Signatures<count> gpurt_signatures = ::gpurt::detail::describeAll<__VA_ARGS__>();
#define GPURT_DETAIL_LOOP(symbol, rank, Function) \
  GPURT_DETAIL_ENTRY void symbol(const void* arguments, const ::gpurt::detail::Bounds<::gpurt::detail::MostRank>* box, \
                                 unsigned long begin, unsigned long end) { \
    Function::loop<rank>(arguments, box, begin, end); \
  }
#define GPURT_DETAIL_LINE(symbol, Function) GPURT_DETAIL_LOOP(symbol, 1, Function)
#define GPURT_DETAIL_REDUCE_BOX(symbol, fixed, rank, Function) \
  GPURT_DETAIL_ENTRY void symbol(const void* arguments, const ::gpurt::detail::Bounds<::gpurt::detail::MostRank>* box, \
                                 unsigned reductions, unsigned long first, unsigned long count, void* result) { \
    Function::reduce<fixed, rank>(arguments, box, reductions, first, count, result); \
  }
#define GPURT_DETAIL_REDUCE(symbol, fixed, Function) GPURT_DETAIL_REDUCE_BOX(symbol, fixed, 0, Function)

#ifdef GPURT_CHECK_BOUNDS
GPURT_DETAIL_ENTRY void gpurt_watch_bounds(void (*tell)(const gpurt_abi_index_fault&)) { ::gpurt::detail::tellOfIndex = tell; }
#endif

#endif
// clang-format on
