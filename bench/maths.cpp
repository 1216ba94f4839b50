// Kernels whose time goes to transcendental functions.
#include "workloads.hpp"

namespace cw::bench {
namespace {

void blackScholes(Job& job) {
  const int n = job.size(1 << 19, 1 << 24);
  const float rate = 0.02F, volatility = 0.3F;
  const Floats price = randomFloats(1, n, 5, 30), strike = randomFloats(2, n, 1, 100);
  const Floats years = randomFloats(3, n, 0.25F, 10);
  const auto discounted = [&](int i) { return strike[i] * std::exp(-1.0 * rate * years[i]); };
  const Floats call = tabulate<float>(n, [&](int i) {
    const auto normal = [](double d) { return std::erfc(-d * std::sqrt(0.5)) / 2; };
    const double spread = volatility * std::sqrt(years[i]);
    const double d = std::log(price[i] / discounted(i)) / spread + spread / 2;
    return price[i] * normal(d) - discounted(i) * normal(d - spread);
  });
  const Floats put = tabulate<float>(n, [&](int i) { return call[i] - price[i] + discounted(i); });
  job.launch({{n}, {128}}, job.input(price), job.input(strike), job.input(years),
             job.output(call, {1e-4}), job.output(put, {1e-4}), rate, volatility);
}

void haversine(Job& job) {
  const int n = job.size(1 << 19, 1 << 24);
  const Floats latitude = randomFloats(1, n, -1.5F, 1.5F), longitude = randomFloats(2, n, -2, 2);
  // The spherical law of cosines, which is accurate enough in double.
  const auto angle = [&](int i) {
    const double north = latitude[i], east = longitude[i];
    return std::acos(std::sin(north) * std::sin(0.75) +
                     std::cos(north) * std::cos(0.75) * std::cos(east - 0.25));
  };
  job.launch({{n}}, job.input(latitude), job.input(longitude),
             job.output(tabulate<float>(n, angle), kRounding), 0.75F, 0.25F);
}

void arrhenius(Job& job) {
  const int n = job.size(1 << 18, 1 << 24);
  const auto kelvin = tabulate<double>(n, [](int i) { return 300 + 0x1p-21 * randomWord(1, i); });
  const auto rate = [&](int i) {
    return std::pow(kelvin[i] / 300, 2.7) * std::exp(-900 / kelvin[i]);
  };
  job.launch({{n}, {256}}, job.input(kelvin), job.output(tabulate<double>(n, rate), {1e-13}), 2.7,
             900.0);
}

} // namespace

Workloads mathsWorkloads() {
  return {{"black_scholes", "maths", blackScholes},
          {"haversine", "maths", haversine},
          {"arrhenius", "maths", arrhenius}};
}

} // namespace cw::bench
