// Programs that wait after each launch.
#include "watched_driver.hpp"

#include <fmt/format.h>

#include <random>

namespace cw::test {
namespace {

using runtime::Buffer;
using runtime::Kernel;
using Ints = std::vector<int>;

class Repetition : public VulkanTest {
protected:
  Kernel adder(int factor) {
    const auto source = "kernel void f(global int* p, int n) {{ p[get_global_id(0)] += {} * n; }}";
    return {runner().build(fmt::format(fmt::runtime(source), factor)), "f"};
  }

  runtime::EventPtr launch(Kernel& kernel, const Buffer& buffer, int number, int items = 1) {
    kernel.setBuffer(0, buffer);
    kernel.setValue(1, std::as_bytes(std::span(&number, 1)));
    return runner().queue().launch(kernel, grid(items).groups(1));
  }
};
CW_IN_EACH_DISGUISE(Repetition);

TEST_P(Repetition, OneOrTwoLaunchesAreNotRecordedAgain) {
  for (const int period : {1, 2}) {
    const Buffer sum = runner().upload(Ints{0});
    Kernel kernel = adder(1);
    const int before = driver().dispatches;
    for (int step = 0; step < 100; ++step)
      launch(kernel, sum, 1 + (step % period))->wait();
    EXPECT_LT(driver().dispatches - before, 25); // A new variant starts afresh.
    EXPECT_EQ(runner().download<int>(sum), Ints{50 * (1 + period)});
  }
}

TEST_P(Repetition, EveryChangeTakesEffect) {
  std::mt19937 random(1);
  const std::array buffers{runner().upload(Ints(2)), runner().upload(Ints(2))};
  std::array expected{Ints(2), Ints(2)};
  std::array<int, 4> choices{};
  auto& [factor, buffer, number, lastItem] = choices;
  std::optional<Kernel> kernel;
  for (int round = 0; round < 40; ++round) {
    const int oldFactor = factor;
    choices.at(random() % choices.size()) ^= 1;
    if (!kernel || factor != oldFactor) {
      kernel.reset(); // The next pipeline may get this one's handle.
      kernel = adder(2 + factor);
    }
    for (unsigned count = random() % 8; count != 0; --count) {
      const runtime::EventPtr event = launch(*kernel, buffers.at(buffer), 5 + number, 1 + lastItem);
      if (random() % 8 != 0)
        event->wait();
      for (int item = 0; item <= lastItem; ++item)
        expected.at(buffer)[item] += (2 + factor) * (5 + number);
    }
  }
  EXPECT_EQ(runner().download<int>(buffers[0]), expected[0]);
  EXPECT_EQ(runner().download<int>(buffers[1]), expected[1]);
}

TEST_P(Repetition, ALaunchThatWillBeAwaitedGoesAtOnce) {
  const Buffer sum = runner().upload(Ints{0});
  Kernel kernel = adder(1);
  for (int step = 0; step < 20; ++step) {
    const int before = driver().submissions;
    const runtime::EventPtr event = launch(kernel, sum, 1);
    EXPECT_TRUE(step == 0 || driver().submissions == before + 1);
    event->wait();
  }
}

} // namespace
} // namespace cw::test
