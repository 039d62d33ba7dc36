// Names, includes, options, messages, printf and assert are alike for every compiler.
#include "kernel_support.hpp"
#include "targets.hpp"

namespace {

using test::contains;

// Saved as Windows does. The names are those that some compiler's headers declare.
constexpr const char* Usual =
    "\xEF\xBB\xBF#include <assert.h>\r\n"
    R"(
#include <float.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <gpurt/complex.hpp>
#include "particle.h"
#include "particle.h"
#ifdef _WIN32
#include <windows.h>
#endif
#ifdef _MSC_VER
#define restrict __restrict
#endif
#if !defined(__CUDACC__) && !defined(__HIP__)
#define __global__
#endif
#ifdef GONE
#error -U came last
#endif
using namespace std;
using namespace gpurt;
constexpr double gamma = 1.4, big = INFINITY, y0 = 1, y1 = 2, j0 = 3, jn = 4, norm = 5, warpSize = 6;
constexpr float notANumber = NAN;
typedef double real;
typedef long long int64_t;
struct float3 { float x, y, z; };
struct dim3 { union { int x; struct { short low, high; }; }; };
static double rsqrt(double x) { return 1 / sqrt(x); }
static int index(int i, int j) { return i + j; };
double weights[2] = {0.5, 0.25};
const real length = 40, half = length / 2;
const double quarters{4}, unit = 1;
#define QUARTER (length / quarters)
static const double nodes[] = {QUARTER, Scale * half};
template <class T> T pow(T x, int n) { return n == 0 ? 1 : x * pow(x, n - 1); }
double cbrt(double);
struct Dual { double value; Dual(double x) : value(x) {} };
static Dual sqrt(Dual x) { return sqrt(x.value); }
static double apply(double (*function)(double), double x) { return function(x); }
_Static_assert(sizeof(NAME) == sizeof "a b" && THOUSAND == 1000 && sizeof(Word) == 4, "options");

GPURT_KERNEL void usual(long i, volatile double* restrict out, const volatile int* unused) {
  static int calls;
  register _Bool first = i == 0;
  int narrowed[] = {i};
  Particle p;
  memset(&p, 0, sizeof p);
  memcpy(&p.mass, &nodes[i], sizeof(real));
  assert(unused == NULL);
  if (!first) printf("%" PRId64 "\n", i);
  out[0] = y0 + y1 + j0 + jn + norm + warpSize + ::index(narrowed[0], ++calls) + pow(::int64_t(0), 2);
  out[1] = rsqrt(4) + weights[i] + p.mass + sqrt(Dual(9)).value + apply(sqrt, 16) + (big > gamma) + isnan(notANumber);
})";

// It writes the headers, and gives the options that find them.
std::string optionsOfUsual(const test::Folder& folder) {
  folder.write("particle.h",
               "\xEF\xBB\xBF#pragma once\r\n#include \"units/mass.h\"\r\nstruct Particle { Mass mass; };");
  folder.write(
      "units/mass.h",
      "#ifndef MASS_H\n#define MASS_H\n#include <math.h>\n#include \"mass.h\"\nusing Mass = double;\n"
      "const Mass Scale = 1;\n#endif");
  return "-I\"" + folder / "" + "\" -DGONE=2 -U GONE -D NAME=\"a b\" -DTHOUSAND=1'000 '-DWord=unsigned int'";
}

class DialectFor : public testing::TestWithParam<std::string> {
 protected:
  // What is printed, and then the error's detail.
  static std::string complaintsOf(const std::string& source, const char* name,
                                  const std::string& options = "") {
    return test::stderrOf([&] {
      GPURT_CHECK(gpurt_kernel_precompile(source.c_str(), name, options.c_str(), GetParam().c_str()));
    });
  }
  void SetUp() override {
    if (gpurt_kernel_precompile("void f(int) {}", "f", nullptr, GetParam().c_str()) ==
        GPURT_ERROR_NO_COMPILER)
      GTEST_SKIP() << gpurt::getErrorDetail();
  }
};

INSTANTIATE_TEST_SUITE_P(Targets, DialectFor, testing::ValuesIn(test::allTargets()),
                         [](const auto& target) { return target.param; });

