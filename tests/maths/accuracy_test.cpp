// Every maths function of OpenCL C, in real kernels, against its true values.
//
// CW_MATHS_SAMPLES=N takes N random inputs for each function, tries every vector width, and prints
// the largest errors.
#include "common/device_test.hpp"
#include "maths/functions.hpp"
#include "maths/inputs.hpp"
#include "runtime/discovery.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <map>

namespace cw::test::maths {
namespace {

constexpr std::array kVectorWidths{2, 3, 4, 8, 16};
constexpr std::size_t kQuickSamples = 1500;
constexpr std::size_t kWholeVectors = 48;
constexpr int kFailuresShown = 3;

const char* const kLongRun = std::getenv("CW_MATHS_SAMPLES");

/// Of one function, so that the true values are found once for all devices.
struct Cases {
  std::vector<Operands> operands;
  std::vector<std::optional<Truth>> truths;
};

const Cases& casesFor(const Function& function) {
  static std::map<std::pair<std::string_view, std::string_view>, Cases> known;
  Cases& cases = known[{function.operation, function.format.name}];
  if (cases.operands.empty()) {
    cases.operands = inputs(function.signature, function.format,
                            kLongRun ? std::stoul(kLongRun) : kQuickSamples);
    while (cases.operands.size() % kWholeVectors != 0)
      cases.operands.emplace_back();
    for (const Operands& operands : cases.operands)
      cases.truths.push_back(trueValue(function.operation, operands, function.format));
  }
  return cases;
}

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

/// Calls `action` with a zero of the type that `code` stands for.
auto withType(char code, const Format& format, auto action) {
  return code == 'i' ? action(0) : format.isFloat() ? action(0.0F) : action(0.0);
}

class MathsTest : public DeviceTest {
protected:
  void check(const Function& function, int width = 1, std::string_view options = "") {
    const Cases& cases = casesFor(function);
    const std::vector<double> results = evaluate(function, width, options, cases.operands);
    int failures = 0;
    double worst = 0;
    for (std::size_t i = 0; i < results.size(); ++i) {
      if (!cases.truths[i])
        continue;
      const auto& [x, y, z] = cases.operands[i];
      const Verdict verdict = judge(function, cases.operands[i], *cases.truths[i], results[i]);
      worst = std::max(worst, verdict.ulps);
      if (!verdict.isRight && failures++ < kFailuresShown)
        ADD_FAILURE() << fmt::format("{} of {} {}s: x = {:a}, y = {:a}, z = {:a} gives {:a}, not "
                                     "{:a} ({:.2f} ULPs)",
                                     function.name, width, function.format.name, x, y, z,
                                     results[i], function.format.round(cases.truths[i]->value),
                                     verdict.ulps);
    }
    if (kLongRun && width == 1 && function.ulps > 0 && !function.isApproximate)
      fmt::print("{:<14}{:<7}{:5.2f} of {} ULPs\n", function.name, function.format.name, worst,
                 function.ulps);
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
        if (kLongRun || width == kQuickWidths[i % kQuickWidths.size()])
          check(functions[i], width);
  }

private:
  std::vector<double> evaluate(const Function& function, int width, std::string_view options,
                               const std::vector<Operands>& operands) {
    const auto column = [&](char code, std::size_t position) {
      return withType(code, function.format, [&]<class T>(T) {
        std::vector<T> values;
        values.reserve(operands.size());
        for (const Operands& row : operands)
          values.push_back(static_cast<T>(row[position]));
        return upload(values);
      });
    };
    const runtime::Buffer out = withType(function.signature[0], function.format, [&]<class T>(T) {
      return upload(std::vector<T>(operands.size(), 12345));
    });
    std::vector<Argument> arguments{out};
    for (std::size_t i = 1; i < function.signature.size(); ++i)
      arguments.emplace_back(column(function.signature[i], i - 1));

    runWith(build(kernelSource(function, width), options), "test", grid(operands.size() / width),
            arguments);
    return withType(function.signature[0], function.format, [&]<class T>(T) {
      const std::vector<T> results = download<T>(out);
      return std::vector<double>(results.begin(), results.end());
    });
  }
};

using Scalars = MathsTest;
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

using Vectors = MathsTest;
CW_ON_DEVICES(Vectors, kLongRun ? devicesAndInstructionSets() : runtime::visibleDevices());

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
