// Copies and fills of strided views, against a loop over their elements.
#include <algorithm>
#include <cstring>
#include <gpurt/array.hpp>
#include <numeric>
#include <set>

#include "support.hpp"

namespace {

using Bytes = std::vector<unsigned char>;

// A view before it has memory. Its data is `first` elements into its array.
struct Shape {
  // Of each element, with the first index fastest.
  std::vector<std::int64_t> offsets() const {
    std::vector<std::int64_t> all{first};
    for (int axis = 0; axis < view.rank; ++axis) {
      const std::size_t inner = all.size();
      for (std::int64_t step = 1; step < view.end[axis] - view.begin[axis]; ++step) {
        for (std::size_t each = 0; each < inner; ++each) all.push_back(all[each] + step * view.stride[axis]);
      }
    }
    return all;
  }

  gpurt_view in(unsigned char* array) const {
    gpurt_view placed = view;
    placed.data = array + first * static_cast<std::int64_t>(view.element_bytes);
    return placed;
  }

  gpurt_view view;
  std::int64_t first;
  std::size_t arrayBytes;
};

class Shapes {
 public:
  explicit Shapes(unsigned seed) : random_(seed) {}

  std::int64_t below(std::int64_t count) {
    return static_cast<std::int64_t>(random_() % static_cast<std::uint64_t>(count));
  }

  std::vector<std::int64_t> sizes() {
    std::vector<std::int64_t> each(static_cast<std::size_t>(1 + below(7)));
    for (std::int64_t& size : each) size = 1 + below(each.size() == 1 ? 3000 : each.size() <= 3 ? 24 : 3);
    return each;
  }

  // Some are plain. Others have their axes in any order, with gaps, steps, and running backwards.
  Shape nested(const std::vector<std::int64_t>& sizes, std::size_t elementBytes) {
    Shape shape{{nullptr, GPURT_TYPE_STRUCT, static_cast<int>(sizes.size()), elementBytes, {}, {}, {}}, 0, 0};
    std::vector<std::size_t> order(sizes.size());
    std::iota(order.begin(), order.end(), 0);
    const std::int64_t oddness = below(4);
    if (oddness == 3) std::shuffle(order.begin(), order.end(), random_);
    std::int64_t step = oddness >= 2 ? 1 + below(2) : 1;
    for (const std::size_t axis : order) {
      const bool backwards = oddness >= 2 && below(3) == 0;
      shape.view.begin[axis] = below(9) - 4;
      shape.view.end[axis] = shape.view.begin[axis] + sizes[axis];
      shape.view.stride[axis] = backwards ? -step : step;
      shape.first += backwards ? (sizes[axis] - 1) * step : 0;
      step *= sizes[axis] + (oddness >= 1 ? below(2) : 0);
    }
    shape.arrayBytes = static_cast<std::size_t>(step) * elementBytes;
    return shape;
  }

