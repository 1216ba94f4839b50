#include "pipeline/codegen/compile.hpp"

#include "backend/cpu/passes.hpp"
#include "ir/compile_thread.hpp"
#include "ir/contract.hpp"
#include "ir/math_library.hpp"
#include "ir/operations.hpp"
#include "ir/pass_runner.hpp"
#include "pipeline/codegen/emitter.hpp"
#include "pipeline/codegen/exported.hpp"
#include "pipeline/lower/lower.hpp"
#include "support/error.hpp"
#include "support/trace.hpp"

#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Object/ArchiveWriter.h>
#include <llvm/Target/TargetMachine.h>

namespace cw::pipeline {
using namespace llvm;
namespace {

/// Lowering has already chosen the loops and the vectors, so little is left to do.
constexpr StringLiteral kOptimise =
    "always-inline,globaldce,function(sroa<modify-cfg>,early-cse<memssa>,"
    "instcombine<no-verify-fixpoint>,simplifycfg,loop-mssa(licm),loop(loop-unroll-full),"
    "sroa<modify-cfg>,early-cse<memssa>,loop-mssa(licm),adce)";

/// Whether a gather beats one load for each lane. AMD's do not, nor do Intel's from Skylake to
/// Tiger Lake, with the microcode that mends Gather Data Sampling.
bool hasFastGather(const cpu::Target& target) {
  constexpr std::array kSlow{"znver",   "skylake",   "cascadelake", "cooperlake",
                             "icelake", "tigerlake", "rocketlake"};
  return target.hasMaskRegisters &&
         none_of(kSlow, [&](const char* name) { return target.processor.starts_with(name); });
}

void finishKernels(Unit& unit) {
  std::vector<ir::KernelInfo> kernels;
  for (const llvm::Function& function : unit.device)
    if (function.hasFnAttribute(ir::kKernelAttribute))
      kernels.push_back(ir::describeFromCode(function));
  const ir::Program program =
      ir::makeProgram(unit.device, std::move(kernels), ir::ProgramKind::Executable);
  Emitter::setProgram(*unit.kernels, asText(ir::serialise(program)));
}

llvm::Function* emitPipeline(const Request& request, Module& host) {
  const Block body = lower(request.graph, request.onGpu);
  const trace::Span span(trace::Chain::Compile, "emit", request.graph.outputs[0]);
  LLVMContext& context = host.getContext();
  Module device("kernels", context);
  device.setTargetTriple(Triple(ir::kTriple));
  device.setDataLayout(ir::kDataLayout);
  Unit unit{request.graph, host, device, hasFastGather(request.processor)};
  MDBuilder metadata(context);
  MDNode* domain = metadata.createAliasScopeDomain("buffers");
  forEachNode(body, [&](const Expr& e) {
    if (e->op == Op::Load)
      unit.scopes.try_emplace(e->name, metadata.createAliasScope(e->name, domain));
  });

  llvm::Type* pointer = PointerType::getUnqual(context);
  llvm::Function* entry = llvm::Function::Create(
      FunctionType::get(llvm::Type::getInt32Ty(context), {pointer, pointer}, false),
      GlobalValue::ExternalLinkage, kEntrySymbol, host);
  Emitter emitter(unit, *entry, false);
  emitter.bindArguments(request.arguments, entry->getArg(1));
  emitter.emitFunctionBody(body);
  if (unit.kernels)
    finishKernels(unit);
  return entry;
}

std::string archiveOf(const std::string& name, const std::string& object) {
  const std::string member = name + ".o";
  const std::array members{NewArchiveMember(MemoryBufferRef(object, member))};
  auto archive = writeArchiveToBuffer(members, SymtabWritingMode::NormalSymtab,
                                      object::Archive::K_GNU, true, false);
  if (!archive)
    internalError(toString(archive.takeError()));
  return (*archive)->getBuffer().str();
}

std::string compile(const Request* request, const cpu::Target& processor,
                    const AheadOfTime* ahead) {
  LLVMContext context;
  context.setDiscardValueNames(true);
  const std::unique_ptr<TargetMachine> machine = cpu::createMachine(processor, true);
  const std::string name = request ? request->graph.outputs[0] : "runtime";
  Module module(name, context);
  module.setTargetTriple(machine->getTargetTriple());
  module.setDataLayout(machine->createDataLayout());
  ir::PassRunner passes(module, name, machine.get());
  if (request) {
    passes.run("emit", [&] {
      llvm::Function* entry = emitPipeline(*request, module);
      if (ahead)
        exportPipeline(*entry, *request, *ahead);
    });
    passes.run("maths", [&] {
      ir::linkMath(module, {.hasFusedMultiplyAdd = processor.hasFusedMultiplyAdd});
      defineVectorMaths(module);
    });
  }
  cpu::setTargetAttributes(module, processor);
  {
    const trace::Span span(trace::Chain::Compile, "optimise", name);
    passes.run("pin-loads", [&] { cpu::pinMaskedLoads(module); });
    passes.runLlvm("optimise", kOptimise);
  }
  using Form = AheadOfTime::Form;
  for (std::size_t i = 0; ahead && i < ahead->preferred.size(); ++i) {
    const Request& other = ahead->preferred[i];
    const AheadOfTime part{Form::Bitcode, variantName(*ahead, i), "", false, ahead->takesContext};
    linkVariant(module, compile(&other, other.processor, &part), part.function);
  }
  if (ahead && ahead->hasRuntime)
    linkRuntime(module);

  const Form form = ahead ? ahead->form : Form::Object;
  std::string out;
  raw_string_ostream stream(out);
  if (form == Form::LlvmText) {
    stream << module;
  } else if (form == Form::Bitcode) {
    WriteBitcodeToFile(module, stream);
  } else {
    const trace::Span span(trace::Chain::Compile, "code generation", name);
    out = cpu::generateCode(
        module, *machine, form == Form::Assembly ? cpu::CodeForm::Assembly : cpu::CodeForm::Object);
  }
  return form == Form::Archive
             ? archiveOf(ahead->function.substr(ahead->function.rfind(':') + 1), out)
             : out;
}

} // namespace

void compiling(const std::function<void()>& work) {
  try {
    ir::runOnCompileThread(work);
  } catch (const cw::Error& error) {
    if (error.kind() == ErrorKind::Internal)
      throw Halide::InternalError(error.what());
    throw Halide::CompileError(error.what());
  }
}

Bytes compileForJit(const Request& request) {
  std::string object;
  compiling([&] { object = compile(&request, request.processor, nullptr); });
  return copyOf(asBytes(object));
}

std::string compileAheadOfTime(const Request* request, const cpu::Target& processor,
                               const AheadOfTime& options) {
  std::string out;
  compiling([&] { out = compile(request, processor, &options); });
  return out;
}

} // namespace cw::pipeline
