// Divergent loops, atomics and sparse gathers.
#include "workloads.hpp"

namespace cw::bench {
namespace {

void mandelbrot(Job& job) {
  const int side = job.size(512, 4096), limit = 256;
  const float step = 2.5F / side;
  const auto escapeTime = [&](int column, int row) {
    float x = 0, y = 0;
    int count = 0;
    for (; count < limit && x * x + y * y <= 4; ++count) {
      const float twiceProduct = 2 * x * y;
      x = x * x - y * y + (column * step - 2);
      y = twiceProduct + (row * step - 1.25F);
    }
    return count;
  };
  job.launch({{side, side}, {16, 16}},
             job.output(tabulateSquare<int>(side, escapeTime), {.outliers = 0.005}), side, step,
             limit);
}

void collatz(Job& job) {
  const int n = job.size(1 << 16, 1 << 22);
  const auto steps = [](int i) {
    int count = 0;
    for (std::uint64_t value = i + 1; value != 1; ++count)
      value = value % 2 ? 3 * value + 1 : value / 2;
    return count;
  };
  job.launch({{n}, {64}}, job.output(tabulate<int>(n, steps)));
}

void binarySearch(Job& job) {
  const int n = job.size(100'000, 4'000'000), queries = job.size(1 << 17, 1 << 23);
  const Words sorted =
      tabulate<std::uint32_t>(n, [](int i) { return 2 * i + randomWord(1, i) % 2; });
  const Words keys = randomWords(2, queries, 2 * n);
  const auto find = [&](int i) {
    const int place = keys[i] / 2;
    return sorted[place] == keys[i] ? place : -1;
  };
  job.launch({{queries}, {256}}, job.input(sorted), job.input(keys),
             job.output(tabulate<int>(queries, find)), n);
}

void histogram(Job& job) {
  const int n = job.size(1 << 21, 1 << 27);
  const Pixels data = randomPixels(1, n);
  Words bins(256);
  for (const std::uint8_t value : data)
    ++bins[value];
  job.launch({{n / 64}, {256}}, job.input(data), job.accumulator(bins), n);
}

void scatterAdd(Job& job) {
  const int n = job.size(1 << 19, 1 << 24), slots = n / 8;
  const Words keys = randomWords(1, n, slots), values = randomWords(2, n, 100);
  Words totals(slots);
  for (int i = 0; i < n; ++i)
    totals[keys[i]] += values[i];
  job.launch({{n}}, job.input(keys), job.input(values), job.accumulator(totals));
}

constexpr int kLongestRow = 24;

int rowLength(int row) {
  return 4 + randomWord(1, row) % (kLongestRow - 3);
}

/// Entries lie in a band around the diagonal, as in a renumbered mesh.
int columnOf(int row, int entry, int rows) {
  return (row + randomWord(2, row * kLongestRow + entry) % 8192) % rows;
}

float valueOf(int row, int entry) {
  return 0x1p-32F * randomWord(3, row * kLongestRow + entry);
}

cl_mem sparseProduct(Job& job, const Floats& x) {
  const int rows = x.size();
  const auto product = [&](int row) {
    double sum = 0;
    for (int entry = 0; entry < rowLength(row); ++entry)
      sum += valueOf(row, entry) * x[columnOf(row, entry, rows)];
    return sum;
  };
  return job.output(tabulate<float>(rows, product), kRounding);
}

void spmvCsr(Job& job) {
  const int rows = job.size(1 << 17, 1 << 21);
  std::vector<int> starts{0}, columns;
  Floats values;
  for (int row = 0; row < rows; ++row) {
    for (int entry = 0; entry < rowLength(row); ++entry) {
      columns.push_back(columnOf(row, entry, rows));
      values.push_back(valueOf(row, entry));
    }
    starts.push_back(columns.size());
  }
  const Floats x = randomFloats(4, rows, 0, 1);
  job.launch({{rows}, {128}}, job.input(starts), job.input(columns), job.input(values),
             job.input(x), sparseProduct(job, x), rows);
}

void spmvEll(Job& job) {
  const int rows = job.size(100'096, 2'000'000), entries = rows * kLongestRow;
  const auto columns = tabulate<int>(entries, [&](int i) {
    return i / rows < rowLength(i % rows) ? columnOf(i % rows, i / rows, rows) : -1;
  });
  const Floats values =
      tabulate<float>(entries, [&](int i) { return valueOf(i % rows, i / rows); });
  const Floats x = randomFloats(4, rows, 0, 1);
  job.launch({{rows}, {128}}, job.input(columns), job.input(values), job.input(x),
             sparseProduct(job, x), kLongestRow);
}

} // namespace

Workloads irregularWorkloads() {
  return {{"mandelbrot", "divergent", mandelbrot},
          {"collatz", "divergent", collatz},
          {"binary_search", "divergent", binarySearch},
          {"histogram", "atomics", histogram},
          {"scatter_add", "atomics", scatterAdd},
          {"spmv_csr", "sparse", spmvCsr},
          {"spmv_ell", "sparse", spmvEll}};
}

} // namespace cw::bench
