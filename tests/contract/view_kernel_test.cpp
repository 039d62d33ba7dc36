// Run-time kernels on views and boxes.
#include <algorithm>
#include <cmath>
#include <gpurt/array.hpp>

#include "kernels.hpp"

namespace {

using test::compile;
using test::Kernel;

constexpr const char* Source = R"(
#include <gpurt/array.hpp>
using gpurt::View;
GPURT_KERNEL void transpose(int i, int j, View<const float, 2> in, View<float, 2> out) { out(j, i) = in.slice(0, i)(j); }
GPURT_KERNEL void mark(int i, int j, int k, int l, int m, View<int, 5> out) {
  out(i, j, k, l, m) += i + 10 * j + 100 * k + 1000 * l + 10000 * m;
}
GPURT_KERNEL void digits(int i, int j, int k, int l, int m, int n, int o, View<int, 7> out) {
  out(i, j, k, l, m, n, o) += i + 10 * j + 100 * k + 1000 * l + 10000 * m + 100000 * n + 1000000 * o;
}
GPURT_KERNEL double element(int i, int j, int k, View<const double, 3> u) { return u(i, j, k); }
GPURT_KERNEL gpurt::Values<double, double, double> survey(int i, int j, int k, View<const double, 3> u) {
  return {u(i, j, k), u(i, j, k), -u(i, j, k)};
}
GPURT_KERNEL gpurt::Values<double, int> mixed(int i) { return {1.0, i}; }
)";

template <class T, int Rank>
gpurt_view inC(const gpurt::View<T, Rank>& view) {
  return static_cast<gpurt_view>(view);
}

TEST(KernelViews, MeanTheSameAsInTheProgram) {
  const gpurt::Box2 box{{-2, 35}, {7, 12}};
  gpurt::Array<float, 2> in(grow(box, 1)), out(gpurt::Box2{box.j, box.i});
  in.upload(test::randomValues<float>(in.size()));
  const gpurt_view views[] = {inC(in.part(box)), inC(out.view())};
  const gpurt_arg args[] = {gpurt_arg_view(&views[0]), gpurt_arg_view(&views[1])};
  ASSERT_OK(gpurt_kernel_launch_box(compile(Source, "transpose").get(), 2, views[0].begin, views[0].end, args,
                                    2, nullptr));
  const gpurt::Array<float, 2> before = in.mirror(), after = out.mirror();
  for (std::size_t number = 0; number < pointCount(box); ++number) {
    const auto at = pointAt(box, number);
    ASSERT_EQ(after(at[1], at[0]), before(at[0], at[1]));
  }
}

TEST(KernelViews, HaveBoundsWhoseOffsetsWouldOverflow) {
  const std::int64_t far = INT64_MAX - 8;
  gpurt::Array<int, 2> out(gpurt::Box2{{-far, -far + 3}, {far, far + 2}});
  const gpurt_view view = inC(out.view());
  const gpurt_arg arg = gpurt_arg_view(&view);
  const Kernel kernel = compile(R"(
    GPURT_KERNEL void count(int64_t i, int64_t j, gpurt::View<int, 2> out) {
      out(i, j) = int(i - out.begin(0));
      out.slice(0, i)(j) += 10 * int(j - out.begin(1));
    })",
                                "count");
  ASSERT_OK(gpurt_kernel_launch_box(kernel.get(), 2, view.begin, view.end, &arg, 1, nullptr));
  EXPECT_EQ(out.download(), (std::vector<int>{0, 1, 2, 10, 11, 12}));
}