TEST_P(DialectFor, HasTeamsAndRandomNumbers) {
  EXPECT_EQ(complaintsOf(R"(
    #include <gpurt/random.hpp>
    GPURT_KERNEL void draw(gpurt::Team team, double* out, int n) {
      const auto tile = team.scratch<double>(gpurt::Box2{{0, n}, {0, 2}});
      team.forEach(n, [&](size_t i) { tile(i, 0) = gpurt::Random(1, i).normal() + gpurt::Random(2, i).below(1L << 40); });
      const double total = team.scan({0, n}, [&](int i) { return tile(i, 0); }, [&](int i, double x) { out[i] = x; });
      const double most = team.max(n, [&](size_t i) { return tile(i, 0); });
      const bool fits = team.once([&] { return n < gpurt::MaxScratchBytes; });
      team.once([&] { *out = fits ? max(total, most) : 0; });
    })",
                         "draw"),
            "");
}

TEST(Dialect, LeavesASourceItsOwnTeamAndRandom) {
  const char* source = R"(
    using namespace gpurt;
    struct Team { int size; };
    static int Random(Team team) { return team.size; }
    GPURT_KERNEL int f(int) { return Random(Team{7}); })";
  EXPECT_EQ(test::stderrOf([&] { EXPECT_EQ(test::reduce(test::create(source, "f")), 7); }), "");
}

TEST_P(DialectFor, HasTheUsualNamesAndIncludes) {
  const test::Folder folder;
  EXPECT_EQ(complaintsOf(Usual, "usual", optionsOfUsual(folder)), "");
}

TEST_P(DialectFor, LetsAKernelBeNamedRestrict) {
  EXPECT_EQ(
      complaintsOf("#define NDEBUG\n#include <assert.h>\nvoid restrict(int) { assert(absent); }", "restrict"),
      "");
}

TEST_P(DialectFor, PutsTheAuthorsFirstErrorFirst) {
  std::string source = "void f(int i, char* c) {\n";
  for (int line = 0; line < 60; ++line) source += "c[i] = 1 / 0;\n";
  const std::string detail = complaintsOf(source + "first(); second(); }", "f");
  EXPECT_TRUE(contains(detail, GetParam()[0] == 's' ? "\nf(62): error" : "\nf:62:1: error"));
  EXPECT_TRUE(contains(detail, "second"));
  EXPECT_FALSE(contains(detail, "warning")) << detail;
}

TEST_P(DialectFor, NamesTheKernelsWhenOneIsMisspelt) {
  const std::string detail =
      complaintsOf("GPURT_KERNEL void step(int) {}\nGPURT_KERNEL void heat(int) {}", "setp");
  EXPECT_TRUE(contains(detail, "no function named setp; it has step, heat"));
  EXPECT_FALSE(contains(detail, "gpurt's text")) << detail;
}

TEST(Dialect, GivesTheUsualNamesTheirMeaning) {
  const test::Folder folder;
  gpurt::Buffer<double> out(2);
  const gpurt_arg args[] = {gpurt_arg_ptr_f64(out.data()), gpurt_arg_ptr_i32(nullptr)};
  ASSERT_OK(
      gpurt_kernel_launch(test::create(Usual, "usual", optionsOfUsual(folder)).get(), 1, args, 2, nullptr));
  EXPECT_EQ(out.download(), (std::vector<double>{22, 20}));
}

