#pragma once

#include "common/device_test.hpp"
#include "maths/functions.hpp"

namespace cw::test::maths {

/// CW_MATHS_SAMPLES=N takes N random inputs for each function, tries every vector width, and prints
/// the largest errors.
bool isLongRun();

class MathsTest : public DeviceTest {
protected:
  /// The program's one kernel takes a buffer for the results and one for each operand. Each
  /// work-item computes `width` of them.
  void checkKernel(const runtime::Program& program, const Function& function, int width);

private:
  std::vector<double> evaluate(const runtime::Program& program, const Function& function, int width,
                               const std::vector<Operands>& operands);
};

} // namespace cw::test::maths
