#include "backend/cpu/vector/vectorise.hpp"

#include "backend/cpu/vector/passes.hpp"
#include "backend/cpu/vector/shapes.hpp"
#include "ir/pass_runner.hpp"
#include "ir/specialise.hpp"

#include <fmt/format.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace cw::cpu::vector {
using namespace llvm;
namespace {

/// Past this, code generation for vectors would take minutes.
constexpr unsigned kMostInstructions = 150'000;
/// A pack's private memory is this many times as big, and its offsets must fit 32 bits.
constexpr std::uint64_t kMostPrivateBytes = 256 << 10;
/// Instructions, in a kernel that is worth starting again.
constexpr unsigned kMostRedone = 2000;
/// Shorter rows are joined, so that vectors are not mostly idle.
constexpr unsigned kShortestRow = 4;

// Nothing here may copy a barrier or merge paths that lanes take apart, so no jump threading.
constexpr StringLiteral kPromote =
    "function(sroa<modify-cfg>,early-cse,simplifycfg,instcombine<no-verify-fixpoint>,"
    "infer-address-spaces)";
constexpr StringLiteral kSimplify =
    "function(loop-mssa(loop-rotate,licm),loop(loop-deletion,loop-unroll-full),sroa<modify-cfg>,"
    "early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg<hoist-common-insts>,adce)";
constexpr StringLiteral kMergeIterations = "function(simplifycfg,early-cse<memssa>)";
constexpr StringLiteral kShareAddresses = "function(early-cse,loop-mssa(licm),adce)";
constexpr StringLiteral kTidy =
    "function(adce,sroa<preserve-cfg>,early-cse,instsimplify,simplifycfg<no-speculate-blocks>)";

/// Old CUDA and OpenCL code relies on 32 work-items moving through volatile memory in step.
bool expectsLockstep(Function& kernel, const ir::KernelInfo& info) {
  return info.usesSubgroups || any_of(instructions(kernel), [](Instruction& instruction) {
           return isa<StoreInst>(instruction) && instruction.isVolatile() &&
                  getLoadStoreAddressSpace(&instruction) ==
                      static_cast<unsigned>(ir::AddressSpace::Local);
         });
}

Packing planPacking(const ir::LaunchFacts& facts, bool lockstep) {
  Packing packing{.groupSize = facts.groupSize, .rowMultiple = facts.rowMultiple};
  if (const std::optional<ir::GroupSize>& size = facts.groupSize)
    packing.flat = (*size)[1] * (*size)[2] > 1 &&
                   (lockstep ? (*size)[0] % ir::kSubgroupSize != 0 : (*size)[0] < kShortestRow);
  else
    packing.flat = lockstep;
  return packing;
}

void checkSize(const Function& kernel) {
  if (kernel.getInstructionCount() > kMostInstructions)
    throw Declined{"its size"};
}

void simplifyWhole(ir::PassRunner& passes, Function& kernel) {
  passes.runLlvm("simplify", kSimplify);
  checkSize(kernel);
  passes.run("hints", [&] { expandBlockOperations(kernel); });
  ir::normaliseControlFlow(passes, *kernel.getParent());
}

/// Whether the kernel is best left as it is, with a pack of one. A copy is judged, since a loop
/// that is worth unrolling with whole vectors may be far too long once they are split.
bool shouldKeepVectors(const Function& kernel, const Packing& packing, const Machine& machine) {
  const std::unique_ptr<Module> copy = CloneModule(*kernel.getParent());
  Function& trial = *copy->getFunction(kernel.getName());
  ir::PassRunner passes(*copy, kernel.getName().str() + "-trial");
  simplifyWhole(passes, trial);
  return prefersOwnVectors(Shapes(trial), packing, machine);
}

/// Returns whether each work-item walks along a row of its own.
bool splitAndNarrow(ir::PassRunner& passes, Function& kernel, const ir::LaunchFacts& facts,
                    const Machine& machine) {
  passes.run("split", [&] { splitValues(kernel); });
  passes.runLlvm("simplify", kSimplify);
  checkSize(kernel);
  if (!machine.hasMaskRegisters) // AVX-512 takes one instruction for each.
    passes.run("majorities", [&] { shareMajorities(kernel); });
  passes.run("blocks", [&] { expandBlockOperations(kernel); });
  bool unrolled = false;
  if (mayWalkRows(kernel)) {
    ir::normaliseControlFlow(passes, *kernel.getParent());
    passes.run("unroll-rows", [&] { unrolled = unrollRows(kernel, machine.nativeLanes()); });
    if (unrolled)
      passes.runLlvm("merge-iterations", kMergeIterations);
  }
  passes.run("narrow", [&] { narrowAddresses(kernel, facts.smallBuffers); });
  passes.runLlvm("share-addresses", kShareAddresses);
  ir::normaliseControlFlow(passes, *kernel.getParent());
  return unrolled;
}

Result run(ir::PassRunner& passes, Function& kernel, const ir::KernelInfo& info,
           const ir::LaunchFacts& facts, const Machine& machine) {
  Module& module = *kernel.getParent();
  const bool mayKeepVectors =
      !info.usesSubgroups && hasWideVectors(kernel, planPacking(facts, false), machine);
  passes.run("arguments", [&] { copyValueArguments(kernel); });
  passes.run("volatile", [&] { dropVolatileFromConstants(kernel); });
  if (mayKeepVectors)
    passes.run("join", [&] { joinComponents(kernel); });
  passes.runLlvm("promote", kPromote);
  checkSize(kernel);
  const bool lockstep = expectsLockstep(kernel, info);
  Packing packing = planPacking(facts, lockstep);
  passes.run("expand", [&] {
    expandIds(kernel, packing);
    expandBlockOperations(kernel);
    ir::addAliasScopes(kernel, info, facts);
  });
  const bool keepsVectors =
      mayKeepVectors && !lockstep && shouldKeepVectors(kernel, packing, machine);
  bool walksRows = false;
  if (keepsVectors)
    simplifyWhole(passes, kernel);
  else
    walksRows = splitAndNarrow(passes, kernel, facts, machine);
  refuseWaitingLoops(kernel);

  Result result;
  if (lockstep) {
    packing.lanes = ir::kSubgroupSize;
    result.remarks = "32 lanes in lockstep, for sub-groups or volatile work-group memory\n";
  } else if (keepsVectors) {
    result.remarks = "1 lane, with the source's own vectors\n";
  } else if (info.privateBytes > kMostPrivateBytes) {
    result.remarks = "1 lane, as a work-item has much private memory\n";
  } else {
    packing.lanes = chooseLanes(Shapes(kernel, machine.nativeLanes()), packing, machine);
    if (packing.lanes == 1 && facts.smallBuffers && kernel.getInstructionCount() <= kMostRedone)
      return {.regretsNarrowing = true};
    if (walksRows) // Rows are often a power of two apart, and then share one set of the cache.
      packing.lanes = std::min(packing.lanes, machine.nativeLanes());
    result.remarks = packing.lanes > 1 ? fmt::format("{} lanes\n", packing.lanes)
                     : packing.rowLength() == 1
                         ? "1 lane, as a group has one work-item\n"
                         : "1 lane, as gathers and scatters would cost more than vectors save\n";
  }
  result.lanes = packing.lanes;
  if (packing.lanes == 1) {
    StripDebugInfo(module);
  } else {
    passes.run("private", [&] { spreadPrivateMemory(kernel, packing.lanes); });
    std::optional<Shapes> shapes(std::in_place, kernel, packing.lanes);
    result.remarks += listRemarks(*shapes);
    passes.run("prefetch", [&] {
      if (prefetchStrides(kernel, *shapes, packing, machine))
        shapes.emplace(kernel, packing.lanes);
    });
    passes.run("widen", [&] {
      StripDebugInfo(module);
      widen(kernel, *shapes, packing, machine);
    });
    keepRecordsWhole(passes, kernel, packing.lanes, machine);
    passes.run("slice-records", [&] { sliceRecords(kernel, packing.lanes, machine); });
  }
  passes.run("unlock", [&] { unlockLocalAtomics(kernel); });
  if (info.usesBarriers) {
    passes.runLlvm("tidy", kTidy);
    ir::normaliseControlFlow(passes, module);
  }
  passes.run("packs", [&] {
    expandOffsets(module);
    result.stackBytesPerPack = loopOverPacks(kernel, packing);
  });
  return result;
}

} // namespace

Result vectorise(ir::PassRunner& passes, Function& kernel, const ir::KernelInfo& info,
                 const ir::LaunchFacts& facts, const Machine& machine) {
  try {
    return run(passes, kernel, info, facts, machine);
  } catch (Declined& declined) {
    return {.declined = std::move(declined.reason)};
  }
}

} // namespace cw::cpu::vector
