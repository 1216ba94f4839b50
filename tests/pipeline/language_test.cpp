#include "pipeline/helpers.hpp"

namespace cw::test {
using namespace Halide;
namespace {

class Language : public testing::Test {
public:
  Var x{"x"}, y{"y"};
  Func f, g;
};

/// A value that the compiler cannot fold.
template <class T>
Expr hidden(T value) {
  return Param<T>("hidden", value);
}

TEST_F(Language, PromotesTypes) {
  EXPECT_EQ((cast<uint8_t>(x) + 3).type(), UInt(8));
  EXPECT_EQ((cast<uint8_t>(x) + cast<uint16_t>(x)).type(), UInt(16));
  EXPECT_EQ((cast<uint32_t>(x) + cast<int8_t>(x)).type(), Int(32));
  EXPECT_EQ((cast<int64_t>(x) * 0.5F).type(), Float(32));
  EXPECT_EQ(abs(cast<int8_t>(x)).type(), UInt(8));
  EXPECT_EQ(sqrt(x).type(), Float(32));
  EXPECT_TRUE(contains(refusal([&] { cast<uint8_t>(x) + 256; }), "256 does not fit the uint8"));
}

TEST_F(Language, DividesAsEuclidDid) {
  const std::vector<std::array<int, 4>> cases{{7, 2, 3, 1},   {-7, 2, -4, 1}, {7, -2, -3, 1},
                                              {-7, -2, 4, 1}, {-6, 3, -2, 0}, {5, 0, 0, 0}};
  Param<int> p;
  Param<int> q;
  f() = {p / q, p % q};
  for (const auto& [a, b, quotient, remainder] : cases) {
    p.set(a);
    q.set(b);
    const Realization results = f.realize();
    EXPECT_EQ(results[0].as<int>()(), quotient) << a << " / " << b;
    EXPECT_EQ(results[1].as<int>()(), remainder) << a << " % " << b;
    EXPECT_TRUE((Expr(a) / b).same_as(quotient));
    EXPECT_TRUE((Expr(a) % b).same_as(remainder));
  }
}

TEST_F(Language, HasItsLibrary) {
  const std::vector<std::pair<Expr, double>> cases{
      {hidden<uint8_t>(200) + 100, 44},
      {saturating_cast<uint8_t>(hidden(300)), 255},
      {saturating_cast<int8_t>(hidden(-1e9F)), -128},
      {saturating_cast<int32_t>(hidden(3e9F)), INT32_MAX},
      {saturating_cast<uint8_t>(hidden(NAN)), 0},
      {saturating_sub(hidden<uint8_t>(3), hidden<uint8_t>(5)), 0},
      {absd(hidden<int8_t>(-128), hidden<int8_t>(127)), 255},
      {abs(hidden(INT32_MIN)), 2147483648.0},
      {lerp(hidden<uint8_t>(10), hidden<uint8_t>(110), hidden<uint8_t>(51)), 30},
      {lerp(hidden<int16_t>(-100), hidden<int16_t>(100), hidden(0.25F)), -50},
      {hidden(-16) >> hidden(2), -4},
      {hidden(16) << hidden(-2), 4},
      {div_round_to_zero(hidden(-7), hidden(2)), -3},
      {hidden(-1.5F) % 1.0F, 0.5},
      {round(hidden(2.5F)), 2},
      {pow(hidden(2.0F), -3), 0.125},
      {popcount(hidden(255)), 8},
      {count_leading_zeros(hidden<uint16_t>(0)), 16},
      {reinterpret<uint32_t>(hidden(1.0F)), 0x3f800000},
      {mux(hidden(7), {1, 2, 3}), 3},
      {rounding_shift_right(hidden<uint8_t>(255), 1), 128},
      {rounding_mul_shift_right(hidden<int16_t>(-32768), hidden<int16_t>(-32768), 15), 32767},
      {fast_integer_divide(hidden<int16_t>(-7), hidden<uint8_t>(2)), -4},
      {extract_bits<uint8_t>(hidden(0x12345), hidden(4)), 0x34},
      {concat_bits({hidden<uint8_t>(1), hidden<uint8_t>(2)}), 0x201},
      {hidden(float16_t(2048)) + 1, 2048},
      {strict_float((hidden(4097.0F) * hidden(4097.0F)) - 16785408.0F), 0},
      {clamp(hidden(NAN), 0, 1), 1}};
  std::vector<Expr> values;
  values.reserve(cases.size());
  for (const auto& [e, expected] : cases)
    values.push_back(cast<double>(e));
  f() = Tuple(values);
  const Realization results = f.realize();
  for (std::size_t i = 0; i < cases.size(); ++i)
    EXPECT_EQ(results[i].as<double>()(), cases[i].second) << cases[i].first;
}

TEST_F(Language, HasMathsOnVectors) {
  const Expr t = (x + 1) * 0.37F;
  f(x) = {exp(t), log(t), sin(t), pow(t, 1.7F), fast_exp(t)};
  f.vectorize(x, 8);
  const Realization results = f.realize({20});
  for (int i = 0; i < 20; ++i) {
    const double at = static_cast<float>(i + 1) * 0.37F;
    const std::array expected{std::exp(at), std::log(at), std::sin(at), std::pow(at, 1.7F),
                              std::exp(at)};
    for (std::size_t k = 0; k < expected.size(); ++k)
      EXPECT_NEAR(results[k].as<float>()(i), expected[k], 4e-6 * std::abs(expected[k]));
  }
}

TEST_F(Language, ReducesInline) {
  const RDom r(0, 5);
  const RDom s(1, 3);
  const Tuple best = argmin((r - x) * (r - x));
  f(x) = {sum(r * x), product(s + x), maximum(r, sum(s, r * s)), best[0]};
  const Realization results = f.realize({7});
  EXPECT_TRUE(holds(results[0].as<int>(), [](int i, int) { return 10 * i; }));
  EXPECT_TRUE(holds(results[1].as<int>(), [](int i, int) { return (i + 1) * (i + 2) * (i + 3); }));
  EXPECT_TRUE(holds(results[2].as<int>(), [](int, int) { return 24; }));
  EXPECT_TRUE(holds(results[3].as<int>(), [](int i, int) { return std::min(i, 4); }));
}

TEST_F(Language, NarrowsADomainByItsPredicate) {
  const Buffer<uint8_t> input = noise(10, 1);
  const Param<int> n("n", 10);
  RDom r(0, 1000);
  r.where(r < n);
  f() += cast<int>(input(r, 0));
  EXPECT_EQ(Buffer<int>(f.realize())(), std::accumulate(input.begin(), input.end(), 0));
}

TEST_F(Language, BoundsAnIndexWhoseArithmeticMayOverflow) {
  Func square;
  Func table;
  f(x) = cast<int16_t>(x);
  square(x) = cast<int16_t>(((f(x) * f(x)) + (f(x) * f(x + 1)) + (f(x) * f(x + 2))) / 256);
  table(x) = x;
  g(x) = table(clamp(square(x), 0, 1023));
  for (Func each : {f, square, table})
    each.compute_root();
  EXPECT_TRUE(holds<int>(g.realize({100}), [](int i, int) { return 3 * i * (i + 1) / 256; }));
}

TEST_F(Language, SkipsStoresOfUndefAndReadsTheSizeOfADomain) {
  Buffer<int> count(1);
  count(0) = 5;
  const RDom r(0, count(Expr(0)));
  f(x) = -1;
  f(r) = select(r % 2 == 0, r, undef<int>());
  EXPECT_TRUE(holds<int>(f.realize({8}), [](int i, int) { return i < 5 && i % 2 == 0 ? i : -1; }));
}

TEST_F(Language, DrawsRandomNumbersThatNoScheduleChanges) {
  f(x, y) = random_float();
  const Buffer<float> first = f.realize({64, 64});
  EXPECT_NEAR(std::accumulate(first.begin(), first.end(), 0.0) / 4096, 0.5, 0.02);
  EXPECT_GT(std::set(first.begin(), first.end()).size(), 4090);
  f.vectorize(x, 8).parallel(y);
  EXPECT_TRUE(holds<float>(f.realize({64, 64}), [&](int i, int j) { return first(i, j); }));
}

TEST_F(Language, ChoosesAmongManyValues) {
  std::vector<Expr> squares{cast<uint16_t>(0)};
  for (int i = 1; i < 100; ++i)
    squares.emplace_back(i * i);
  f(x) = mux(x - 5, squares);
  EXPECT_TRUE(holds<uint16_t>(f.realize({110}), [](int i, int) {
    return i >= 5 && i < 105 ? (i - 5) * (i - 5) : 99 * 99;
  }));
}

TEST_F(Language, DividesAParameterExactly) {
  EXPECT_EQ(evaluate<float>(hidden(41.0F) / 41.0F), 1.0F); // 41 * (1 / 41) is not 1.
}

TEST_F(Language, ScattersAndGathers) {
  const RDom r(0, 3);
  f(x, y) = x + (10 * y);
  f(x, scatter(r, 5 - r)) = f(x, gather(5 - r, r)) + gather(100, 200);
  f.update().vectorize(x, 4);
  EXPECT_TRUE(holds<int>(f.realize({9, 6}),
                         [](int i, int j) { return i + (10 * (5 - j)) + (j < 3 ? 100 : 200); }));
  f(x, scatter(r, r + 1)) = gather(1, 2);
  EXPECT_TRUE(contains(refusal([&] { f.update(1).parallel(r); }), "may race"));
  EXPECT_TRUE(
      contains(refusal([&] { f(x, scatter(0, 1)) = gather(1, 2, 3); }), "of 2 and one of 3"));
  EXPECT_TRUE(contains(refusal([&] { g(x) = gather(1, 2); }), "only in an update"));
}

TEST_F(Language, BoundsAReflection) {
  const Buffer<uint8_t> input = noise(11, 1);
  f(x) = input(10 - cast<int>(abs(10 - (x % 20))), 0) + input(cast<int>(abs(x - 30)) / 3, 0);
  EXPECT_TRUE(holds<uint8_t>(f.realize({50}), [&](int i, int) {
    return (input(10 - std::abs(10 - (i % 20)), 0) + input(std::abs(i - 30) / 3, 0)) % 256;
  }));
}

TEST_F(Language, AsksAboutTheTarget) {
  f(x) = select(target_has_feature(Target::StrictFloat), target_bits(), x);
  f.vectorize(x, target_natural_vector_size<int>());
  const Target host = get_host_target();
  EXPECT_TRUE(holds<int>(f.realize({20}, host), [](int i, int) { return i; }));
  EXPECT_TRUE(holds<int>(f.realize({20}, host.with_feature(Target::StrictFloat)),
                         [](int, int) { return 64; }));
}

TEST_F(Language, FillsInImplicitVariables) {
  f(x, y) = x + (10 * y);
  g(x, _) = f(x + 1, _) * 2;
  EXPECT_TRUE(holds<int>(g.realize({4, 3}), [](int i, int j) { return 2 * (i + 1 + (10 * j)); }));
}

TEST_F(Language, RealisesSeveralOutputsOfWhichOneReadsAnother) {
  f(x) = x * x;
  g(x) = cast<float>(f(x + 1) - f(x));
  const Buffer<int> squares(11);
  const Buffer<float> odd(10);
  Pipeline({f, g}).realize({squares, odd});
  EXPECT_TRUE(holds(squares, [](int i, int) { return i * i; }));
  EXPECT_TRUE(holds(odd, [](int i, int) { return (2 * i) + 1; }));
}

TEST_F(Language, SeesNewArgumentsAndNewSchedules) {
  ImageParam image(UInt(8), 2);
  Param<uint8_t> offset;
  f(x, y) = image(x, y) + offset;
  for (const int size : {5, 19}) {
    const Buffer<uint8_t> input = noise(size, size);
    image.set(input);
    offset.set(size);
    EXPECT_TRUE(holds<uint8_t>(f.realize({size, size}),
                               [&](int i, int j) { return (input(i, j) + size) % 256; }));
    f.vectorize(x, 2);
  }
  EXPECT_EQ(f.realize({0, 4})[0].number_of_elements(), 0);
}

TEST_F(Language, CompilesToACallable) {
  const ImageParam image(UInt(8), 2);
  const Param<float> gain("gain");
  f(x, y) = image(x, y) * gain;
  const Callable scale = f.compile_to_callable({gain, image});
  const Buffer<uint8_t> input = noise(6, 5);
  const Buffer<float> output(6, 5);
  scale(0.5F, input, output);
  EXPECT_TRUE(holds(output, [&](int i, int j) { return input(i, j) * 0.5; }));
  EXPECT_EQ(refusal<RuntimeError>([&] { scale(1, input, output); }), "'gain' must be float32");
}

TEST_F(Language, PrintsAndTraces) {
  Func traced("traced");
  traced(x) = print_when(x == 1, x * 0.5F, "at 100% of", x);
  traced.trace_stores();
  testing::internal::CaptureStdout();
  traced.realize({2});
  traced.print_loop_nest();
  EXPECT_EQ(testing::internal::GetCapturedStdout(),
            "Begin pipeline traced.0()\nStore traced.0(0) = 0.000000\n0.500000 at 100% of 1\nStore "
            "traced.0(1) = 0.500000\n"
            "End pipeline traced.0()\nproduce traced:\n  for x:\n    traced(...) = ...\n");
}

TEST(Buffers, GainADimensionAndAreVisitedInTheOrderOfMemory) {
  auto image = Runtime::Buffer<int>::make_interleaved(2, 1, 3).embedded(1, 7);
  ASSERT_EQ(image.dimensions(), 4);
  EXPECT_EQ(image.min(1), 7);
  int next = 0;
  image.for_each_value([&](int& each) { each = next++; });
  const auto read = [](Runtime::Buffer<const int>& view) {
    return std::vector(view.begin(), view.end());
  };
  EXPECT_EQ(read(image), (std::vector{0, 1, 2, 3, 4, 5}));
}

} // namespace
} // namespace cw::test
