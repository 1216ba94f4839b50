// The instructions and intrinsics for which LLVM would call libm, and which linkMath() replaces.
#include "maths/fixture.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <random>

namespace cw::test::maths {
namespace {

/// `code` computes %r from %x, %y and %z, which are vectors of two. In it, {0} is their type.
std::string kernelText(std::string_view code, std::string_view signature, std::string_view real) {
  const auto typeOf = [&](char c) { return fmt::format("<2 x {}>", c == 'i' ? "i32" : real); };
  std::string parameters;
  std::string loads;
  for (std::size_t i = 1; i < signature.size(); ++i) {
    parameters += fmt::format(", ptr addrspace(1) %{}s", "xyz"[i - 1]);
    loads += fmt::format("%{0}.at = getelementptr {1}, ptr addrspace(1) %{0}s, i64 %i\n"
                         "%{0} = load {1}, ptr addrspace(1) %{0}.at\n",
                         "xyz"[i - 1], typeOf(signature[i]));
  }
  return fmt::format(R"(
    declare i64 @cw.global_id(i32)
    define void @test(ptr addrspace(1) %out{0}) "cw-kernel" {{
      %i = call i64 @cw.global_id(i32 0)
      {1}{2}
      %at = getelementptr {3}, ptr addrspace(1) %out, i64 %i
      store {3} %r, ptr addrspace(1) %at
      ret void
    }})",
                     parameters, loads, fmt::format(fmt::runtime(code), typeOf('x')),
                     typeOf(signature[0]));
}

std::string fieldOf(std::string_view intrinsic, std::string_view second, int field) {
  const std::string type = "{{ {0}, " + std::string(second) + " }}";
  return fmt::format("%pair = call {0} @llvm.{1}({{0}} %x)\n%r = extractvalue {0} %pair, {2}", type,
                     intrinsic, field);
}

constexpr std::string_view kFma = "%r = call {0} @llvm.fma({0} %x, {0} %y, {0} %z)";

class Intrinsics : public MathsTest {
protected:
  void check(std::string_view name, std::string_view code, const Format& format = kFloat) {
    const std::vector<Function> functions = accurateFunctions(format);
    const auto function = std::ranges::find(functions, name, &Function::name);
    ASSERT_NE(function, functions.end()) << name;
    checkKernel(buildIr(kernelText(code, function->signature, format.name)), *function, 2);
  }
};

using OfLibm = Intrinsics;
CW_ON_EVERY_DEVICE(OfLibm);

TEST_P(OfLibm, WithOneOperand) {
  for (const std::string name : {"acos", "asin", "atan", "cos", "cosh", "exp", "exp10", "exp2",
                                 "log", "log10", "log2", "sin", "sinh", "tan", "tanh"})
    check(name, "%r = call {0} @llvm." + name + "({0} %x)");
}

TEST_P(OfLibm, WithTwoOperands) {
  check("fmod", "%r = frem {0} %x, %y");
  check("atan2", "%r = call {0} @llvm.atan2({0} %x, {0} %y)");
  check("pow", "%r = call {0} @llvm.pow({0} %x, {0} %y)", kDouble);
  check("ldexp", "%r = call {0} @llvm.ldexp({0} %x, <2 x i32> %y)");
  check("pown", R"(%m = extractelement <2 x i32> %y, i32 0
                   %n = extractelement <2 x i32> %y, i32 1
                   %a = call {0} @llvm.powi({0} %x, i32 %m)
                   %b = call {0} @llvm.powi({0} %x, i32 %n)
                   %r = shufflevector {0} %a, {0} %b, <2 x i32> <i32 0, i32 3>)");
}

TEST_P(OfLibm, WithTwoResults) {
  check("sin", fieldOf("sincos", "{0}", 0));
  check("cos", fieldOf("sincos", "{0}", 1));
  check("sinpi", fieldOf("sincospi", "{0}", 0));
  check("cospi", fieldOf("sincospi", "{0}", 1));
  check("modf", fieldOf("modf", "{0}", 0));
  check("trunc", fieldOf("modf", "{0}", 1));
  check("frexp", fieldOf("frexp", "<2 x i32>", 0));
  check("frexp_exponent", fieldOf("frexp", "<2 x i32>", 1));
}

TEST_P(OfLibm, RoundingToIntegers) {
  const auto rounded = [&](const std::string& intrinsic) {
    std::vector<int> out(4);
    run(buildIr(kernelText("%r = call <2 x i32> @llvm." + intrinsic + "({0} %x)", "ix", "float")),
        grid(2), out, std::vector{0.5F, 2.5F, -1.5F, -0.4F});
    return out;
  };
  EXPECT_EQ(rounded("lrint"), (std::vector{0, 2, -2, 0}));
  EXPECT_EQ(rounded("lround"), (std::vector{1, 3, -2, 0}));
}

using OfHalves = Intrinsics;
CW_ON_EVERY_DEVICE_AND_INSTRUCTION_SET(OfHalves);

TEST_P(OfHalves, FmaRoundsOnce) {
  if (!device().properties().hasHalf)
    GTEST_SKIP() << "the device has no halves";
  constexpr std::size_t kCount = 4000;
  std::mt19937 engine;
  std::vector<_Float16> x, y, z, out(kCount);
  for (std::size_t i = 0; i < kCount; ++i) {
    // The product is often a tie, which an addend too small for a float's sum must break.
    x.push_back(static_cast<_Float16>(engine() % 128));
    y.push_back(static_cast<_Float16>(engine() % 128));
    z.push_back(std::bit_cast<_Float16>(static_cast<std::uint16_t>(engine() & 0x83ff)));
  }
  run(buildIr(kernelText(kFma, "xxxx", "half")), grid(kCount / 2), out, x, y, z);
  for (std::size_t i = 0; i < kCount; ++i) {
    const double exact = static_cast<double>(x[i]) * static_cast<double>(y[i]) + z[i];
    ASSERT_EQ(static_cast<float>(out[i]), static_cast<float>(static_cast<_Float16>(exact)))
        << exact;
  }
}

} // namespace
} // namespace cw::test::maths
