// Kernels compiled at run time.
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <complex>
#include <fstream>

#include "../../src/arrays/move_kernels.hpp"
#include "kernels.hpp"
#include "targets.hpp"

namespace {

using test::compile;
using test::Kernel;

gpurt_error launch(const Kernel& kernel, std::size_t n, const std::vector<gpurt_arg>& args,
                   gpurt_stream* stream = nullptr) {
  return gpurt_kernel_launch(kernel.get(), n, args.data(), args.size(), stream);
}

constexpr const char* Axpy =
    "GPURT_KERNEL void axpy(size_t i, double a, const double* x, double* y) { y[i] += a * x[i]; }";

// Uses everything that a kernel's source is promised.
constexpr const char* Everything = R"(
#include <float.h>
#include <math.h>
#include <stdint.h>
#define count 1
#ifndef GPURT_HOST_DEVICE
#define GPURT_HOST_DEVICE
#endif
static_assert(INT32_MAX + 1L == -long(INT32_MIN) && UINT64_MAX == 2UL * INT64_MAX + 1 && UINT32_MAX + 1 == 0, "");
static_assert(1 + DBL_EPSILON > 1 && FLT_MAX * FLT_MIN > 3 && DBL_MAX * DBL_MIN > 3 && M_E > FLT_EPSILON, "");
struct Pair { float scale; int8_t offset; };
static double helper(double x) { return sqrt(x) + fabs(-1.0) + exp(0.0) + pow(2.0, 2.0) + sin(0.0) + max(1, 2); }
template <class T> T twice(T x) { return x + x; }
GPURT_KERNEL void everything(int i, Pair pair, gpurt::Complex<double> z, uint16_t small, bool flag, uint64_t large,
                             double* __restrict__ out, uint64_t* counter) {
  gpurt::atomicAdd(counter, large);
  gpurt::atomicMax(out + 3, double(i));
  if (i != 0 || !flag) return;
  out[0] = helper(9) + FROM_OPTIONS;
  out[1] = twice(pair.scale) + pair.offset + small + int64_t(0) + (INFINITY > M_PI ? 0 : 1);
  gpurt::Complex<double> w = 4.0 * z * z;
  w /= gpurt::Complex<double>{0, 2};
  w += -conj(z);
  out[2] = w.re / 2 + w.im / 13 + abs(log(pow(z, 0)));
})";

constexpr const char* Product =
    "GPURT_KERNEL T product(size_t i, const T* a, const T* b) { return a[i] * b[i]; }";

TEST(Kernel, RunsOnEachIndexWithOrWithoutAStream) {
  const gpurt::Stream stream;
  for (const std::size_t n : {0U, 1U, 1000U, 2000003U}) {
    const gpurt::Buffer<double> x(std::vector<double>(n, 2));
    gpurt::Buffer<double> y(std::vector<double>(n, 1));
    const std::vector args{gpurt_arg_f64(3), gpurt_arg_ptr_f64(x.data()), gpurt_arg_ptr(y.data())};
    ASSERT_OK(launch(compile(Axpy, "axpy"), n, args, stream));
    ASSERT_OK(launch(compile(Axpy, "axpy"), n, args));
    EXPECT_TRUE(test::sameBits(y.download(), std::vector<double>(n, 13)));
  }
}

TEST(Kernel, TakesEveryKindOfArgumentAndHasHelpersMathsAndAtomics) {
  const struct {
    float scale;
    std::int8_t offset;
  } pair{1.5F, -4};
  const std::complex<double> z(2, 3);
  const std::uint16_t small = 60000;
  const bool flag = true;
  gpurt::Buffer<double> out(std::vector<double>(4));
  gpurt::Buffer<std::uint64_t> counter(std::vector<std::uint64_t>{0});
  const Kernel kernel = compile(Everything, "everything", " -DFROM_OPTIONS=100 ");
  const std::vector args{gpurt_arg_struct(&pair, sizeof pair),
                         gpurt_arg_value(&z, GPURT_TYPE_C64),
                         gpurt_arg_value(&small, GPURT_TYPE_U16),
                         gpurt_arg_value(&flag, GPURT_TYPE_BOOL),
                         gpurt_arg_u64(std::uint64_t{1} << 40),
                         gpurt_arg_ptr_f64(out.data()),
                         gpurt_arg_ptr_typed(counter.data(), GPURT_TYPE_U64)};
  ASSERT_OK(launch(kernel, 1000, args));
  EXPECT_EQ(out.download(), (std::vector<double>{111, 59999, 12, 999}));
  EXPECT_EQ(counter.download()[0], std::uint64_t{1000} << 40);
  EXPECT_INVALID(launch(kernel, (std::size_t{1} << 31) + 1, args), "index 1 of everything is int32_t");
}

