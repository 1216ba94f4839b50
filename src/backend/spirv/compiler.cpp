// Vulkan's compile chain, from one kernel of a program to SPIR-V.
#include "backend/spirv/compiler.hpp"

#include "backend/spirv/module_writer.hpp"
#include "backend/spirv/passes.hpp"
#include "ir/block_order.hpp"
#include "ir/coarsening.hpp"
#include "ir/guard_divisions.hpp"
#include "ir/isolated.hpp"
#include "ir/math_library.hpp"
#include "ir/pass_runner.hpp"
#include "ir/specialise.hpp"
#include "support/trace.hpp"

#include <llvm/IR/Module.h>

namespace cw::spirv {
using namespace llvm;
namespace {

constexpr StringLiteral kSimplify =
    "globaldce,function(sroa<modify-cfg>,early-cse,simplifycfg,instcombine<no-verify-fixpoint>)";

// Nothing here threads jumps or unswitches loops, which would change where lanes reconverge. Loops
// are unrolled only to turn private arrays into registers, twice for those of a triangular nest.
constexpr StringLiteral kOptimise =
    "function(loop-mssa(loop-rotate,licm),loop-unroll<O3;no-partial;no-runtime;no-peeling>,"
    "loop-unroll<O3;no-partial;no-runtime;no-peeling>,sroa<modify-cfg>,early-cse<memssa>,"
    "instcombine<no-verify-fixpoint>,loop-mssa(licm),dse,infer-alignment,load-store-vectorizer,"
    "adce,simplifycfg),globaldce";

// These form no intrinsic and no new type.
constexpr StringLiteral kCleanUp = "function(instsimplify,early-cse,adce)";

/// Leaves one function, in which all that is known of the launch is folded.
void specialise(Job& job, ir::PassRunner& passes, const ir::LaunchFacts& facts) {
  const trace::Span span(trace::Chain::Compile, "specialise", job.info.name);
  Module& module = *job.kernel.getParent();
  passes.run("maths", [&] {
    ir::guardDivisions(module);
    useHardwareMaths(module, job.target);
    ir::linkMath(module, {job.target.fusesMultiplyAdd, job.target.shaderFloat64});
    relaxLibraryDivisions(module);
  });
  passes.run("inline", [&] { ir::inlineCalls(job.kernel); });
  passes.run("inexact-divisions", [&] { correctInexactDivisions(job.kernel, job.target); });
  passes.run("struct-arguments", [&] { copyStructArguments(job); });
  passes.run("reports", [&] { lowerReports(job.kernel); });
  passes.run("ragged-groups", [&] { maskRaggedGroups(job); });
  passes.run("specialise", [&] { ir::specialise(job.kernel, job.info, facts); });
}

/// Clang leaves a scope that has variables through a block that switches on where it came from.
bool isScopeExit(const SwitchInst* choice) {
  const auto* origin = dyn_cast<PHINode>(choice->getCondition());
  return origin && any_of(origin->incoming_values(), IsaPred<ConstantInt>);
}

void optimise(Job& job, ir::PassRunner& passes, const ir::LaunchFacts& facts) {
  const trace::Span span(trace::Chain::Compile, "optimise", job.info.name);
  // Wide accesses need wide alignment, and a variable of such a size gets it with no padding.
  for (GlobalVariable& variable : job.kernel.getParent()->globals())
    if (variable.getDataLayout().getTypeAllocSize(variable.getValueType()) % kLocalGranule == 0 &&
        variable.hasInitializer())
      variable.setAlignment(std::max(variable.getAlign().valueOrOne(), Align(kLocalGranule)));
  passes.runLlvm("simplify", kSimplify);
  if (!job.info.usesSubgroups && any_of(collect<SwitchInst>(job.kernel), isScopeExit))
    passes.runLlvm("scope-exits", "function(jump-threading,simplifycfg)");
  passes.run("alias-scopes", [&] { ir::addAliasScopes(job.kernel, job.info, job.facts); });
  if (facts.coarsening)
    ir::coarsen(passes, job.kernel, facts);
  passes.runLlvm("optimise", kOptimise);
}

/// Leaves nothing of the kernel IR's operations and memory.
void lowerOperations(Job& job, ir::PassRunner& passes) {
  Function& kernel = job.kernel;
  job.shader.traits.needsSubgroupsOf32 = job.info.usesSubgroups && job.target.subgroupsOf32;
  if ((job.info.usesSubgroups && !job.target.subgroupsOf32) ||
      (!job.target.barriersIgnoreFinishedItems && mayReturnBeforeBarrier(kernel))) {
    ir::normaliseControlFlow(passes, *kernel.getParent());
    passes.run("rounds", [&] { scheduleInRounds(job); });
  }
  passes.run("block-operations", [&] { expandBlockOperations(kernel); });
  if (job.target.limitsLoops)
    passes.run("loop-limit", [&] { detectLoopLimit(kernel); });
  passes.run("memory", [&] { lowerMemory(job); });
  passes.run("grid-queries", [&] { lowerGridQueries(job); });
  passes.run("synchronisation", [&] { lowerSynchronisation(job); });
}

/// Leaves only the types and the arithmetic that SPIR-V has.
void lowerTypes(Job& job, ir::PassRunner& passes) {
  Function& kernel = job.kernel;
  passes.run("flatten", [&] { flatten(kernel); });
  passes.run("wide-divisions", [&] { expandWideDivisions(kernel, job.target); });
  passes.run("small-floats", [&] { lowerSmallFloats(kernel, job.target); });
  passes.run("divisions", [&] { correctDivisions(kernel, job.target); });
  passes.run("float-operations", [&] { lowerFloatOperations(kernel, job.target); });
  passes.run("integer-operations", [&] {
    lowerIntegerOperations(kernel);
    flatten(kernel); // Checked arithmetic gives pairs.
  });
  passes.run("erase-pointers", [&] { erasePointers(kernel); });
  passes.run("promote-integers", [&] { promoteIntegers(kernel); });
  passes.run("split-integers", [&] { splitIntegers(kernel); });
}

Shader addKernel(ModuleWriter& writer, const ir::Program& program, const ir::KernelInfo& kernel,
                 const ir::LaunchFacts& facts, const Target& target) {
  LLVMContext context;
  const std::unique_ptr<Module> module = ir::loadKernel(context, program, kernel);
  const ir::LaunchFacts dispatched = ir::dispatchedFacts(facts);
  Job job{*module->getFunction(kernel.name), kernel, dispatched, target};
  ir::PassRunner passes(*module, kernel.name);
  specialise(job, passes, facts);
  optimise(job, passes, facts);

  const trace::Span span(trace::Chain::Compile, "emit SPIR-V", kernel.name);
  lowerOperations(job, passes);
  lowerTypes(job, passes);
  passes.runLlvm("clean-up", kCleanUp);
  passes.run("driver-faults", [&] { avoidDriverFaults(job.kernel, target); });
  passes.run("parameters", [&] { bindParameters(job); });
  Constructs constructs;
  passes.run("structure", [&] { constructs = structureControlFlow(job.kernel); });
  emit(job, constructs, writer);
  return std::move(job.shader);
}

Shader compileVariant(const ir::Program& program, const ir::KernelInfo& kernel,
                      const ir::LaunchFacts& facts, const Target& target) {
  ModuleWriter writer;
  Shader shader = addKernel(writer, program, kernel, facts, target);
  shader.code = writer.finish();
  return shader;
}

std::vector<std::uint32_t> compileKernels(const ir::Program& program,
                                          const std::vector<ir::KernelInfo>& kernels,
                                          const Target& target) {
  ModuleWriter writer;
  for (const ir::KernelInfo& kernel : kernels) {
    checkSupported(program, kernel, target);
    addKernel(writer, program, kernel, {}, target);
  }
  return writer.finish();
}

} // namespace

Shader compile(const ir::Program& program, const ir::KernelInfo& kernel,
               const ir::LaunchFacts& facts, const Target& target) {
  return ir::Isolated<compileVariant>::run(kernel.name, program, kernel, facts, target);
}

std::vector<std::uint32_t> compileModule(const ir::Program& program,
                                         std::span<const ir::KernelInfo> kernels,
                                         const Target& target) {
  return ir::Isolated<compileKernels>::run("<kernels>", program, {kernels.begin(), kernels.end()},
                                           target);
}

} // namespace cw::spirv
