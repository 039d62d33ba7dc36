// Each test program has this, and a ROCTX library under another name.
#include "scripted_loop.hpp"

namespace {

TEST(Profiler, SeesALoopAsARange) {
  ASSERT_OK(test::incrementBytes(gpurt::Buffer<char>(1).data(), 1, 0, nullptr, "my loop"));
  EXPECT_TRUE(test::contains(fake::ranges(), "(my loop)"));
}

}  // namespace
