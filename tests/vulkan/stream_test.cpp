#include "support/trace.hpp"
#include "watched_driver.hpp"

#include <algorithm>
#include <numeric>
#include <random>

namespace cw::test {
namespace {

using runtime::Buffer;
using Ints = std::vector<int>;

constexpr std::uint64_t kCount = 64;

class Streams : public VulkanTest {
protected:
  /// Holding `value`, and untouched by the test's queue.
  Buffer filled(int value) { return runner().upload(Ints(kCount, value)); }

  runtime::EventPtr addOne(const Buffer& from, const Buffer& to) {
    if (!program_)
      program_ = runner().build("kernel void f(global const int* a, global int* b) { "
                                "b[get_global_id(0)] = a[get_global_id(0)] + 1; }");
    runtime::Kernel kernel(*program_, "f");
    kernel.setBuffer(0, from);
    kernel.setBuffer(1, to);
    return queue().launch(kernel, grid(from.size() / sizeof(int)));
  }

  int barriersIn(const std::function<void()>& commands) {
    const int before = driver().barriers;
    driver().hidesProgress = true;
    commands();
    driver().hidesProgress = false;
    queue().finish();
    return driver().barriers - before;
  }

  int first(const Buffer& buffer) { return runner().download<int>(buffer).front(); }
  runtime::Queue& queue() { return runner().queue(); }

private:
  std::optional<runtime::Program> program_;
};
CW_IN_EACH_DISGUISE(Streams);

TEST_P(Streams, IndependentKernelsHaveNoBarrier) {
  const Buffer a = filled(1), b = filled(0), c = filled(0);
  EXPECT_EQ(barriersIn([&] {
              addOne(a, b);
              addOne(a, c);
            }),
            0);
  EXPECT_EQ(first(b) + first(c), 4);
}

TEST_P(Streams, PartsOfOneBufferAreIndependent) {
  const Buffer a = filled(1), b = filled(0);
  EXPECT_EQ(barriersIn([&] {
              addOne(a.slice(0, 128), b.slice(0, 128));
              addOne(a.slice(0, 128), b.slice(128, 128));
            }),
            0);
  EXPECT_EQ(runner().download<int>(b), Ints(kCount, 2));
}

TEST_P(Streams, AReadAfterAWriteHasOneBarrier) {
  const Buffer a = filled(1), b = filled(0), c = filled(0), d = filled(0);
  EXPECT_EQ(barriersIn([&] {
              addOne(a, b);
              addOne(b, c);
              addOne(b, d);
            }),
            1);
  EXPECT_EQ(first(c) + first(d), 6);
}

TEST_P(Streams, AWriteAfterAReadHasOneBarrier) {
  const Buffer a = filled(1), b = filled(0), c = filled(10);
  EXPECT_EQ(barriersIn([&] {
              addOne(a, b);
              addOne(c, a);
            }),
            1);
  EXPECT_EQ(first(b), 2);
  EXPECT_EQ(first(a), 11);
}

TEST_P(Streams, AWriteAfterAWriteHasOneBarrier) {
  const Buffer a = filled(1), b = filled(0), c = filled(10);
  EXPECT_EQ(barriersIn([&] {
              addOne(a, b);
              addOne(c, b);
            }),
            1);
  EXPECT_EQ(first(b), 11);
}

TEST_P(Streams, AStoredPointerMayTouchAnything) {
  const Buffer a = filled(1), b = filled(0), c = filled(0);
  runtime::Kernel kernel(
      runner().build("kernel void f(global ulong* p) { *(global int*)*p += 5; }"), "f");
  kernel.setBuffer(0, runner().upload(std::vector{b.address(runner().device())}));
  EXPECT_EQ(barriersIn([&] {
              addOne(a, b);
              queue().launch(kernel, grid(1));
              addOne(b, c);
            }),
            2);
  EXPECT_EQ(first(c), 8);
}

TEST_P(Streams, AHazardIsSeenBehindHundredsOfIndependentKernels) {
  constexpr int kParts = 300;
  const Buffer a = filled(1), parts = runner().upload(Ints(kParts * kCount));
  const auto part = [&](int index) { return parts.slice(index * a.size(), a.size()); };
  EXPECT_EQ(barriersIn([&] {
              for (int index = 0; index < kParts; ++index)
                addOne(a, part(index));
              addOne(part(kParts - 1), a);
            }),
            2); // The first limits the ranges to compare.
  EXPECT_EQ(first(a), 3);
}

TEST_P(Streams, WorkThatHasEndedNeedsNoBarrier) {
  const Buffer a = filled(1);
  addOne(a, a)->wait();
  EXPECT_EQ(barriersIn([&] { addOne(a, a); }), 0);
  EXPECT_EQ(first(a), 3);
}

TEST_P(Streams, OnlyWritesThatTheHostCanSeeAreShownToIt) {
  const Buffer a = filled(1);
  const Buffer pinned(a.size(),
                      {.device = &runner().device(), .sharing = runtime::Sharing::Pinned});
  const auto isShown = [&](const std::function<void()>& commands) {
    const int before = driver().hostBarriers;
    barriersIn(commands);
    return driver().hostBarriers > before;
  };
  EXPECT_TRUE(isShown([&] { addOne(a, pinned); }));
  EXPECT_EQ(isShown([&] { addOne(pinned, a); }), runner().device().properties().unifiedMemory);
  EXPECT_EQ(first(a), 3);
}

TEST_P(Streams, ManyLaunchesShareACommandBuffer) {
  const Buffer a = filled(0);
  addOne(a, a)->wait();
  const int before = driver().submissions;
  for (int launch = 1; launch < 1000; ++launch)
    addOne(a, a);
  EXPECT_EQ(first(a), 1000);
  EXPECT_LT(driver().submissions - before, 250);
}

TEST_P(Streams, OnlyADiscreteCardCopiesThroughStaging) {
  const int before = driver().copies;
  Ints data(7'000'003);
  std::iota(data.begin(), data.end(), 0);
  EXPECT_TRUE(runner().download<int>(runner().upload(data)) == data);
  EXPECT_EQ(driver().copies == before, runner().device().properties().unifiedMemory);
}

TEST_P(Streams, AnUploadSeesAnEarlierDownload) {
  const Buffer a = filled(1), b = filled(0);
  Ints host(kCount);
  addOne(a, a);
  queue().copy(a, host.data(), {a.size()});
  queue().copy(host.data(), b, {b.size()});
  EXPECT_EQ(runner().download<int>(b), Ints(kCount, 2));
}

TEST_P(Streams, CopiesOfPinnedMemoryKeepTheirPlaceAmongKernels) {
  const Buffer a = filled(1);
  const Buffer pinned(a.size(),
                      {.device = &runner().device(), .sharing = runtime::Sharing::Pinned});
  queue().copy(a, pinned.hostPointer(runner().device()), {a.size()});
  addOne(pinned, pinned);
  queue().copy(pinned.hostPointer(runner().device()), a, {a.size()});
  EXPECT_EQ(first(a), 2);
}

TEST_P(Streams, RandomFillsAndCopiesMatchTheHost) {
  constexpr std::size_t kSize = 4096;
  std::mt19937 random(1);
  std::vector<std::uint8_t> expected(kSize), source(kSize);
  std::ranges::generate(source, random);
  const Buffer buffer = runner().upload(expected);
  for (int step = 0; step < 200; ++step) {
    const std::size_t unit = std::size_t{1} << (random() % 8);
    const std::size_t at = unit * (random() % (1024 / unit));
    if (step % 3 == 0) {
      const std::size_t size = unit * (1 + (random() % 9));
      queue().fill(buffer.slice(at, size), std::as_bytes(std::span(source).subspan(step, unit)));
      for (std::size_t index = 0; index < size; ++index)
        expected[at + index] = source[step + (index % unit)];
      continue;
    }
    const runtime::Extent extent{1 + (random() % 30), 1 + (random() % 5), 2};
    const std::size_t from = 2048 + (random() % 1000);
    const bool upload = step % 3 == 1;
    const runtime::Pitch pitch{31, 310};
    queue().copy(upload ? runtime::Place(source.data(), at, pitch)
                        : runtime::Place(buffer, from, pitch),
                 {buffer, upload ? from : at, {40, 200}}, extent);
    for (std::size_t row = 0; row < 2 * extent.height; ++row) {
      const std::size_t y = row % extent.height, z = row / extent.height;
      std::copy_n((upload ? &source[at] : &expected[from]) + (31 * y) + (310 * z), extent.width,
                  &expected[(upload ? from : at) + (40 * y) + (200 * z)]);
    }
  }
  EXPECT_EQ(runner().download<std::uint8_t>(buffer), expected);
}

TEST_P(Streams, SmallBuffersShareAnAllocationAndLargeOnesAreReturned) {
  const Buffer keepsABlock = filled(0);
  const int before = driver().allocations;
  std::vector<Buffer> buffers;
  buffers.reserve(5001);
  for (int index = 0; index < 5000; ++index)
    buffers.emplace_back(1 + index, runtime::BufferOptions{&runner().device()});
  EXPECT_EQ(driver().allocations, before);
  buffers.emplace_back(40 << 20, runtime::BufferOptions{&runner().device()});
  EXPECT_EQ(driver().allocations, before + 1);
  // The gaps must join up again.
  std::ranges::shuffle(buffers, std::mt19937(1));
  buffers.clear();
  const Buffer large(30 << 20, {&runner().device()});
  EXPECT_EQ(driver().allocations, before);
}

TEST_P(Streams, ProfilesAreInOrder) {
  queue().setProfiling(true);
  const Buffer a = filled(0);
  const runtime::EventPtr earlier = addOne(a, a);
  const runtime::EventPtr later = addOne(a, a);
  later->wait();
  EXPECT_LT(earlier->profile().started, earlier->profile().ended);
  EXPECT_LT(earlier->profile().started, later->profile().ended);
  EXPECT_LE(later->profile().ended, trace::now());
}

TEST_P(Streams, RunningOutOfMemoryIsAnErrorAndTheQueueGoesOn) {
  const Buffer a = filled(1);
  driver().allocateResult = VK_ERROR_OUT_OF_DEVICE_MEMORY;
  EXPECT_TRUE(
      contains(errorOf(ErrorKind::OutOfMemory, [&] { Buffer(64 << 20, {&runner().device()}); }),
               "vkAllocateMemory"));
  addOne(a, a);
  EXPECT_EQ(first(a), 2);
}

TEST_P(Streams, ALostDeviceFailsEveryWaitingEvent) {
  for (std::atomic<VkResult>* call : {&driver().submitResult, &driver().progressResult}) {
    const Buffer a = filled(1);
    runtime::Queue doomed(runner().device());
    const int zero = 0;
    *call = VK_ERROR_DEVICE_LOST;
    std::vector<runtime::EventPtr> events(100);
    for (runtime::EventPtr& event : events)
      event = doomed.fill(a, std::as_bytes(std::span(&zero, 1)));
    events.push_back(queue().marker(std::span(events).last(1)));
    for (const runtime::EventPtr& event : events)
      EXPECT_TRUE(contains(errorOf(ErrorKind::DeviceFault, [&] { event->wait(); }), "lost"));
    *call = VK_SUCCESS;
  }
}

} // namespace
} // namespace cw::test
