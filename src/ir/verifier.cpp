// Checks the rules of docs/kernel-ir.md that LLVM's own verifier does not know.
#include "ir/contract.hpp"
#include "ir/math_operations.hpp"
#include "ir/operations.hpp"
#include "support/error.hpp"

#include <fmt/format.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>

namespace cw::ir {
using namespace llvm;
namespace {

bool isKnownSpace(unsigned space) {
  return space <= 1 || space == 3 || space == 4;
}

/// One more than the greatest value of a constant operand.
unsigned limitOf(Op op, unsigned operand) {
  if (op == Op::Barrier || op == Op::Fence)
    return operand == 2 ? 8 : 5;
  if (isImageOperation(op))
    return op == Op::ImageQuery ? 7 : 4;
  return 3;
}

class Verifier {
public:
  explicit Verifier(ProgramKind kind) : kind_(kind) {}

  std::string run(const Module& module) {
    for (const GlobalVariable& variable : module.globals())
      check(variable);
    for (const Function& function : module) {
      if (function.hasFnAttribute(kKernelAttribute))
        checkKernel(function);
      for (const Instruction& instruction : instructions(function))
        check(instruction);
    }
    return std::move(problems_);
  }

private:
  void report(const std::string& where, const std::string& problem) {
    if (reported_.insert(problem).second)
      problems_ += fmt::format("{}error: {}\n", where, problem);
  }

  void check(const GlobalVariable& variable) {
    const std::string name = demangle(variable.getName());
    const bool isLocal = variable.getAddressSpace() == static_cast<unsigned>(AddressSpace::Local);
    if (!isKnownSpace(variable.getAddressSpace()) || variable.isThreadLocal())
      report("", fmt::format("variable '{}' is in an unknown address space", name));
    if (isLocal && variable.hasInitializer() && !isa<UndefValue>(variable.getInitializer()))
      report("", fmt::format("work-group variable '{}' has an initialiser", name));
    if (!isLocal && variable.isDeclaration() && !variable.use_empty() &&
        kind_ == ProgramKind::Executable)
      report("", fmt::format("undefined reference to variable '{}'", name));
  }

  void checkKernel(const Function& kernel) {
    const std::string name = kernel.getName().str();
    if (!kernel.getReturnType()->isVoidTy() || kernel.isVarArg())
      report("", fmt::format("kernel '{}' must return void and have fixed arguments", name));
    for (const Argument& argument : kernel.args())
      if (argument.getType()->isAggregateType())
        report("", fmt::format("kernel '{}' must take a struct as a byval pointer", name));
  }

  void check(const Instruction& instruction) {
    const auto fail = [&](const std::string& problem) { report(locationOf(instruction), problem); };
    if (isa<InvokeInst, CallBrInst, IndirectBrInst, VAArgInst>(instruction))
      fail(fmt::format("'{}' is not supported in device code", instruction.getOpcodeName()));
    if (instruction.getType()->isPointerTy() &&
        !isKnownSpace(instruction.getType()->getPointerAddressSpace()))
      fail("a pointer is in an unknown address space");
    if (const auto* variable = dyn_cast<AllocaInst>(&instruction);
        variable && !isa<ConstantInt>(variable->getArraySize()))
      fail("the size of a private array must be a constant");
    if (const auto scope = getAtomicSyncScopeID(&instruction)) {
      const StringRef name = instruction.getContext().getSyncScopeName(*scope).value_or("?");
      if (!is_contained({"", "singlethread", "subgroup", "workgroup", "device"}, name))
        fail(fmt::format("unknown memory scope '{}'", name.str()));
    }
    if (const auto* call = dyn_cast<CallInst>(&instruction))
      if (const std::string problem = problemWith(*call); !problem.empty())
        fail(problem);
  }

  [[nodiscard]] std::string problemWith(const CallInst& call) const {
    if (call.isInlineAsm())
      return call.hasFnAttr(kPtxAttribute) ? "" : "inline assembly is not supported";
    const auto* callee = dyn_cast<Function>(call.getCalledOperand());
    if (!callee)
      return {};
    const std::string name = demangle(callee->getName());
    if (callee->getFunctionType() != call.getFunctionType())
      return fmt::format("'{}' is called with a type that is not its own", name);
    if (callee->isIntrinsic())
      return callee->isTargetIntrinsic() || callee->getIntrinsicID() == Intrinsic::not_intrinsic
                 ? fmt::format("the intrinsic '{}' is not supported", name)
                 : "";
    if (const std::optional<Op> op = operationOf(call))
      return isWellFormed(call, *op) ? "" : fmt::format("wrong operands for '{}'", name);
    if (const auto math = mathOperationNamed(callee->getName()))
      return math->type(call.getContext()) == call.getFunctionType()
                 ? ""
                 : fmt::format("wrong operands for '{}'", name);
    if (callee->getName().starts_with("cw."))
      return fmt::format("unknown operation '{}'", name);
    if (callee->isDeclaration() && kind_ == ProgramKind::Executable)
      return fmt::format("undefined reference to function '{}'", name);
    return {};
  }

  static bool isWellFormed(const CallInst& call, Op op) {
    const StringRef signature = signatureOf(op);
    if (call.getFunctionType() != typeOf(call.getContext(), op))
      return false;
    for (unsigned index = 0; index < call.arg_size(); ++index) {
      const Value* operand = call.getArgOperand(index);
      if (signature[index + 1] == 'K' &&
          !(isa<ConstantInt>(operand) && constantOperand(call, index) < limitOf(op, index)))
        return false;
    }
    return op != Op::Barrier || constantOperand(call, 0) == static_cast<unsigned>(Scope::Group);
  }

  ProgramKind kind_;
  std::string problems_;
  StringSet<> reported_;
};

} // namespace

std::string locationOf(const Instruction& instruction) {
  const DILocation* location = instruction.getDebugLoc().get();
  if (!location || location->getLine() == 0)
    return {};
  return fmt::format("{}:{}:{}: ", location->getFilename().str(), location->getLine(),
                     location->getColumn());
}

void verifyContract(const Module& module, ProgramKind kind) {
  std::string problems;
  raw_string_ostream stream(problems);
  if (!verifyModule(module, &stream))
    problems = Verifier(kind).run(module);
  if (!problems.empty())
    throw Error(ErrorKind::InvalidSource, problems);
}

} // namespace cw::ir
