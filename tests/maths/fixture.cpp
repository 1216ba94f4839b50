#include "maths/fixture.hpp"

#include "maths/inputs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cfloat>
#include <cstdlib>
#include <map>

namespace cw::test::maths {
namespace {

constexpr std::size_t kQuickSamples = 1500;
constexpr std::size_t kWholeVectors = 48;
constexpr int kFailuresShown = 3;
constexpr const char* kSamplesVariable = "CW_MATHS_SAMPLES";

/// Of one function, so that the true values are found once for all devices.
struct Cases {
  std::vector<Operands> operands;
  std::vector<std::optional<Truth>> truths;
};

const Cases& casesFor(const Function& function) {
  static std::map<std::pair<std::string_view, std::string_view>, Cases> known;
  Cases& cases = known[{function.operation, function.format.name}];
  if (cases.operands.empty()) {
    cases.operands =
        inputs(function.signature, function.format,
               isLongRun() ? std::stoul(std::getenv(kSamplesVariable)) : kQuickSamples);
    while (cases.operands.size() % kWholeVectors != 0)
      cases.operands.emplace_back();
    for (const Operands& operands : cases.operands)
      cases.truths.push_back(trueValue(function.operation, operands, function.format));
  }
  return cases;
}

/// Calls `action` with a zero of the type that `code` stands for.
auto withType(char code, const Format& format, auto action) {
  return code == 'i' ? action(0) : format.isFloat() ? action(0.0F) : action(0.0);
}

} // namespace

bool isLongRun() {
  return std::getenv(kSamplesVariable) != nullptr;
}

void MathsTest::checkKernel(const runtime::Program& program, const Function& function, int width) {
  const Cases& cases = casesFor(function);
  const std::vector<double> results = evaluate(program, function, width, cases.operands);
  // Vulkan lets a driver flush subnormal floats, and lavapipe flushes doubles too.
  const runtime::DeviceProperties& properties = device().properties();
  const bool worksOnBits = function.operation == "ilogb" || function.operation == "logb" ||
                           function.operation == "nextafter" ||
                           function.operation.starts_with("frexp");
  const bool flushes = !worksOnBits && !properties.hasFloatDenormals &&
                       (function.format.isFloat() || properties.isSoftware);
  const auto isSubnormal = [&](double value) {
    return value != 0 && std::abs(value) < (function.format.isFloat() ? FLT_MIN : DBL_MIN);
  };
  int failures = 0;
  double worst = 0;
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (!cases.truths[i])
      continue;
    if (flushes && (std::ranges::any_of(cases.operands[i], isSubnormal) ||
                    isSubnormal(function.format.round(cases.truths[i]->value))))
      continue;
    const auto& [x, y, z] = cases.operands[i];
    const Verdict verdict = judge(function, cases.operands[i], *cases.truths[i], results[i]);
    worst = std::max(worst, verdict.ulps);
    if (!verdict.isRight && failures++ < kFailuresShown)
      ADD_FAILURE() << fmt::format("{} of {} {}s: x = {:a}, y = {:a}, z = {:a} gives {:a}, not "
                                   "{:a} ({:.2f} ULPs)",
                                   function.name, width, function.format.name, x, y, z, results[i],
                                   function.format.round(cases.truths[i]->value), verdict.ulps);
  }
  if (isLongRun() && width == 1 && function.ulps > 0 && !function.isApproximate)
    fmt::print("{:<14}{:<7}{:5.2f} of {} ULPs\n", function.name, function.format.name, worst,
               function.ulps);
}

std::vector<double> MathsTest::evaluate(const runtime::Program& program, const Function& function,
                                        int width, const std::vector<Operands>& operands) {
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

  runWith(program, "", grid(operands.size() / width), arguments);
  return withType(function.signature[0], function.format, [&]<class T>(T) {
    const std::vector<T> results = download<T>(out);
    return std::vector<double>(results.begin(), results.end());
  });
}

} // namespace cw::test::maths
