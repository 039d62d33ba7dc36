// How often the compiler runs. A script in its place counts, so these tests are about the host back end.
#include <cstdlib>
#include <thread>

#include "kernel_support.hpp"

namespace {

using test::create;
using test::Kernel;
using test::reduce;

class Compilations : public testing::Test {
 protected:
  void SetUp() override {
    NEEDS_HOST_BACKEND();
    folder_.write("c++",
                  "#!/bin/sh\ncd \"${0%/*}\"\nprintf . >>log\n! test -e broken && exec c++ \"$@\" -O0\n");
    std::filesystem::permissions(folder_ / "c++", std::filesystem::perms::owner_all);
    setenv("GPURT_CXX", (folder_ / "c++").c_str(), 1);
    setenv("GPURT_CACHE_DIR", (folder_ / "cache").c_str(), 1);
    asInANewProcess();
  }

  static void asInANewProcess() { ASSERT_OK(gpurt_mem_cache_trim()); }

  // Since the last call.
  std::uintmax_t compilations() const {
    const std::uintmax_t count =
        std::filesystem::exists(folder_ / "log") ? std::filesystem::file_size(folder_ / "log") : 0;
    std::filesystem::remove(folder_ / "log");
    return count;
  }

  static int storedBy(const Kernel& kernel, int rank) {
    const std::int64_t begin[] = {1, 2, 3}, end[] = {2, 3, 4};
    gpurt::Buffer<int> out(1);
    const gpurt_arg argument = gpurt_arg_ptr_i32(out.data());
    GPURT_CHECK(gpurt_kernel_launch_box(kernel.get(), rank, begin, end, &argument, 1, nullptr));
    return out.download()[0];
  }