TEST(Dialect, WarnsOnTheHostOfWhatAGpuRefuses) {
  const std::pair<const char*, const char*> cases[] = {
      {"void f(int n, int* x) { int column[n + 1]; column[n] = n; *x = column[n]; }", "f:1:"},
      {"struct P { int a; }; void f(int n, P* p) { *p = (P){n}; }", "f:1:"},
      {"struct P { int a; }; void f(int n, P* p) { *p = {.a = n}; }", "f:1:"},
      {"void f(int n, int* x) { volatile int w[40000]; w[n] = n; *x = w[*x]; }", "128 KiB"},
      {"void f(int n, void** p) { *p = *p + n; }", "f:1:"},
      {"const double pi = 4 * atan(1.0), turn = 2 * pi; void f(int, double* restrict x) { *x = turn; }",
       "global"},
      {"void f(int n, double* x) { long double y = n; *x = y; }", "long double"},
      {"#include <time.h>\nvoid f(int, time_t*) {}", "time.h is not in an include folder"},
      {"void f(int, int* x) { *x = uint_fast32_t(1); }", "uint_fast32_t"},
      {"template <class C> double norm(C z) { return z.re; }\n"
       "void f(int, double* x) { *x = norm(gpurt::Complex<double>{}); }",
       "ambiguous"},
      {R"(void f(int n) { printf("%d%% %8.*f", n, n, 1.0); })", "does not have %8.*f"},
      {R"(void f(int n) { printf("%02hhx", n); })", "does not have %02hhx"},
      {"void f(int, int* x) { *x = rand(); }", "rand"}};
  for (const auto& [source, reason] : cases) {
    const auto precompile = [text = source] { EXPECT_OK(gpurt_kernel_precompile(text, "f", "", "host")); };
    const std::string printed = test::stderrOf(precompile);
    EXPECT_TRUE(contains(printed, "warning: the source of f is outside the dialect")) << source;
    EXPECT_TRUE(contains(printed, reason));
    EXPECT_EQ(test::stderrOf(precompile), "") << "once is enough";
  }
  EXPECT_EQ(test::stderrOf([] {
              EXPECT_OK(gpurt_kernel_precompile("void f(int, long double*) {}", "f", "-w", "host"));
            }),
            "");
}

TEST(Dialect, BlamesTheRealErrorOfASourceThatIsOutsideIt) {
  EXPECT_TRUE(
      test::failsWith(gpurt_kernel_precompile("#include <time.h>\nvoid f(int) { oops(); }", "f", "", "host"),
                      GPURT_ERROR_COMPILE_FAILED, "oops"));
  EXPECT_TRUE(test::failsWith(gpurt_kernel_precompile("void f(int) { rand();\noops(); }", "f", "", "host"),
                              GPURT_ERROR_COMPILE_FAILED, "host:\nf:2:"));
}

TEST(Dialect, IsCheckedForOneArchitectureAtATime) {
  EXPECT_TRUE(test::failsWith(gpurt_kernel_precompile("void f(int) {}", "f", "", "sm_90,gfx90a"),
                              GPURT_ERROR_INVALID_VALUE, "name one"));
}

TEST(Dialect, SaysThatABraceIsMissing) {
  EXPECT_TRUE(test::failsWith(gpurt_kernel_precompile("void f(int) {", "f", "", "host"),
                              GPURT_ERROR_COMPILE_FAILED, "lacks a closing brace"));
}

TEST(Dialect, PrintsFromLoopsAndReductions) {
  const test::Kernel kernel = test::create(R"(
    int say(int i) {
      if (i == 1) printf("%d %.2f %s %" PRId64 " %zu\n", i, 0.5F, "text", int64_t(1) << 40, size_t(7));
      return i;
    })",
                                           "say");
  const test::Kernel plain = test::create(R"(int say(int) { printf("plain\n"); return 0; })", "say");
  testing::internal::CaptureStdout();
  EXPECT_OK(gpurt_kernel_launch(kernel.get(), 2, nullptr, 0, nullptr));
  const int sum = test::reduce(kernel, 3) + test::reduce(plain) + test::reduce(plain);
  EXPECT_EQ(testing::internal::GetCapturedStdout(),
            "1 0.50 text 1099511627776 7\n1 0.50 text 1099511627776 7\nplain\nplain\n");
  EXPECT_EQ(sum, 3);
}

TEST(Dialect, RespellsFormatsThatNvidiaLacks) {
  const char* source = R"(int f(int) { return "%-3zu"[3] == 'l' && "%%zu"[2] == 'z' && "9% to"[3] == 't'; })";
  EXPECT_EQ(test::reduce(test::create(source, "f")), 1);
}

TEST(DialectDeathTest, AFailedAssertionNamesItsLineUnlessNdebugIsSet) {
  constexpr const char* Source = "\nint check(int i) { assert(i < 5); return 1; }";
  EXPECT_EQ(test::reduce(test::create(Source, "check", "-DNDEBUG"), 6), 6);
  const test::Kernel kernel = test::create(Source, "check");
  EXPECT_EQ(test::reduce(kernel, 5), 5);
  EXPECT_ABORTS(test::reduce(kernel, 6), "check:2: .*ssertion .i < 5. failed");
}

}  // namespace
