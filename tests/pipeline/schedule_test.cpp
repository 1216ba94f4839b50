// The directives that the random schedules lack, and what a schedule is meant to do to the code.
#include "common/paths.hpp"
#include "pipeline/helpers.hpp"

namespace cw::test {
using namespace Halide;
namespace {

struct Blur {
  Blur() {
    across(x, y) = cast<int>(edged(x - 1, y)) + edged(x + 1, y);
    down(x, y) = across(x, y - 1) + across(x, y + 1);
  }

  [[nodiscard]] testing::AssertionResult isRight(const Buffer<int>& output) const {
    const auto at = [&](int i, int j) { return input(std::clamp(i, 0, 69), std::clamp(j, 0, 39)); };
    return holds(output, [&](int i, int j) {
      return at(i - 1, j - 1) + at(i + 1, j - 1) + at(i - 1, j + 1) + at(i + 1, j + 1);
    });
  }

  [[nodiscard]] std::string lowered(const Target& target = get_host_target()) const {
    const TemporaryFolder folder;
    down.compile_to_lowered_stmt(folder.path() + "/a", {}, Text, target);
    return readText(folder.path() + "/a");
  }

  Var x{"x"}, y{"y"}, xi{"xi"}, yi{"yi"};
  Buffer<uint8_t> input = noise(70, 40);
  Func edged = BoundaryConditions::repeat_edge(input);
  Func across{"across"}, down{"down"};
};

class Schedule : public testing::Test, public Blur {};

TEST_F(Schedule, SlidesAndFoldsAWindow) {
  across.store_root().compute_at(down, y).trace_stores();
  down.bound(x, 0, 5);
  testing::internal::CaptureStdout();
  EXPECT_TRUE(isRight(down.realize({5, 10})));
  EXPECT_EQ(std::ranges::count(testing::internal::GetCapturedStdout(), '='), 5 * 12);
  EXPECT_TRUE(contains(lowered(), "[int32 * (int64)20] in the stack"));
}

TEST_F(Schedule, RaisesAFoldThatIsTooSmall) {
  across.store_root().compute_at(down, y).fold_storage(y, 2);
  EXPECT_TRUE(isRight(down.realize({70, 40})));
}

TEST_F(Schedule, LoadsWholeVectorsAwayFromTheEdges) {
  down.vectorize(x, 8);
  const std::string text = lowered();
  const std::string steady = text.substr(0, text.find("otherwise:"));
  EXPECT_TRUE(contains(steady, input.name() + "[ramp("));
  EXPECT_TRUE(isRight(down.realize({70, 40})));
}

TEST_F(Schedule, Specialises) {
  Param<bool> wide("wide");
  down.specialize(wide).vectorize(x, 16);
  down.specialize_fail("only wide");
  wide.set(true);
  EXPECT_TRUE(isRight(down.realize({70, 40})));
  wide.set(false);
  EXPECT_EQ(refusal<RuntimeError>([&] { down.realize({70, 40}); }), "only wide");
}

TEST_F(Schedule, WrapsAndClones) {
  edged.clone_in(across).compute_root();
  across.compute_at(down, y).in(down).compute_at(down, x);
  EXPECT_TRUE(contains(lowered(), "produce " + across.in(down).name()));
  EXPECT_TRUE(contains(lowered(), "produce " + edged.clone_in(across).name()));
  EXPECT_TRUE(isRight(down.realize({70, 40})));
}

TEST_F(Schedule, GivesEachFusedStageWhatIsComputedInTheirLoops) {
  Func plain;
  Func second;
  plain(x, y) = x;
  plain(x, y) -= y;
  second(x, y) = down(x, y) - 1;
  Func third;
  third(x, y) = down(x, y);
  second.compute_with(LoopLevel(plain, y, 0));
  plain.update().compute_with(second, y);
  third.compute_with(second, y);
  down.compute_at(plain, y);
  across.compute_at(down, x);
  testing::internal::CaptureStderr();
  const Realization all = Pipeline({plain, third, second}).realize({20, 9});
  EXPECT_TRUE(contains(testing::internal::GetCapturedStderr(), "shares"));
  EXPECT_TRUE(holds<int>(all[0], [](int i, int j) { return i - j; }));
  EXPECT_TRUE(isRight(all[1]));
  EXPECT_TRUE(holds<int>(all[2], [&](int i, int j) { return Buffer<int>(all[1])(i, j) - 1; }));
}

TEST_F(Schedule, FactorsAReduction) {
  const RDom r(input);
  Func histogram;
  histogram(x) = 1;
  histogram(input(r.x, r.y) / 16) += 1;
  const RVar outer;
  const RVar inner;
  const Var u;
  histogram.update()
      .split(r.y, outer, inner, 7)
      .rfactor(outer, u)
      .compute_root()
      .update()
      .parallel(u);
  EXPECT_TRUE(holds<int>(histogram.realize({16}), [&](int bin, int) {
    return 1 +
           std::count_if(input.begin(), input.end(), [&](int value) { return value / 16 == bin; });
  }));
}

TEST_F(Schedule, FactorsASearchWithoutChangingWhichTieWins) {
  const RDom r(input);
  const Expr level = input(r.x, r.y) / 64;
  Func best;
  best() = {cast<uint8_t>(0), -1, -1};
  best() = select(level > best()[0], Tuple(level, r.x, r.y), best());
  const Var u;
  EXPECT_TRUE(contains(refusal([&] { best.update().rfactor(r.x, u); }), "order settles a tie"));
  best.update().rfactor(r.y, u).compute_root().update().parallel(u);
  const Realization found = best.realize();
  const auto first =
      std::find_if(input.begin(), input.end(), [](int value) { return value >= 192; });
  EXPECT_EQ(Buffer<int>(found[1])() + (70 * Buffer<int>(found[2])()), first - input.begin());
}

TEST_F(Schedule, LocksAnAtomicTupleWhoseElementsDependOnEachOther) {
  const RDom r(0, 20000);
  Func steps;
  steps() = {cast<uint32_t>(1), cast<uint32_t>(0)};
  steps() = {steps()[0] + steps()[1] + cast<uint32_t>(r * 0), steps()[0]};
  steps.update().atomic(true).parallel(r, 100);
  std::array<uint32_t, 2> expected{1, 0};
  for (int i = 0; i < 20000; ++i)
    expected = {expected[0] + expected[1], expected[0]};
  EXPECT_EQ(Buffer<uint32_t>(steps.realize()[0])(), expected[0]);
}

TEST_F(Schedule, NeedsNoMoreInputThanItsTailsReach) {
  for (const auto [tail, reach] :
       {std::pair(TailStrategy::RoundUp, 136), {TailStrategy::ShiftInwards, 130}}) {
    Func copy;
    Func out;
    copy(x) = Buffer<int>(reach)(x);
    out(x) = copy(x) + 1;
    out.split(x, x, xi, 64, TailStrategy::GuardWithIf);
    copy.compute_at(out, x).vectorize(x, 8, tail);
    EXPECT_TRUE(holds<int>(out.realize({130}), [](int, int) { return 1; }));
  }
}

TEST_F(Schedule, PrefetchesRowsAhead) {
  down.prefetch(input, y, y, 2);
  EXPECT_TRUE(contains(lowered(), "prefetch(" + input.name() + "["));
  EXPECT_TRUE(isRight(down.realize({70, 40})));
}

TEST_F(Schedule, JoinsTheLanesOfAReduction) {
  const RDom r(input);
  Func total;
  total() += cast<int>(input(r.x, r.y));
  total.update().atomic().vectorize(r.x, 7).parallel(r.y);
  EXPECT_EQ(Buffer<int>(total.realize())(), std::accumulate(input.begin(), input.end(), 0));
}

TEST_F(Schedule, RunsAnRVarInParallelOnlyIfItsPointsAreApart) {
  const RDom r(0, 12);
  Func f;
  f(x) = x;
  f((2 * r) + 1) += f(2 * r);
  f.update().vectorize(r, 4);
  EXPECT_TRUE(holds<int>(f.realize({24}), [](int i, int) { return i % 2 == 0 ? i : (2 * i) - 1; }));
  f(2 * r) += f((2 * r) + 2);
  EXPECT_TRUE(contains(refusal([&] { f.update(1).parallel(r); }), "may race"));
}

TEST_F(Schedule, AutoschedulesForAnySize) {
  down.set_estimates({{0, 2048}, {0, 2048}});
  const std::string source =
      Pipeline(down).apply_autoscheduler(get_host_target(), {"Adams2019"}).schedule_source;
  EXPECT_TRUE(contains(source, ".vectorize("));
  EXPECT_TRUE(contains(source, ".parallel("));
  EXPECT_TRUE(isRight(down.realize({1, 1})));
  EXPECT_TRUE(isRight(down.realize({600, 70})));
}

TEST_F(OnGpu, SharesATileBetweenThreads) {
  Blur b;
  b.down.gpu_tile(b.x, b.y, b.xi, b.yi, 16, 8);
  b.across.compute_at(b.down, b.x).gpu_threads(b.x, b.y);
  EXPECT_TRUE(contains(b.lowered(target_), "[int32 * (int64)160] in shared memory"));
  EXPECT_TRUE(b.isRight(b.down.realize({70, 40}, target_)));
}

TEST_F(OnGpu, SizesATileByAParameter) {
  Blur b;
  Param<int> reach;
  Func total;
  const RDom r(0, reach);
  total(b.x, b.y) = sum(b.across(b.x + r, b.y));
  total.gpu_tile(b.x, b.y, b.xi, b.yi, 16, 8, TailStrategy::GuardWithIf);
  b.across.compute_at(total, b.x).gpu_threads(b.x);
  // The second is too large for shared memory.
  for (const int size : {3, 1500}) {
    reach.set(size);
    EXPECT_TRUE(holds<int>(total.realize({20, 9}, target_), [&](int i, int j) {
      int expected = 0;
      for (int at = i; at < i + size; ++at)
        expected += b.input(std::clamp(at - 1, 0, 69), j) + b.input(std::min(at + 1, 69), j);
      return expected;
    }));
  }
}

TEST_F(OnGpu, MovesBuffersOnlyWhenTheyAreNeeded) {
  Blur b;
  b.across.compute_root();
  b.edged.compute_root().gpu_tile(_0, _1, b.xi, b.yi, 8, 8);
  b.down.gpu_tile(b.x, b.y, b.xi, b.yi, 8, 8);
  const Buffer<int> whole(70, 40);
  whole.get()->fill(-1);
  const Buffer<int> part = whole.cropped(0, 8, 16);
  for (const int corner : {1, 2}) {
    b.input(9, 0) = corner;
    b.down.realize(part, target_);
    EXPECT_TRUE(part.device_dirty());
    EXPECT_TRUE(b.isRight(part));
    EXPECT_EQ(whole(30, 3), -1);
  }
}

TEST(Specialisation, AsksForNothingUnlessItIsTaken) {
  const Var x;
  Buffer<int> input(5);
  Func f = lambda(x, input.fill(3)(x) + x);
  f.specialize(f.output_buffer().width() >= 16).vectorize(x, 16);
  const Buffer<int> narrow(nullptr, 5);
  f.realize(narrow); // A bounds query.
  ASSERT_EQ(narrow.width(), 5);
  narrow.allocate();
  f.realize(narrow);
  EXPECT_TRUE(holds(narrow, [](int i, int) { return 3 + i; }));
  EXPECT_TRUE(contains(refusal<RuntimeError>([&] { f.realize({16}); }), "over [0, 15]"));
}

TEST(Specialisation, DecidesSelectsAndSoWhatIsRead) {
  const Var x;
  Param<int> p;
  ImageParam image(Int(32), 2);
  Func f = lambda(x, select(p > 50, image(x, 0), image(0, x)));
  f.specialize(p > 70);
  f.specialize(p > 50);
  for (const int value : {100, 60, 0}) {
    p.set(value);
    image.reset();
    f.infer_input_bounds({10});
    Buffer<int> input = image.get();
    EXPECT_EQ(std::pair(input.width(), input.height()),
              value > 50 ? std::pair(10, 1) : std::pair(1, 10));
    input.fill([](int i, int j) { return i + (100 * j); });
    EXPECT_TRUE(holds<int>(f.realize({10}), [&](int i, int) { return value > 50 ? i : 100 * i; }));
  }
}

TEST(Specialisation, NeedsOnlyWhatItsParametersValuesDo) {
  const Var x;
  const Var xi;
  const Param<int> step("step", 1);
  Buffer<int> input(32);
  Func f = lambda(x, input.fill([](int i) { return i * i; })(x));
  Func g = lambda(x, f(x / step));
  g.split(x, x, xi, 16).specialize(step == 1);
  f.compute_at(g, x).vectorize(x, 8, TailStrategy::RoundUp);
  EXPECT_TRUE(holds<int>(g.realize({32}), [](int i, int) { return i * i; }));
}

} // namespace
} // namespace cw::test