TEST(Kernel, HasComplexFunctionsThatGiveWayToItsOwn) {
  const Kernel kernel = compile(R"(
    using Z = gpurt::Complex<double>;
    template <class T> T norm(gpurt::Complex<T>) { return 100; }
    template <class T> gpurt::Complex<T> operator-(gpurt::Complex<T>, T) { return {200, 0}; }
    static Z operator+(double, Z) { return {300, 0}; }
    static bool operator==(Z, Z) { return true; }
    static Z exp(Z) { return {400, 0}; }
    GPURT_KERNEL void use(int, double* out) {
      const Z pair[] = {3, 4, -4, 0};
      const Z z = pair[0];
      *out++ = norm(z) + (z - 1.0).re + (1.0 + z).re + exp(z).re + (z == -z);
      *out++ = abs(z) + sqrt(pair[1]).im + (z + 1).re + pow(z, 2).im + gpurt::polar(2, exp(0.0) - 1).re;
    })",
                                "use");
  gpurt::Buffer<double> out(2);
  ASSERT_OK(launch(kernel, 1, {gpurt_arg_ptr(out.data())}));
  EXPECT_EQ(out.download(), (std::vector<double>{1001, 37}));
}

TEST(Kernel, RefusesWrongArgumentsByNumberAndChangesNothing) {
  const Kernel kernel = compile(Axpy, "axpy");
  gpurt::Buffer<double> y(std::vector<double>{1});
  const gpurt::Buffer<float> floats(1);
  const gpurt_arg a = gpurt_arg_f64(1), array = gpurt_arg_ptr_f64(y.data());
  EXPECT_INVALID(launch(kernel, 1, {a, array}), "takes 3 arguments after its index, but 2");
  EXPECT_INVALID(launch(kernel, 1, {gpurt_arg_f32(1), array, array}),
                 "argument 1 of axpy (not counting indices) is float, but");
  EXPECT_INVALID(launch(kernel, 1, {a, gpurt_arg_ptr_f32(floats.data()), array}),
                 "is float*, but the function takes double*");
  EXPECT_INVALID(launch(kernel, 1, {a, array, a}), "argument 3");
  EXPECT_INVALID(launch(kernel, 1, {gpurt_arg_struct(&a, 8), array, array}), "a struct of 8 bytes");
  EXPECT_INVALID(launch(kernel, 1, {gpurt_arg_value(nullptr, GPURT_TYPE_F64), array, array}), "not valid");
  EXPECT_INVALID(launch(kernel, 1, {a, gpurt_arg_ptr_typed(y.data(), 99), array}), "not valid");
  EXPECT_INVALID(
      launch(kernel, 1,
             {a, gpurt_arg_ptr(gpurt::Buffer<double>(1, gpurt::pinnedMemoryResource()).data()), array}),
      "pinned");
  EXPECT_INVALID(launch(kernel, SIZE_MAX, {a, array, array}), "negative");
  EXPECT_INVALID(gpurt_kernel_launch(kernel.get(), 1, nullptr, 3, nullptr), "`args` is null");
  gpurt_kernel* destroyed = compile(Axpy, "axpy").release();
  ASSERT_OK(gpurt_kernel_destroy(destroyed));
  EXPECT_INVALID(gpurt_kernel_launch(destroyed, 1, nullptr, 0, nullptr), "not a live kernel");
  EXPECT_INVALID(gpurt_kernel_destroy(destroyed), "not a live kernel");
  EXPECT_EQ(y.download()[0], 1);
}

TEST(Kernel, TakesAPointerToTheEndOfAnArray) {
  const Kernel kernel = compile("GPURT_KERNEL void last(int, int* end) { end[-1] = 7; }", "last");
  for (const std::size_t n : {1000U, 1024U, 1U << 19, 1U << 24}) {
    gpurt::Buffer<int> array(n);
    static_cast<void>(gpurt::Buffer<int>(n));  // its neighbour may be a freed block
    ASSERT_OK(launch(kernel, 1, {gpurt_arg_ptr(array.data() + n)}));
    EXPECT_EQ(array.download().back(), 7);
  }
}

