// What a solver runs: a stencil against a hand-written kernel, and STREAM against CUB, Thrust and packed
// kernels.
#include <thrust/inner_product.h>
#include <thrust/iterator/counting_iterator.h>

#include <cub/device/device_reduce.cuh>
#include <gpurt/reduce.hpp>

#include "elementwise_peers.hpp"
#include "one_launch_sum.hpp"

namespace bench {
namespace {

struct Stencil {
  static constexpr int Inner = 512;
  static constexpr int Row = Inner + 2;
  static constexpr int Plane = Row * Row;
  const double* in;
  double* out;

  template <class Index>
  GPURT_HOST_DEVICE void operator()(Index i, Index j, Index k) const {
    const Index at = (k + 1) * Plane + (j + 1) * Row + i + 1;
    out[at] =
        in[at - 1] + in[at + 1] + in[at - Row] + in[at + Row] + in[at - Plane] + in[at + Plane] - 6 * in[at];
  }
};

// With 32-bit indices, no bounds test and no aliasing, as one would write it for exactly this grid.
__global__ void handWrittenStencil(const double* __restrict__ in, double* __restrict__ out) {
  Stencil{in, out}(static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x),
                   static_cast<int>(blockIdx.y * blockDim.y + threadIdx.y),
                   static_cast<int>(blockIdx.z * blockDim.z + threadIdx.z));
}

void raceStencil(Race& race) {
  constexpr unsigned N = Stencil::Inner;
  const auto in = randomBuffer<double>(std::size_t{Stencil::Plane} * Stencil::Row);
  gpurt::Buffer<double> out(in.size());
  race.add("gpurt",
           [&] { gpurt::parallelFor(gpurt::Box3{{0, N}, {0, N}, {0, N}}, Stencil{in.data(), out.data()}); });
  std::vector<std::string> shapes;
  for (const dim3 block :
       {dim3(32, 4, 2), dim3(32, 8, 1), dim3(32, 4, 4), dim3(64, 4, 1), dim3(64, 2, 2), dim3(64, 4, 2),
        dim3(128, 2, 1), dim3(128, 2, 2), dim3(256, 1, 1), dim3(512, 1, 1)}) {
    shapes.push_back(std::to_string(block.x) + "x" + std::to_string(block.y) + "x" + std::to_string(block.z));
    race.add(shapes.back(), [&, block] {
      handWrittenStencil<<<dim3(N / block.x, N / block.y, N / block.z), block>>>(in.data(), out.data());
      wait();
    });
  }
  checkOutput(race, out);
  race.target("gpurt", shapes, 1.0).run();
}

template <class T>
struct Scale {
  GPURT_HOST_DEVICE T operator()(T x) const { return 3 * x; }
};

template <class T>
struct Same {
  GPURT_HOST_DEVICE T operator()(T x) const { return x; }
};

template <class T>
struct Product {
  const T *b, *c;
  GPURT_HOST_DEVICE T operator()(std::size_t i) const { return b[i] * c[i]; }
};

template <class T>
struct Arrays {
  static constexpr std::size_t N = Gibibyte / sizeof(T);
  gpurt::Buffer<T> a{N};
  gpurt::Buffer<T> b = randomBuffer<T>(N, 1);
  gpurt::Buffer<T> c = randomBuffer<T>(N, 2);

  void finish(Race& race, int arrays, const std::vector<std::string>& peers) {
    checkOutput(race, a);
    race.bytes(static_cast<double>(arrays) * Gibibyte)
        .target("gpurt", peers, 0)
        .target("gpurt", {"thrust"}, 1.0)
        .run();
  }
};

template <class T>
void raceCopy(Race& race) {
  Arrays<T> x;
  race.add("gpurt", [&] { gpurt::transform(Same<T>{}, x.b, x.a); });
  std::vector<std::string> peers = addElementwisePeers(race, Same<T>{}, x.N, x.a.data(), x.b.data());
  race.add(peers.emplace_back("cudaMemcpy"), [&] {
    ok(cudaMemcpyAsync(x.a.data(), x.b.data(), Gibibyte, cudaMemcpyDeviceToDevice));
    wait();
  });
  x.finish(race, 2, peers);
}

template <class T>
void raceScale(Race& race) {
  Arrays<T> x;
  race.add("gpurt", [&] { gpurt::transform(Scale<T>{}, x.b, x.a); });
  x.finish(race, 2, addElementwisePeers(race, Scale<T>{}, x.N, x.a.data(), x.b.data()));
}

template <class T, class Operation>
void raceZip(Race& race) {
  Arrays<T> x;
  race.add("gpurt", [&] { gpurt::transform(Operation{}, x.b, x.c, x.a); });
  x.finish(race, 3, addElementwisePeers(race, Operation{}, x.N, x.a.data(), x.b.data(), x.c.data()));
}

template <class T>
void raceDot(Race& race) {
  Arrays<T> x;
  T dot = 0;
  const Product<T> product{x.b.data(), x.c.data()};
  race.add("gpurt", [&] { dot = gpurt::parallelSum(x.N, product); });
  gpurt::Buffer<T> mapped(1, gpurt::mappedMemoryResource());
  const auto cubDot = withScratch([&](void* scratch, std::size_t& bytes) {
    return cub::DeviceReduce::TransformReduce(scratch, bytes, thrust::counting_iterator<unsigned>(0),
                                              mapped.data(), static_cast<int>(x.N), cuda::std::plus<T>{},
                                              product, T{0});
  });
  race.add("cub", [&] {
    cubDot();
    wait();
    dot = *mapped.data();
  });
  const PeerStream stream;
  OneLaunchSum<T> own(static_cast<int>(x.N));
  race.add("own kernel", [&] {
    own.queue(stream, mapped.data(), cuda::std::multiplies<T>{}, x.b.data(), x.c.data());
    stream.synchronize();
    dot = *mapped.data();
  });
  // It allocates its scratch memory in every call.
  race.add("obvious: thrust", [&] {
    dot = thrust::inner_product(thrust::device, x.b.data(), x.b.data() + x.N, x.c.data(), T{0});
  });
  race.check([&] { dot = *mapped.data() = -1; }, [&] { return dot; }, 1e-5).bytes(2.0 * Gibibyte);
  race.target("gpurt", {"cub", "own kernel"}, 0).target("gpurt", {"obvious: thrust"}, 1.0).run();
}

template <class T>
bool addStream(const std::string& type) {
  return addRace("stream/copy-" + type, 31, raceCopy<T>) &&
         addRace("stream/scale-" + type, 31, raceScale<T>) &&
         addRace("stream/add-" + type, 31, raceZip<T, gpurt::Plus>) &&
         addRace("stream/triad-" + type, 31, raceZip<T, PlusScaled<T>>) &&
         addRace("stream/dot-" + type, 31, raceDot<T>);
}

[[maybe_unused]] const bool registered =
    addRace("stencil", 15, raceStencil) && addStream<float>("f32") && addStream<double>("f64");

}  // namespace
}  // namespace bench
