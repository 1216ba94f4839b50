#include "pipeline/helpers.hpp"

namespace cw::test {
using namespace Halide;
namespace {

class Errors : public testing::Test {
public:
  Var x{"x"}, y{"y"}, xi{"xi"};
  Func f{"f"}, g{"g"};
  RDom r{0, 10, 0, 10};
};

std::string line(int number) {
  return "error_test.cpp:" + std::to_string(number) + ": ";
}

TEST_F(Errors, NameTheLineOfADefinitionOrADirective) {
  EXPECT_TRUE(contains(refusal([&] { f(x) = x + y; }), line(__LINE__) + "the definition of"));
  f(x) = x;
  EXPECT_TRUE(contains(refusal([&] { f(x) = 1.5F; }), line(__LINE__)));
  EXPECT_TRUE(contains(refusal([&] { f(x) = f(x + 1); }), "only at 'x'"));
  EXPECT_TRUE(contains(refusal([&] { f.vectorize(y, 4); }), line(__LINE__)));
  EXPECT_TRUE(contains(refusal([&] { f.split(x, x, xi, 0); }), "not a positive int32"));
  g(x) = f(x);
  EXPECT_TRUE(contains(refusal([&] { f(x) = g(x); }), "which calls it"));
  EXPECT_TRUE(contains(refusal([&] { g(x) = f(x, y); }), "is called with 2 arguments"));
}

TEST_F(Errors, SayWhichStageNeedsMoreInput) {
  ImageParam input(UInt(8), 2, "photo");
  const int defined = __LINE__ + 1;
  f(x, y) = input(x - 1, y) + input(x + 1, y);
  g(x, y) = f(x, y + 2);
  f.compute_root();
  EXPECT_TRUE(
      contains(refusal<RuntimeError>([&] { g.realize({8, 8}); }), "'photo' has not been given"));
  input.set(noise(8, 8));
  EXPECT_TRUE(
      contains(refusal<RuntimeError>([&] { g.realize({8, 8}); }),
               line(defined) + "'" + f.name() +
                   "' needs 'photo' over [-1, 8] x [2, 9], but it holds only [0, 7] x [0, 7]"));
}

TEST_F(Errors, RefuseSchedulesThatWouldChangeTheResult) {
  f(x) = 0;
  f(x) = (f(x) * 2) + r.x + r.y;
  EXPECT_TRUE(contains(refusal([&] { f.update().parallel(r.x); }), "may race"));
  EXPECT_TRUE(contains(refusal([&] { f.update().reorder(r.y, r.x); }), "would change the result"));
  EXPECT_TRUE(contains(refusal([&] { f.update().rfactor(r.y, y); }), "would change the result"));
  EXPECT_TRUE(contains(refusal([&] { f.update().atomic(); }), "would change the result"));
  EXPECT_TRUE(contains(refusal([&] { f.update().split(x, x, xi, 4, TailStrategy::ShiftInwards); }),
                       "twice"));
  EXPECT_TRUE(contains(refusal([&] { f.update().unroll(r.x, 4, TailStrategy::RoundUp); }),
                       "outside its RDom"));
}

TEST_F(Errors, RefusePlacesThatSomeUseLiesOutside) {
  Func h("h");
  f(x) = x;
  g(x) = f(x);
  h(x) = f(x) + g(x);
  g.compute_root();
  f.compute_at(g, x);
  EXPECT_TRUE(contains(refusal([&] { h.realize({4}); }), line(__LINE__ - 1)));
  f.compute_at(g, y);
  EXPECT_TRUE(contains(refusal([&] { h.realize({4}); }), "has no such loop"));
  f.compute_root().vectorize(x);
  EXPECT_TRUE(contains(refusal([&] { h.realize({4}); }), "only if its extent is a constant"));
}

TEST_F(Errors, RefuseUnboundedAccess) {
  const Buffer<int> indices(4);
  f(x) = x;
  g(x) = f(indices(x));
  f.compute_root();
  EXPECT_TRUE(contains(refusal([&] { g.realize({4}); }), "clamp that coordinate"));
}

TEST_F(Errors, CheckArgumentsWhenThePipelineRuns) {
  Param<int> n("n", 1, 0, 1 << 20);
  f(x, y) = x + y;
  g(x) = require(n != 2, f(x, 0) + f(x + n, n), "n is", n);
  f.compute_root();
  g.bound(x, 0, 4);
  const auto failure = [&](int value, int size) {
    n.set(value);
    return refusal<RuntimeError>([&] { g.realize({size}); });
  };
  EXPECT_TRUE(contains(failure(-1, 4), "'n' is -1, but must be at least 0"));
  EXPECT_TRUE(contains(failure(1, 5), "is bounded to [0, 3] in 'x', but [0, 4] is needed"));
  EXPECT_TRUE(contains(failure(2, 4), "n is 2"));
  EXPECT_TRUE(contains(failure(1 << 20, 4), "an int32 cannot index"));
  EXPECT_TRUE(contains(refusal<RuntimeError>([&] { g.realize(Buffer<float>(4)); }),
                       "must be int32 in 1 dimensions"));
}

TEST_F(Errors, NameTargetsThatAreRefused) {
  f(x) = x;
  EXPECT_TRUE(contains(refusal([&] { f.compile_jit(Target("arm-32-android")); }),
                       "'arm-32-android' is another system's"));
  EXPECT_TRUE(contains(refusal([] { Target("host-warp"); }), "'warp'"));
  f.gpu_tile(x, xi, 4);
  EXPECT_TRUE(contains(refusal([&] { f.realize({4}, get_host_target()); }), "has no GPU feature"));
}

} // namespace
} // namespace cw::test