  test::Folder folder_;
};

constexpr const char* Several = R"(
  #ifndef SEVERAL
  #define SEVERAL
  // GPURT_KERNEL void commented(int) {} is not included
  GPURT_KERNEL double helper(double x) { return x; }
  template <class T> GPURT_KERNEL void generic(int, T* out) { *out = sizeof(R"x(" { )x") + '}'; }
  #if 0
  GPURT_KERNEL void absent(int) { it's prose }
  #endif
  GPURT_KERNEL void line(int i, int* out) { static const int table[] = {0, 1}; *out = helper(table[i]); }
  GPURT_KERNEL void plane(int i, int j, int* out) { *out = 10 * i + j; }
  namespace grid { GPURT_KERNEL void cube(int ix, int iy, int iz, int* out) { *out = 100 * ix + 10 * iy + iz; } }
  GPURT_KERNEL void rows(int row, int column, int* out) { *out = row + column; }
  GPURT_KERNEL void columns(int row, int column, int* out) { *out = row - column; }
  GPURT_KERNEL int total(int i) { return i; }
  GPURT_KERNEL int maxSpeed(int i) { return 2 * i; }
  #endif)";

TEST_F(Compilations, OneServesEveryKernelOfASourceAndOneMoreEachUnforeseenUse) {
  for (const unsigned cold : {1U, 0U}) {
    EXPECT_EQ(storedBy(create(Several, "plane"), 2), 12);
    EXPECT_EQ(storedBy(create(Several, "line"), 1), 1);
    EXPECT_EQ(storedBy(create(Several, "grid::cube"), 3), 123);
    EXPECT_EQ(reduce(create(Several, "total"), 4), 6);
    EXPECT_EQ(reduce(create(Several, "maxSpeed"), 4, GPURT_REDUCE_MAX), 6);
    EXPECT_EQ(compilations(), cold);
    EXPECT_EQ(storedBy(create(Several, "rows"), 2), 3);
    EXPECT_EQ(storedBy(create(Several, "columns"), 2), -1);
    EXPECT_EQ(compilations(), cold);
    EXPECT_EQ(storedBy(create(Several, "generic<int>"), 1), 5 + '}');
    EXPECT_EQ(compilations(), cold);
    asInANewProcess();
  }
}

TEST_F(Compilations, OneServesEightThreads) {
  std::vector<int> sums(8);
  std::vector<std::thread> threads;
  threads.reserve(sums.size());
  for (int& sum : sums)
    threads.emplace_back([&sum] { sum = reduce(create("int f(int i) { return i; }", "f"), 4); });
  for (std::thread& thread : threads) thread.join();
  EXPECT_EQ(sums, std::vector<int>(8, 6));
  EXPECT_EQ(compilations(), 1U);
}

TEST_F(Compilations, ALateOneFailsTheCallThatNeedsItAndReadsNoFileAgain) {
  folder_.write("step.h", "enum { Step = 3 };");
  const Kernel kernel =
      create("#include \"step.h\"\nint f(int i) { return Step * i; }", "f", "'-I" + folder_ / "'");
  std::filesystem::remove(folder_ / "step.h");
  folder_.write("broken", "");
  EXPECT_REFUSED(reduce(kernel, 4, GPURT_REDUCE_MAX), "gpurt_kernel_reduce: f does not compile");
  EXPECT_EQ(reduce(kernel, 4), 18);
  std::filesystem::remove(folder_ / "broken");
  EXPECT_EQ(reduce(kernel, 4, GPURT_REDUCE_MAX), 9);
}

TEST_F(Compilations, APrecompiledSourceServesEveryUseWithoutACompiler) {
  for (const char* name : {"line", "rows"}) ASSERT_OK(gpurt_kernel_precompile(Several, name, "", "host"));
  EXPECT_EQ(reduce(create(Several, "total"), 4, GPURT_REDUCE_MAX), 3);
  EXPECT_EQ(compilations(), 1U);
  std::filesystem::remove(folder_ / "c++");
  asInANewProcess();
  EXPECT_EQ(storedBy(create(Several, "rows"), 2), 3);
  EXPECT_EQ(reduce(create(Several, "maxSpeed"), 4), 12);
  EXPECT_OK(gpurt_kernel_launch(create(Several, "total").get(), 1, nullptr, 0, nullptr));
  EXPECT_REFUSED(create(Several, "generic<int>"), "GPURT_CXX");
  EXPECT_EQ(gpurt_kernel_precompile(Several, "line", "", "host"), GPURT_ERROR_NO_COMPILER);
}

TEST_F(Compilations, TheLastPrecompilationServesAMachineWithoutACompiler) {
  for (const char* flag : {" -DV=1", " -DV=2"}) {
    setenv("GPURT_CXX", ("'" + folder_ / "c++'" + flag).c_str(), 1);
    ASSERT_OK(gpurt_kernel_precompile("int f(int) { return V; }", "f", "", "host"));
  }
  std::filesystem::remove(folder_ / "c++");
  EXPECT_EQ(reduce(create("int f(int) { return V; }", "f")), 2);
}

TEST_F(Compilations, AreKeyedByTheContentsOfHeaders) {
  const auto answer = [&] {
    return reduce(create("#include <outer.h>\nint f(int) { return Answer; }", "f", "-I \"" + folder_ / "\""));
  };
  folder_.write("outer.h", "#include \"inner.h\"");
  for (const auto& [written, expected] : {std::pair{1, 1U}, {2, 1U}, {1, 0U}}) {
    folder_.write("inner.h", "#define Answer " + std::to_string(written) + " // included\n");
    asInANewProcess();
    EXPECT_EQ(answer(), written);
    EXPECT_EQ(compilations(), expected);
  }
}

TEST_F(Compilations, EachKernelKeepsOneCopyOfTheVariables) {
  for (const std::string counter :
       {"int calls; int next() { return ++calls; }",
        "int next() { static int calls[1] = {0}; return ++*calls; }",
        "struct { int n; } s; int next() { return ++s.n; }",
        "struct S { int n; }; struct S s; int next() { return ++s.n; }",
        "int n, *const p = &n; int next() { return ++*p; }",
        "#define COUNTER(name) int name\nCOUNTER(n); int next() { return ++n; }"}) {
    const std::string source =
        counter + "GPURT_KERNEL int f(int) { return next(); } GPURT_KERNEL int g(int) { return next(); }";
    const Kernel f = create(source, "f");
    ASSERT_OK(gpurt_kernel_launch(f.get(), 1, nullptr, 0, nullptr));
    EXPECT_EQ(reduce(f), 2);
    EXPECT_EQ(reduce(create(source, "g")), 1);
  }
}

TEST_F(Compilations, AFunctionThatIsNoKernelDoesNotSpoilTheOthers) {
  const char* source = "struct P {}; GPURT_KERNEL void odd(P) {} GPURT_KERNEL int f(int) { return 7; }";
  EXPECT_EQ(test::stderrOf([&] { EXPECT_EQ(reduce(create(source, "f")), 7); }), "");
  EXPECT_REFUSED(create(source, "odd"), "must be an integer, the index");
}

}  // namespace
