// How often values are computed: memoisation, skipped stages, sliding windows and rings.
#include "pipeline/helpers.hpp"

#include <atomic>

namespace cw::test {
using namespace Halide;
namespace {

using Shared = Internal::JITSharedRuntime;

struct Counter : JITUserContext {
  std::atomic<int> count = 0;
};

class Reuse : public testing::Test {
public:
  /// Gives `value`, and counts.
  static Expr counted(const Expr& value) {
    return Internal::Call::make(Int(32), "count", {user_context_value(), value},
                                Internal::Call::Extern);
  }

  /// How many counted values it takes to compute `h`, which must be as expected.
  int work(const std::vector<int>& sizes, const std::function<double(int, int)>& expected) {
    Counter counter;
    h.set_jit_externs({{"count", +[](Counter* own, int value) { return ++own->count, value; }}});
    EXPECT_TRUE(holds<int>(h.realize(&counter, sizes), expected));
    return counter.count;
  }

  Var x{"x"}, y{"y"}, xi{"xi"};
  Func f, g, h;
  Param<int> p{"p", 1};
};

TEST_F(Reuse, MemoisesByParametersAndRegion) {
  f(x) = counted(x * p);
  g(x) = {f(x) + 1, cast<uint8_t>(x)};
  h(x) = g(x)[0] + g(x)[1];
  f.compute_root();
  g.compute_root().memoize();
  const auto run = [&](int gain, int size) {
    p.set(gain);
    return work({size}, [&](int i, int) { return (i * gain) + 1 + i; });
  };
  EXPECT_EQ((std::array{run(2, 8), run(2, 8), run(3, 8), run(2, 8), run(2, 9)}),
            (std::array{8, 0, 8, 0, 9}));
}

TEST_F(Reuse, MemoisesByABuffersContentsUnlessItIsTagged) {
  Buffer<int> input(4);
  g(x) = counted(input(x));
  f(x) = memoize_tag(counted(input(x)), p);
  h(x) = g(x) + (100 * f(x));
  f.compute_root().memoize();
  g.compute_root().memoize();
  const auto run = [&](int last) {
    return work({4}, [&](int i, int) { return i == 3 ? last : 0; });
  };
  EXPECT_EQ(run(0), 8);
  EXPECT_EQ(run(0), 0);
  input(3) = 7;
  EXPECT_EQ(run(7), 4);
  p.set(2);
  EXPECT_EQ(run(707), 4);
}

TEST_F(Reuse, DropsMemoisedValuesByKeyOrAge) {
  f(x, y) = counted(x + y);
  h(x, y) = f(x, y);
  f.compute_at(h, y).memoize(EvictionKey(p + 40));
  h.parallel(y);
  const auto run = [&] { return work({500, 6}, [](int i, int j) { return i + j; }); };
  EXPECT_EQ(run(), 3000);
  Shared::memoization_cache_evict(40);
  EXPECT_EQ(run(), 0);
  Shared::memoization_cache_evict(41);
  EXPECT_EQ(run(), 3000);
  Shared::memoization_cache_set_size(1); // The newest row stays.
  Shared::memoization_cache_set_size(0);
  EXPECT_EQ(run(), 2500);
}

TEST_F(Reuse, NeverRecallsWhatWasComputedPastAProducersEnd) {
  f(x) = x + 1;
  g(x) = f(x) * 2;
  Func rounded;
  rounded(x) = g(x);
  h(x) = rounded(x);
  f.compute_root();
  g.compute_at(rounded, x).memoize();
  rounded.compute_root().split(x, x, xi, 8, TailStrategy::RoundUp);
  for (const int size : {10, 16})
    work({size}, [](int i, int) { return 2 * (i + 1); });
}

TEST_F(Reuse, RefusesToMemoiseWhatItCannot) {
  const Param<void*> handle("handle");
  f(x) = cast<int>(reinterpret<uint64_t>(handle));
  h(x) = f(x);
  f.memoize();
  EXPECT_TRUE(contains(refusal([&] { h.compile_jit(); }), "is inlined"));
  EXPECT_TRUE(contains(refusal([&] { f.compile_jit(); }), "is an output"));
  f.compute_root();
  EXPECT_TRUE(contains(refusal([&] { h.compile_jit(); }), "depends on the handle 'handle'"));
  EXPECT_TRUE(contains(refusal([&] { f.memoize(EvictionKey(x)); }), "an eviction key"));
}

TEST_F(OnGpu, MemoisesAKernelsResult) {
  const Var x;
  const Var xi;
  Param<int> gain;
  Func f;
  Func g;
  f(x) = x * gain;
  g(x) = f(x) + f(x + 1);
  f.compute_root().gpu_tile(x, xi, 8).memoize();
  g.gpu_tile(x, xi, 8);
  for (const int value : {2, 3, 2, 3}) {
    gain.set(value);
    EXPECT_TRUE(
        holds<int>(g.realize({20}, target_), [&](int i, int) { return ((2 * i) + 1) * value; }));
  }
}

TEST_F(Reuse, SkipsAStageThatNothingUses) {
  f(x, y) = counted(x + y);
  g(x, y) = f(x, y) * 2;
  h(x, y) = select(p > 0 && y % 2 == 0, g(x, y), -1);
  f.compute_root();
  g.compute_at(h, y);
  const auto run = [&](int on) {
    p.set(on);
    return work({5, 4}, [&](int i, int j) { return on > 0 && j % 2 == 0 ? 2 * (i + j) : -1; });
  };
  EXPECT_EQ((std::array{run(1), run(0)}), (std::array{20, 0}));
  f.compute_at(h, y);
  EXPECT_EQ((std::array{run(1), run(0)}), (std::array{10, 0}));
}

TEST_F(Reuse, KeepsAStageThatAWindowOrAnEffectNeeds) {
  f(x) = counted(x);
  h(x) = select(x == 5, 0, f(x) + f(x - 1)) + select(p > 1, require(f(x) == x, 0), 0);
  f.store_root().compute_at(h, x);
  EXPECT_EQ(work({10}, [](int i, int) { return i == 5 ? 0 : (2 * i) - 1; }), 11);
}

TEST_F(Reuse, KeepsAStageWhoseConditionAnUpdateChanges) {
  RDom r(0, 3);
  f(x) = counted(10);
  h(x) = x - 1;
  r.where(h(0) < 5);
  h(0) += select(h(0) < 0, 1, f(r));
  f.compute_root();
  EXPECT_EQ(work({2}, [](int i, int) { return i == 0 ? 10 : 0; }), 3);
}

TEST_F(Reuse, ComputesOnlyTheSideOfASelectThatIsTaken) {
  Buffer<int> left(6);
  Buffer<int> right(4);
  f(x) = counted(left.fill(1)(x));
  g(x) = counted(right.fill(2)(x));
  h(x) = select(x < 6, f(x), g(x - 6));
  f.compute_root();
  g.compute_root();
  EXPECT_EQ(work({10}, [](int i, int) { return i < 6 ? 1 : 2; }), 10);
}

TEST_F(Reuse, SlidesBackwards) {
  Buffer<int> input(12);
  input.fill([](int i) { return i * i; });
  g(x) = input(x);
  f(x) = counted(g(x));
  h(x) = f(10 - (x / 2)) + f(11 - (x / 2));
  f.store_root().compute_at(h, x);
  g.compute_at(h, x);
  EXPECT_EQ(work({22}, [&](int i, int) { return input(10 - (i / 2)) + input(11 - (i / 2)); }), 12);
}

TEST_F(Reuse, SlidesAFunctionWithUpdates) {
  const RDom r(1, 4);
  f(x, y) = counted(y);
  f(r, y) += f(r - 1, y);
  h(x, y) = f(x, y) + f(x, y + 2);
  f.store_root().compute_at(h, y);
  EXPECT_EQ(work({5, 7}, [](int i, int j) { return (i + 1) * ((2 * j) + 2); }), 5 * 9);
}

TEST_F(Reuse, ComputesOnceWhatDoesNotMove) {
  g(x) = counted(x);
  f(x) = g(x);
  f(x) += 1;
  h(x, y) = f(0) + f(5) + x;
  g.compute_at(h, x);
  f.store_root().compute_at(h, x);
  EXPECT_EQ(work({4, 3}, [](int i, int) { return 7 + i; }), 6);
}

TEST_F(Reuse, SlidesOnAnOuterLoopWhileItStandsStillInAnInnerOne) {
  f(y) = counted(y);
  h(x, y) = f(y) + f(y + 1) + x;
  f.store_root().compute_at(h, x);
  EXPECT_EQ(work({4, 3}, [](int i, int j) { return (2 * j) + 1 + i; }), 4);
}

TEST_F(Reuse, RunsAProducerAheadOfItsConsumerInARing) {
  f(x) = x * 3;
  h(x) = f(x) + f(x + 1);
  h.split(x, x, xi, 2, TailStrategy::GuardWithIf).trace_stores();
  f.compute_at(h, x).hoist_storage_root().ring_buffer(2).async().trace_stores();
  struct Log : JITUserContext {
    std::string order;
  } log;
  log.handlers.custom_trace = [](JITUserContext* own, const halide_trace_event_t* event) {
    if (event->event == halide_trace_store)
      static_cast<Log*>(own)->order += std::to_string(event->coordinates[0]);
    return 0;
  };
  log.handlers.custom_do_par_for = [](JITUserContext* own, JITHandlers::Task task, int first,
                                      int count, uint8_t* closure) {
    for (int side = 0; side < count; ++side) {
      static_cast<Log*>(own)->order += side == 0 ? " f" : "|h";
      task(own, first + side, closure);
    }
    return 0;
  };
  EXPECT_TRUE(holds<int>(h.realize(&log, {5}), [](int i, int) { return (6 * i) + 3; }));
  EXPECT_EQ(log.order, " f012|h f234|h01 f45|h23 f|h4");
}

} // namespace
} // namespace cw::test
