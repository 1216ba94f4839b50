// A Program to and from LLVM's forms of it.
#include "ir/program.hpp"

#include "ir/compile_thread.hpp"
#include "ir/contract.hpp"
#include "ir/math_operations.hpp"
#include "ir/operations.hpp"
#include "ir/specialise.hpp"
#include "ir/whole_program.hpp"
#include "support/digest.hpp"
#include "support/error.hpp"

#include <llvm/AsmParser/Parser.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/SourceMgr.h>

namespace cw::ir {
using namespace llvm;

const KernelInfo* Program::findKernel(std::string_view name) const {
  const auto found = std::ranges::find(kernels, name, &KernelInfo::name);
  return found == kernels.end() ? nullptr : &*found;
}

Program makeProgram(Module& module, std::vector<KernelInfo> kernels, ProgramKind kind) {
  verifyContract(module, kind);
  // What an operation may do is ours to say, whatever its declaration claimed.
  for (const Function& function : module) {
    if (const std::optional<Op> op = operationNamed(function.getName()))
      declare(module, *op);
    else if (const auto math = mathOperationNamed(function.getName()))
      declare(module, *math);
  }
  VariableBlock variables;
  if (kind == ProgramKind::Executable)
    variables = gatherVariables(module, numberFunctions(module), kernels);
  for (KernelInfo& kernel : kernels)
    analyseKernel(*module.getFunction(kernel.name), kernel);

  std::string bitcode;
  raw_string_ostream stream(bitcode);
  WriteBitcodeToFile(module, stream);
  return {kind, std::move(kernels), copyOf(asBytes(bitcode)), digest(asBytes(bitcode)),
          std::move(variables)};
}

Program parseProgram(std::string_view text, std::string_view fileName) {
  Program program;
  runOnCompileThread([&] {
    LLVMContext context;
    SMDiagnostic diagnostic;
    const std::string terminated(text);
    const std::unique_ptr<Module> module =
        parseAssembly(MemoryBufferRef(terminated, fileName), diagnostic, context, nullptr,
                      [](StringRef, StringRef) { return kDataLayout.str(); });
    if (!module) {
      std::string message;
      raw_string_ostream stream(message);
      diagnostic.print(nullptr, stream, false);
      throw Error(ErrorKind::InvalidSource, message);
    }
    module->setTargetTriple(Triple(kTriple));
    std::vector<KernelInfo> kernels;
    for (const Function& function : *module)
      if (function.hasFnAttribute(kKernelAttribute) && !function.isDeclaration())
        kernels.push_back(describeFromCode(function));
    program = makeProgram(*module, std::move(kernels), ProgramKind::Executable);
  });
  return program;
}

std::unique_ptr<Module> loadProgram(LLVMContext& context, const Program& program) {
  auto module = parseBitcodeFile(MemoryBufferRef(asText(program.bitcode), "program"), context);
  if (!module)
    throw Error(ErrorKind::InvalidBinary, "damaged kernel IR: " + toString(module.takeError()));
  return std::move(*module);
}

std::string printProgram(const Program& program, std::string_view kernel) {
  const KernelInfo* only = program.findKernel(kernel);
  if (!only && !kernel.empty())
    throw Error(ErrorKind::InvalidArgument, "there is no kernel '" + std::string(kernel) + "'");
  std::string text;
  runOnCompileThread([&] {
    LLVMContext context;
    const auto module =
        only ? loadKernel(context, program, *only, /*forPtx=*/true) : loadProgram(context, program);
    for (const KernelInfo& info : only ? std::span(only, 1) : std::span(program.kernels))
      for (Argument& argument : module->getFunction(info.name)->args())
        argument.setName(info.arguments[argument.getArgNo()].name);
    raw_string_ostream(text) << *module;
  });
  return text;
}

} // namespace cw::ir
