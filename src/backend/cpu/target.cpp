// Which instructions the host has, and which facts of a launch matter to them.
#include "backend/cpu/compiler.hpp"
#include "backend/cpu/passes.hpp"
#include "support/error.hpp"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/TargetParser/Host.h>
#include <sys/auxv.h>

#include <array>

namespace cw::cpu {
using namespace llvm;
namespace {

struct InstructionSet {
  StringLiteral name;
  StringLiteral required;
  StringLiteral optional;
  unsigned vectorBits;
  bool hasFusedMultiplyAdd;
  bool hasMaskRegisters;
};

/// Widest first. Each feature implies the older ones.
constexpr std::array kInstructionSets{
    InstructionSet{"avx512", "avx512f,avx512bw,avx512dq,avx512vl,avx512cd,fma,f16c,bmi,bmi2,lzcnt",
                   "popcnt,movbe,cx16,prfchw,avx512vbmi,avx512vbmi2,avx512vnni,avx512vpopcntdq,"
                   "avx512bitalg,gfni",
                   512, true, true},
    InstructionSet{"avx2", "avx2,fma,f16c,bmi,bmi2,lzcnt", "popcnt,movbe,cx16,prfchw", 256, true,
                   false},
    InstructionSet{"sse4", "sse4.2,popcnt", "cx16", 128, false, false},
    InstructionSet{"neon", "neon", "lse,fullfp16", 128, true, false},
};

StringMap<bool> hostFeatures() {
#ifdef __aarch64__
  // LLVM would read /proc/cpuinfo, which a sandbox may hide and an emulator may take from its host.
  const unsigned long has = getauxval(AT_HWCAP);
  return {{"neon", (has & HWCAP_ASIMD) != 0},
          {"lse", (has & HWCAP_ATOMICS) != 0},
          {"fullfp16", (has & HWCAP_ASIMDHP) != 0}};
#else
  return sys::getHostCPUFeatures();
#endif
}

std::optional<Target> onThisHost(const InstructionSet& set) {
  static const StringMap<bool> host = hostFeatures();
  std::vector<std::string> features;
  for (const StringRef feature : split(set.required, ',')) {
    if (!host.lookup(feature))
      return std::nullopt;
    features.push_back('+' + feature.str());
  }
  for (const StringRef feature : split(set.optional, ','))
    if (host.lookup(feature))
      features.push_back('+' + feature.str());
  // VAES came with the first processors whose gathers are not microcode: Zen 3 and Ice Lake.
  if (set.name == "avx2" && host.lookup("vaes"))
    features.emplace_back(kFastGather);
  return Target{set.name.str(), sys::getHostCPUName().str(), join(features, ","),
                set.vectorBits, set.hasFusedMultiplyAdd,     set.hasMaskRegisters};
}

} // namespace

Target findTarget(std::string_view name) {
  const bool widest = name.empty() || name == "reference";
  for (const InstructionSet& set : kInstructionSets) {
    if (!widest && set.name != StringRef(name))
      continue;
    std::optional<Target> target = onThisHost(set);
    if (target && name == "reference") {
      target->name = name;
      target->reference = target->literal = true;
    }
    if (target)
      return *target;
    if (!widest)
      throw Error(ErrorKind::Unsupported,
                  fmt::format("this processor does not have the {} instructions", name));
  }
  if (widest)
    throw Error(ErrorKind::Unsupported, "the CPU device needs at least SSE4.2 or NEON");
  throw Error(
      ErrorKind::InvalidArgument,
      fmt::format("CROSSWARP_CPU is '{}'; it must be avx512, avx2, sse4, neon or reference", name));
}

bool isRegrouped(const ir::KernelInfo& kernel) {
  return !kernel.observesGroups && !kernel.requiredGroupSize;
}

ir::LaunchFacts usefulFacts(const ir::KernelInfo& kernel, const Target& target,
                            ir::LaunchFacts facts) {
  if (target.reference)
    return {};
  facts.tallGrid &= isRegrouped(kernel);
  if (isRegrouped(kernel))
    facts.groupSize.reset();
  else if (!canMergeGroups(kernel, facts))
    facts.rowMultiple = 1;
  // A row is either whole vectors of every width, whole native ones, or it needs a mask.
  const unsigned native = target.vectorBits / 32;
  if (facts.rowMultiple < kMaxLanes)
    facts.rowMultiple = facts.rowMultiple >= native ? native : 1;
  facts.bufferAlignment = 1;
  return facts;
}

void checkSupported(const ir::KernelInfo& kernel) {
  if (kernel.privateBytes > kMaxPrivateBytes)
    throw Error(ErrorKind::Unsupported,
                fmt::format("kernel '{}' declares {} bytes of private memory; the limit is {}",
                            kernel.name, kernel.privateBytes, kMaxPrivateBytes));
  if (kernel.requiredSubgroupSize.value_or(ir::kSubgroupSize) != ir::kSubgroupSize)
    throw Error(ErrorKind::Unsupported,
                fmt::format("kernel '{}' needs sub-groups of another size than {}", kernel.name,
                            ir::kSubgroupSize));
}

} // namespace cw::cpu
