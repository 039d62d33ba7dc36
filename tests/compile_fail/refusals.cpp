// Each case must fail to compile with the message on its line. With no case chosen, the file compiles.
#include <gpurt/gpurt.hpp>
#include <gpurt/reduce.hpp>
#include <gpurt/team.hpp>
#include <string>

using gpurt::PODSpan;

template <class Member>
struct Holding {
  Member member;
  GPURT_HOST_DEVICE void operator()(std::size_t /*i*/) const {}
  GPURT_HOST_DEVICE void operator()(std::int64_t /*i*/, std::int64_t /*j*/, std::int64_t /*k*/) const {}
};

struct ToFloat {
  template <class T>
  GPURT_HOST_DEVICE float operator()(const T& /*value*/) const {
    return 1;
  }
};

#ifdef GPURT_GPU_COMPILE
struct OnlyOnDevice {
  __device__ void operator()(std::size_t /*i*/) const {}
};
#endif

void cases([[maybe_unused]] PODSpan<float> floats) {
  [[maybe_unused]] const Holding<int> plain{};
#if CASE == 1  // all: BlockSize must be a multiple of 64
  gpurt::parallelFor<0>(1, plain);
#elif CASE == 2   // host: BlockSize must be a multiple of 64
  gpurt::transform<96>(ToFloat{}, floats, floats);
#elif CASE == 3   // host: BlockSize must be a multiple of 64
  gpurt::parallelFor<1088>(1, plain);
#elif CASE == 4   // all: MinResidentThreads must be at most 2048
  gpurt::parallelFor<128, 2049>(1, plain);
#elif CASE == 5   // all: the functor must be trivially copyable
  gpurt::parallelFor(1, Holding<std::string>{});
#elif CASE == 6   // all: the functor is too large
  gpurt::parallelFor(1, Holding<char[4096]>{});
#elif CASE == 7   // all: element types must be trivially copyable
  gpurt::transform(ToFloat{}, PODSpan<std::string>{}, floats);
#elif CASE == 8   // all: the output is const
  gpurt::transform(ToFloat{}, floats, PODSpan<const float>{});
#elif CASE == 9   // all: must be the query's result type
  gpurt::transform(ToFloat{}, floats, PODSpan<double>{});
#elif CASE == 10  // all: packs its bits
  std::vector<float> out;
  gpurt::transform(ToFloat{}, std::vector<bool>{}, out);
#elif CASE == 11  // host: element type must be trivially copyable
  gpurt::Pool pool(gpurt::hostMemoryResource());
  gpurt::PODVector<std::string>{}.reserveFrom(pool, 1);
#elif CASE == 12  // host: integer identity would truncate
  gpurt::parallelReduce(1, 0, gpurt::Plus{}, ToFloat{});
#elif CASE == 13  // host: atomics take 32- and 64-bit
  static_cast<void>(sizeof(gpurt::detail::Atomic<short>));
#elif CASE == 14  // nvcc: mark it GPURT_HOST_DEVICE
  gpurt::parallelFor(1, [] __device__(std::size_t) {});
#elif CASE == 15  // hipcc: be GPURT_HOST_DEVICE
  gpurt::parallelFor(1, OnlyOnDevice{});
#elif CASE == 16  // host: Tuned chooses MinResidentThreads
  gpurt::parallelFor<gpurt::Tuned, 1024>(1, plain);
#elif CASE == 17  // host: int identity would cut
  gpurt::parallelReduce(1, 0, gpurt::Plus{}, [](std::size_t i) { return i; });
#elif CASE == 18  // host: small integers would wrap
  gpurt::parallelSum(1, [](std::size_t) { return std::uint8_t{1}; });
#elif CASE == 19  // host: deleted function
  gpurt::rebasedView(gpurt::Pool(gpurt::hostMemoryResource()), gpurt::PODVector<int>{});
#elif CASE == 20  // host: does not add it to an argument
  gpurt::parallelForTeams(1, 0, [](const gpurt::Team& team) { team.sum(1, [](std::size_t, double&) {}); });
#else
  gpurt::parallelFor<1024, 2048>(1, Holding<char[4032]>{});
  gpurt::parallelFor({{0, 1}, {0, 1}, {0, 1}}, Holding<char[4032]>{});
#endif
}
