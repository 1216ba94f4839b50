#include "frontend/finish.hpp"
#include "frontend/frontend.hpp"
#include "ir/compile_thread.hpp"
#include "ir/specialise.hpp"
#include "support/error.hpp"
#include "support/trace.hpp"

#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/Module.h>
#include <llvm/Linker/Linker.h>

namespace cw::frontend {
using namespace llvm;
namespace {

/// LLVM's default handler would exit the process.
void recordDiagnostic(const DiagnosticInfo* diagnostic, void* log) {
  raw_string_ostream stream(*static_cast<std::string*>(log));
  DiagnosticPrinterRawOStream printer(stream);
  stream << LLVMContext::getDiagnosticMessagePrefix(diagnostic->getSeverity()) << ": ";
  diagnostic->print(printer);
  stream << '\n';
}

} // namespace

std::shared_ptr<const ir::Program> link(std::span<const std::shared_ptr<const ir::Program>> inputs,
                                        ir::ProgramKind kind) {
  if (inputs.empty())
    throw Error(ErrorKind::InvalidArgument, "there is nothing to link");
  const trace::Span span(trace::Chain::Compile, "link");
  auto program = std::make_shared<ir::Program>();
  ir::runOnCompileThread([&] {
    std::string log;
    LLVMContext context;
    context.setDiagnosticHandlerCallBack(recordDiagnostic, &log);
    const std::unique_ptr<Module> module = ir::loadProgram(context, *inputs.front());
    std::vector<ir::KernelInfo> kernels = inputs.front()->kernels;
    Linker linker(*module);
    for (const auto& input : inputs.subspan(1)) {
      if (linker.linkInModule(ir::loadProgram(context, *input)))
        throw Error(ErrorKind::InvalidSource, log);
      append_range(kernels, input->kernels);
    }
    *program = finish(*module, std::move(kernels), kind);
  });
  return program;
}

} // namespace cw::frontend
