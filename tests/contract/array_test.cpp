// Arrays, views and boxes, as host code uses them.
#include <gpurt/array.hpp>
#include <numeric>

#include "support.hpp"

namespace {

using gpurt::Array;
using gpurt::Box1;
using gpurt::Box2;
using gpurt::Box3;
using gpurt::Side;
using gpurt::View;
using Ints = std::vector<int>;

static_assert(std::is_trivially_copyable_v<View<const double, 7>>);
static_assert(std::is_convertible_v<View<int, 2>, View<const int, 2>> &&
              !std::is_convertible_v<View<const int, 2>, View<int, 2>>);
static_assert(!std::is_convertible_v<const Array<int, 2>&, View<int, 2>> &&
              !std::is_convertible_v<Array<int, 2>, View<const int, 2>>);
static_assert(sizeof(gpurt::Buffer<int>) == 32);

// Written as for a std::vector, the 0 must not be taken for a null label.
template <class Container, class = void>
constexpr bool TakesCountAndZero = false;
template <class Container>
constexpr bool TakesCountAndZero<Container, std::void_t<decltype(Container(9, 0))>> = true;
static_assert(TakesCountAndZero<Ints> && !TakesCountAndZero<gpurt::Buffer<int>>);

Ints countingFrom(int first, std::size_t count) {
  Ints values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

template <class AnyView>
Ints elementsOf(const AnyView& view) {
  Ints values(view.size());
  gpurt::copy(values, view);
  return values;
}

TEST(BoxGeometry, MovesTheEndsThatItShould) {
  const Box2 box{{0, 4}, {-2, 3}};
  EXPECT_TRUE(gpurt::fromInclusiveCorners({0, -2}, {std::size_t{3}, 2}) == box);
  EXPECT_TRUE(grow(box, 2) == (Box2{{-2, 6}, {-4, 5}}));
  EXPECT_TRUE(grow(box, 1, 2) == (Box2{{0, 4}, {-4, 5}}));
  EXPECT_TRUE(shrink(box, 1) == (Box2{{1, 3}, {-1, 2}}));
  EXPECT_TRUE(shrink(box, 0, 1) == (Box2{{1, 3}, {-2, 3}}));
  EXPECT_TRUE(shift(box, 0, -3) == (Box2{{-3, 1}, {-2, 3}}));
  EXPECT_TRUE(shift(box, {1, 2}) == (Box2{{1, 5}, {0, 5}}));
  EXPECT_TRUE(intersect(box, Box2{{2, 9}, {-9, 0}}) == (Box2{{2, 4}, {-2, 0}}));
  EXPECT_TRUE(face(box, 1, Side::Low) == (Box2{{0, 4}, {-2, -1}}));
  EXPECT_TRUE(face(box, 0, Side::High, 2) == (Box2{{2, 4}, {-2, 3}}));
  EXPECT_TRUE(ghosts(box, 0, Side::Low, 2) == (Box2{{-2, 0}, {-2, 3}}));
  EXPECT_TRUE(ghosts(box, 1, Side::High) == (Box2{{0, 4}, {3, 4}}));
  EXPECT_TRUE(box != grow(box, 1));
  EXPECT_EQ(rangeOn(box, 1).begin, -2);
  EXPECT_EQ(pointCount(box), 20U);
  EXPECT_EQ(pointCount(grow(gpurt::Box6{{0, 1}, {0, 1}, {0, 1}, {0, 1}, {0, 1}, {0, 2}}, 1)), 243U * 4);
  const auto [i, j] = pointAt(box, 6);
  EXPECT_EQ(i, 2);
  EXPECT_EQ(j, -1);
  EXPECT_TRUE(contains(box, {3, -2}) && !contains(box, {4, -2}) && !contains(box, {0, -3}));
}

TEST(BoxGeometry, KnowsEmptyBoxesAndRefusesNonsense) {
  const Box2 box{{0, 4}, {-2, 3}};
  const Box2 nothing = shrink(box, 3);
  EXPECT_EQ(pointCount(nothing), 0U);
  EXPECT_TRUE(nothing == intersect(box, shift(box, 0, 4)) && contains(box, nothing) &&
              !contains(nothing, box));
  EXPECT_EQ(pointCount(face(nothing, 0, Side::Low)) + pointCount(ghosts(nothing, 1, Side::High)), 0U);
  EXPECT_EQ(pointCount(grow(nothing, 9)), 0U);
  const gpurt::Range huge{0, std::int64_t{1} << 32};
  EXPECT_EQ(pointCount(Box3{huge, huge, {0, 0}}), 0U);
  EXPECT_REFUSED(pointCount(Box2{huge, huge}), "overflows");
  EXPECT_REFUSED(grow(box, 2, 1), "the axis is 2");
  EXPECT_REFUSED(shift(box, 0, INT64_MAX), "would overflow");
  EXPECT_REFUSED(face(box, 7, gpurt::Side::Low), "face failed");
  EXPECT_REFUSED(ghosts(box, 7, gpurt::Side::Low), "ghosts failed");
  EXPECT_REFUSED(face(box, 0, Side::Low, 5), "no face of 5 layers");
  EXPECT_REFUSED(pointAt(box, 20), "no point number 20");
}

TEST(Array, HoldsItsElementsWithTheFirstIndexFastest) {
  Array<int, 2> array(Box2{{-1, 2}, {5, 7}}, "pressure");
  EXPECT_EQ(array.size(), 6U);
  EXPECT_EQ(array.label(), "pressure");
  array.upload(countingFrom(0, 6));
  Array<int, 2> mirror = array.mirror();
  EXPECT_EQ(mirror(-1, 5), 0);
  EXPECT_EQ(mirror(1, 5), 2);
  EXPECT_EQ(mirror(0, 6), 4);
  mirror(0, 6) = 40;
  gpurt::copy(array, mirror);
  EXPECT_EQ(array.download(), (Ints{0, 1, 2, 3, 40, 5}));
  EXPECT_REFUSED(array(0, 5), "\"pressure\" is in device memory");
  EXPECT_REFUSED(array.upload(Ints(5)), "has 6 points and the flat array 5");

  const Array<int, 2> moved = std::move(array);
  EXPECT_EQ(moved.download()[4], 40);
  // NOLINTNEXTLINE(bugprone-use-after-move,clang-analyzer-cplusplus.Move): the state that is left is promised
  EXPECT_EQ(array.size(), 0U);
}

TEST(Array, KeepsTheOverlapWhenResizedAndEverythingWhenThatFails) {
  Array<int, 2> array(Box2{{0, 3}, {0, 2}}, "u");
  array.upload(countingFrom(1, 6));
  array.resize(Box2{{1, 4}, {-1, 2}}, -1);
  const Ints expected{-1, -1, -1, 2, 3, -1, 5, 6, -1};
  EXPECT_EQ(array.download(), expected);
  const gpurt::Range huge{0, std::int64_t{1} << 31};
  EXPECT_REFUSED(array.resize(Box2{huge, huge}), "overflows");
  EXPECT_EQ(array.download(), expected);
  array.resize(Box2{{2, 3}, {0, 2}});
  EXPECT_EQ(array.download(), (Ints{3, 6}));
  array.resize(Box2{{0, 0}, {0, 2}});
  gpurt::fill(array, 1);
  EXPECT_EQ(array.mirror().download(), Ints());
  array.resize(Box2{{9, 10}, {0, 1}}, 7);
  EXPECT_EQ(array.download(), Ints{7});
  EXPECT_REFUSED(array.part(Box2{{0, 1}, {0, 1}}),
                 "{{0, 1}, {0, 1}} is not inside {{9, 10}, {0, 1}}, the box of the array \"u\"");
}

TEST(View, OfAPartOrASliceKeepsTheIndicesAndCopiesNothing) {
  Array<int, 3> array(Box3{{-1, 3}, {0, 3}, {10, 12}}, gpurt::hostMemoryResource());
  array.upload(countingFrom(0, 24));
  const View<int, 3> part = array.part(Box3{{1, 3}, {1, 3}, {11, 12}});
  EXPECT_EQ(&part(2, 1, 11), &array(2, 1, 11));
  EXPECT_EQ(elementsOf(part), (Ints{18, 19, 22, 23}));
  const View<const int, 2> plane = array.slice(0, 2);
  EXPECT_TRUE(plane.box() == (Box2{{0, 3}, {10, 12}}));
  EXPECT_EQ(&plane(1, 11), &array(2, 1, 11));
  EXPECT_EQ(elementsOf(plane.slice(0, 2)), (Ints{11, 23}));
  EXPECT_EQ(array.part(Box3{{50, 50}, {0, 9}, {0, 9}}).size(), 0U);
  EXPECT_REFUSED(array.slice(2, 12), "index 12 is not on axis 2");
  EXPECT_REFUSED(array.slice(3, 0), "the axis is 3");
}

// As much of std::mdspan as a View asks for.
struct EveryOtherColumn {
  static constexpr std::size_t rank() { return 2; }
  int* data_handle() const { return values; }
  static std::size_t extent(std::size_t /*axis*/) { return 2; }
  static std::size_t stride(std::size_t axis) { return axis == 0 ? 4 : 2; }
  int* values;
};

TEST(View, WrapsTheApplicationsArrayInAnyOrder) {
  int rows[2][4] = {{0, 1, 2, 3}, {4, 5, 6, 7}};
  const View inC(&rows[0][0], Box2{{0, 2}, {1, 5}}, gpurt::Layout::LastFastest);
  EXPECT_EQ(&inC(1, 3), &rows[1][2]);
  EXPECT_EQ(elementsOf(inC), (Ints{0, 4, 1, 5, 2, 6, 3, 7}));
  EXPECT_EQ(elementsOf(View<int, 1>(&rows[0][3], Box1{{5, 8}}, {-1})), (Ints{3, 2, 1}));
  EXPECT_EQ(elementsOf(View<const int, 2>(EveryOtherColumn{rows[0]})), (Ints{0, 4, 2, 6}));
  const std::int64_t far = INT64_MAX - 8;
  EXPECT_EQ((View<int, 2>(rows[0], Box2{{-far, -far + 4}, {far, far + 2}})(-far + 1, far + 1)), 5);
}

TEST(Buffer, IsFilledResizedAndCopiedInParts) {
  const gpurt::Stream stream;
  gpurt::Buffer<int> buffer(4, "counts");
  buffer.fill(7, stream);
  const Ints two{1, 2};
  buffer.uploadPart(1, two.data(), 2);
  buffer.resize(6, 9);
  EXPECT_EQ(buffer.download(), (Ints{7, 1, 2, 7, 9, 9}));
  EXPECT_STREQ(buffer.label(), "counts");
  buffer.copyPart(4, buffer, 1, 2, stream);
  Ints last(3);
  buffer.downloadPart(3, last.data(), 3);
  EXPECT_EQ(last, (Ints{7, 1, 2}));

  EXPECT_REFUSED(buffer.copyPart(1, buffer, 0, 2), "overlap");
  EXPECT_REFUSED(buffer.uploadPart(5, two.data(), 2),
                 "run past the end of the buffer \"counts\", which has 6");
  EXPECT_REFUSED(buffer.downloadPart(SIZE_MAX, last.data(), 2), "run past the end");
  EXPECT_REFUSED(buffer.resize(SIZE_MAX / 2), "allocate");
  buffer.uploadPart(6, nullptr, 0);
  buffer.resize(2);
  EXPECT_EQ(buffer.download(), (Ints{7, 1}));
}

}  // namespace
