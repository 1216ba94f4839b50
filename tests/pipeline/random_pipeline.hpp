// Random pipelines, each built twice: in the language, and as plain C++ that evaluates one point.
#pragma once

#include "Halide.h"

#include <random>

namespace cw::test {

class Dice {
public:
  explicit Dice(unsigned seed) : engine_(seed) {}
  int between(int least, int most) {
    return least + static_cast<int>(engine_() % (most - least + 1));
  }
  bool chance(int percent) { return between(1, 100) <= percent; }
  template <class T>
  T among(const std::vector<T>& choices) {
    return choices[between(0, static_cast<int>(choices.size()) - 1)];
  }

private:
  std::mt19937 engine_;
};

using Oracle = std::function<std::int64_t(int x, int y)>;

struct RandomFunction {
  Halide::Func func;
  Oracle oracle;                    ///< Of its first element.
  std::vector<std::set<int>> reads; ///< For each stage, the earlier functions that it calls.
  bool updatesX = true;             ///< Whether its update has x as a variable.
  bool updatesY = true;
  bool isAssociative = false;
};

/// Functions of x and y, producers first. The last is the output.
std::vector<RandomFunction> randomPipeline(Dice& dice);

/// Applies a valid schedule, and describes it.
std::string scheduleRandomly(std::vector<RandomFunction>& pipeline, Dice& dice, bool onGpu);

} // namespace cw::test
