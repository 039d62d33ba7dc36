// Kernels in C++ that were compiled ahead of time.
#include <gpurt/array.hpp>

#include "kernels.hpp"

namespace {

test::Kernel find(const char* name) {
  gpurt_kernel* kernel = nullptr;
  GPURT_CHECK(gpurt_kernel_find(&kernel, name));
  return {kernel, gpurt_kernel_destroy};
}

// The test's environment names no compiler that works.
TEST(Ahead, KernelsOfEveryKindNeedNoCompiler) {
  const std::int64_t begin[] = {0, 0}, end[] = {300, 4};
  gpurt::Array<double, 2> u(gpurt::Box2{{0, 300}, {0, 4}});
  gpurt::Buffer<double> sums(4);
  const auto view = static_cast<gpurt_view>(u.view());
  const gpurt_arg args[] = {gpurt_arg_view(&view), gpurt_arg_ptr_f64(sums.data())};
  ASSERT_OK(gpurt_kernel_launch_box(find("fillGrid").get(), 2, begin, end, args, 1, nullptr));
  EXPECT_EQ(u.download()[302], 22);

  const gpurt_reduction largest = GPURT_REDUCE_MAX;
  double peak = 0;
  ASSERT_OK(gpurt_kernel_reduce_box(find("entry").get(), 2, begin, end, args, 1, &largest, 1, &peak,
                                    GPURT_TYPE_F64, nullptr));
  EXPECT_EQ(peak, 2994);

  gpurt::fill(u.part(gpurt::Box2{{1, 300}, {0, 4}}), 0.5);
  for (const unsigned size : {0U, 8U}) {
    sums.upload(std::vector<double>(4));
    ASSERT_OK(gpurt_kernel_launch_teams(find("sumRow").get(), 4, size, 0, args, 2, nullptr));
    EXPECT_EQ(sums.download(), (std::vector<double>{150.5, 151.5, 152.5, 153.5}));
  }
}

TEST(Ahead, EachFileKeepsItsOwnInlineFunctions) {
  gpurt::Buffer<float> x(std::vector<float>{4, 9});
  const gpurt_arg argument = gpurt_arg_ptr_f32(x.data());
  ASSERT_OK(gpurt_kernel_launch(find("rootOf<float>").get(), 2, &argument, 1, nullptr));
  EXPECT_EQ(x.download(), (std::vector<float>{22, 23}));
}

TEST(Ahead, KernelsOutliveATrimOfTheCache) {
  gpurt::Buffer<float> x(std::vector<float>{256});
  const gpurt_arg argument = gpurt_arg_ptr_f32(x.data());
  for (int round = 0; round < 2; ++round) {
    ASSERT_OK(gpurt_mem_cache_trim());
    ASSERT_OK(gpurt_kernel_launch(find("rootOf<float>").get(), 1, &argument, 1, nullptr));
  }
  EXPECT_EQ(x.download()[0], 26);
}

TEST(Ahead, MistakesAreNamed) {
  gpurt_kernel* kernel = nullptr;
  EXPECT_INVALID(gpurt_kernel_find(&kernel, "FILLGRID"),
                 "The kernels are: fillGrid, entry, sumRow, rootOf<float>");
  EXPECT_INVALID(gpurt_kernel_find(&kernel, "gpurtMoveLine"), "no kernel");
  EXPECT_INVALID(gpurt_kernel_find(&kernel, nullptr), "`name` is null");
  const gpurt_arg argument = gpurt_arg_f32(1);
  EXPECT_INVALID(gpurt_kernel_launch(find("rootOf<float>").get(), 1, &argument, 1, nullptr), "takes float*");
}

TEST(AheadDeathTest, CheckedModeChecksViews) {
  if (gpurt_abi_checked() == 0) GTEST_SKIP() << "is about checked mode";
  NEEDS_HOST_BACKEND();
  gpurt::Array<double, 2> u(gpurt::Box2{{0, 3}, {0, 4}}, "u");
  const auto view = static_cast<gpurt_view>(u.view());
  const gpurt_arg argument = gpurt_arg_view(&view);
  const std::int64_t begin[] = {3, 0}, end[] = {4, 1};
  EXPECT_DEATH(gpurt_kernel_launch_box(find("fillGrid").get(), 2, begin, end, &argument, 1, nullptr),
               "index \\(3, 0\\) is outside the array \"u\".*fillGrid");
}

}  // namespace
