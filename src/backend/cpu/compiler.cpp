// The CPU's compile chain, from one kernel of a program to machine code.
#include "backend/cpu/compiler.hpp"

#include "backend/cpu/passes.hpp"
#include "backend/cpu/vector/vectorise.hpp"
#include "ir/isolated.hpp"
#include "ir/pass_runner.hpp"
#include "ir/specialise.hpp"
#include "support/trace.hpp"

#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>

namespace cw::cpu {
using namespace llvm;
namespace {

constexpr StringLiteral kOptimise =
    "globaldce,function(adce,sroa<modify-cfg>,early-cse<memssa>,simplifycfg,"
    "instcombine<no-verify-fixpoint>,loop-mssa(licm),early-cse<memssa>,sink,simplifycfg)";

/// For a declined kernel, whose large functions stay calls.
constexpr StringLiteral kOptimiseCalls =
    "cgscc(inline,function(sroa<modify-cfg>,early-cse,instsimplify,simplifycfg)),globaldce";

/// Of instructions, with every call inlined. Past this, vectorising takes many seconds.
constexpr double kLargeKernel = 100'000;
/// What a load or store counts for, unless it is private: under a mask it becomes several blocks.
constexpr double kAccessSize = 20;

struct Request {
  const ir::Program& program;
  const ir::KernelInfo& kernel;
  const ir::LaunchFacts& facts;
  const Target& target;
  CodeForm form;
};

struct Variant {
  VariantHeader header;
  std::string declined;
  std::string remarks;
  std::string code;
};

std::unique_ptr<Module> load(LLVMContext& context, const Request& request, VariantHeader& header) {
  std::unique_ptr<Module> module = ir::loadKernel(context, request.program, request.kernel);
  const auto* flag = mdconst::extract_or_null<ConstantInt>(module->getModuleFlag("cw.flush"));
  header.flushesSubnormals = flag && flag->isOne();
  return module;
}

double inlinedSize(const Function& function, DenseMap<const Function*, double>& known) {
  if (const auto [entry, isNew] = known.try_emplace(&function); !isNew)
    return entry->second;
  double size = 0;
  for (const Instruction& instruction : instructions(function)) {
    const auto* call = dyn_cast<CallInst>(&instruction);
    const Function* callee = call ? call->getCalledFunction() : nullptr;
    const bool isAccess =
        isa<LoadInst, StoreInst>(instruction) && getLoadStoreAddressSpace(&instruction) != 0;
    size += (isAccess ? kAccessSize : 1) + (callee ? inlinedSize(*callee, known) : 0);
  }
  return known[&function] = size;
}

/// No launch should wait for a large kernel to be vectorised. A variant that knows the grid or a
/// scalar is built in the background, once the kernel has run for long enough.
bool isWorthTheWait(const Function& kernel, const Request& request) {
  DenseMap<const Function*, double> known;
  return request.facts.gridSize || !request.facts.scalars.empty() || request.kernel.usesSubgroups ||
         inlinedSize(kernel, known) <= kLargeKernel;
}

/// As the oracle for the vector executor, it shares no optimisation with it. A checked kernel at
/// least gets good machine code, and a declined one good scalar code.
Variant compileForReference(const Request& request) {
  const std::string& name = request.kernel.name;
  Variant variant;
  LLVMContext context;
  std::unique_ptr<TargetMachine> machine;
  std::unique_ptr<Module> module;
  {
    const trace::Span span(trace::Chain::Compile, "specialise", name);
    module = load(context, request, variant.header);
    machine =
        createMachine(request.target, !request.target.literal && !isBuiltForDebugging(*module));
    Function& kernel = *module->getFunction(name);
    ir::PassRunner passes(*module, name, machine.get());
    if (!isBuiltForDebugging(*module))
      StripDebugInfo(*module);
    passes.run("adopt", [&] { adoptForHost(*module, *machine, request.target); });
    passes.runLlvm("promote", "function(mem2reg)");
    if (isBuiltForDebugging(*module))
      passes.run("debug", [&] { exposeVariables(*module); });
    passes.run("yields", [&] { addYields(passes, kernel, request.kernel); });
    Function* entry = nullptr;
    passes.run("entry", [&] {
      entry = createEntry(kernel, request.kernel);
      setTargetAttributes(*module, request.target);
    });
    if (!request.target.reference && !isBuiltForDebugging(*module))
      passes.runLlvm("optimise", kOptimiseCalls);
    passes.run("bind", [&] { bindToContext(*entry, variant.header); });
  }
  const trace::Span span(trace::Chain::Compile, "code generation", name);
  variant.code = generateCode(*module, *machine, request.form);
  return variant;
}

vector::Machine describe(const Target& target) {
  const bool isX86 = target.name != "neon";
  const bool isZen = target.processor.starts_with("znver");
  return {.vectorBits = target.vectorBits,
          .registers = target.hasMaskRegisters || !isX86 ? 32U : 16U,
          .hasMaskRegisters = target.hasMaskRegisters,
          .hasMaskedWords = isX86 && target.vectorBits >= 256,
          .hasFastMaskedLoad = target.hasMaskRegisters && !isZen,
          .splitsShortRecords = target.hasMaskRegisters || !isX86,
          .hasFastGather = target.hasMaskRegisters,
          .hasMaskedGather = target.features.ends_with(kFastGather),
          .hasFastScatter = target.hasMaskRegisters && !isZen};
}

/// Leaves the code empty if the vectoriser declines.
Variant compileForVectors(const Request& request) {
  const std::string& name = request.kernel.name;
  Variant variant;
  LLVMContext context;
  const auto machine = createMachine(request.target, /*optimise=*/true);
  std::unique_ptr<Module> module;
  {
    trace::Span span(trace::Chain::Compile, "specialise", name);
    module = load(context, request, variant.header);
    Function& kernel = *module->getFunction(name);
    ir::PassRunner passes(*module, name, machine.get());
    if (isBuiltForDebugging(*module))
      return {.declined = "it was built for debugging"};
    if (!isWorthTheWait(kernel, request))
      return {.declined = "its size, until it has run for long enough to repay compiling"};
    vector::Result result{.declined = "a recursive call"};
    bool inlined = false;
    passes.run("adopt", [&] { adoptForHost(*module, *machine, request.target); });
    passes.run("inline", [&] { inlined = ir::inlineCalls(kernel); });
    ir::KernelInfo info = request.kernel;
    ir::LaunchFacts facts = request.facts;
    variant.header.mergesGroups = inlined && canMergeGroups(info, facts);
    if (variant.header.mergesGroups)
      passes.run("merge-groups", [&] { mergeGroups(kernel, info, facts); });
    const unsigned along =
        inlined && !variant.header.mergesGroups ? chooseRowDimension(kernel, info, facts) : 0;
    if (along != 0) {
      passes.run("turn-grid", [&] { turnGrid(kernel, along, info, facts); });
      variant.header.rowDimension = along;
      variant.header.mergesGroups = isRegrouped(info);
    }
    passes.run("specialise", [&] { ir::specialise(kernel, info, facts); });
    if (!inlined) { // An argument that is now a constant may rule the recursion out.
      passes.runLlvm("fold", "function(sccp,simplifycfg),globaldce");
      passes.run("inline", [&] { inlined = ir::inlineCalls(kernel); });
    }
    if (inlined)
      result = vector::vectorise(passes, kernel, info, facts, describe(request.target));
    if (result.regretsNarrowing) {
      ir::LaunchFacts fewer = request.facts;
      fewer.smallBuffers = false;
      return compileForVectors(
          {request.program, request.kernel, fewer, request.target, request.form});
    }
    if (!result.declined.empty()) {
      span.note("declined", result.declined);
      return {.declined = result.declined};
    }
    span.note("lanes", std::to_string(result.lanes));
    if (along != 0)
      variant.remarks = std::string("lanes run along ") + "xyz"[along] + ", as memory does\n";
    else if (variant.header.mergesGroups)
      variant.remarks = "groups of one work-item are merged\n";
    variant.remarks += result.remarks;
    variant.header.lanes = result.lanes;
    variant.header.stackBytesPerPack = result.stackBytesPerPack;
    passes.run("entry", [&] {
      Function* entry = createEntry(kernel, request.kernel);
      ir::inlineCalls(*entry);
      bindToContext(*entry, variant.header);
      setTargetAttributes(*module, request.target);
    });
  }
  {
    const trace::Span span(trace::Chain::Compile, "optimise", name);
    ir::PassRunner passes(*module, name, machine.get());
    passes.run("pin-loads", [&] { pinMaskedLoads(*module); });
    passes.runLlvm("optimise", kOptimise);
    passes.run("widen-masks", [&] { widenMasks(*module, request.target); });
    passes.run("ternary-logic", [&] { joinTernaryLogic(*module, request.target); });
  }
  const trace::Span span(trace::Chain::Compile, "code generation", name);
  variant.code = generateCode(*module, *machine, request.form);
  return variant;
}

Variant compileVariant(const ir::Program& program, const ir::KernelInfo& kernel,
                       const ir::LaunchFacts& facts, const Target& target, const CodeForm& form) {
  const Request request{program, kernel, facts, target, form};
  Variant variant;
  if (!target.reference)
    variant = compileForVectors(request);
  if (variant.code.empty()) {
    std::string declined = std::move(variant.declined);
    variant = compileForReference(request);
    variant.declined = std::move(declined);
  }
  return variant;
}

using Compiler = ir::Isolated<compileVariant>;

} // namespace

Bytes compile(const ir::Program& program, const ir::KernelInfo& kernel,
              const ir::LaunchFacts& facts, const Target& target) {
  Variant variant = Compiler::run(kernel.name, program, kernel, facts, target, CodeForm::Object);
  variant.header.declinedLength = variant.declined.size();
  variant.header.remarksLength = variant.remarks.size();
  const std::string_view header = asText(std::as_bytes(std::span(&variant.header, 1)));
  return copyOf(asBytes(std::string(header) + variant.declined + variant.remarks + variant.code));
}

std::string compileToAssembly(const ir::Program& program, const ir::KernelInfo& kernel,
                              const ir::LaunchFacts& facts, const Target& target) {
  return Compiler::run(kernel.name, program, kernel, facts, target, CodeForm::Assembly).code;
}

} // namespace cw::cpu
