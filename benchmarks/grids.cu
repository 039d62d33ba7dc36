// Views, boxes and lists of boxes, against kernels that are written by hand.
#include <map>
#include <random>

#include "cuda_peers.hpp"
#include "grids.hpp"

namespace bench {
namespace {

template <int Rank>
void checkOutput(Race& race, gpurt::Array<double, Rank>& out) {
  race.check([&out] { out.fill(0); },
             [&out] { return digestOfDevice(out.data(), out.size() * sizeof(double)); });
}

// Adds a contender for each block size that an expert would try, and gives their names.
template <class Launch>
std::vector<std::string> addBlockSizes(Race& race, const std::string& name, Launch launch) {
  std::vector<std::string> names;
  for (const unsigned threads : {128U, 256U, 512U}) {
    names.push_back(name + " " + std::to_string(threads));
    race.add(names.back(), [=] {
      launch(threads);
      wait();
    });
  }
  return names;
}

unsigned blocksOf(std::size_t count, unsigned threads) {
  return static_cast<unsigned>((count + threads - 1) / threads);
}

// With 32-bit indices, no aliasing, and sizes that the compiler knows, so that it divides by multiplying.
template <unsigned Row>
__global__ void flatStencil(const double* __restrict__ u, double* __restrict__ out, unsigned count) {
  const unsigned n = blockIdx.x * blockDim.x + threadIdx.x;
  if (n < count)
    PointerStencil<int>{u, out, Row + 2, (Row + 2) * (Row + 2)}(
        static_cast<int>(n % Row), static_cast<int>(n / Row % Row), static_cast<int>(n / Row / Row));
}

// About 2^26 points, in square planes.
template <unsigned Row>
void raceStencil(Race& race) {
  const unsigned planes = (1U << 26) / (Row * Row);
  StencilGrid grid({{0, Row}, {0, Row}, {0, planes}});
  grid.addTo(race);
  const PointerStencil<int> raw = grid.withPointers<int>();
  const unsigned count = Row * Row * planes;
  const auto flattened = addBlockSizes(race, "flat", [=](unsigned threads) {
    flatStencil<Row><<<blocksOf(count, threads), threads>>>(raw.u, raw.out, count);
  });
  checkOutput(race, grid.out);
  race.target("views", flattened, 1.0).run();
}

// A difference along i, of 5 variables on blocks of 32^3 with two layers of ghosts.
constexpr unsigned Side = 32, Padded = Side + 4, Variables = 5, Blocks = 400;

struct Difference {
  gpurt::View<const double, 5> u;
  gpurt::View<double, 5> out;
  GPURT_HOST_DEVICE void operator()(Index i, Index j, Index k, Index variable, Index block) const {
    out(i, j, k, variable, block) = u(i + 1, j, k, variable, block) - u(i - 1, j, k, variable, block);
  }
};

__global__ void flatDifference(const double* __restrict__ u, double* __restrict__ out, unsigned count) {
  const unsigned n = blockIdx.x * blockDim.x + threadIdx.x;
  if (n >= count) return;
  const unsigned i = n % Side, j = n / Side % Side, k = n / Side / Side % Side, rest = n / Side / Side / Side;
  const int at = static_cast<int>(((rest * Padded + k) * Padded + j) * Padded + i);
  out[at] = u[at + 1] - u[at - 1];
}

void raceFiveIndices(Race& race) {
  const gpurt::Range inner{0, Side}, outer{-2, Side + 2};
  const gpurt::Box5 interior{inner, inner, inner, {0, Variables}, {0, Blocks}};
  const gpurt::Array<double, 5> u = randomArray<5>({outer, outer, outer, interior.l, interior.m});
  gpurt::Array<double, 5> out(u.box());
  race.add("views", [&] { gpurt::parallelFor(interior, Difference{u, out}); });
  const auto count = static_cast<unsigned>(pointCount(interior));
  const auto flattened = addBlockSizes(
      race, "flat",
      [from = u.part(interior).data(), to = out.part(interior).data(), count](unsigned threads) {
        flatDifference<<<blocksOf(count, threads), threads>>>(from, to, count);
      });
  checkOutput(race, out);
  race.target("views", flattened, 1.0).run();
}

void raceBoxSum(Race& race) {
  const gpurt::Array<double, 3> u = randomArray<3>(grow(SummedBox, 1));
  gpurt::Buffer<double> packed(pointCount(SummedBox));
  gpurt::copy(packed, u.part(SummedBox));
  gpurt_kernel* kernel = nullptr;
  GPURT_CHECK(gpurt_kernel_create(&kernel,
                                  "GPURT_KERNEL double element(int64_t i, int64_t j, int64_t k, "
                                  "gpurt::View<const double, 3> u) { return u(i, j, k); }",
                                  "element", nullptr));
  double sum = 0;
  race.add("box", [&] { sum = gpurt::parallelSum(SummedBox, Element{u}); });
  race.add("run time", [&] {
    const auto view = static_cast<gpurt_view>(u.part(SummedBox));
    const gpurt_arg arg = gpurt_arg_view(&view);
    const gpurt_reduction reduction = GPURT_REDUCE_SUM;
    GPURT_CHECK(gpurt_kernel_reduce_box(kernel, 3, view.begin, view.end, &arg, 1, &reduction, 1, &sum,
                                        GPURT_TYPE_F64, nullptr));
  });
  race.add("contiguous", [&] { sum = gpurt::parallelSum(packed.size(), Load<double>{packed.data()}); });
  race.check([&] { sum = -1; }, [&] { return sum; });
  race.target("box", {"contiguous"}, 0.9).target("run time", {"contiguous"}, 0).run();
  GPURT_CHECK(gpurt_kernel_destroy(kernel));
}

// Each patch has arrays of its own, with a layer of ghosts.
struct PatchStencil {
  const ViewStencil* patches;
  GPURT_HOST_DEVICE void operator()(Index patch, Index i, Index j, Index k) const { patches[patch](i, j, k); }
};

// Divides by multiplying. That is exact for a length above 1, while the number times the length fits 32 bits.
struct Divisor {
  explicit Divisor(gpurt::Range range)
      : length(static_cast<unsigned>(range.size())), multiplier(~0U / length + 1) {}
  __device__ unsigned divide(unsigned number) const { return __umulhi(number, multiplier); }

