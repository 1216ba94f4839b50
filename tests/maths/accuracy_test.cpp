// Every maths function of OpenCL C, in real kernels, against its true values.
#include "maths/fixture.hpp"
#include "runtime/discovery.hpp"

#include <fmt/format.h>

namespace cw::test::maths {
namespace {

constexpr std::array kVectorWidths{2, 3, 4, 8, 16};

std::string kernelSource(const Function& function, int width) {
  const std::string suffix = width == 1 ? "" : std::to_string(width);
  const auto typeOf = [&](char code) { return code == 'i' ? "int" : function.format.name; };
  std::string parameters;
  std::string body = fmt::format("size_t i = get_global_id(0); {0}{1} real; int{1} integer;\n",
                                 function.format.name, suffix);
  for (std::size_t i = 1; i < function.signature.size(); ++i) {
    const std::string_view type = typeOf(function.signature[i]);
    const char name = "xyz"[i - 1];
    parameters += fmt::format(", global const {}* {}s", type, name);
    body += width == 1 ? fmt::format("{0} {1} = {1}s[i];\n", type, name)
                       : fmt::format("{0}{2} {1} = vload{2}(i, {1}s);\n", type, name, width);
  }
  body += width == 1 ? fmt::format("out[i] = {};", function.expression)
                     : fmt::format("vstore{}({}, i, out);", width, function.expression);
  return fmt::format("kernel void test(global {}* out{}) {{\n{}\n}}", typeOf(function.signature[0]),
                     parameters, body);
}

class OpenClTest : public MathsTest {
protected:
  void check(const Function& function, int width = 1, std::string_view options = "") {
    // A software GPU compiles slowly, so a quick run gives it a share of the functions.
    if (device().properties().isSoftware && !isLongRun() && (width > 4 || seen_++ % 8 != 0))
      return;
    checkKernel(build(kernelSource(function, width), options), function, width);
  }

  void checkEach(const std::vector<Function>& functions) {
    for (const Function& function : functions)
      check(function);
  }

  /// A quick run gives each function one of the widths, and mostly a narrow one.
  void checkEachInVectors(const std::vector<Function>& functions) {
    constexpr std::array kQuickWidths{2, 3, 2, 4, 2, 3, 2, 8, 2, 3, 2, 4, 2, 3, 2, 16};
    for (std::size_t i = 0; i < functions.size(); ++i)
      for (const int width : kVectorWidths)
        if (isLongRun() || width == kQuickWidths[i % kQuickWidths.size()])
          check(functions[i], width);
  }

private:
  unsigned seen_ = 0;
};

using Scalars = OpenClTest;
CW_ON_EVERY_DEVICE_AND_INSTRUCTION_SET(Scalars);

TEST_P(Scalars, Float) {
  checkEach(accurateFunctions(kFloat));
}

TEST_P(Scalars, Double) {
  if (!device().properties().hasDouble)
    GTEST_SKIP() << "the device has no doubles";
  checkEach(accurateFunctions(kDouble));
}

TEST_P(Scalars, Native) {
  checkEach(nativeFunctions());
}

TEST_P(Scalars, RelaxedMathsKeepsTheNativeBounds) {
  for (Function function : nativeFunctions())
    if (function.operation != "divide" && function.operation != "recip") {
      function.expression.erase(0, std::string_view("native_").size());
      check(function, 1, "-cl-unsafe-math-optimizations");
    }
}

TEST_P(Scalars, HalfPrecision) {
  checkEach(halfFunctions());
}

TEST_P(Scalars, DivisionAndRootAreCorrectlyRoundedOnRequest) {
  for (Function function : accurateFunctions(kFloat))
    if (function.name == "divide" || function.name == "sqrt") {
      function.ulps = 0;
      check(function, 1, "-cl-fp32-correctly-rounded-divide-sqrt");
    }
}

using Vectors = OpenClTest;
CW_ON_DEVICES(Vectors, isLongRun() ? devicesAndInstructionSets() : runtime::visibleDevices());

TEST_P(Vectors, Float) {
  checkEachInVectors(accurateFunctions(kFloat));
  checkEachInVectors(nativeFunctions());
  checkEachInVectors(halfFunctions());
}

TEST_P(Vectors, Double) {
  if (!device().properties().hasDouble)
    GTEST_SKIP() << "the device has no doubles";
  checkEachInVectors(accurateFunctions(kDouble));
}

} // namespace
} // namespace cw::test::maths
