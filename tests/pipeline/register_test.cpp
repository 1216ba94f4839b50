// What a GPU's threads keep to themselves, by a schedule's wish or the autoscheduler's.
#include "pipeline/helpers.hpp"

#include <sstream>

namespace cw::test {
using namespace Halide;
namespace {

int occurrences(const std::string& text, const std::string& part) {
  int count = 0;
  for (std::size_t at = 0; (at = text.find(part, at)) != std::string::npos; ++at)
    ++count;
  return count;
}

std::string lowered(const Func& f, const Target& target) {
  std::ostringstream text;
  text << f.compile_to_module(f.infer_arguments(), "f", target);
  return text.str();
}

struct Product {
  explicit Product(int steps) : depth(steps), r(0, steps) {
    left(x, y) = cast<int>(a(x, y));
    total(x, y) = x;
    total(x, y) += left(r, y) * b(x, r);
  }

  [[nodiscard]] int expected(int i, int j) const {
    int sum = i;
    for (int k = 0; k < depth; ++k)
      sum += a(k, j) * b(i, k);
    return sum;
  }

  /// Tiles of 16 × 4, in which each thread has a column.
  void tileInColumns() {
    const RVar outer, inner;
    out.tile(x, y, xi, yi, 16, 4, TailStrategy::GuardWithIf).reorder(yi, xi);
    out.unroll(yi).gpu_lanes(xi).gpu_blocks(x, y);
    total.compute_at(out, x).store_in(MemoryType::Register).gpu_lanes(x).unroll(y);
    total.update().split(r, outer, inner, 16).reorder(x, y, inner, outer).gpu_lanes(x).unroll(y);
    left.compute_at(total, outer).gpu_lanes(x).unroll(y);
  }

  int depth;
  RDom r;
  Buffer<uint8_t> a = noise(70, 41), b = noise(150, 70);
  Var x, y, xi, yi;
  Func left, total{"total"}, out;
};

TEST_F(OnGpu, KeepsWhatOneThreadTouchesInItsRegisters) {
  Product p(48);
  p.out(p.x, p.y) = p.total(p.x, p.y) * 2;
  p.tileInColumns();
  const std::string text = lowered(p.out, target_);
  EXPECT_EQ(occurrences(text, "[int32 * (int64)4] in the stack"), 1) << text;
  EXPECT_EQ(occurrences(text, "barrier"), 2) << text; // Before `left` is written, and after.
  EXPECT_TRUE(holds<int>(p.out.realize({37, 10}, target_),
                         [&](int i, int j) { return p.expected(i, j) * 2; }));
}

TEST_F(OnGpu, SharesRegistersThatANeighbourReads) {
  Product p(48);
  p.out(p.x, p.y) = p.total(p.x, p.y) - p.total(p.x + 1, p.y);
  p.tileInColumns();
  EXPECT_EQ(occurrences(lowered(p.out, target_), "in shared memory"), 2);
  EXPECT_TRUE(holds<int>(p.out.realize({37, 10}, target_),
                         [&](int i, int j) { return p.expected(i, j) - p.expected(i + 1, j); }));
}

TEST_F(OnGpu, GivesEachOwnerOfRegistersAThread) {
  // The last nest alone would ask for a smaller group, whose threads take turns.
  const Var x, block, thread;
  Func own, shared, out;
  own(x) = x * 3;
  shared(x) = own(x) + 1;
  out(x) = shared(x * 10) + shared((x * 10) + 9);
  out.gpu_tile(x, block, thread, 60);
  own.compute_at(out, block).gpu_threads(x);
  shared.compute_at(out, block).gpu_threads(x);
  EXPECT_EQ(occurrences(lowered(out, target_), "in the stack"), 1);
  EXPECT_TRUE(holds<int>(out.realize({130}, target_), [](int i, int) { return (i * 60) + 29; }));
}

TEST_F(OnGpu, AutoschedulesAProductInTilesOfRegisters) {
  for (const int reach : {0, 1}) { // With 1, the product is stored.
    Product p(67);
    p.out(p.x, p.y) = p.total(p.x, p.y) + p.total(p.x + reach, p.y + reach);
    p.out.set_estimates({{0, 2048}, {0, 2048}});
    const std::string source = Pipeline(p.out).apply_autoscheduler(target_).schedule_source;
    EXPECT_EQ(occurrences(source, ", Var(\"thread\"));\n  f.split("), 1) << source;
    for (const auto& [width, height] : {std::pair(1, 1), {149, 39}})
      EXPECT_TRUE(holds<int>(p.out.realize({width, height}, target_), [&](int i, int j) {
        return p.expected(i, j) + p.expected(i + reach, j + reach);
      }));
  }
}

TEST_F(OnGpu, AutoschedulesAnArrayAtEachPointAsOneKernel) {
  const Var x, y, i;
  Func terms, out;
  terms(x, y, i) = x + (y * i);
  for (int k = 2; k < 8; ++k)
    terms(x, y, k) += terms(x, y, k - 1) + terms(x, y, k - 2);
  out(x, y) = terms(x, y, 7) - terms(x, y, 4);
  out.set_estimates({{0, 64}, {0, 64}});
  Pipeline(out).apply_autoscheduler(target_);
  EXPECT_EQ(occurrences(lowered(out, target_), "launch"), 1);
  EXPECT_TRUE(holds<int>(out.realize({70, 9}, target_), [](int u, int v) {
    std::array<int, 8> all{u, u + v};
    for (int k = 2; k < 8; ++k)
      all.at(k) = u + (v * k) + all.at(k - 1) + all.at(k - 2);
    return all[7] - all[4];
  }));
}

TEST_F(OnGpu, CompilesManyShortReductions) {
  // NVIDIA's Vulkan driver would unroll all 36 loops, and fail.
  Buffer<float> a(32, 9, 128), b(128, 13);
  a.fill([](int i, int j, int k) { return (i + (j * k)) % 5; });
  b.fill([](int k, int j) { return (k + j) % 3; });
  const Var x, y, block, thread;
  const RDom r(0, 128, 0, 9);
  Func total, out;
  total(x, y) += a(x, r.y, r.x) * b(r.x, y + r.y);
  out(x, y) = total(x, y);
  out.bound(y, 0, 4).reorder(y, x).unroll(y).gpu_tile(x, block, thread, 32);
  total.update().unroll(r.y);
  EXPECT_TRUE(holds<float>(out.realize({32, 4}, target_), [&](int i, int j) {
    float sum = 0;
    for (int k = 0; k < 9 * 128; ++k)
      sum += a(i, k / 128, k % 128) * b(k % 128, j + (k / 128));
    return sum;
  }));
}

} // namespace
} // namespace cw::test
