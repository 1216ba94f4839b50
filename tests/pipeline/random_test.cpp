// RANDOM_PIPELINES=N runs N of each kind in place of the usual sample, from the seed RANDOM_FIRST.
#include "pipeline/helpers.hpp"
#include "pipeline/random_pipeline.hpp"

namespace cw::test {
using namespace Halide;
namespace {

int setting(const char* name, int otherwise) {
  const char* text = std::getenv(name);
  return text ? std::stoi(text) : otherwise;
}

testing::AssertionResult agrees(unsigned seed, const Target& target, bool autoschedules) {
  Dice dice(seed);
  std::vector<RandomFunction> pipeline = randomPipeline(dice);
  const RandomFunction& output = pipeline.back();
  std::string schedule;
  testing::AssertionResult result = testing::AssertionSuccess();
  try {
    schedule = autoschedules ? Pipeline(output.func).apply_autoscheduler(target).schedule_source
                             : scheduleRandomly(pipeline, dice, target.has_gpu_feature());
    // The output holds all that an update touches.
    const std::vector<int> sizes{dice.between(16, 45), dice.between(12, 20)};
    const std::vector<int> corner{dice.between(-6, -3), dice.between(-3, 0)};
    std::vector<Buffer<>> buffers;
    for (const Type type : output.func.types())
      buffers.emplace_back(type, sizes).set_min(corner);
    output.func.realize(buffers, target);
    const auto compare = [&](auto zero) {
      if (buffers[0].type() == type_of<decltype(zero)>())
        result = holds(buffers[0].as<decltype(zero)>(), output.oracle);
    };
    std::apply([&](auto... zeros) { (compare(zeros), ...); },
               std::tuple<uint8_t, int8_t, uint16_t, int16_t, uint32_t>());
  } catch (const std::exception& error) {
    result = testing::AssertionFailure() << error.what();
  }
  return result << "\nseed " << seed << "\n" << schedule;
}

void tryMany(int usual, unsigned salt, const Target& target, bool autoschedules) {
  const int first = setting("RANDOM_FIRST", 0);
  for (int seed = first; seed < first + setting("RANDOM_PIPELINES", usual); ++seed)
    EXPECT_TRUE(agrees(salt + seed, target, autoschedules));
}

TEST(Random, Schedules) {
  tryMany(40, 0, get_host_target(), false);
}

TEST(Random, Autoschedules) {
  tryMany(6, 1'000'000, get_host_target(), true);
}

TEST_F(OnGpu, RandomSchedules) {
  tryMany(4, 2'000'000, target_, false);
}

TEST_F(OnGpu, RandomAutoschedules) {
  tryMany(2, 3'000'000, target_, true);
}

} // namespace
} // namespace cw::test
