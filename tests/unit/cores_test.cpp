// How many threads the CPU is given: under a quota, and beside other programs.
#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "backends/host/core_sharing.hpp"
#include "base/cpu_quota.hpp"

namespace gpurt::core {
namespace {

constexpr std::uint64_t Millisecond = 1000000;
constexpr std::uint64_t TimeSlice = 4 * Millisecond;

// Runs loops of 0.1 ms on a made-up clock. Each stalls if it has more threads than there are free cores.
struct Machine {
  // Returns the share of the time that was lost.
  double run(int freeCores, std::uint64_t milliseconds) {
    std::uint64_t lost = 0;
    const std::uint64_t start = now;
    for (; now < start + milliseconds * Millisecond; now += Millisecond / 10) {
      threads = sharing.allowed(16, now);
      if (threads <= freeCores) continue;
      lost += TimeSlice;
      sharing.noteStall(threads, TimeSlice, now += TimeSlice);
    }
    return static_cast<double>(lost) / static_cast<double>(now - start);
  }

  CoreSharing sharing;
  std::uint64_t now = 1000 * Millisecond;
  int threads = 0;
};

TEST(CoreSharing, FindsTheFreeCoresAndLosesLittleInTrying) {
  for (const int freeCores : {1, 4, 15}) {
    Machine machine;
    EXPECT_LT(machine.run(freeCores, 5000), 0.02) << freeCores;
    EXPECT_GT(machine.threads, freeCores * 2 / 3);
    EXPECT_LE(machine.threads, freeCores);
  }
}

TEST(CoreSharing, RecoversWithinTwoSeconds) {
  Machine machine;
  machine.run(1, 60000);
  machine.run(16, 2000);
  EXPECT_EQ(machine.threads, 16);
  EXPECT_FALSE(machine.sharing.isShared());
}

TEST(CoreSharing, IgnoresRareHiccupsButNotFrequentOnes) {
  CoreSharing sharing;
  std::uint64_t now = 0;
  for (int hiccup = 0; hiccup < 1000; ++hiccup) sharing.noteStall(16, Millisecond, now += 20 * Millisecond);
  EXPECT_EQ(sharing.allowed(16, now), 16);
  for (int hiccup = 0; hiccup < 3; ++hiccup) sharing.noteStall(16, Millisecond, now += 2 * Millisecond);
  EXPECT_EQ(sharing.allowed(16, now), 8);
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
