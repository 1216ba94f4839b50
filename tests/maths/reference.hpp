// The true values of the maths functions, from MPFR and the text of the OpenCL specification.
#pragma once

#include "maths/format.hpp"

#include <optional>

namespace cw::test::maths {

struct Truth {
  /// If it is not exact its last bit is set, so that rounding it again gives the right result.
  long double value;
  bool isExact = true;
};

/// `operation` is named as in math_operations.def. Nothing if the specification leaves it open.
std::optional<Truth> trueValue(std::string_view operation, const Operands& operands,
                               const Format& format);

} // namespace cw::test::maths
