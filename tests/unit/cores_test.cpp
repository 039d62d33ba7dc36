// How many threads the CPU is given: under a quota, and beside other programs.
#include <gtest/gtest.h>
#include <unistd.h>

#include <climits>
#include <filesystem>
#include <fstream>

#include "backends/host/core_sharing.hpp"
#include "base/cpu_quota.hpp"

namespace gpurt::core {
namespace {

constexpr std::uint64_t Millisecond = 1000000;
constexpr std::uint64_t TimeSlice = 4 * Millisecond;

// Runs loops on a made-up clock. Each is 1.6 ms of work, which 16 threads do in 0.1 ms unless they stall.
struct Machine {
  static constexpr std::uint64_t Work = 16 * Millisecond / 10;

  // Returns the speed against one thread.
  double run(int loopsPerStall, std::uint64_t milliseconds) {
    const std::uint64_t start = now;
    int loops = 0;
    for (; now < start + milliseconds * Millisecond; ++loops) {
      const bool serial = sharing.isPaused(now);
      const std::uint64_t elapsed =
          serial ? Work : Work / 16 + (++parallelLoops % loopsPerStall == 0 ? TimeSlice : 0);
      now += elapsed;
      if (!serial) sharing.record(Work, elapsed, now);
    }
    return loops * static_cast<double>(Work) / static_cast<double>(now - start);
  }

  CoreSharing sharing;
  std::uint64_t now = 0;
  int parallelLoops = 0;
};

TEST(CoreSharing, IsHardlySlowerThanOneThreadWhenEveryLoopStalls) { EXPECT_GT(Machine().run(1, 5000), 0.98); }

TEST(CoreSharing, KeepsThreadsThatGainMoreThanTheyLose) { EXPECT_GT(Machine().run(40, 5000), 7.9); }

TEST(CoreSharing, RecoversWithinASecondHoweverLongItWasPaused) {
  Machine machine;
  machine.run(1, 60000);
  machine.run(INT_MAX, 1000);
  EXPECT_GT(machine.run(INT_MAX, 100), 15.9);
}

TEST(CoreSharing, IgnoresWakeUpsButNotRepeatedShortStalls) {
  CoreSharing sharing;
  for (int loop = 0; loop < 1000; ++loop) sharing.record(10000, 100000, 0);
  EXPECT_FALSE(sharing.isPaused(0));
  for (int loop = 0; loop < 3; ++loop) sharing.record(10000, Millisecond, 0);
  EXPECT_TRUE(sharing.isPaused(0));
}

std::optional<int> quotaWith(const char* groups,
                             const std::vector<std::pair<std::string, const char*>>& files) {
  const std::filesystem::path root = testing::TempDir() + "gpurt-quota-" + std::to_string(getpid());
  const auto write = [&](const std::filesystem::path& path, const char* text) {
    std::filesystem::create_directories(path.parent_path());
    std::ofstream(path) << text << '\n';
  };
  write(root / "proc/self/cgroup", groups);
  for (const auto& [name, text] : files) write(root / "sys/fs/cgroup" / name, text);
  const std::optional<int> quota = cpuQuota(root);
  std::filesystem::remove_all(root);
  return quota;
}

TEST(CpuQuota, IsTheLeastOfAGroupAndItsAncestorsRoundedUp) {
  EXPECT_EQ(quotaWith("0::/", {{"cpu.max", "150000 100000"}}), 2);
  EXPECT_EQ(quotaWith("0::/", {{"cpu.max", "1000 100000"}}), 1);
  EXPECT_EQ(
      quotaWith("0::/job/step", {{"job/cpu.max", "300000 100000"}, {"job/step/cpu.max", "800000 100000"}}),
      3);
  EXPECT_EQ(quotaWith("4:memory:/\n3:cpu,cpuacct:/docker/1f\n0::/",
                      {{"cpu/cpu.cfs_quota_us", "400000"}, {"cpu/cpu.cfs_period_us", "100000"}}),
            4);
}

TEST(CpuQuota, IsAbsentWithoutALimit) {
  EXPECT_EQ(quotaWith("0::/", {{"cpu.max", "max 100000"}}), std::nullopt);
  EXPECT_EQ(quotaWith("0::/", {{"cpu.max", "100000 0"}}), std::nullopt);
  EXPECT_EQ(quotaWith("0::/mine", {{"other/cpu.max", "100000 100000"}}), std::nullopt);
  EXPECT_EQ(quotaWith("1:cpu:/", {{"cpu/cpu.cfs_quota_us", "-1"}, {"cpu/cpu.cfs_period_us", "100000"}}),
            std::nullopt);
  EXPECT_EQ(quotaWith("", {}), std::nullopt);
}

}  // namespace
}  // namespace gpurt::core
