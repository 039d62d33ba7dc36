// The signature and the entry points of a function that takes a team.
namespace gpurt::detail {

template <class T, int Rank>
GPURT_HOST_DEVICE View<T, Rank> viewOver(T* first, const Bounds<Rank>& box) {
  return {first, box};
}

// The team stands where an index would, so its arguments are laid out and checked as any kernel's are.
template <class Result, class... P>
struct TeamKernel : Kernel<void (*)(int64_t, P...)> {
  static_assert(IsSame<Result, void>,
                "gpurt: a kernel that takes a team returns void; store results with once()");
  using Indexed = Kernel<void (*)(int64_t, P...)>;
  using typename Indexed::Arguments;

  static constexpr Signature describe() {
    Signature signature = Indexed::describe();
    signature.indices = 1;
    signature.takesTeam = 1;
    return signature;
  }

  // The library never asks for a loop of it.
  template <auto Function, unsigned Rank, class Index>
  GPURT_HOST_DEVICE static int call(const Arguments& /*arguments*/, Index /*i*/, const int64_t* /*at*/) {
    return 0;
  }

  template <auto Function, unsigned... Place>
  GPURT_HOST_DEVICE static void play(const Team& team, const Arguments& arguments, Places<Place...>) {
    Function(team, Indexed::template argument<P, Place + 1, 0>(arguments, 0, nullptr)...);
  }

  using All = typename CountUp<sizeof...(P)>::Type;
};

template <class Result, class... P>
struct Kernel<Result (*)(const Team&, P...)> : TeamKernel<Result, P...> {};
template <class Result, class... P>
struct Kernel<Result (*)(Team, P...)> : TeamKernel<Result, P...> {};

template <>
struct Passed<Team>;  // a team can only come first

template <class Function>
GPURT_HOST_DEVICE void playTeam(const Team& team, const typename Function::Arguments& arguments) {
  if constexpr (Function::describe().takesTeam != 0)
    Function::template play<Function::Named::gpurt_function>(team, arguments, typename Function::All{});
}

#ifndef GPURT_GPU_COMPILE
template <class Function>
GPURT_DETAIL_OVER_ROWS void playTeams(const void* shared, gpurt_abi_member* member, unsigned scratchBytes,
                                      uint64_t begin, uint64_t end) {
  const auto arguments = *static_cast<const typename Function::Arguments*>(shared);
  playOnHost(*member, scratchBytes, begin, end,
             [&](const Team& team) { playTeam<Function>(team, arguments); });
}
#endif

}  // namespace gpurt::detail

// A size of 0 serves teams of any size.
// clang-format off
#ifdef GPURT_GPU_COMPILE
#define GPURT_DETAIL_TEAMS(symbol, fixed, Function) \
  extern "C" __global__ void __launch_bounds__(fixed == 0 ? 1024 : fixed < 128 ? 128 : fixed) \
  symbol(const Function::Arguments arguments, const ::gpurt::detail::TeamPart part) { \
    ::gpurt::detail::awaitPredecessor(part.trail, arguments); \
    ::gpurt::detail::playOnDevice(part, fixed != 0 ? fixed : part.size, \
      [&](const ::gpurt::Team& team) { ::gpurt::detail::playTeam<Function>(team, arguments); }); \
  }
#else
#define GPURT_DETAIL_TEAMS(symbol, fixed, Function) \
  GPURT_DETAIL_ENTRY void symbol(const void* arguments, gpurt_abi_member* member, unsigned scratchBytes, \
                                 unsigned long begin, unsigned long end) { \
    ::gpurt::detail::playTeams<Function>(arguments, member, scratchBytes, begin, end); \
  }
#endif
// clang-format on
