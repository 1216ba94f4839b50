#include "common/device_test.hpp"
#include "fake_device.hpp"

#include <future>
#include <thread>

namespace cw::test {
namespace {

using runtime::Buffer;
using runtime::EventPtr;
using runtime::EventStatus;

class Queues : public DeviceTest {
protected:
  static constexpr std::size_t kItems = 256;

  /// A step whose result depends on its place in the order.
  EventPtr step(runtime::Queue& on, std::uint32_t amount, runtime::WaitList after = {}) {
    runtime::Kernel kernel(program_, "");
    kernel.setBuffer(0, data);
    kernel.setValue(1, std::as_bytes(std::span(&amount, 1)));
    expected = (expected * 3) + amount;
    return on.launch(kernel, grid(kItems), after);
  }

  void expectAllSteps() { EXPECT_EQ(download<std::uint32_t>(data), std::vector(kItems, expected)); }

  Buffer data = upload(std::vector<std::uint32_t>(kItems));
  std::uint32_t expected = 0;

private:
  runtime::Program program_ = build(R"(
    kernel void advance(global uint* data, uint amount) {
      data[get_global_id(0)] = data[get_global_id(0)] * 3 + amount;
    })");
};
CW_ON_EVERY_DEVICE(Queues);

TEST_P(Queues, KeepTheirOrderHoweverTheyAreFlushedPolledAndAwaited) {
  for (std::uint32_t index = 0; index < 2000; ++index) {
    const EventPtr event = step(queue(), index);
    if (index % 7 == 0)
      queue().flush();
    if (index % 11 == 0)
      std::ignore = event->status();
    if (index % 101 == 0)
      event->wait();
  }
  expectAllSteps();
}

TEST_P(Queues, TakeTurnsThroughEvents) {
  runtime::Queue other(device());
  EventPtr last = queue().marker();
  for (std::uint32_t index = 0; index < 300; ++index)
    last = step(index % 2 ? queue() : other, index, std::array{last});
  expectAllSteps();
}

TEST_P(Queues, RunAndReleaseWorkThatNobodyAsksAbout) {
  std::promise<void> released;
  data.onRelease([&] { released.set_value(); });
  const EventPtr event = step(queue(), 1);
  data = {};
  released.get_future().wait();
  EXPECT_EQ(event->status(), EventStatus::Complete);
}

TEST_P(Queues, ManyThreadsMayWaitForDifferentCommands) {
  const EventPtr gate = runtime::Event::createUserEvent();
  std::vector<std::jthread> waiters(8);
  for (std::uint32_t index = 0; std::jthread& waiter : waiters)
    waiter = std::jthread([event = step(queue(), ++index, std::array{gate})] {
      event->wait();
      EXPECT_EQ(event->status(), EventStatus::Complete);
    });
  gate->finish();
  waiters.clear();
  expectAllSteps();
}

TEST_P(Queues, AGroupMaySpinOnTheGroupBefore) {
  const runtime::Program chain = build(R"(
    kernel void chain(volatile global int* turn) {
      if (get_local_id(0) == 0) {
        while (atomic_add(turn, 0) != get_group_id(0)) {}
        atomic_inc(turn);
      }
    })");
  for (int repeat = 0; repeat < 2; ++repeat) {
    std::vector turn{0};
    run(chain, grid(40UL * 8).groups(8), turn);
    EXPECT_EQ(turn[0], 40);
  }
}

using CpuFaults = Queues;
CW_ON_DEVICES(CpuFaults, std::vector{&referenceDevice()});

TEST_P(CpuFaults, ATrapFailsItsDependantsAndIsReportedOnce) {
  const runtime::Kernel trap(
      build("kernel void faulty() { if (get_global_id(0) == 77) __builtin_trap(); }"), "");
  const EventPtr failed = queue().launch(trap, grid(1024));
  const EventPtr dependant = queue().marker(std::array{failed});
  step(queue(), 5);
  EXPECT_TRUE(contains(errorOf(ErrorKind::DeviceFault, [&] { queue().finish(); }), "'faulty'"));
  EXPECT_EQ(dependant->status(), EventStatus::Failed);
  queue().finish();
  expectAllSteps();
}

TEST(LostDevice, FailsEveryLaterCommand) {
  FakeDevice& device = newFakeDevice();
  runtime::Queue queue(device);
  device.isLost = true;
  for (int repeat = 0; repeat < 2; ++repeat)
    EXPECT_EQ(errorOf(ErrorKind::DeviceFault, [&] { queue.marker()->wait(); }),
              "the device is lost");
}

} // namespace
} // namespace cw::test
