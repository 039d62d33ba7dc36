// The kernels of the C algorithms compile for both vendors, which a machine without their GPUs never asks
// for.
#include "algorithms/texts.hpp"
#include "base/error.hpp"
#include "kernels/builds.hpp"
#include "support.hpp"
#include "targets.hpp"

namespace gpurt::core {
namespace {

void expectCompiled(const std::string& architecture) {
  const Variant variants[] = {
      {Algorithm::Scan, {"NUMBER=double", "COMBINE=gpurt::Max"}},
      {Algorithm::Select, {"FLAG=uint8_t", "WORD=uint64_t"}},
      {Algorithm::Sort, {"KEY=uint64_t", "KIND=2", "VALUE=uint32_t", "HAS_VALUES=1", "WORD=uint8_t"}},
      {Algorithm::Scatter, {"NUMBER=float", "CELL=int32_t"}}};
  try {
    for (const Variant& variant : variants) {
      const Output output = compilerFor(architecture).compile(unitOf(variant));
      EXPECT_NE(output.image, "") << output.log;
    }
  } catch (const Failure& failure) {
    if (failure.code() != GPURT_ERROR_NO_COMPILER) throw;
    GTEST_SKIP() << failure.what();
  }
}

TEST(AlgorithmTexts, CompileForNvidia) { expectCompiled("sm_90"); }
TEST(AlgorithmTexts, CompileForAmd) {
  for (const std::string& target : test::amdTargets()) expectCompiled(target);
}

}  // namespace
}  // namespace gpurt::core
