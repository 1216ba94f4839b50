// The steps from a module to a program.
#include "frontend/spirv/reader.hpp"

#include "frontend/finish.hpp"
#include "frontend/opencl/built_ins.hpp"
#include "frontend/spirv/isolated_reader.hpp"
#include "frontend/spirv/translation.hpp"
#include "ir/contract.hpp"
#include "ir/pass_runner.hpp"
#include "support/error.hpp"
#include "support/trace.hpp"

#include <fmt/format.h>
#include <llvm/ADT/ScopeExit.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>

namespace cw::frontend::spirv {
using namespace spv;
namespace {

std::optional<ir::GroupSize> groupSizeOf(Translation& t, Id entry) {
  std::optional<ir::GroupSize> size;
  for (const Inst& inst : t.binary.declarations()) {
    const auto read = [&](std::size_t at) {
      return static_cast<std::uint32_t>(t.constant(inst[at]));
    };
    if (inst.op == OpExecutionMode && inst[0] == entry && inst[1] == ExecutionModeLocalSize)
      size = {inst[2], inst[3], inst[4]};
    else if ((inst.op == OpExecutionModeId && inst[0] == entry &&
              inst[1] == ExecutionModeLocalSizeId) ||
             ((inst.op == OpConstantComposite || inst.op == OpSpecConstantComposite) &&
              t.binary.decoration(inst[1], DecorationBuiltIn) == BuiltInWorkgroupSize))
      size = {read(2), read(3), read(4)};
  }
  if (size ? std::ranges::min(*size) == 0 : !t.isKernel)
    t.refuse("the work group's size must be at least 1 in each dimension");
  return size;
}

/// A work-group variable can only be initialised with zero.
void zeroSharedVariables(Translation& t) {
  llvm::BasicBlock* start = t.b.GetInsertBlock();
  for (const Inst& inst : t.binary.declarations())
    if (inst.op == OpVariable && inst[2] == StorageClassWorkgroup && inst.size() > 3 && !t.isKernel)
      t.guarded(t.b.CreateIsNull(localIndex(t)), [&] {
        t.b.CreateMemSet(t.value(inst[1]), t.b.getInt8(0), t.operand(inst[1]).target->size, {});
        return nullptr;
      });
  llvm::Value* group = t.b.getInt32(static_cast<unsigned>(ir::Scope::Group));
  if (t.b.GetInsertBlock() != start)
    t.call(ir::Op::Barrier, {group, group, t.b.getInt32(ir::kLocalSpaceBit)});
}

/// A caller may bind all that the source declares, unless that belongs to other entry points.
void addUnusedResources(Translation& t) {
  for (Input& input : t.inputs)
    input.parameter.isUsed = true;
  if (!t.isKernel && std::ranges::count(t.binary.declarations(), OpEntryPoint, &Inst::op) == 1)
    for (const auto& [id, inst] : std::map(t.variables))
      if (!llvm::is_contained({StorageClassInput, StorageClassOutput}, (*inst)[2]))
        t.operand(id);
}

/// Translates the declarations into the prologue of an empty function, and leaves the builder
/// after that.
void begin(Translation& t, llvm::Function& body, const std::string& name) {
  llvm::DIFile* file = t.lines.createFile(t.options.name, "");
  t.scope = t.lines.createFunction(file, name, "", file, 0,
                                   t.lines.createSubroutineType(t.lines.getOrCreateTypeArray({})),
                                   0, llvm::DINode::FlagZero, llvm::DISubprogram::SPFlagDefinition);
  t.prologue = llvm::BasicBlock::Create(t.b.getContext(), "", &body);
  auto* start = llvm::BasicBlock::Create(t.b.getContext(), "", &body);
  t.b.SetInsertPoint(llvm::BranchInst::Create(start, t.prologue));
  for (const Inst& inst : t.binary.declarations())
    translate(t, inst);
  t.b.SetInsertPoint(start);
  t.b.SetCurrentDebugLocation(llvm::DILocation::get(t.b.getContext(), 0, 0, t.scope));
}

llvm::Function* createBody(Translation& t, const std::string& name) {
  return llvm::Function::Create(llvm::FunctionType::get(t.b.getVoidTy(), false),
                                llvm::Function::ExternalLinkage, name, t.module);
}

ir::KernelInfo translateEntryPoint(Translation& t, const Inst& entry,
                                   std::vector<Parameter>& parameters) {
  const std::string name = entry.text(2);
  if (isReserved(name) || t.module.getNamedValue(name))
    t.refuse(fmt::format("an entry point cannot be called '{}'", name));
  llvm::Function* body = createBody(t, name);
  // Whatever is thrown, no instruction outlives the inputs that it uses.
  const llvm::scope_exit discard([&] {
    if (body)
      body->eraseFromParent();
  });
  begin(t, *body, name);
  const std::optional<ir::GroupSize> groupSize = groupSizeOf(t, entry[1]);
  zeroSharedVariables(t);
  expandCall(t, entry[1], t.isKernel ? makeArguments(t, entry[1]) : std::vector<Operand>());
  t.b.CreateRetVoid();
  addUnusedResources(t);
  t.lines.finalizeSubprogram(t.scope);

  ir::KernelInfo info = makeKernel(t, *std::exchange(body, nullptr), parameters);
  info.requiredGroupSize = groupSize;
  info.allowsRaggedGroups = t.isKernel;
  return info;
}

void translateExport(Translation& t, Id id, const std::string& name) {
  llvm::Function* body = createBody(t, "");
  begin(t, *body, name);
  if (t.binary.isFunction(id))
    exportFunction(t, id, *body);
  else
    t.operand(id);
  t.lines.finalizeSubprogram(t.scope);
  body->eraseFromParent();
}

/// A shader's quotients and roots may be approximate, unless they are precise.
void relaxAccuracy(llvm::Function& function) {
  constexpr float kUlps = 2.5;
  llvm::MDNode* bound = llvm::MDBuilder(function.getContext()).createFPMath(kUlps);
  for (llvm::Instruction& instruction : instructions(function)) {
    const auto* call = dyn_cast<llvm::IntrinsicInst>(&instruction);
    if ((instruction.getOpcode() == llvm::Instruction::FDiv ||
         (call && call->getIntrinsicID() == llvm::Intrinsic::sqrt)) &&
        instruction.hasAllowContract())
      instruction.setMetadata(llvm::LLVMContext::MD_fpmath, bound);
  }
}

void lowerBuiltIns(llvm::Module& module, bool isComplete) {
  std::set<std::string> declared;
  for (llvm::Function& function : module) {
    // With nothing left to link, an import can only be a built-in.
    const bool isOthers = function.hasFnAttribute(kImportedAttribute) && !isComplete;
    function.removeFnAttr(kImportedAttribute);
    if (function.isDeclaration() && function.getName().starts_with("_Z") && !isOthers)
      declared.insert(function.getName().str());
  }
  opencl::lowerBuiltIns(module, declared);
}

void checkConstants(const Options& options, std::span<const ir::ConstantInfo> constants) {
  const auto require = [&](const std::string& key) {
    std::vector<std::string> names;
    for (const ir::ConstantInfo& constant : constants) {
      if (key == constant.name || key == std::to_string(constant.id))
        return;
      names.push_back(constant.name);
    }
    throw Error(ErrorKind::InvalidArgument,
                fmt::format("'{}' has no constant '{}'; it has {}", options.name, key,
                            names.empty() ? "none" : fmt::to_string(fmt::join(names, ", "))));
  };
  for (const auto& [key, value] : options.constants)
    require(key);
  for (const auto& [id, bits] : options.constantBits)
    require(std::to_string(id));
}

} // namespace

Shader readOnCompileThread(const Words& words, const Options& options) {
  const trace::Span span(trace::Chain::Compile, "read SPIR-V", options.name);
  const Binary binary(words);
  llvm::LLVMContext context;
  llvm::Module module("shader", context);
  module.setTargetTriple(llvm::Triple(ir::kTriple));
  module.setDataLayout(ir::kDataLayout);
  module.addModuleFlag(llvm::Module::Warning, "Debug Info Version", llvm::DEBUG_METADATA_VERSION);
  const bool isOpenCl = llvm::any_of(binary.declarations(), [&](const Inst& inst) {
    if (inst.op == OpMemoryModel && inst[0] == AddressingModelPhysical32)
      throw Error(ErrorKind::InvalidSource,
                  options.name + ": error: addresses must have 64 bits\n");
    return inst.op == OpMemoryModel && inst[1] == MemoryModelOpenCL;
  });
  if (!isOpenCl)
    module.addModuleFlag(llvm::Module::Error, "cw.language", llvm::MDString::get(context, "glsl"));
  llvm::DIBuilder lines(module);
  lines.createCompileUnit(llvm::DISourceLanguageName(llvm::dwarf::DW_LANG_C99),
                          lines.createFile(options.name, ""), "", false, "", 0, "",
                          options.isForDebugger ? llvm::DICompileUnit::FullDebug
                                                : llvm::DICompileUnit::LineTablesOnly);

  auto types = std::make_shared<std::deque<Type>>();
  Shader shader{.types = types};
  std::vector<ir::KernelInfo> kernels;
  for (const Inst& inst : binary.declarations()) {
    if (inst.op != OpEntryPoint ||
        inst[0] != (isOpenCl ? ExecutionModelKernel : ExecutionModelGLCompute) ||
        (!options.entryPoint.empty() && options.entryPoint != inst.text(2)))
      continue;
    Translation translation(binary, options, module, lines, *types);
    translation.isKernel = isOpenCl;
    std::vector<Parameter> others;
    kernels.push_back(
        translateEntryPoint(translation, inst, kernels.empty() ? shader.parameters : others));
    shader.constants = translation.constants;
  }
  const bool isComplete = options.kind == ir::ProgramKind::Executable;
  for (const auto& [id, linkage] : binary.linkages()) {
    // A kernel's code is often exported under the kernel's own name.
    if (!isOpenCl || isComplete || linkage.type == LinkageTypeImport ||
        module.getNamedValue(linkage.name))
      continue;
    Translation translation(binary, options, module, lines, *types);
    translation.isKernel = isOpenCl;
    translateExport(translation, id, linkage.name);
    shader.constants = translation.constants;
  }
  if (kernels.empty() && (!isOpenCl || !options.entryPoint.empty()))
    throw Error(ErrorKind::InvalidSource,
                fmt::format("{}: error: there is no compute entry point {}\n", options.name,
                            options.entryPoint));
  checkConstants(options, shader.constants);
  lines.finalize();

  std::string problems;
  llvm::raw_string_ostream stream(problems);
  if (verifyModule(module, &stream))
    throw Error(ErrorKind::InvalidSource,
                fmt::format("{}: error: invalid SPIR-V: {}", options.name, problems));
  ir::PassRunner passes(module, "shader");
  // Only private memory is touched, so every race is still there for the checker.
  passes.runLlvm("promote", "function(unreachableblockelim,sroa<preserve-cfg>)");
  if (isOpenCl)
    passes.run("built-ins", [&] { lowerBuiltIns(module, isComplete); });
  passes.run("accuracy", [&] { llvm::for_each(module, relaxAccuracy); });
  passes.run("fuse", [&] { llvm::for_each(module, fuseMultiplyAdds); });
  shader.program = std::make_shared<ir::Program>(finish(module, std::move(kernels), options.kind));
  return shader;
}

} // namespace cw::frontend::spirv
