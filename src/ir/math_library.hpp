#pragma once

namespace llvm {
class Module;
} // namespace llvm

namespace cw::ir {

struct MathTarget {
  /// Without it, llvm.fma becomes exact software code, and llvm.fmuladd a multiply and an add.
  /// With it, llvm.fmuladd becomes llvm.fma. Either way contraction is fixed from here on.
  bool hasFusedMultiplyAdd = true;
  /// Without them, float code uses none. With them, a software float llvm.fma is much shorter.
  bool hasDoubles = true;
  /// Whether llvm.ldexp is an instruction. The results are the same either way.
  bool hasScaleInstruction = false;
};

/// Gives each cw.math.* operation that `module` still declares a body: an internal function from
/// scalars to a scalar, with no side effect. A back end first replaces those for which its hardware
/// has something better. Afterwards no intrinsic is left that would need the host's libm.
void linkMath(llvm::Module& module, const MathTarget& target);

} // namespace cw::ir