TEST(KernelViews, OfAnotherRankOrTypeAreRefusedByName) {
  const Kernel kernel = compile(Source, "transpose");
  gpurt::Array<float, 2> floats(gpurt::Box2{{0, 2}, {0, 2}});
  gpurt::Array<double, 2> doubles(floats.box(), "density");
  const gpurt_view good = inC(floats.view());
  const auto launchWith = [&](gpurt_arg second) {
    const gpurt_arg args[] = {gpurt_arg_view(&good), second};
    return gpurt_kernel_launch_box(kernel.get(), 2, good.begin, good.end, args, 2, nullptr);
  };
  gpurt_view bad = inC(doubles.view());
  EXPECT_INVALID(launchWith(gpurt_arg_view(&bad)),
                 "argument 2 of transpose (not counting indices) is \"density\", a view of double with rank "
                 "2, but the function takes a view of float with rank 2");
  bad = inC(floats.slice(0, 0));
  EXPECT_INVALID(launchWith(gpurt_arg_view(&bad)), "is a view of float with rank 1");
  bad = inC(gpurt::View<float, 2>(floats.data(), grow(floats.box(), 1)));
  EXPECT_INVALID(launchWith(gpurt_arg_view(&bad)), "reaches outside");
  gpurt::Array<float, 2> onHost = floats.mirror();
  bad = inC(onHost.view());
  EXPECT_INVALID(launchWith(gpurt_arg_view(&bad)), "pass live device, managed or mapped memory");
  EXPECT_INVALID(launchWith(gpurt_arg_ptr_f32(floats.data())), "pass gpurt_arg_view(&view)");
  EXPECT_INVALID(launchWith(gpurt_arg_view(nullptr)), "is not valid");
}

// A source with a variable is compiled once for all its uses, with entry points that serve every rank.
const std::string Sources[] = {Source, std::string(Source) + "int calls;"};

template <int Rank>
void expectMarkedTimes(const gpurt::Array<int, Rank>& out, int times) {
  const std::vector<int> marks = out.download();
  for (std::size_t number = 0; number < marks.size(); ++number) {
    const auto at = pointAt(out.box(), number);
    std::int64_t mark = 0;
    for (int axis = Rank; axis-- != 0;) mark = 10 * mark + at[axis];
    ASSERT_EQ(marks[number], times * mark);
  }
}

TEST(KernelBoxes, HaveUpToSevenIndices) {
  for (const std::string& source : Sources) {
    const Kernel kernel = compile(source.c_str(), "mark");
    gpurt::Array<int, 5> out(gpurt::Box5{{-1, 4}, {0, 3}, {2, 9}, {-3, -1}, {-2, -1}});
    out.fill(0);
    const gpurt_view view = inC(out.view());
    const gpurt_arg args[] = {gpurt_arg_i32(-2), gpurt_arg_view(&view)};
    ASSERT_OK(gpurt_kernel_launch_box(kernel.get(), 5, view.begin, view.end, args + 1, 1, nullptr));
    ASSERT_OK(gpurt_kernel_launch_box(kernel.get(), 4, view.begin, view.end, args, 2, nullptr));
    expectMarkedTimes(out, 2);

    gpurt::Array<int, 7> deep(gpurt::Box7{{-1, 2}, {0, 2}, {2, 4}, {-3, -1}, {1, 3}, {4, 7}, {-2, 0}});
    deep.fill(0);
    const gpurt_view deepView = inC(deep.view());
    const gpurt_arg deepArg = gpurt_arg_view(&deepView);
    ASSERT_OK(gpurt_kernel_launch_box(compile(source.c_str(), "digits").get(), 7, deepView.begin,
                                      deepView.end, &deepArg, 1, nullptr));
    expectMarkedTimes(deep, 1);
  }
}

// Large enough for a GPU's threads to take columns, in larger blocks.
TEST(KernelBoxes, OfManyShortRowsVisitEachPointOnce) {
  gpurt::Array<int, 5> out(gpurt::Box5{{-1, 36}, {0, 35}, {2, 33}, {0, 5}, {-7, 0}});
  out.fill(0);
  const gpurt_view view = inC(out.view());
  const gpurt_arg arg = gpurt_arg_view(&view);
  ASSERT_OK(
      gpurt_kernel_launch_box(compile(Source, "mark").get(), 5, view.begin, view.end, &arg, 1, nullptr));
  expectMarkedTimes(out, 1);
}

const std::vector<gpurt_reduction> SumMaxMin{GPURT_REDUCE_SUM, GPURT_REDUCE_MAX, GPURT_REDUCE_MIN};

// Random values on a box with ghosts.
struct Field {
  explicit Field(const gpurt::Box3& interior = {{-3, 34}, {1, 90}, {0, 131}})
      : u(grow(interior, 1)), view(inC(u.part(interior))), values(pointCount(interior)) {
    u.upload(test::randomValues<double>(u.size()));
    gpurt::copy(values, u.part(interior));
  }

