// What the SPIR-V back end must know about a Vulkan driver.
#pragma once

#include <cstdint>

namespace cw::spirv {

/// Every target has Vulkan 1.2, its memory model, buffer device addresses and integers of 8 to 64
/// bits. The defaults describe a portable target: the common features, and no promise beyond them.
struct Target {
  std::uint32_t pushConstantBytes = 128;
  std::uint32_t maxGroupSize = 1024;

  // A kernel that needs one of these is refused without it. Each is named as in Vulkan.
  bool shaderFloat64 = true;
  bool shaderBufferInt64Atomics = true;
  bool shaderSharedInt64Atomics = true;
  bool shaderSubgroupClock = true;

  // Without these the same results take more code.
  bool explicitLocalLayout = false; ///< Work-group memory has aliased views, of every width.
  bool subgroupsOf32 = false;       ///< With ballots and shuffles.
  bool maximalReconvergence = false;
  bool globalFloatAtomicAdd = false;
  bool localFloatAtomicAdd = false;
  bool computesHalves = false;      ///< To the nearest, and keeping subnormals and special values.
  bool fusesMultiplyAdd = false;    ///< GLSL's Fma rounds once.
  bool roundsFloatDivision = false; ///< Division and square root are correctly rounded.
  bool roundsDoubleDivision = false;
  bool hasFastMaths = false; ///< GLSL's functions are instructions, and good at any angle.
  bool barriersIgnoreFinishedItems = false;

  // The floating-point modes that may be requested.
  bool preservesSpecialValues = false; ///< Signed zeros, infinities and NaNs.
  bool roundsToNearest = false;
  bool preservesFloatSubnormals = false;
  bool preservesDoubleSubnormals = false;

  /// The driver silently ends all loops once an invocation has run 65,535 iterations in total.
  bool limitsLoops = false;
  /// It takes x + 0 for x, and x * 0 for 0, even when told to preserve special values.
  bool foldsZeros = false;
  /// It takes (x & 1) * y for y if all work-items have the same x, and that is even but not 0.
  bool mistakesLowBits = false;
  /// In a choice between x and copysign(x, y), it can take the other bits of y.
  bool mistakesSignMasks = false;
  /// It can compare or clamp a number that was extended to 64 bits wrongly, if it sees the bound.
  bool mistakesWideBounds = false;
  /// What a work-item loaded in a loop becomes 0 if others go on after it has left.
  bool losesLoopResults = false;
  /// It loads from an address that all work-items share even in a branch that none of them takes.
  bool loadsWhenIdle = false;
  /// It unrolls all short loops whose length it sees, however many, and then stalls or fails.
  bool unrollsTooMuch = false;
  /// Without AVX-512 its Floor, Ceil, Trunc and RoundEven of a double are inexact.
  bool misroundsDoubles = false;
};

} // namespace cw::spirv
