// Drops the optional arguments that a kernel no longer uses, and passes small constant ones by
// value. Needs the kernel inlined, and its address spaces inferred.
//
//   define @k(ptr addrspace(4) %n) { load i32, ptr addrspace(4) %n }   →   define @k(i32 %n)
#include "frontend/metal/translate.hpp"
#include "ir/retype_kernel.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

namespace cw::frontend::metal {
using namespace llvm;
namespace {

/// All of them together stay within what every device passes directly.
constexpr std::uint64_t kMostValueBytes = 2048;

struct Read {
  Instruction* access; ///< A load or a copy.
  std::uint64_t offset;
};

/// False if `pointer` has a use other than to read a fixed part of the first `size` bytes.
bool findReads(Value& pointer, std::uint64_t offset, std::uint64_t size, std::vector<Read>& reads) {
  return all_of(pointer.uses(), [&](const Use& use) {
    auto* user = cast<Instruction>(use.getUser());
    const DataLayout& layout = user->getDataLayout();
    if (auto* step = dyn_cast<GetElementPtrInst>(user)) {
      APInt distance(64, 0);
      return step->accumulateConstantOffset(layout, distance) &&
             findReads(*step, offset + distance.getZExtValue(), size, reads);
    }
    if (isa<AddrSpaceCastInst>(user))
      return findReads(*user, offset, size, reads);
    std::uint64_t bytes = UINT32_MAX;
    if (isa<LoadInst>(user) && cast<LoadInst>(user)->isSimple())
      bytes = layout.getTypeStoreSize(user->getType());
    else if (auto* copy = dyn_cast<MemCpyInst>(user); copy && use.getOperandNo() == 1)
      if (const auto* length = dyn_cast<ConstantInt>(copy->getLength()))
        bytes = length->getZExtValue();
    reads.push_back({user, offset});
    return offset <= size && bytes <= size - offset;
  });
}

/// Null for what must go through memory.
Type* scalarTypeOf(const ir::DataType& type, IRBuilder<>& builder) {
  if (type.kind != ir::DataType::Kind::Numbers || type.count != 1)
    return nullptr;
  return type.scalar == ir::ScalarKind::F32 ? builder.getFloatTy()
                                            : builder.getIntNTy(8 * type.size);
}

void redirect(const Read& read, Value& copy) {
  IRBuilder<> builder(read.access);
  Value* place = builder.CreateConstGEP1_64(builder.getInt8Ty(), &copy, read.offset);
  if (auto* transfer = dyn_cast<MemCpyInst>(read.access)) {
    builder.CreateMemCpy(transfer->getDest(), transfer->getDestAlign(), place,
                         transfer->getSourceAlign(), transfer->getLength());
    transfer->eraseFromParent();
  } else {
    read.access->setOperand(0, place);
  }
}

} // namespace

void settleArguments(Function& kernel, ir::KernelInfo& info, const std::set<std::string>& values) {
  IRBuilder<> builder(kernel.getContext());
  std::vector<ir::ArgumentInfo> arguments;
  SmallVector<Argument*> sources;
  SmallVector<Type*> types;
  std::map<Argument*, std::vector<Read>> reads;
  std::uint64_t valueBytes = 0;
  for (auto [old, argument] : zip(kernel.args(), info.arguments)) {
    if (old.use_empty() && kernel.getAttributes().hasParamAttr(old.getArgNo(), kOptionalAttribute))
      continue;
    if (argument.kind == ir::ArgumentKind::Local || argument.kind == ir::ArgumentKind::Sampler)
      argument.read = argument.written = !old.use_empty();
    Type* type = old.getType();
    if (values.contains(argument.name) && argument.kind == ir::ArgumentKind::Buffer &&
        argument.type.size > 0 && valueBytes + argument.type.size <= kMostValueBytes &&
        findReads(old, 0, argument.type.size, reads[&old])) {
      valueBytes += alignTo(argument.type.size, 16);
      argument.kind = ir::ArgumentKind::Value;
      argument.space = ir::AddressSpace::Generic;
      type = scalarTypeOf(argument.type, builder);
    }
    arguments.push_back(argument);
    sources.push_back(&old);
    types.push_back(type ? type : builder.getPtrTy());
  }

  Function* entry = ir::retypeKernel(kernel, types);
  for (auto [parameter, old, argument] : zip(entry->args(), sources, arguments)) {
    if (argument.kind != ir::ArgumentKind::Value) {
      old->replaceAllUsesWith(&parameter);
      continue;
    }
    Value* copy = &parameter;
    if (parameter.getType()->isPointerTy()) {
      parameter.addAttr(Attribute::getWithByValType(
          kernel.getContext(), ArrayType::get(builder.getInt8Ty(), argument.type.size)));
      parameter.addAttr(
          Attribute::getWithAlignment(kernel.getContext(), Align(argument.type.alignment)));
    } else {
      builder.SetInsertPointPastAllocas(entry);
      copy = builder.CreateAlloca(parameter.getType());
      builder.CreateStore(&parameter, copy);
    }
    for (const Read& read : reads[old])
      redirect(read, *copy);
    old->replaceAllUsesWith(PoisonValue::get(old->getType()));
  }
  kernel.eraseFromParent();
  info.arguments = std::move(arguments);
}

} // namespace cw::frontend::metal
