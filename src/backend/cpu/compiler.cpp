// The CPU's compile chain, from one kernel of a program to machine code.
#include "backend/cpu/compiler.hpp"

#include "backend/cpu/passes.hpp"
#include "ir/compile_thread.hpp"
#include "ir/pass_runner.hpp"
#include "ir/specialise.hpp"
#include "support/trace.hpp"

#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>

namespace cw::cpu {
using namespace llvm;
namespace {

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
  std::string code;
};

/// The oracle for the vector executor, so it shares no optimisation with it.
Variant compileForReference(const Request& request) {
  const std::string& name = request.kernel.name;
  Variant variant;
  LLVMContext context;
  const auto machine = createMachine(request.target, /*optimise=*/false);
  std::unique_ptr<Module> module;
  {
    const trace::Span span(trace::Chain::Compile, "specialise", name);
    module = ir::loadKernel(context, request.program, request.kernel);
    Function& kernel = *module->getFunction(name);
    ir::PassRunner passes(*module, name, machine.get());
    passes.run("adopt", [&] { adoptForHost(*module, *machine, request.target); });
    passes.runLlvm("promote", "function(mem2reg)");
    passes.run("yields", [&] { addYields(passes, kernel, request.kernel); });
    passes.run("entry", [&] {
      bindToContext(*createEntry(kernel, request.kernel), variant.header);
      setTargetAttributes(*module, request.target);
    });
  }
  const trace::Span span(trace::Chain::Compile, "code generation", name);
  variant.code = generateCode(*module, *machine, request.form);
  return variant;
}

Variant compileVariant(const Request& request) {
  Variant variant;
  ir::runOnCompileThread([&] { variant = compileForReference(request); });
  return variant;
}

} // namespace

Bytes compile(const ir::Program& program, const ir::KernelInfo& kernel,
              const ir::LaunchFacts& facts, const Target& target) {
  Variant variant = compileVariant({program, kernel, facts, target, CodeForm::Object});
  variant.header.declinedLength = variant.declined.size();
  const std::string_view header = asText(std::as_bytes(std::span(&variant.header, 1)));
  return copyOf(asBytes(std::string(header) + variant.declined + variant.code));
}

std::string compileToAssembly(const ir::Program& program, const ir::KernelInfo& kernel,
                              const ir::LaunchFacts& facts, const Target& target) {
  return compileVariant({program, kernel, facts, target, CodeForm::Assembly}).code;
}

} // namespace cw::cpu