  unsigned length, multiplier;
};

struct HandPatch {
  PointerStencil<int> stencil;
  Divisor nx, ny;
  unsigned count;
};

// Each block is told its patch and its first point there, so that it searches for nothing.
__global__ void fusedStencil(const HandPatch* __restrict__ patches, const uint2* __restrict__ blocks) {
  const uint2 own = blocks[blockIdx.x];
  const HandPatch patch = patches[own.x];
  const unsigned n = own.y + threadIdx.x;
  if (n >= patch.count) return;
  const unsigned row = patch.nx.divide(n), k = patch.ny.divide(row);
  patch.stencil(static_cast<int>(n - row * patch.nx.length), static_cast<int>(row - k * patch.ny.length),
                static_cast<int>(k));
}

void racePatches(Race& race, const std::vector<gpurt::Box3>& boxes) {
  std::size_t total = 0;
  for (const gpurt::Box3& box : boxes) total += pointCount(grow(box, 1));
  const gpurt::Buffer<double> u = randomBuffer<double>(total);
  gpurt::Buffer<double> out(total);
  std::vector<ViewStencil> stencils;
  std::vector<HandPatch> byHand;
  std::size_t first = 0;
  for (const gpurt::Box3& box : boxes) {
    const ViewStencil& s = stencils.emplace_back(
        ViewStencil{{u.data() + first, grow(box, 1)}, {out.data() + first, grow(box, 1)}});
    byHand.push_back({{s.u.part(box).data(), s.out.part(box).data(), static_cast<int>(s.u.stride(1)),
                       static_cast<int>(s.u.stride(2))},
                      Divisor(box.i),
                      Divisor(box.j),
                      static_cast<unsigned>(pointCount(box))});
    first += s.u.size();
  }
  const gpurt::BoxList<3> list(boxes);
  const gpurt::Buffer<ViewStencil> patches(stencils);
  const gpurt::Buffer<HandPatch> handPatches(byHand);
  std::map<unsigned, gpurt::Buffer<uint2>> tables;
  for (const unsigned threads : {128U, 256U, 512U}) {
    std::vector<uint2> blocks;
    for (unsigned patch = 0; patch < byHand.size(); ++patch) {
      for (unsigned start = 0; start < byHand[patch].count; start += threads)
        blocks.push_back({patch, start});
    }
    tables[threads] = gpurt::Buffer<uint2>(blocks);
  }

  race.add("list", [&] { gpurt::parallelFor(list, PatchStencil{patches.data()}); });
  const auto fused = addBlockSizes(race, "fused", [&](unsigned threads) {
    const gpurt::Buffer<uint2>& blocks = tables.at(threads);
    fusedStencil<<<static_cast<unsigned>(blocks.size()), threads>>>(handPatches.data(), blocks.data());
  });
  const gpurt::Stream stream;
  race.add("obvious: a loop for each", [&] {
    for (std::size_t patch = 0; patch < boxes.size(); ++patch)
      gpurt::parallelFor(boxes[patch], stencils[patch], stream);
    wait();
  });
  bench::checkOutput(race, out);
  race.target("list", fused, 0.85).target("list", {"obvious: a loop for each"}, 0).run();
}

std::vector<gpurt::Box3> mixedBoxes() {
  std::mt19937 random;
  const auto side = [&] { return gpurt::Range{0, 4 + random() % 37}; };
  std::vector<gpurt::Box3> boxes;
  while (boxes.size() < 2048) boxes.push_back({side(), side(), side()});
  return boxes;
}

__global__ void packFace(const double* __restrict__ face, double* __restrict__ packed) {
  const unsigned n = blockIdx.x * blockDim.x + threadIdx.x;
  packed[n] = face[(n / 256 * 258 + n % 256) * 258];
}

// The face across the first axis, whose elements all lie apart.
void racePacking(Race& race) {
  const gpurt::Box3 interior{{0, 256}, {0, 256}, {0, 256}};
  const gpurt::Array<double, 3> u = randomArray<3>(grow(interior, 1));
  const gpurt::View<const double, 3> sent = u.part(face(interior, 0, gpurt::Side::Low));
  gpurt::Buffer<double> packed(sent.size());
  race.add("copy", [&] { gpurt::copy(packed, sent); });
  const auto kernels = addBlockSizes(race, "own kernel", [&](unsigned threads) {
    packFace<<<blocksOf(packed.size(), threads), threads>>>(sent.data(), packed.data());
  });
  race.add("obvious: cudaMemcpy3D", [&] {
    cudaMemcpy3DParms copy{};
    copy.srcPtr = {const_cast<double*>(sent.data()), 258 * sizeof(double), 258, 258};
    copy.dstPtr = {packed.data(), sizeof(double), 1, 256};
    copy.extent = {sizeof(double), 256, 256};
    copy.kind = cudaMemcpyDeviceToDevice;
    ok(cudaMemcpy3DAsync(&copy));
    wait();
  });
  bench::checkOutput(race, packed);
  race.batch(20).target("copy", kernels, 0).target("copy", {"obvious: cudaMemcpy3D"}, 0).run();
}

template <unsigned Row>
bool addStencil() {
  return addRace("grid/stencil-" + std::to_string(Row), 31, raceStencil<Row>);
}

[[maybe_unused]] const bool registered =
    addStencil<34>() && addStencil<66>() && addStencil<130>() && addStencil<512>() &&
    addRace("grid/five-indices", 31, raceFiveIndices) && addRace("grid/box-sum", 31, raceBoxSum) &&
    addFourSums("grid/four-sums") &&
    addRace(
        "grid/patches-16", 15,
        [](Race& race) { racePatches(race, std::vector<gpurt::Box3>(4096, {{0, 16}, {0, 16}, {0, 16}})); }) &&
    addRace("grid/patches-mixed", 15, [](Race& race) { racePatches(race, mixedBoxes()); }) &&
    addRace("grid/pack-face", 15, racePacking);

}  // namespace
}  // namespace bench
