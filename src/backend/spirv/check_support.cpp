// Refuses, when a program is built, what no variant of a kernel could do on a target.
#include "backend/spirv/compiler.hpp"
#include "backend/spirv/instructions.hpp"
#include "ir/compile_thread.hpp"
#include "ir/specialise.hpp"
#include "support/error.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

namespace cw::spirv {
using namespace llvm;
namespace {

/// Vulkan states no limit, and drivers fail in their own ways beyond about this.
constexpr std::uint64_t kMaxPrivateBytes = std::uint64_t{512} << 10;

bool isDouble(const Value* value) {
  return value->getType()->getScalarType()->isDoubleTy();
}

void checkAtomic(const Instruction& atomic, const Target& target) {
  const bool isStore = isa<StoreInst>(atomic);
  const Value* pointer = atomic.getOperand(isStore ? 1 : 0);
  const Value* value = isa<LoadInst>(atomic) ? &atomic : atomic.getOperand(isStore ? 0 : 1);
  const std::uint64_t bytes = atomic.getDataLayout().getTypeStoreSize(value->getType());
  if (bytes > sizeof(std::uint64_t))
    refuse(atomic, "an atomic of more than 64 bits");
  if (bytes < sizeof(std::uint64_t))
    return;
  const auto space = static_cast<ir::AddressSpace>(pointer->getType()->getPointerAddressSpace());
  if (space != ir::AddressSpace::Local && !target.shaderBufferInt64Atomics)
    refuse(atomic, "without the driver's shaderBufferInt64Atomics, a 64-bit atomic");
  if (space == ir::AddressSpace::Local && !target.shaderSharedInt64Atomics)
    refuse(atomic, "without the driver's shaderSharedInt64Atomics, a 64-bit atomic");
}

class Checker {
public:
  explicit Checker(const Target& target) : target_(target) {}

  void check(const Function& function) {
    if (!seen_.insert(&function).second)
      return;
    active_.insert(&function);
    for (const Instruction& instruction : instructions(function))
      check(instruction);
    active_.erase(&function);
  }

private:
  void check(const Instruction& instruction) {
    if (!target_.shaderFloat64 &&
        (isDouble(&instruction) || any_of(instruction.operand_values(), isDouble)))
      refuse(instruction, "without the driver's shaderFloat64, double");
    if (instruction.isAtomic() && !isa<FenceInst>(instruction))
      checkAtomic(instruction, target_);
    if (const auto* call = dyn_cast<CallInst>(&instruction)) {
      const Function* callee = call->getCalledFunction();
      if (!callee)
        refuse(*call, "a call through a pointer");
      if (call->getIntrinsicID() == Intrinsic::readcyclecounter && !target_.shaderSubgroupClock)
        refuse(*call, "without the driver's shaderSubgroupClock, counting cycles");
      if (call->getIntrinsicID() == Intrinsic::readsteadycounter)
        refuse(*call, "reading the time");
      if (active_.contains(callee))
        refuse(*call, "recursion");
      check(*callee);
    }
  }

  const Target& target_;
  SmallPtrSet<const Function*, 16> seen_;
  SmallPtrSet<const Function*, 16> active_;
};

} // namespace

void checkSupported(const ir::Program& program, const ir::KernelInfo& kernel,
                    const Target& target) {
  if (kernel.privateBytes > kMaxPrivateBytes)
    throw Error(ErrorKind::Unsupported, "it needs " + std::to_string(kernel.privateBytes) +
                                            " bytes of private memory, and the limit is " +
                                            std::to_string(kMaxPrivateBytes));
  ir::runOnCompileThread([&] {
    LLVMContext context;
    Checker(target).check(*ir::loadKernel(context, program, kernel)->getFunction(kernel.name));
  });
}

} // namespace cw::spirv
