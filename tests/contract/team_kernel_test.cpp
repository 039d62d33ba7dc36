// Teams and random numbers in run-time kernels.
#include <gpurt/random.hpp>

#include "kernels.hpp"

namespace {

using test::compile;
using test::Kernel;

constexpr const char* Source = R"(
#include <gpurt/team.hpp>
struct Pair { int first, last; };
GPURT_KERNEL void survey(const gpurt::Team& team, const float* in, float* out, int widest) {
  const int width = widest - 97 * int(team.index());
  const gpurt::View<float, 2> row = team.scratch<float>(gpurt::Box2{{0, width}, {5, 6}});
  float* const own = out + team.index() * (widest + 3);
  team.forEach(width, [&](size_t i) { row(i, 5) = in[i]; });
  const float sum = team.sum(width, [&](size_t i) { return row(width - 1 - i, 5); });
  const Pair ends = team.reduce(width, Pair{}, [](Pair a, Pair b) { return Pair{a.first, b.last}; },
                                [](int i) { return Pair{i + 7, i}; });
  const auto count = team.scan(width, [&](size_t i) { return row(i, 5) > 0; }, [&](size_t i, int64_t before) { own[3 + i] = before; });
  const float total = team.scan(width, [&](size_t i) { return row(i, 5); }, [&](size_t i, float before) { own[3 + i] += before; });
  const float shared = team.once([&] { return total + count; });
  team.forEach(3, [&](size_t i) { own[i] = i == 0 ? sum : i == 1 ? shared : ends.first + ends.last; });
}
struct Shorts { short each[3]; };
struct Large { long each[16]; };
GPURT_KERNEL void pass(const gpurt::Team& team, long* out) {
  const Shorts odd = team.once([] { return Shorts{{1, 2, 3}}; });
  const bool any = team.reduce(99, false, [](bool a, bool b) { return a || b; }, [](int i) { return i == 77; });
  const Large large = team.reduce(1000, Large{}, [](Large a, const Large& b) { a.each[15] += b.each[15]; return a; },
                                  [](int i) { Large own{}; own.each[15] = i; return own; });
  team.forEach(8, [&](size_t i) { out[i] = 100 * large.each[15] + 10 * any + odd.each[2]; });
}
GPURT_KERNEL void draw(int i, double* out) {
  gpurt::Random random(42, i, 7);
  out[4 * i] = random.bits();
  out[4 * i + 1] = random.uniform();
  out[4 * i + 2] = random.below(1000003);
  out[4 * i + 2] += random.uniform<float>();
  out[4 * i + 3] = random.normal();
}
)";

TEST(KernelTeams, GiveThePlainLoopsBitsAtEverySize) {
  constexpr std::size_t Widest = 4200, Teams = 44;
  const auto values = test::randomValues<float>(Widest);
  std::vector<float> expected((Widest + 3) * Teams);
  for (std::size_t team = 0; team < Teams; ++team) {
    const std::size_t width = Widest - 97 * team;
    float* const own = &expected[team * (Widest + 3)];
    float total = 0, count = 0;
    for (std::size_t i = 0; i < width; ++i) {
      own[3 + i] = count + total;
      count += values[i] > 0 ? 1.0F : 0.0F;
      total += values[i];
    }
    own[0] = test::pairwiseSum(std::vector<float>(values.rend() - static_cast<long>(width), values.rend()));
    own[1] = total + count;
    own[2] = static_cast<float>(width + 6);
  }
  const gpurt::Buffer<float> in(values);
  // A variable that is not constant makes one entry point serve every size.
  for (const std::string& source : {std::string(Source), std::string(Source) + "int state;"}) {
    const Kernel kernel = compile(source.c_str(), "survey");
    for (unsigned size = 0; size <= 1024; size = std::max(1U, 2 * size)) {
      gpurt::Buffer<float> out{std::vector<float>(expected.size())};
      const gpurt_arg args[] = {gpurt_arg_ptr_f32(in.data()), gpurt_arg_ptr_f32(out.data()),
                                gpurt_arg_i32(Widest)};
      ASSERT_OK(
          gpurt_kernel_launch_teams(kernel.get(), Teams, size, Widest * sizeof(float), args, 3, nullptr));
      EXPECT_TRUE(test::sameBits(out.download(), expected)) << size;
    }
  }
}

TEST(KernelTeams, PassValuesOfAnySize) {
  const Kernel kernel = compile(Source, "pass");
  for (const unsigned size : {8U, 1024U}) {
    gpurt::Buffer<std::int64_t> out{std::vector<std::int64_t>(8)};
    const gpurt_arg arg = gpurt_arg_ptr_i64(out.data());
    ASSERT_OK(gpurt_kernel_launch_teams(kernel.get(), 1, size, 0, &arg, 1, nullptr));
    EXPECT_EQ(out.download(), std::vector<std::int64_t>(8, 49950013)) << size;
  }
}

TEST(KernelTeams, RefuseWhatDoesNotFit) {
  const Kernel survey = compile(Source, "survey"), draw = compile(Source, "draw");
  const gpurt_arg args[] = {gpurt_arg_ptr(nullptr), gpurt_arg_ptr(nullptr), gpurt_arg_i32(1)};
  EXPECT_INVALID(gpurt_kernel_launch(survey.get(), 1, args, 3, nullptr),
                 "survey takes a team; launch it with");
  EXPECT_INVALID(gpurt_kernel_launch_teams(draw.get(), 1, 0, 0, args, 1, nullptr), "draw takes an index");
  EXPECT_INVALID(gpurt_kernel_launch_teams(survey.get(), 1, 0, 4, args, 2, nullptr),
                 "takes 3 arguments after its team");
  EXPECT_INVALID(gpurt_kernel_launch_teams(survey.get(), 1, 48, 4, args, 3, nullptr), "give a power of two");
  EXPECT_INVALID(gpurt_kernel_launch_teams(survey.get(), 1, 0, 1 << 16, args, 3, nullptr),
                 "every back end is 48128");
}

TEST(KernelRandom, DrawsWhatTheProgramDoes) {
  constexpr std::size_t Count = 1000;
  gpurt::Buffer<double> out(4 * Count);
  const gpurt_arg arg = gpurt_arg_ptr_f64(out.data());
  ASSERT_OK(gpurt_kernel_launch(compile(Source, "draw").get(), Count, &arg, 1, nullptr));
  const std::vector<double> drawn = out.download();
  for (std::size_t i = 0; i < Count; ++i) {
    gpurt::Random random(42, i, 7);
    ASSERT_EQ(drawn[4 * i], random.bits());
    ASSERT_EQ(drawn[4 * i + 1], random.uniform());
    const auto whole = static_cast<double>(random.below(1000003));
    ASSERT_EQ(drawn[4 * i + 2], whole + double{random.uniform<float>()});
    ASSERT_NEAR(drawn[4 * i + 3], random.normal(), 1e-14);
  }
}

}  // namespace
