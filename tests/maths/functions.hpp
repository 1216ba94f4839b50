// OpenCL C's maths functions, and how a result of one is judged.
#pragma once

#include "maths/reference.hpp"

#include <string>
#include <vector>

namespace cw::test::maths {

/// One result of one function, in one format.
struct Function {
  std::string name;           ///< "exp", "native_exp", "sincos_stored".
  std::string_view operation; ///< The name of its true value.
  std::string_view signature; ///< As in math_operations.def.
  /// In OpenCL C, of the operands x, y and z. `real` and `integer` are variables to store in.
  std::string expression;
  Format format;

  double ulps = 0; ///< 0 means correctly rounded.
  double ulpsPerUnit = 0;
  double absolute = 0;
  /// It may flush subnormal numbers, and is not judged on infinities and NaNs.
  bool isApproximate = false;
  double reach = INFINITY; ///< It is not judged on operands of a larger magnitude.
};

std::vector<Function> accurateFunctions(const Format& format);
std::vector<Function> nativeFunctions();
std::vector<Function> halfFunctions();

struct Verdict {
  bool isRight = true;
  double ulps = 0;
};

Verdict judge(const Function& function, const Operands& operands, const Truth& truth,
              double result);

} // namespace cw::test::maths
