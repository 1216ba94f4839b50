#include "pipeline/helpers.hpp"

namespace cw::test {
using namespace Halide;
namespace {

class Shift : public Generator<Shift> {
public:
  Input<Func> source{"source"};
  Input<int> by{"by"};
  Output<Func> shifted{"shifted"};

  void generate() {
    const Var x;
    shifted(x) = source(x + by);
  }
};

class Mix : public Generator<Mix> {
public:
  GeneratorParam<bool> hasBias{"bias", false};
  Input<Buffer<void, 1>[]> layers{"layers"}; // NOLINT(*-avoid-c-arrays)
  Output<Func[]> sums{"sums", Int(32), 1};   // NOLINT(*-avoid-c-arrays)

  void configure() { bias_ = hasBias ? add_input<int>("offset") : nullptr; }

  void generate() {
    const Var x;
    Expr total = bias_ ? Expr(*bias_) : Expr(0);
    sums.resize(layers.size());
    for (std::size_t i = 0; i < layers.size(); ++i)
      sums[i](x) = total += apply<Shift>(layers[i], 1)->shifted(x);
    add_requirement(layers[0].width() < 10, "too wide:", layers[0].width());
  }

private:
  Input<int>* bias_ = nullptr;
};

template <int Gain, int Bias>
class Affine : public Generator<Affine<Gain, Bias>> {
public:
  GeneratorInput<Expr> given{"given"};
  GeneratorOutput<double> result{"result"};

  void generate() { result() = cast<double>((given * Gain) + Bias); }
};

// NOLINTBEGIN(readability-identifier-naming)
HALIDE_REGISTER_GENERATOR(Mix, mix)
HALIDE_REGISTER_GENERATOR_ALIAS(mix_two, mix, {{"layers.size", "2"}, {"layers.type", "uint8"}})
HALIDE_REGISTER_GENERATOR((Affine<2, 7>), affine)
// NOLINTEND(readability-identifier-naming)

TEST(Generators, MayBeTemplatesAndLeaveAScalarsTypeOpen) {
  const Target host = get_host_target();
  auto result = Buffer<double>::make_scalar();
  create_callable_from_generator(host, "affine", {{"given.type", "uint8"}})(uint8_t{200}, result);
  EXPECT_EQ(result(), 151);
  EXPECT_TRUE(contains(refusal([&] { create_callable_from_generator(host, "affine"); }),
                       "give given.type="));
}

TEST(Generators, HaveArraysAddedInputsAndParts) {
  const Callable mix =
      create_callable_from_generator(get_host_target(), "mix_two", {{"bias", "true"}});
  Buffer<uint8_t> ramp(5);
  ramp.fill([](int x) { return x; });
  const Buffer<int> first(4);
  const Buffer<int> second(4);
  mix(ramp, ramp, 100, first, second);
  EXPECT_TRUE(holds(first, [](int x, int) { return 101 + x; }));
  EXPECT_TRUE(holds(second, [](int x, int) { return 102 + (2 * x); }));
  EXPECT_TRUE(
      contains(refusal<RuntimeError>([&] { mix(Buffer<uint8_t>(12), ramp, 0, first, second); }),
               "too wide: 12"));
  EXPECT_TRUE(contains(refusal([] { create_callable_from_generator(get_host_target(), "mix"); }),
                       "give layers.size="));
}

} // namespace
} // namespace cw::test