  // With a stream, into device memory.
  gpurt_error reduce(const Kernel& kernel, const std::vector<gpurt_reduction>& reductions, double* results,
                     gpurt_stream* stream = nullptr) const {
    const gpurt_arg arg = gpurt_arg_view(&view);
    return (stream != nullptr ? gpurt_kernel_reduce_box_into : gpurt_kernel_reduce_box)(
        kernel.get(), 3, view.begin, view.end, &arg, 1, reductions.data(), reductions.size(), results,
        GPURT_TYPE_F64, stream);
  }

  gpurt::Array<double, 3> u;
  gpurt_view view;
  std::vector<double> values;  // in the order of the points
};

TEST(KernelBoxReduction, HasTheBitsOfTheLineForOneValueAndForSeveral) {
  const Field field;
  const gpurt::Stream stream;
  const double sum = test::pairwiseSum(field.values);
  const double greatest = *std::max_element(field.values.begin(), field.values.end());
  for (const std::string& source : Sources) {
    const Kernel element = compile(source.c_str(), "element"), survey = compile(source.c_str(), "survey");
    std::vector<double> results(3);
    ASSERT_OK(field.reduce(element, {GPURT_REDUCE_SUM}, results.data()));
    EXPECT_EQ(results[0], sum);
    ASSERT_OK(field.reduce(survey, std::vector<gpurt_reduction>(3, GPURT_REDUCE_SUM), results.data()));
    EXPECT_EQ(results, (std::vector<double>{sum, sum, -sum}));
    auto onDevice = test::scribbledBuffer<double>(3);
    ASSERT_OK(field.reduce(survey, SumMaxMin, onDevice.data(), stream));
    EXPECT_EQ(onDevice.download(), (std::vector<double>{sum, greatest, -greatest}));

    // The last index as an argument.
    const gpurt_arg args[] = {gpurt_arg_i32(0), gpurt_arg_view(&field.view)};
    ASSERT_OK(gpurt_kernel_reduce_box(element.get(), 2, field.view.begin, field.view.end, args, 2,
                                      SumMaxMin.data(), 1, results.data(), GPURT_TYPE_F64, stream));
    EXPECT_EQ(results[0],
              test::pairwiseSum(std::vector<double>(field.values.begin(), field.values.begin() + 37 * 89)));
  }
}

TEST(KernelBoxReduction, GivesTheIdentitiesForAnEmptyBox) {
  const Field field({{0, 5}, {3, 3}, {0, 5}});
  const gpurt::Stream stream;
  const Kernel survey = compile(Source, "survey");
  const std::vector<double> identities{0, -HUGE_VAL, HUGE_VAL};
  std::vector<double> results(3, 1);
  gpurt::Buffer<double> onDevice(results);
  ASSERT_OK(field.reduce(survey, SumMaxMin, results.data()));
  ASSERT_OK(field.reduce(survey, SumMaxMin, onDevice.data(), stream));
  EXPECT_EQ(results, identities);
  EXPECT_EQ(onDevice.download(), identities);
}

TEST(KernelBoxReduction, RefusesResultsThatDoNotFitAndLeavesThem) {
  const Field field;
  const gpurt::Stream stream;
  const Kernel survey = compile(Source, "survey");
  std::vector<double> results(3, 1);
  gpurt::Buffer<double> tooFew(2), pinned(3, gpurt::pinnedMemoryResource());
  EXPECT_INVALID(field.reduce(survey, {GPURT_REDUCE_SUM}, results.data()),
                 "survey returns 3 values, but the call reduces 1");
  EXPECT_INVALID(field.reduce(survey, {GPURT_REDUCE_SUM, 7, GPURT_REDUCE_SUM}, results.data()),
                 "`reduction` is 7");
  EXPECT_INVALID(field.reduce(survey, SumMaxMin, tooFew.data()), "it must be host memory");
  EXPECT_INVALID(field.reduce(survey, SumMaxMin, tooFew.data(), stream), "run past its end");
  EXPECT_INVALID(field.reduce(survey, SumMaxMin, pinned.data(), stream), "pass live device");
  EXPECT_INVALID(
      gpurt_kernel_reduce_box(compile(Source, "mixed").get(), 1, field.view.begin, field.view.end, nullptr, 0,
                              SumMaxMin.data(), 2, results.data(), GPURT_TYPE_F64, nullptr),
      "of one such type");
  EXPECT_EQ(results, std::vector<double>(3, 1));
}

}  // namespace
