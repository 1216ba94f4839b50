#include "function_table.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace cw::test {
namespace {

constexpr std::size_t kCount = 480; // A multiple of every width.
constexpr std::size_t kColumnBytes = kCount * 8;
constexpr std::string_view kOperands = "xyz";

/// The samples of one type for one operand, which all functions share.
struct Column {
  std::size_t offset = 0;
  std::vector<Number> values;
};

class Inputs {
public:
  const Column& column(const NumberType& type, std::size_t operand) {
    Column& column = columns_[{type.name, operand}];
    if (column.values.empty()) {
      column.offset = bytes_.size();
      for (std::size_t index = 0; index < kCount; ++index)
        column.values.push_back(type.sample(random_));
      std::ranges::copy(pack(type, column.values), std::back_inserter(bytes_));
    }
    return column;
  }

  [[nodiscard]] const std::vector<std::byte>& bytes() const { return bytes_; }

private:
  std::map<std::pair<std::string, std::size_t>, Column> columns_;
  std::vector<std::byte> bytes_;
  std::mt19937_64 random_{1};
};

bool staysScalar(const Function& function, std::size_t operand) {
  return function.scalars.find(kOperands[operand]) != std::string::npos;
}

std::string codeFor(const Function& function, std::size_t place, int width, Inputs& inputs) {
  std::string code = "{\n";
  for (std::size_t operand = 0; operand < function.operands.size(); ++operand) {
    const NumberType& type = function.operands[operand];
    const std::string start = fmt::format("(global const {}*)(in + {}) + i * {}", type.name,
                                          inputs.column(type, operand).offset, width);
    code += width == 1 || staysScalar(function, operand)
                ? fmt::format("{} {} = *({});\n", type.name, kOperands[operand], start)
                : fmt::format("{} {} = vload{}(0, {});\n", type.vector(width), kOperands[operand],
                              width, start);
  }
  const std::string out =
      fmt::format("((global {}*)(out + {}))", function.result.name, place * kColumnBytes);
  return code + (width == 1
                     ? fmt::format("{}[i] = {};\n}}\n", out, function.expression)
                     : fmt::format("vstore{}({}, i, {});\n}}\n", width, function.expression, out));
}

bool isAcceptable(const Function& function, Number actual, Number exact) {
  const NumberType& type = function.result;
  if (!type.isFloat())
    return actual == exact;
  return isSame(actual, type.round(exact)) ||
         (function.ulps > 0 && std::isfinite(exact) &&
          std::fabs(actual - exact) <= function.ulps * type.ulp(exact));
}

void checkResults(const Function& function, const std::vector<Number>& results, int width,
                  Inputs& inputs, bool flushes) {
  std::size_t checked = 0;
  for (std::size_t index = 0; index < kCount; ++index) {
    std::array<Number, 3> in{};
    for (std::size_t operand = 0; operand < function.operands.size(); ++operand)
      in[operand] = inputs.column(function.operands[operand], operand)
                        .values[staysScalar(function, operand) ? index - index % width : index];
    const std::optional<Number> exact = function.reference(in[0], in[1], in[2]);
    if (!exact || (flushes && (isTiny(*exact) || std::ranges::any_of(in, isTiny))))
      continue;
    ++checked;
    ASSERT_TRUE(isAcceptable(function, results[index], *exact)) << fmt::format(
        "{} on {} is {} and not {}, for {}, {}, {}", function.expression,
        function.operands[0].vector(width), results[index], *exact, in[0], in[1], in[2]);
  }
  EXPECT_GT(checked, 0U) << function.expression;
}

} // namespace

void checkFunctions(Runner& runner, const std::vector<Function>& functions, int width) {
  Inputs inputs;
  std::string source = "kernel void check(global const char* restrict in,\n"
                       "                  global char* restrict out) {\n"
                       "size_t i = get_global_id(0);\n";
  for (std::size_t place = 0; place < functions.size(); ++place)
    source += codeFor(functions[place], place, width, inputs);
  std::vector<std::byte> out(functions.size() * kColumnBytes);
  runner.run(runner.build(source + "}"), grid(kCount / width), inputs.bytes(), out);

  for (std::size_t place = 0; place < functions.size(); ++place) {
    const Function& function = functions[place];
    const std::byte* first = &out[place * kColumnBytes];
    checkResults(function,
                 unpack(function.result, {first, first + kCount * function.result.size()}), width,
                 inputs, !runner.device().properties().hasFloatDenormals);
  }
}

} // namespace cw::test