TEST(Kernel, CoversBoxesWithAnyBounds) {
  const Kernel kernel = compile(R"(
    GPURT_KERNEL void count(int64_t i, int64_t j, int64_t k, int64_t nx, int64_t ny, int* visits) {
      gpurt::atomicAdd(visits + ((k + 3) * ny + j + 2) * nx + i + 1, 1);
    })",
                                "count");
  for (const std::vector<std::int64_t>& size :
       {std::vector<std::int64_t>{2, 131072, 3}, {70, 5, 1}, {9, 1, 1}, {3, 1, 600000}}) {
    const auto points = static_cast<std::size_t>(size[0] * size[1] * size[2]);
    const std::int64_t begin[] = {-1, -2, -3}, end[] = {size[0] - 1, size[1] - 2, size[2] - 3};
    gpurt::Buffer<int> visits{std::vector<int>(points)};
    const gpurt_arg args[] = {gpurt_arg_i64(-2), gpurt_arg_i64(-3), gpurt_arg_i64(size[0]),
                              gpurt_arg_i64(size[1]), gpurt_arg_ptr_i32(visits.data())};
    // An axis of one point can be an ordinary argument instead of an index.
    int launches = 0;
    for (std::size_t rank = 3; rank == 3 || (rank > 0 && size[rank] == 1); --rank, ++launches) {
      ASSERT_OK(gpurt_kernel_launch_box(kernel.get(), static_cast<int>(rank), begin, end, args + rank - 1,
                                        6 - rank, nullptr));
    }
    EXPECT_TRUE(test::sameBits(visits.download(), std::vector<int>(points, launches)));
  }
  const std::int64_t low[] = {-1, 0}, high[] = {1, 1};
  const Kernel axpy = compile(Axpy, "axpy");
  EXPECT_INVALID(gpurt_kernel_launch_box(axpy.get(), 1, low, high, nullptr, 0, nullptr),
                 "declare it int64_t");
  EXPECT_INVALID(gpurt_kernel_launch_box(axpy.get(), 2, low, high, nullptr, 0, nullptr),
                 "2 integer parameters");
  EXPECT_INVALID(gpurt_kernel_launch_box(axpy.get(), 4, low, high, nullptr, 0, nullptr), "`rank` is 4");
}

template <class T>
void expectTheDocumentedReductions(const char* options, gpurt_type type) {
  const Kernel kernel = compile(Product, "product", options);
  for (const std::size_t n : {1U, 1000U, 4097U, 3000001U}) {
    auto a = test::randomValues<T>(n, 1);
    const auto b = test::randomValues<T>(n, 2);
    const gpurt::Buffer<T> x(a), y(b);
    const gpurt_arg args[] = {gpurt_arg_ptr_typed(x.data(), type), gpurt_arg_ptr_typed(y.data(), type)};
    for (std::size_t i = 0; i < n; ++i) a[i] *= b[i];
    const T expected[] = {test::pairwiseSum(a), *std::min_element(a.begin(), a.end()),
                          *std::max_element(a.begin(), a.end())};
    for (const gpurt_reduction reduction : {GPURT_REDUCE_SUM, GPURT_REDUCE_MIN, GPURT_REDUCE_MAX}) {
      T result = 0;
      ASSERT_OK(gpurt_kernel_reduce(kernel.get(), n, args, 2, reduction, &result, type, nullptr));
      EXPECT_EQ(result, expected[reduction]) << n;
    }
  }
}

TEST(Kernel, ReducesWithTheSameBitsAsCpp) {
  expectTheDocumentedReductions<float>("-DT=float", GPURT_TYPE_F32);
  expectTheDocumentedReductions<double>("-DT=double", GPURT_TYPE_F64);
  expectTheDocumentedReductions<std::uint64_t>("-DT=uint64_t", GPURT_TYPE_U64);
}

TEST(Kernel, ReductionsCheckTheirResultAndGiveTheIdentityForNothing) {
  const Kernel kernel = compile(Product, "product", "-DT=float");
  const gpurt_arg args[] = {gpurt_arg_f64(0), gpurt_arg_ptr(nullptr), gpurt_arg_ptr(nullptr)};
  float result = 0;
  EXPECT_OK(
      gpurt_kernel_reduce(kernel.get(), 0, args + 1, 2, GPURT_REDUCE_MAX, &result, GPURT_TYPE_F32, nullptr));
  EXPECT_EQ(result, -INFINITY);
  float pair[] = {1, 2};
  EXPECT_INVALID(
      gpurt_kernel_reduce(kernel.get(), 0, args + 1, 2, GPURT_REDUCE_SUM, pair, GPURT_TYPE_F64, nullptr),
      "returns float");
  EXPECT_EQ(pair[0], 1);
  EXPECT_EQ(pair[1], 2);
  EXPECT_INVALID(gpurt_kernel_reduce(kernel.get(), 0, args + 1, 2, 3, &result, GPURT_TYPE_F32, nullptr),
                 "`reduction` is 3");
  EXPECT_EQ(result, 0);
  gpurt::Buffer<float> onDevice(std::vector<float>{1});
  EXPECT_INVALID(gpurt_kernel_reduce(kernel.get(), 0, args + 1, 2, GPURT_REDUCE_SUM, onDevice.data(),
                                     GPURT_TYPE_F32, nullptr),
                 "is device memory");
  EXPECT_EQ(onDevice.download()[0], 1);
  EXPECT_INVALID(
      gpurt_kernel_reduce(compile(Axpy, "axpy").get(), 0, args, 3, 0, &result, GPURT_TYPE_F32, nullptr),
      "cannot be reduced");
}

