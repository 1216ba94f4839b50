#include "frontend/finish.hpp"
#include "frontend/frontend.hpp"
#include "ir/isolated.hpp"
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

using SharedProgram = std::shared_ptr<const ir::Program>;

SharedProgram linkModules(const std::vector<SharedProgram>& inputs, const ir::ProgramKind& kind) {
  const trace::Span span(trace::Chain::Compile, "link");
  std::string log;
  LLVMContext context;
  context.setDiagnosticHandlerCallBack(recordDiagnostic, &log);
  const std::unique_ptr<Module> module = ir::loadProgram(context, *inputs.front());
  std::vector<ir::KernelInfo> kernels = inputs.front()->kernels;
  Linker linker(*module);
  for (const SharedProgram& input : drop_begin(inputs)) {
    if (linker.linkInModule(ir::loadProgram(context, *input)))
      throw Error(ErrorKind::InvalidSource, log);
    append_range(kernels, input->kernels);
  }
  return std::make_shared<ir::Program>(finish(*module, std::move(kernels), kind));
}

} // namespace

SharedProgram link(std::span<const SharedProgram> inputs, ir::ProgramKind kind) {
  if (inputs.empty())
    throw Error(ErrorKind::InvalidArgument, "there is nothing to link");
  return ir::Isolated<linkModules>::runOnce("<link>", {inputs.begin(), inputs.end()}, kind);
}

} // namespace cw::frontend
