// Loops and reductions over boxes, and over lists of them.
#include <algorithm>
#include <cmath>
#include <gpurt/array.hpp>

#include "support.hpp"

namespace {

using gpurt::Array;
using gpurt::Box2;
using gpurt::Box3;
using gpurt::View;
using Index = std::int64_t;

template <int Rank>
struct Count {
  View<int, Rank> visits;
  template <class... Indices>
  GPURT_HOST_DEVICE void operator()(Indices... indices) const {
    gpurt::atomicAdd(&visits(indices...), 1);
  }
};

template <int Rank>
struct Read {
  View<const float, Rank> u;
  template <class... Indices>
  GPURT_HOST_DEVICE float operator()(Indices... indices) const {
    return u(indices...);
  }
};

template <int Rank>
void expectEachPointOnce(const gpurt::BoxOfRank<Rank>& box) {
  Array<int, Rank> visits(Rank <= 3 ? grow(box, 1) : grow(box, 0, 1)), expected(visits.box());
  visits.fill(0);
  expected.fill(0);
  gpurt::fill(expected.part(box), 1);
  gpurt::parallelFor(box, Count<Rank>{visits});
  EXPECT_TRUE(test::sameBits(visits.download(), expected.download())) << "rank " << Rank;
}

TEST(Boxes, OfEveryRankVisitEachPointOnce) {
  const Index far = Index{1} << 50;
  expectEachPointOnce<1>({{-far, -far + 70001}});
  expectEachPointOnce<4>({{-2, 32}, {0, 33}, {far, far + 200}, {1, 6}});
  expectEachPointOnce<4>({{-2, 32}, {0, 3}, {0, 1}, {1, 1}});
  expectEachPointOnce<5>({{0, 5}, {-16, 16}, {0, 32}, {0, 32}, {-far, -far + 7}});
  expectEachPointOnce<7>({{0, 1}, {1, 4}, {2, 4}, {-1, 0}, {0, 7}, {5, 7}, {-3, 2}});
}

// On a GPU these fill the device several times over, which gives them each shape of launch that there is.
TEST(Boxes, WithShortRowsOrLongOnesVisitEachPointOnce) {
  expectEachPointOnce<2>({{-4, 3}, {0, 200001}});
  expectEachPointOnce<2>({{0, 131}, {-9, 9001}});
  expectEachPointOnce<2>({{-1, 300}, {0, 4001}});
  expectEachPointOnce<3>({{-1, 36}, {0, 35}, {-500, 501}});
  expectEachPointOnce<3>({{0, 261}, {0, 70}, {1, 68}});
  expectEachPointOnce<3>({{-3, 313}, {2, 63}, {0, 67}});
}

// A random array with a layer of ghosts, and its interior in the order of the points.
template <int Rank>
struct Field {
  explicit Field(const gpurt::BoxOfRank<Rank>& box) : u(grow(box, 1)), values(pointCount(box)) {
    u.upload(test::randomValues<float>(u.size()));
    gpurt::copy(values, u.part(box));
  }

