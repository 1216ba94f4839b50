// Inputs and host references: the same in every process, and computed on all cores.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

namespace cw::bench {

using Floats = std::vector<float>;
using Words = std::vector<std::uint32_t>;
using Pixels = std::vector<std::uint8_t>;

/// Calls `body` with ranges [first, last) that cover [0, count).
void inParallel(int count, const std::function<void(int first, int last)>& body);

template <class T>
std::vector<T> tabulate(int count, auto element) {
  std::vector<T> values(count);
  inParallel(count, [&](int first, int last) {
    for (int i = first; i < last; ++i)
      values[i] = static_cast<T>(element(i));
  });
  return values;
}

/// `element` takes x and y.
template <class T>
std::vector<T> tabulateSquare(int side, auto element) {
  return tabulate<T>(side * side, [&](int i) { return element(i % side, i / side); });
}

/// Element `index` of the random sequence numbered `stream`.
std::uint32_t randomWord(int stream, int index);

Floats randomFloats(int stream, int count, float low, float high);
Words randomWords(int stream, int count, std::uint32_t bound);
Pixels randomPixels(int stream, int count);

} // namespace cw::bench
