// Every compiler gives the table's expressions the types of C++, and the running back end gives their values.
#include "expressions.hpp"

#include <math.h>

#include <algorithm>
#include <cfloat>
#include <cinttypes>
#include <climits>
#include <gpurt/complex.hpp>
#include <sstream>

#include "kernel_support.hpp"
#include "targets.hpp"

namespace {

struct Row {
  std::string expression;
  std::string type;
  double value;
};

// clang-format off
template <class T> constexpr const char* Spelling = nullptr;
#define SPELL(...) template <> constexpr const char* Spelling<__VA_ARGS__> = #__VA_ARGS__;
SPELL(bool) SPELL(float) SPELL(double) SPELL(signed char) SPELL(unsigned char) SPELL(short) SPELL(unsigned short)
SPELL(int) SPELL(unsigned) SPELL(long) SPELL(unsigned long) SPELL(long long) SPELL(unsigned long long)
static_assert(Spelling<char> == nullptr, "plain char differs between platforms");
// clang-format on

// The standard library has no min and max of mixed types, so these restate the rule.
template <class A, class B, class T = std::common_type_t<A, B>>
T min(A a, B b) {
  if constexpr (std::is_floating_point_v<T>) return std::fmin(T(a), T(b));
  return std::min(T(a), T(b));
}

template <class A, class B, class T = std::common_type_t<A, B>>
T max(A a, B b) {
  if constexpr (std::is_floating_point_v<T>) return std::fmax(T(a), T(b));
  return std::max(T(a), T(b));
}

template <class T>
void add(std::vector<Row>& rows, const char* expression, T value) {
  rows.push_back({expression, Spelling<T>, static_cast<double>(value)});
}

#define ADD(...) add(rows, #__VA_ARGS__, __VA_ARGS__);
#define QUOTE(...) #__VA_ARGS__
#define TEXT_OF(...) QUOTE(__VA_ARGS__)

std::vector<Row> table(int one = 1) {
  std::vector<Row> rows;
  VARIABLES
  EXPRESSIONS(ADD)  // NOLINT(bugprone-*,performance-*,misc-*): mixing types is the table's purpose
  return rows;
}

// In short functions, which NVRTC compiles several times faster than one long one.
std::string sourceOf(const std::vector<Row>& rows) {
  constexpr std::size_t RowsEach = 10;
  std::ostringstream source;
  std::ostringstream calls;
  source << "template <class, class> constexpr bool Same = false;\n"
            "template <class T> constexpr bool Same<T, T> = true;\n";
  for (std::size_t first = 0; first < rows.size(); first += RowsEach) {
    calls << "from" << first << "(out, one);";
    source << "__attribute__((noinline)) static void from" << first
           << "(double* out, int one) {" TEXT_OF(VARIABLES);
    for (std::size_t row = first; row < std::min(first + RowsEach, rows.size()); ++row) {
      source << "\n{ auto value = " << rows[row].expression << "; static_assert(Same<decltype(value), "
             << rows[row].type << ">); out[" << row << "] = value; }";
    }
    source << "}\n";
  }
  return source.str() + "GPURT_KERNEL void table(int, double* restrict out, int one) {" + calls.str() + "}";
}

class ExpressionsFor : public testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(Targets, ExpressionsFor, testing::ValuesIn(test::allTargets()),
                         [](const auto& target) { return target.param; });

TEST_P(ExpressionsFor, HaveTheTypesOfCpp) {
  gpurt_error error = GPURT_SUCCESS;
  const char* unoptimized = GetParam()[0] == 's' ? "-G" : "";
  const auto precompile = [&] {
    error = gpurt_kernel_precompile(sourceOf(table()).c_str(), "table", unoptimized, GetParam().c_str());
  };
  EXPECT_EQ(test::stderrOf(precompile), "");
  if (error == GPURT_ERROR_NO_COMPILER) GTEST_SKIP() << gpurt::getErrorDetail();
  EXPECT_OK(error);
}

TEST(Expressions, HaveTheValuesOfTheCpu) {
  const std::vector<Row> rows = table();
  gpurt::Buffer<double> out(rows.size());
  const gpurt_arg args[] = {gpurt_arg_ptr_f64(out.data()), gpurt_arg_i32(1)};
  ASSERT_OK(gpurt_kernel_launch(test::create(sourceOf(rows), "table").get(), 1, args, 2, nullptr));
  const std::vector<double> values = out.download();
  for (std::size_t place = 0; place < rows.size(); ++place) {
    const Row& row = rows[place];
    const double value = values[place];
    // The vendors promise most functions to a few units in the last place.
    const bool rounds =
        row.expression.find('(') != std::string::npos && row.expression.find("nextafter") != 0;
    const double epsilon = !rounds                ? 0
                           : row.type == "float"  ? FLT_EPSILON
                           : row.type == "double" ? DBL_EPSILON
                                                  : 0;
    const bool near =
        std::isfinite(row.value) && std::abs(value - row.value) <= 16 * epsilon * std::abs(row.value);
    EXPECT_TRUE(near || value == row.value || (std::isnan(value) && std::isnan(row.value)))
        << row.expression << " is " << testing::PrintToString(value) << ", off by " << value - row.value;
  }
}

}  // namespace
