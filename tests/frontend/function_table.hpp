// Checks built-ins whose components are independent against host functions, many in one kernel.
#pragma once

#include "common/runner.hpp"
#include "numbers.hpp"

#include <functional>
#include <optional>

namespace cw::test {

/// Gives nothing where the specification leaves the result undefined.
using Reference = std::function<std::optional<Number>(Number x, Number y, Number z)>;

struct Function {
  std::string expression; ///< Of x, y and z.
  NumberType result;
  std::vector<NumberType> operands;
  Reference reference;
  Number ulps = 0;
  std::string scalars; ///< The operands that stay scalar in the vector form: "yz".
};

void checkFunctions(Runner& runner, const std::vector<Function>& functions, int width);

} // namespace cw::test