  Array<float, Rank> u;
  std::vector<float> values;
};

TEST(BoxReduction, HasTheBitsOfTheLineOverItsPoints) {
  const Box3 boxes[] = {{{0, 1}, {0, 1}, {0, 1}},       {{-3, 31}, {5, 8}, {0, 5}},
                        {{0, 1}, {0, 1025}, {-9, 0}},   {{0, 513}, {1, 2}, {-1, 63}},
                        {{1, 131}, {0, 129}, {0, 127}}, {{0, 4}, {0, 0}, {0, 4}}};
  for (const Box3& box : boxes) {
    const Field<3> field(box);
    EXPECT_EQ(gpurt::parallelSum(box, Read<3>{field.u}), test::pairwiseSum(field.values)) << pointCount(box);
  }
  // Planes that are smaller than what 32 threads of a GPU take, and larger.
  for (const gpurt::Box6& box : {gpurt::Box6{{0, 5}, {-1, 2}, {0, 7}, {3, 5}, {0, 11}, {-4, 0}},
                                 gpurt::Box6{{0, 35}, {-1, 22}, {0, 3}, {3, 5}, {0, 3}, {-4, 0}}}) {
    const Field<6> field(box);
    const gpurt::Stream stream;
    gpurt::Buffer<float> result(1);
    gpurt::parallelReduceInto(result.data(), box, 0.0F, gpurt::Plus{}, Read<6>{field.u}, stream);
    EXPECT_EQ(result.download()[0], test::pairwiseSum(field.values));
  }
}

struct CountVisit {
  View<const double, 3> u;
  View<int, 3> visits;
  GPURT_HOST_DEVICE double operator()(std::int64_t i, std::int64_t j, std::int64_t k) const {
    ++visits(i, j, k);
    return u(i, j, k);
  }
};

TEST(BoxReduction, ASolversSumVisitsEachPointOnceAndKeepsItsBitsInABatch) {
  const Box3 boxes[] = {
      {{-1, 66}, {0, 45}, {2, 33}}, {{0, 64}, {0, 64}, {0, 64}}, {{0, 131}, {0, 129}, {0, 67}}};
  for (const Box3& box : boxes) {
    const auto values = test::randomValues<double>(pointCount(box));
    gpurt::Array<double, 3> u(box);
    gpurt::Array<int, 3> visits(box);
    u.upload(values);
    visits.fill(0);
    const double expected = test::pairwiseSum(values);
    gpurt::Buffer<double> queued(1);
    gpurt::Batch batch;
    for (int run = 0; run < 3; ++run) {
      queued.fill(0);
      batch.run([&] {
        gpurt::parallelSumInto(queued.data(), box, CountVisit{u, visits});
        EXPECT_EQ(gpurt::parallelSum(box, CountVisit{u, visits}), expected) << values.size();
      });
      EXPECT_EQ(gpurt::downloadValue(queued.data()), expected) << values.size();
    }
    EXPECT_TRUE(test::sameBits(visits.download(), std::vector<int>(values.size(), 6)));
  }
}

struct CopyAtInts {
  View<const float, 2> u;
  View<float, 2> out;
  GPURT_HOST_DEVICE float operator()(int i, int j) const { return out(i, j) = u(i, j); }
};

TEST(Boxes, ServeAFunctorOfIntsUpToTheirLimits) {
  for (const int first : {INT32_MIN, -200, INT32_MAX - 400}) {
    const Box2 box{{first, Index{first} + 401}, {-3, 40}};
    const Field<2> field(box);
    Array<float, 2> copied(box);
    copied.fill(0);
    gpurt::parallelFor(box, CopyAtInts{field.u, copied});
    EXPECT_TRUE(test::sameBits(copied.download(), field.values)) << first;
    EXPECT_EQ(gpurt::parallelSum(box, CopyAtInts{field.u, copied}), test::pairwiseSum(field.values)) << first;
  }
}

struct WithTwoCalls {
  GPURT_HOST_DEVICE Index operator()(Index i, Index /*j*/) const { return i; }
  GPURT_HOST_DEVICE Index operator()(Index /*i*/, Index /*j*/) { return 0; }
};

TEST(Boxes, CallTheConstOneOfAFunctorsOverloads) {
  constexpr Index Far = Index{1} << 40;
  EXPECT_EQ(gpurt::parallelSum(Box2{{Far, Far + 2}, {0, 3}}, WithTwoCalls{}), 6 * Far + 3);
}

TEST(BoxReduction, FindsThePointOfAnExtreme) {
  const Box3 box{{-5, 40}, {2, 50}, {-1, 9}};
  const Field<3> field(box);
  const gpurt::Indexed<float> least = gpurt::parallelArgMin(box, Read<3>{field.u});
  const auto at = pointAt(box, least.index);
  EXPECT_EQ(least.value, *std::min_element(field.values.begin(), field.values.end()));
  EXPECT_EQ(field.u.mirror()(at[0], at[1], at[2]), least.value);
}

struct Weigh {
  GPURT_HOST_DEVICE std::uint64_t operator()(Index i, Index j, Index k = 0) const {
    return static_cast<std::uint64_t>(3 * i + j + 256 * k);
  }
};

struct AddSome {
  GPURT_HOST_DEVICE void operator()(Index i, Index j, Index k) const {
    if (i == 0 && j % 4096 == 0) gpurt::atomicAdd(sum, static_cast<std::uint64_t>(j + k));
  }
  std::uint64_t* sum;
};

TEST(Boxes, CountPastThirtyOneBits) {
  NEEDS_GIBIBYTES(1);
  // The last count that 32-bit arithmetic serves, and one beyond it.
  for (const std::uint64_t nx : {32768U, 32771U}) {
    const std::uint64_t ny = 65536;
    const std::uint64_t expected = nx * ny * (3 * (nx - 1) + ny - 1) / 2;
    EXPECT_EQ(gpurt::parallelSum(Box2{{0, nx}, {0, ny}}, Weigh{}), expected);
    EXPECT_EQ(gpurt::parallelSum(Box3{{0, nx}, {0, 256}, {0, ny / 256}}, Weigh{}), expected);
  }
  gpurt::Buffer<std::uint64_t> sum(std::vector<std::uint64_t>{0});
  gpurt::parallelFor(Box3{{0, 1100}, {0, 1 << 20}, {5, 7}}, AddSome{sum.data()});
  EXPECT_EQ(sum.download()[0], 2 * 4096 * (255 * 256 / 2) + 256 * 11U);
}

struct Survey {
  View<const float, 2> u;
  GPURT_HOST_DEVICE gpurt::Values<float, double, int> operator()(Index i, Index j) const {
    return {u(i, j), u(i, j), u(i, j) > 0 ? 1 : 0};
  }
};

struct Multiples {
  const float* x;
  GPURT_HOST_DEVICE std::array<float, 3> operator()(std::size_t i) const { return {x[i], 2 * x[i], -x[i]}; }
};

TEST(SeveralValues, EachHaveTheirOwnOperationAndTheBitsOfOne) {
  const Box2 box{{-1, 300}, {4, 333}};
  const Field<2> field(box);
  const float sum = test::pairwiseSum(field.values);
  const gpurt::Each operations{gpurt::Plus{}, gpurt::Max{}, gpurt::Plus{}};
  const auto [mass, fastest, positive] = gpurt::parallelReduce(box, operations, Survey{field.u}, "survey");
  EXPECT_EQ(mass, sum);
  EXPECT_EQ(fastest, *std::max_element(field.values.begin(), field.values.end()));
  EXPECT_EQ(positive,
            std::count_if(field.values.begin(), field.values.end(), [](float value) { return value > 0; }));

  gpurt::Buffer<gpurt::Values<float, double, int>> onDevice(2);
  const gpurt::Stream stream;
  gpurt::parallelReduceInto(onDevice.data(), box, operations, Survey{field.u}, stream);
  gpurt::parallelReduceInto(onDevice.data() + 1, shrink(box, 200), operations, Survey{field.u}, stream);
  EXPECT_EQ(onDevice.download()[0].get<2>(), positive);
  EXPECT_EQ(onDevice.download()[1].get<1>(), -INFINITY);

  const gpurt::Buffer<float> line(field.values);
  EXPECT_EQ(gpurt::parallelReduce(line.size(), gpurt::Each{gpurt::Min{}}, Multiples{line.data()})[2],
            -fastest);
  EXPECT_EQ(gpurt::parallelSum(line.size(), Multiples{line.data()}),
            (std::array<float, 3>{sum, 2 * sum, -sum}));
}

struct InPatches {
  const View<float, 3>* patches;
  GPURT_HOST_DEVICE float operator()(Index patch, Index i, Index j, Index k) const {
    return patches[patch](i, j, k) += 1;
  }
};

TEST(BoxList, VisitsEachPointOfEachBoxOnceAndReducesThemInOrder) {
  std::mt19937 random(3);
  std::vector<Box3> boxes;
  for (int patch = 0; patch < 600; ++patch) {
    // Runs of tiny and of empty boxes, between large ones.
    const unsigned most = patch % 50 == 7 ? 70 : patch % 100 < 50 ? 3 : 20;
    const Index origin = static_cast<Index>(random() % 100) - 50;
    boxes.push_back(shift(Box3{{0, random() % most}, {0, random() % most}, {0, 1 + random() % most}},
                          {origin, -origin, 2}));
  }
  const gpurt::BoxList list(boxes);
  std::vector<float> expected = test::randomValues<float>(pointCount(list));
  gpurt::Buffer<float> storage(expected);
  std::vector<View<float, 3>> views;
  views.reserve(boxes.size());
  for (const Box3& box : boxes)
    views.emplace_back(views.empty() ? storage.data() : views.back().data() + views.back().size(), box);
  const gpurt::Buffer<View<float, 3>> patches(views);

  const gpurt::Stream stream;
  gpurt::parallelFor(list, InPatches{patches.data()}, stream);
  for (float& value : expected) value = value + 1 + 1;
  EXPECT_EQ(gpurt::parallelSum(list, InPatches{patches.data()}, stream), test::pairwiseSum(expected));
  EXPECT_TRUE(test::sameBits(storage.download(), expected));

  const auto last = pointAt(list, pointCount(list) - 1);
  EXPECT_EQ(&views[static_cast<std::size_t>(last[0])](last[1], last[2], last[3]),
            storage.data() + storage.size() - 1);
  EXPECT_TRUE(std::equal(list.begin(), list.end(), boxes.begin(), boxes.end()));
  EXPECT_REFUSED(list[600], "there is no patch 600");
  EXPECT_EQ(gpurt::parallelSum(gpurt::BoxList<3>({Box3{{0, 0}, {0, 1}, {0, 1}}}), InPatches{}), 0);
  EXPECT_REFUSED(gpurt::BoxList<2>({Box2{{0, 1}, {0, 1}}, Box2{{0, 1 << 16}, {0, 1 << 16}}}),
                 "box 1, {{0, 65536}, {0, 65536}}, has more");
}

}  // namespace
