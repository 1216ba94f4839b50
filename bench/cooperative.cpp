// Reductions, scans, sorting networks and matrix products.
#include "workloads.hpp"

#include <numeric>
#include <utility>

namespace cw::bench {
namespace {

constexpr int kGroup = 256;
constexpr LocalBytes kWordEach{kGroup * sizeof(std::uint32_t)};

/// `values` after `change` has been applied to each run of `block` elements.
template <class T>
std::vector<T> eachBlock(std::vector<T> values, int block, auto change) {
  inParallel(values.size() / block, [&](int first, int last) {
    for (int i = first; i < last; ++i)
      change(values.data() + i * block, values.data() + (i + 1) * block);
  });
  return values;
}

void reduceSum(Job& job) {
  const int n = job.size(1 << 21, 1 << 26);
  const Words in = randomWords(1, n, 1000);
  const auto sum = [&](int group) {
    const std::uint32_t* first = &in[group * kGroup];
    return std::accumulate(first, first + kGroup, 0U);
  };
  job.launch({{n}, {kGroup}}, job.input(in), job.output(tabulate<std::uint32_t>(n / kGroup, sum)),
             kWordEach);
}

void dotProduct(Job& job) {
  const int n = job.size(1 << 22, 1 << 26), items = n / 32;
  const Floats a = randomFloats(1, n, 0, 1), b = randomFloats(2, n, 0, 1);
  const auto partial = [&](int group) {
    double sum = 0;
    for (int i = group * kGroup; i < n; i += items)
      sum = std::inner_product(a.data() + i, a.data() + i + kGroup, b.data() + i, sum);
    return sum;
  };
  job.launch({{items}, {kGroup}}, job.input(a), job.input(b),
             job.output(tabulate<float>(items / kGroup, partial), kRounding), n);
}

void softmax(Job& job) {
  const int rows = job.size(2048, 32768), columns = 1000;
  const Floats in = randomFloats(1, rows * columns, -8, 8);
  const auto normalise = [](float* first, float* last) {
    std::transform(first, last, first, [](float value) { return std::exp(value); });
    const double sum = std::accumulate(first, last, 0.0);
    std::transform(first, last, first, [&](float value) { return value / sum; });
  };
  job.launch({{rows * 128}, {128}}, job.input(in),
             job.output(eachBlock(in, columns, normalise), {1e-7}), columns);
}

void scanDoubling(Job& job) {
  const int n = job.size(1 << 20, 1 << 25);
  const Words in = randomWords(1, n, 1000);
  const auto scan = [](auto first, auto last) { std::partial_sum(first, last, first); };
  job.launch({{n}, {kGroup}}, job.input(in), job.output(eachBlock(in, kGroup, scan)), kWordEach);
}

void scanTree(Job& job) {
  const int n = job.size(1 << 20, 1 << 25);
  const Words in = randomWords(1, n, 1000);
  const auto scan = [](auto first, auto last) {
    for (std::uint32_t sum = 0; first != last; ++first)
      sum += std::exchange(*first, sum);
  };
  job.launch({{n / 2}, {kGroup}}, job.input(in), job.output(eachBlock(in, 2 * kGroup, scan)));
}

Words sortedBlocks(const Words& keys, int block) {
  return eachBlock(keys, block, [](auto first, auto last) { std::sort(first, last); });
}

void bitonicLocal(Job& job) {
  const int n = job.size(1 << 18, 1 << 23);
  const Words in = randomWords(1, n, ~0U);
  job.launch({{n}, {kGroup}}, job.input(in), job.output(sortedBlocks(in, kGroup)), kWordEach);
}

void bitonicGlobal(Job& job) {
  const int n = job.size(1 << 17, 1 << 22);
  const Words keys = randomWords(1, n, ~0U);
  cl_mem in = job.input(keys), out = job.output(sortedBlocks(keys, n));
  for (int run = 2; run <= n; run *= 2) {
    for (int gap = run / 2; gap > 0; gap /= 2)
      job.launch({{n / 2}, {kGroup}}, run == 2 ? in : out, out, run, gap);
  }
}

/// Each work-item computes `each` by `each` results.
void matrixProduct(Job& job, int each) {
  const int n = job.size(448, 2560);
  const Floats a = randomFloats(1, n * n, -1, 1), b = randomFloats(2, n * n, -1, 1);
  Floats c(n * n);
  inParallel(n, [&](int first, int last) {
    for (int row = first; row < last; ++row) {
      for (int k = 0; k < n; ++k) {
        for (int column = 0; column < n; ++column)
          c[row * n + column] += a[row * n + k] * b[k * n + column];
      }
    }
  });
  job.launch({{n / each, n / each}, {16, 16}}, job.input(a), job.input(b),
             job.output(std::move(c), kLongSum), n);
  job.setFlops(2.0 * n * n * n);
}

} // namespace

Workloads cooperativeWorkloads() {
  return {{"reduce_sum", "reduction", reduceSum},
          {"dot_product", "reduction", dotProduct},
          {"softmax", "reduction", softmax},
          {"scan_doubling", "scan", scanDoubling},
          {"scan_tree", "scan", scanTree},
          {"bitonic_local", "sorting", bitonicLocal},
          {"bitonic_global", "sorting", bitonicGlobal},
          {"matmul_naive", "matrix", [](Job& job) { matrixProduct(job, 1); }},
          {"matmul_tiled", "matrix", [](Job& job) { matrixProduct(job, 1); }},
          {"matmul_blocked", "matrix", [](Job& job) { matrixProduct(job, 4); }}};
}

} // namespace cw::bench
