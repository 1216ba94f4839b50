#pragma once

#include "common/device_test.hpp"
#include "common/paths.hpp"
#include "support/files.hpp"

#include <random>

namespace cw::test {

using Words = std::vector<std::uint32_t>;

inline runtime::Program buildKernelFile(const Runner& runner, const std::string& name) {
  return runner.buildIr(asText(readFile(dataPath("backend/kernels/" + name))));
}

inline Words randomWords(std::size_t count, unsigned seed = 1) {
  std::mt19937 random(seed);
  Words words(count);
  for (std::uint32_t& word : words)
    word = random();
  return words;
}

/// f(0), f(1), ...
template <class Function>
Words tabulate(std::size_t count, Function f) {
  Words words;
  for (std::uint32_t index = 0; index < count; ++index)
    words.push_back(f(index));
  return words;
}

} // namespace cw::test