// NVRTC and hipRTC need no GPU for this.
class KernelCompiler : public testing::TestWithParam<std::string> {
 protected:
  static gpurt_error precompile(const char* source, const char* name, const char* options = nullptr) {
    return gpurt_kernel_precompile(source, name, options, GetParam().c_str());
  }
  void SetUp() override {
    if (precompile(Axpy, "axpy") == GPURT_ERROR_NO_COMPILER) GTEST_SKIP() << gpurt::getErrorDetail();
  }
};

INSTANTIATE_TEST_SUITE_P(Targets, KernelCompiler, testing::ValuesIn(test::allTargets("gfx90a,gfx1030")),
                         [](const auto& target) { return target.param; });

TEST_P(KernelCompiler, TakesAllThatIsPromised) {
  EXPECT_OK(precompile(Everything, "everything", "-DFROM_OPTIONS=100"));
  EXPECT_OK(precompile(Product, "product", "-DT=float"));
  EXPECT_OK(precompile("template <class U> GPURT_KERNEL void zero(int i, U* x) { x[i] = 0; }", "zero<T>",
                       "-DT=float"));
}

TEST_P(KernelCompiler, TakesViewsAndSeveralValuesWithBoundsChecks) {
  EXPECT_OK(precompile(R"(
    GPURT_KERNEL auto survey(int i, int j, int k, int l, gpurt::View<float, 5> u) {
      const gpurt::View<const float, 4> first = u.slice(4, u.begin(4));
      return gpurt::Values{first(i, j, k, l), float(u.size() + u.extent(0)), 1.0f};
    })",
                       "survey", "-DGPURT_CHECK_BOUNDS"));
}

// Without them strided copies would still be right, and slow.
TEST_P(KernelCompiler, TakesTheLibrarysOwnKernels) {
  EXPECT_OK(precompile(gpurt::core::MoveKernels, "gpurtMoveBox"));
}

TEST_P(KernelCompiler, ReportsErrorsAtTheUsersLines) {
  EXPECT_EQ(precompile("\n\nGPURT_KERNEL void broken(size_t i) { oops(i); }", "broken"),
            GPURT_ERROR_COMPILE_FAILED);
  const std::string detail = gpurt::getErrorDetail();
  EXPECT_TRUE(test::contains(detail, GetParam()[0] == 's' ? "broken(3)" : "broken:3:"));
  EXPECT_TRUE(test::contains(detail, "oops"));
  EXPECT_TRUE(test::failsWith(precompile(Axpy, "missing"), GPURT_ERROR_COMPILE_FAILED, "missing"));
  EXPECT_TRUE(test::failsWith(precompile("void f(double x) {}", "f"), GPURT_ERROR_COMPILE_FAILED,
                              "must be an integer, the index"));
}

TEST(KernelCompilers, FindAFunctionThatIsOnlyDeclared) {
  EXPECT_TRUE(test::failsWith(
      gpurt_kernel_precompile("void absent(); void f(int) { absent(); }", "f", nullptr, "host"),
      GPURT_ERROR_COMPILE_FAILED, "absent"));
}

TEST(Kernel, IsNeverStaleWhateverSharesALineWithItsInclude) {
  const std::string header = testing::TempDir() + "gpurt-answer-" + std::to_string(getpid()) + ".h";
  const std::string source =
      "#include \"" + header + "\" // not in <math.h>\nint answer(int) { return Answer; }";
  for (const int written : {1, 2}) {
    std::ofstream(header) << "enum { Answer = " << written << " };\n";
    int result = 0;
    EXPECT_OK(gpurt_kernel_reduce(compile(source.c_str(), "answer").get(), 1, nullptr, 0, GPURT_REDUCE_SUM,
                                  &result, GPURT_TYPE_I32, nullptr));
    EXPECT_EQ(result, written);
  }
  std::remove(header.c_str());
}

TEST(KernelCompilers, RefuseNamesAndTargetsThatMakeNoSense) {
  EXPECT_INVALID(gpurt_kernel_precompile(Axpy, "axpy()", nullptr, "host"), "must name a function");
  EXPECT_INVALID(gpurt_kernel_precompile(Axpy, "axpy", nullptr, "ampere"), "sm_90, gfx90a or host");
  EXPECT_INVALID(gpurt_kernel_precompile(nullptr, "axpy", nullptr, "host"), "`source` is null");
  gpurt_kernel_precompile(Axpy, "axpy", nullptr, "gfx90a");  // its entry must not vouch for the others
  for (const char* target : {"gfx9999", "gfx90a:bogus", "sm_1"})
    EXPECT_NE(gpurt_kernel_precompile(Axpy, "axpy", nullptr, target), gpurt::Success);
}

}  // namespace
