#include "support.hpp"

#include <unistd.h>

#include <cstdlib>
#include <cstring>

namespace test {

testing::AssertionResult succeeds(gpurt::Error error) {
  if (error == gpurt::Success) return testing::AssertionSuccess();
  return testing::AssertionFailure() << gpurt::getErrorString(error) << ": " << gpurt::getErrorDetail();
}

testing::AssertionResult failsWith(gpurt::Error error, gpurt::Error expected, const std::string& detail) {
  if (error == expected) return contains(gpurt::getErrorDetail(), detail);
  return testing::AssertionFailure() << "got \"" << gpurt::getErrorString(error) << "\", not \""
                                     << gpurt::getErrorString(expected) << "\": " << gpurt::getErrorDetail();
}

testing::AssertionResult isInvalid(gpurt::Error error, const std::string& detail) {
  return failsWith(error, GPURT_ERROR_INVALID_VALUE, detail);
}

testing::AssertionResult contains(const std::string& text, const std::string& part) {
  if (text.find(part) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "\"" << text << "\" lacks \"" << part << "\"";
}

gpurt::MemCacheStats cacheStats() {
  gpurt::MemCacheStats stats{};
  GPURT_CHECK(gpurt::memCacheGetStats(&stats));
  return stats;
}

bool hasRoomFor(std::size_t gibibytes) {
  gpurt::DeviceProperties device{};
  GPURT_CHECK(gpurt::getDeviceProperties(&device, 0));
  const auto hostBytes = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  return std::getenv("GPURT_TEST_SMALL") == nullptr && device.free_bytes >> 30 > gibibytes &&
         hostBytes >> 30 > gibibytes;
}

std::vector<std::size_t> sizesAroundPowersOfTwo(int bits) {
  std::vector<std::size_t> sizes{0, 1, 2};
  for (int bit = 2; bit <= bits; ++bit) {
    const std::size_t power = std::size_t{1} << bit;
    sizes.insert(sizes.end(), {power - 1, power, power + 1});
  }
  return sizes;
}

testing::AssertionResult sameBytes(const void* actual, std::size_t actualCount, const void* expected,
                                   std::size_t expectedCount, std::size_t elementBytes) {
  if (actualCount != expectedCount)
    return testing::AssertionFailure() << actualCount << " elements, not " << expectedCount;
  if (actualCount == 0 || std::memcmp(actual, expected, actualCount * elementBytes) == 0)
    return testing::AssertionSuccess();
  std::size_t byte = 0;
  while (static_cast<const char*>(actual)[byte] == static_cast<const char*>(expected)[byte]) ++byte;
  return testing::AssertionFailure() << "element " << byte / elementBytes << " of " << actualCount
                                     << " differs";
}

}  // namespace test

namespace fake {
// Null unless the program is linked with the scripted vendor.
__attribute__((weak)) std::size_t heldWork();
}  // namespace fake

namespace {

// With GPURT_BACKEND naming a GPU that this machine lacks, every test is reported as skipped.
class SkipWithoutGpu : public testing::EmptyTestEventListener {
 public:
  void OnTestStart(const testing::TestInfo& /*test*/) override {
    int count = 0;
    const gpurt::Error error = gpurt::getDeviceCount(&count);
    if (error == GPURT_ERROR_NO_DRIVER || error == GPURT_ERROR_NO_DEVICE)
      GTEST_SKIP() << gpurt::getErrorDetail();
  }
};

}  // namespace

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  testing::GTEST_FLAG(death_test_style) = "threadsafe";
  // The scripted vendor is always there, so not finding it is a failure.
  if (fake::heldWork == nullptr) testing::UnitTest::GetInstance()->listeners().Append(new SkipWithoutGpu);
  gpurt::setFailureHandler([](const gpurt::Failure* failure) { throw test::Refusal(*failure); });
  return RUN_ALL_TESTS();
}
