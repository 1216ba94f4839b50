// The compile chain of NVIDIA's GPUs, from one kernel of a program to PTX.
#include "backend/ptx/compiler.hpp"

#include "backend/ptx/passes.hpp"
#include "ir/coarsening.hpp"
#include "ir/guard_divisions.hpp"
#include "ir/isolated.hpp"
#include "ir/math_library.hpp"
#include "ir/pass_runner.hpp"
#include "ir/specialise.hpp"
#include "support/error.hpp"
#include "support/trace.hpp"

#include <fmt/format.h>
#include <llvm/IR/Module.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Target/TargetMachine.h>

namespace cw::ptx {
using namespace llvm;
namespace {

constexpr StringLiteral kSimplify =
    "function(sroa<modify-cfg>,early-cse,infer-address-spaces,simplifycfg)";
/// The first half of LLVM's -O3. The second is mostly vectorisers, which a GPU has no use for.
constexpr StringLiteral kOptimise = "thinlto-pre-link<O3>";
constexpr StringLiteral kUnroll =
    "function(loop-unroll<O3>,sroa<preserve-cfg>,vector-combine,instcombine<no-verify-fixpoint>,"
    "loop-mssa(licm),div-rem-pairs,simplifycfg,infer-address-spaces,infer-alignment)";

/// The maths library keeps its long, rare paths out of line.
bool staysACall(const Function& function) {
  return function.hasFnAttribute(Attribute::NoInline) && function.doesNotAccessMemory();
}

struct Lowered {
  std::unique_ptr<Module> module;
  LaunchNeeds needs;
};

Lowered lower(LLVMContext& context, TargetMachine& machine, const ir::Program& program,
              const ir::KernelInfo& info, const ir::LaunchFacts& facts) {
  std::optional<trace::Span> span(std::in_place, trace::Chain::Compile, "specialise", info.name);
  Lowered result{ir::loadKernel(context, program, info, /*forPtx=*/true)};
  Module& module = *result.module;
  LaunchNeeds& needs = result.needs;
  ir::PassRunner passes(module, info.name, &machine);

  passes.run("maths", [&] {
    useHardwareMaths(module);
    ir::linkMath(module, {});
    ir::guardDivisions(module);
  });
  passes.run("adopt", [&] { adopt(module, machine); });
  passes.run("constant-space", [&] { moveConstantsToGlobalSpace(module); });
  Function* kernel = module.getFunction(info.name);
  // NVPTX would otherwise take its struct arguments to be in private memory.
  kernel->setCallingConv(CallingConv::PTX_Kernel);
  passes.run("inline", [&] { needs.hasUnboundedStack = !ir::inlineCalls(*kernel, staysACall); });
  passes.runLlvm("simplify", kSimplify);
  passes.run("specialise", [&] {
    ir::specialise(*kernel, info, facts);
    ir::addAliasScopes(*kernel, info, facts);
    markReadOnlyBuffers(*kernel, info, facts);
  });
  passes.runLlvm("loops", "function(instsimplify,loop-simplify)");
  passes.run("unroll-fully", [&] { unrollFully(*kernel); });
  if (facts.coarsening)
    ir::coarsen(passes, *kernel, facts);
  const ir::LaunchFacts dispatched = ir::dispatchedFacts(facts);
  passes.run("synchronisation", [&] { lowerSynchronisation(module); });
  passes.run("space-queries", [&] { lowerSpaceQueries(module); });
  passes.run("entry", [&] { kernel = &buildEntry(*kernel, info, dispatched, needs); });

  span.emplace(trace::Chain::Compile, "optimise", info.name);
  passes.runLlvm("optimise", kOptimise);
  passes.run("long-copies", [&] { expandLongCopies(module); });
  passes.run("request-unrolling", [&] { requestUnrolling(*kernel); });
  passes.runLlvm("unroll", kUnroll);
  passes.run("reports", [&] { needs.usesLog = lowerReports(module); });
  passes.run("atomics", [&] { lowerAtomics(module); });
  passes.run("grid-queries", [&] { lowerGridQueries(*kernel, dispatched); });
  passes.runLlvm("tidy", "globaldce,function(early-cse,instcombine<no-verify-fixpoint>)");
  passes.run("pad-vectors", [&] { padVectors(module); });
  return result;
}

Variant compileVariant(const ir::Program& program, const ir::KernelInfo& kernel,
                       const ir::LaunchFacts& facts, const Target& target) {
  LLVMContext context;
  const auto machine = createMachine(target);
  const Lowered lowered = lower(context, *machine, program, kernel, facts);
  const trace::Span span(trace::Chain::Compile, "code generation", kernel.name);
  return {lowered.needs, generateCode(*lowered.module, *machine)};
}

std::string compileKernels(const ir::Program& program, const std::vector<ir::KernelInfo>& kernels) {
  LLVMContext context;
  const auto machine = createMachine({});
  Module all("kernels", context);
  adopt(all, *machine);
  for (const ir::KernelInfo& kernel : kernels) {
    checkSupported(kernel);
    if (Linker::linkModules(all, lower(context, *machine, program, kernel, {}).module))
      internalError("cannot put " + kernel.name + " in one module with the other kernels");
  }
  const trace::Span span(trace::Chain::Compile, "code generation");
  return generateCode(all, *machine);
}

} // namespace

std::optional<Target> findTarget(unsigned computeCapability) {
  // Later cards run the code of the last of these, and the driver tunes it for them.
  for (const unsigned architecture : {90, 89, 86, 80, 75, 70})
    if (architecture <= computeCapability)
      return Target{architecture};
  return std::nullopt;
}

ir::LaunchFacts usefulFacts(const ir::KernelInfo& /*kernel*/, ir::LaunchFacts facts) {
  constexpr std::uint32_t kWidestAccess = 16;
  facts.rowMultiple = 1;
  facts.smallBuffers = facts.tallGrid = false;
  facts.bufferAlignment = facts.bufferAlignment >= kWidestAccess ? kWidestAccess : 1;
  return facts;
}

void checkSupported(const ir::KernelInfo& kernel) {
  if (kernel.privateBytes > kMaxPrivateBytes)
    throw Error(ErrorKind::Unsupported,
                fmt::format("it needs {} bytes of private memory, and the limit is {}",
                            kernel.privateBytes, kMaxPrivateBytes));
}

Variant compile(const ir::Program& program, const ir::KernelInfo& kernel,
                const ir::LaunchFacts& facts, const Target& target) {
  Variant variant = ir::Isolated<compileVariant>::run(kernel.name, program, kernel, facts, target);
  const ir::GroupSize group = ir::dispatchedFacts(facts).groupSize.value_or(
      kernel.requiredGroupSize.value_or(ir::GroupSize{kMaxGroupSize, 1, 1}));
  variant.threads = group[0] * group[1] * group[2];
  return variant;
}

std::string Variant::unboundedText() const {
  std::string rest = text;
  for (const char* directive : {"\n.reqntid ", "\n.maxntid "})
    if (const std::size_t start = rest.find(directive); start != std::string::npos)
      rest.erase(start, rest.find('\n', start + 1) - start);
  return rest;
}

std::string compileTogether(const ir::Program& program, std::span<const ir::KernelInfo> kernels) {
  return ir::Isolated<compileKernels>::run("<kernels>", program, {kernels.begin(), kernels.end()});
}

} // namespace cw::ptx