 private:
  std::mt19937_64 random_;
};

gpurt::MemoryResource& resourceNumber(std::int64_t number) {
  gpurt::MemoryResource* const all[] = {&gpurt::deviceMemoryResource(), &gpurt::hostMemoryResource(),
                                        &gpurt::pinnedMemoryResource(), &gpurt::managedMemoryResource(),
                                        &gpurt::deviceMemoryResource()};
  return *all[number];
}

TEST(ViewCopy, MovesExactlyItsElementsBetweenAnyLayoutsAndKindsOfMemory) {
  const gpurt::Stream stream;
  for (unsigned seed = 0; seed < 400; ++seed) {
    Shapes shapes(seed);
    const std::size_t widths[] = {1, 2, 3, 4, 8, 8, 12, 16, 40};
    const std::size_t width = widths[shapes.below(9)];
    const std::vector<std::int64_t> sizes = shapes.sizes();
    const Shape to = shapes.nested(sizes, width);
    const Shape from = shapes.nested(sizes, width);
    Bytes expected = test::randomValues<unsigned char>(to.arrayBytes, seed);
    const Bytes values = test::randomValues<unsigned char>(from.arrayBytes, ~seed);
    gpurt::Buffer<unsigned char> target(expected, resourceNumber(shapes.below(5)));
    gpurt::Buffer<unsigned char> source(values, resourceNumber(shapes.below(5)));
    gpurt_stream* const queue = shapes.below(2) == 0 ? nullptr : static_cast<gpurt_stream*>(stream);
    const gpurt_view targetView = to.in(target.data());
    const gpurt_view sourceView = from.in(source.data());

    const bool fills = seed % 4 == 3;
    const Bytes value = seed % 8 == 3 ? Bytes(width, 9) : test::randomValues<unsigned char>(width, 5);
    ASSERT_OK(fills ? gpurt_view_fill(&targetView, value.data(), queue)
                    : gpurt_view_copy(&targetView, &sourceView, queue))
        << seed;
    const std::vector<std::int64_t> written = to.offsets();
    const std::vector<std::int64_t> read = from.offsets();
    for (std::size_t each = 0; each < written.size(); ++each) {
      std::memcpy(&expected[static_cast<std::size_t>(written[each]) * width],
                  fills ? value.data() : &values[static_cast<std::size_t>(read[each]) * width], width);
    }
    ASSERT_TRUE(test::sameBits(target.download(), expected)) << seed;
  }
}

TEST(ViewCopy, IsRefusedExactlyWhenAnElementIsSharedAndThenChangesNothing) {
  int refusals = 0;
  for (unsigned seed = 0; seed < 3000; ++seed) {
    Shapes shapes(seed);
    Shape sides[2] = {};
    const int rank = 1 + static_cast<int>(shapes.below(3));
    const std::int64_t sizes[] = {1 + shapes.below(4), 1 + shapes.below(3), 1 + shapes.below(3)};
    for (Shape& side : sides) {
      side = {{nullptr, GPURT_TYPE_U8, rank, 1, {}, {sizes[0], sizes[1], sizes[2]}, {}},
              110 + shapes.below(20),
              0};
      for (int axis = 0; axis < rank; ++axis) side.view.stride[axis] = shapes.below(31) - 15;
    }
    const std::vector<std::int64_t> written = sides[0].offsets();
    const std::vector<std::int64_t> read = sides[1].offsets();
    const std::set<std::int64_t> distinct(written.begin(), written.end());
    const bool overlaps =
        distinct.size() != written.size() ||
        std::any_of(read.begin(), read.end(), [&](std::int64_t at) { return distinct.count(at) != 0; });

    Bytes array(256);
    std::iota(array.begin(), array.end(), 0);
    Bytes expected = array;
    for (std::size_t each = 0; each < written.size() && !overlaps; ++each)
      expected[static_cast<std::size_t>(written[each])] = static_cast<unsigned char>(read[each]);
    const gpurt_view to = sides[0].in(array.data());
    const gpurt_view from = sides[1].in(array.data());
    const gpurt_error error = gpurt_view_copy(&to, &from, nullptr);
    ASSERT_TRUE(overlaps ? test::isInvalid(error, "overlap") : test::succeeds(error)) << seed;
    ASSERT_EQ(array, expected) << seed;
    refusals += overlaps ? 1 : 0;
  }
  EXPECT_GT(refusals, 500);
  EXPECT_LT(refusals, 2500);
}

TEST(ViewCopy, FillsTheGhostsOfAPeriodicGridFromItsOwnFaces) {
  const gpurt::Box3 interior{{0, 40}, {0, 50}, {0, 30}};
  gpurt::Array<double, 3> u(grow(interior, 2));
  u.upload(test::randomValues<double>(u.size()));
  const gpurt::Array<double, 3> before = u.mirror();
  const gpurt::Stream stream;
  for (int axis = 0; axis < 3; ++axis) {
    const gpurt::Box3 across = shrink(u.box(), axis, 2);
    gpurt::copy(u.part(ghosts(across, axis, gpurt::Side::Low, 2)),
                u.part(face(across, axis, gpurt::Side::High, 2)), stream);
    gpurt::copy(u.part(ghosts(across, axis, gpurt::Side::High, 2)),
                u.part(face(across, axis, gpurt::Side::Low, 2)), stream);
  }
  const gpurt::Array<double, 3> host = u.mirror();
  for (std::size_t number = 0; number < host.size(); ++number) {
    const auto at = pointAt(host.box(), number);
    ASSERT_EQ(host(at[0], at[1], at[2]), before((at[0] + 40) % 40, (at[1] + 50) % 50, (at[2] + 30) % 30))
        << number;
  }
}

TEST(ViewCopy, NamesWhatDoesNotMatch) {
  gpurt::Array<int, 2> wide(gpurt::Box2{{0, 3}, {0, 2}}, "wide");
  const gpurt::Array<int, 2> tall(gpurt::Box2{{0, 2}, {0, 3}}, "tall");
  wide.fill(1);
  EXPECT_REFUSED(gpurt::copy(wide, tall),
                 "the target (\"wide\") has 3 x 2 elements and the source (\"tall\") has 2 x 3");
  EXPECT_REFUSED(gpurt::copy(wide, wide), "overlap; copy through another array");
  EXPECT_REFUSED(gpurt::fill(gpurt::View<int, 2>(wide.data(), grow(wide.box(), 1)), 2), "reaches outside");
  EXPECT_REFUSED(gpurt::fill(gpurt::View<int, 2>(nullptr, wide.box()), 2), "its data is null");
  EXPECT_REFUSED(gpurt::fill(gpurt::View<int, 2>(wide.data(), wide.box(), {1, INT64_MAX}), 2), "overflows");

  const auto ints = static_cast<gpurt_view>(wide.view());
  gpurt_view other = ints;
  other.type = GPURT_TYPE_F32;
  EXPECT_INVALID(gpurt_view_copy(&ints, &other, nullptr),
                 "is int32_t, and one of the source (\"wide\") is float");
  other = {};
  EXPECT_INVALID(gpurt_view_copy(&ints, &other, nullptr), "the source is not valid");
  EXPECT_INVALID(gpurt_view_copy(nullptr, &ints, nullptr), "the target is null");
  EXPECT_INVALID(gpurt_view_fill(&ints, nullptr, nullptr), "`value` is null");
  EXPECT_EQ(wide.download(), std::vector<int>(6, 1));
}

TEST(ViewInC, IsAllocatedCutAndWrapped) {
  const std::int64_t begin[] = {-1, 1}, end[] = {3, 4}, innerBegin[] = {0, 2}, innerEnd[] = {2, 4};
  gpurt_view whole, part, host;
  ASSERT_OK(gpurt_view_alloc(&whole, GPURT_TYPE_I32, 2, begin, end, "grid"));
  int values[12];
  std::iota(values, values + 12, 0);
  ASSERT_OK(gpurt_view_wrap(&host, values, GPURT_TYPE_I32, 2, begin, end, nullptr));
  ASSERT_OK(gpurt_view_copy(&whole, &host, nullptr));
  ASSERT_OK(gpurt_view_part(&part, &whole, innerBegin, innerEnd));
  ASSERT_OK(gpurt_view_slice(&part, &part, 0, 1));
  const std::int64_t backwards = -1;
  ASSERT_OK(gpurt_view_wrap(&host, values + 1, GPURT_TYPE_I32, 1, innerBegin, innerEnd, &backwards));
  ASSERT_OK(gpurt_view_copy(&host, &part, nullptr));
  EXPECT_EQ(part.begin[0], 2);
  EXPECT_EQ(values[1], 6);
  EXPECT_EQ(values[0], 10);

  EXPECT_INVALID(gpurt_view_slice(&host, &part, 0, 2), "has one index");
  EXPECT_INVALID(gpurt_view_slice(&part, &whole, 1, 0), "on axis 1 of `whole` (\"grid\")");
  EXPECT_EQ(part.data, nullptr);
  const std::int64_t tooFar[] = {4, 4}, huge[] = {INT64_MAX, 9};
  EXPECT_INVALID(gpurt_view_part(&part, &whole, begin, tooFar), "on axis 0 the part is {-1, 4}");
  EXPECT_INVALID(gpurt_view_alloc(&part, GPURT_TYPE_F64, 2, begin, huge, nullptr), "overflows");
  EXPECT_INVALID(gpurt_view_alloc(&part, GPURT_TYPE_STRUCT, 2, begin, end, nullptr), "has no size");
  EXPECT_INVALID(gpurt_view_alloc(&part, GPURT_TYPE_F64, 8, begin, end, nullptr), "`rank` is 8");
  EXPECT_OK(gpurt_view_alloc(&part, GPURT_TYPE_F64, 2, end, begin, "empty"));
  EXPECT_OK(gpurt_view_copy(&part, &part, nullptr));
  EXPECT_OK(gpurt_mem_free(whole.data));
}

}  // namespace
