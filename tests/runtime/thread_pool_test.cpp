#include "common/paths.hpp"
#include "runtime/cpu/host.hpp"
#include "runtime/cpu/thread_pool.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <thread>

namespace cw::runtime {
namespace {

constexpr unsigned kThreads = 5;

ThreadPool& pool() {
  static ThreadPool& instance = *new ThreadPool(kThreads);
  return instance;
}

void runRandomLoops(unsigned seed) {
  std::mt19937 random(seed);
  for (int round = 0; round < 150; ++round) {
    std::vector<std::atomic<int>> visits(random() % (round % 2 ? 12 : 3000));
    pool().run({.count = visits.size(),
                .nanosecondsEach = std::array{0.0, 0.01, 50.0, 1e9}[random() % 4],
                .inOrder = random() % 2 == 0,
                .body = [&](std::uint64_t first, std::uint64_t last) {
                  for (; first < last; ++first)
                    ++visits[first];
                }});
    ASSERT_EQ(std::count(visits.begin(), visits.end(), 1), std::ssize(visits)) << "round " << round;
  }
}

TEST(ThreadPool, RunsEachIterationOnceWhateverItIsTold) {
  runRandomLoops(1);
}

TEST(ThreadPool, ServesMoreCallersThanItHasSlots) {
  std::vector<std::jthread> callers(20);
  for (unsigned seed = 0; std::jthread& caller : callers)
    caller = std::jthread(runRandomLoops, ++seed);
}

TEST(ThreadPool, CoversALoopBeyond32Bits) {
  constexpr std::uint64_t kCount = (std::uint64_t{1} << 61) + 12345;
  std::atomic<std::uint64_t> covered = 0;
  pool().run({.count = kCount,
              .body = [&](std::uint64_t first, std::uint64_t last) { covered += last - first; }});
  EXPECT_EQ(covered, kCount);
}

TEST(ThreadPool, StealsTheShareOfAThreadThatIsStuck) {
  constexpr std::uint64_t kCount = 100;
  std::atomic<std::uint64_t> done = 0;
  pool().run({.count = kCount, .body = [&](std::uint64_t first, std::uint64_t last) {
                while (first == 0 && done != kCount - last)
                  std::this_thread::yield();
                done += last - first;
              }});
  EXPECT_EQ(done, kCount);
}

TEST(ThreadPool, InOrderAnIterationMayWaitForTheOneBefore) {
  for (const double estimate : {0.0, 1.0, 500.0}) {
    std::atomic<std::uint64_t> next = 0;
    pool().run({.count = 300,
                .nanosecondsEach = estimate,
                .inOrder = true,
                .body = [&](std::uint64_t first, std::uint64_t last) {
                  while (next != first)
                    std::this_thread::yield();
                  next = last;
                }});
    EXPECT_EQ(next, 300U);
  }
}

TEST(ThreadPool, InOrderOneIterationForEachThreadRunsAtOnce) {
  std::atomic<std::uint64_t> arrived = 0;
  pool().run({.count = kThreads,
              .nanosecondsEach = 1.0,
              .inOrder = true,
              .body = [&](std::uint64_t, std::uint64_t) {
                for (++arrived; arrived != kThreads;)
                  std::this_thread::yield();
              }});
  EXPECT_EQ(arrived, kThreads);
}

TEST(ThreadPool, PassesOnAnExceptionAndGoesOn) {
  const Loop failing{.count = 1000, .body = [](std::uint64_t, std::uint64_t last) {
                       if (last == 1000)
                         throw std::range_error("last");
                     }};
  EXPECT_THROW(pool().run(failing), std::range_error);
  runRandomLoops(2);
}

TEST(Cgroups, Version2TakesTheTightestAncestorAndRoundsUp) {
  const test::TemporaryFolder root;
  root.write("proc/self/cgroup", "0::/jobs/one\n");
  root.write("sys/fs/cgroup/jobs/cpu.max", "250000 100000\n");
  root.write("sys/fs/cgroup/jobs/memory.max", "max\n");
  root.write("sys/fs/cgroup/jobs/one/cpu.max", "max 100000\n");
  root.write("sys/fs/cgroup/jobs/one/memory.max", "8589934592\n");
  const CgroupLimits limits = readCgroupLimits(root.path());
  EXPECT_EQ(limits.processors, 3U);
  EXPECT_EQ(limits.memoryBytes, 8589934592U);
}

TEST(Cgroups, Version1InAContainerIsMountedAtItsOwnGroup) {
  const test::TemporaryFolder root;
  root.write("proc/self/cgroup", "5:cpuset:/box/7\n4:cpu,cpuacct:/box/7\n3:memory:/box/7\n");
  root.write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "50000\n");
  root.write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
  root.write("sys/fs/cgroup/memory/memory.limit_in_bytes", "1048576\n");
  const CgroupLimits limits = readCgroupLimits(root.path());
  EXPECT_EQ(limits.processors, 1U);
  EXPECT_EQ(limits.memoryBytes, 1048576U);
}

TEST(Cgroups, NoQuotaAndNoFilesAreNoLimit) {
  const test::TemporaryFolder root;
  EXPECT_FALSE(readCgroupLimits(root.path()).processors);
  root.write("proc/self/cgroup", "1:cpu:/\n");
  root.write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
  root.write("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
  EXPECT_FALSE(readCgroupLimits(root.path()).processors);
}

} // namespace
} // namespace cw::runtime
