// Makes a kernel tell the checker all that it does. This comes before any optimisation that could
// delete a race or a stray access.
//
//   store i32 %x, ptr %p      →      %safe = hooks::access(%item, site, %p, %base, 4, &%x)
//                                    store i32 %x, ptr %safe
#include "check/describe_access.hpp"
#include "check/hooks.hpp"
#include "check/origins.hpp"
#include "check/roots.hpp"
#include "ir/compile_thread.hpp"
#include "ir/operations.hpp"
#include "ir/pass_runner.hpp"
#include "ir/specialise.hpp"

#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

namespace cw::check {
using namespace llvm;
using ir::Op;
namespace {

/// The operands that are addresses.
SmallVector<Use*, 2> addressesOf(Instruction& instruction) {
  if (isa<MemTransferInst>(instruction))
    return {&instruction.getOperandUse(1), &instruction.getOperandUse(0)};
  if (isa<LoadInst, AtomicRMWInst, AtomicCmpXchgInst, MemSetInst>(instruction))
    return {&instruction.getOperandUse(0)};
  if (isa<StoreInst>(instruction))
    return {&instruction.getOperandUse(1)};
  return {};
}

Value* sizeOf(Instruction& access) {
  if (auto* block = dyn_cast<MemIntrinsic>(&access))
    return block->getLength();
  Type* type = isa<LoadInst, StoreInst>(access) ? getLoadStoreType(&access)
                                                : access.getOperand(1)->getType();
  return ConstantInt::get(Type::getInt64Ty(access.getContext()),
                          access.getDataLayout().getTypeStoreSize(type));
}

std::optional<std::uint64_t> privateBytesOf(const Value& root, const DataLayout& layout) {
  if (const auto* variable = dyn_cast<AllocaInst>(&root))
    return variable->getAllocationSize(layout);
  const auto* argument = dyn_cast<Argument>(&root);
  return argument && argument->hasByValAttr()
             ? std::optional(argument->getPassPointeeByValueCopySize(layout))
             : std::nullopt;
}

Value* word(IRBuilderBase& builder, Value* value) {
  return value->getType()->isPointerTy() ? builder.CreatePtrToInt(value, builder.getInt64Ty())
                                         : builder.CreateZExt(value, builder.getInt64Ty());
}

template <class Result, class... Parameters>
Value* callHook(IRBuilderBase& builder, Result (*hook)(Parameters...) noexcept,
                std::array<Value*, sizeof...(Parameters)> operands) {
  for (Value*& operand : operands)
    operand = word(builder, operand);
  Type* type = builder.getInt64Ty();
  Value* address = builder.getInt64(reinterpret_cast<std::uint64_t>(hook));
  return builder.CreateCall(FunctionType::get(std::is_void_v<Result> ? builder.getVoidTy() : type,
                                              SmallVector<Type*>(operands.size(), type), false),
                            builder.CreateIntToPtr(address, builder.getPtrTy()), operands);
}

/// A read outside an image loads a texel of the edge and discards it, which is no access.
void bracketTexelReads(Module& module) {
  Function* read = module.getFunction("devlib.cw.image.read");
  if (!read)
    return;
  for (User* user : read->users()) {
    auto* call = dyn_cast<CallInst>(user);
    if (!call)
      continue;
    IRBuilder<> builder(call);
    std::array<Value*, 6> operands{};
    copy(call->args(), operands.begin());
    callHook(builder, hooks::beginTexelRead, operands);
    builder.SetInsertPoint(call->getNextNode());
    callHook(builder, hooks::endTexelRead, {});
  }
}

class Instrumenter {
public:
  Instrumenter(const ir::Program& program, Function& kernel, const ir::KernelInfo& info,
               CheckedCode& code)
      : kernel_(kernel), code_(code), sources_(program, kernel), builder_(kernel.getContext()),
        roots_(program, kernel, info) {
    code.language = sources_.language();
    code.roots = roots_.all();
  }

  /// Splitting variables into registers would delete a constant index that is out of range, so
  /// private accesses come before that, and the rest, whose origins are then clearer, after it.
  void run(bool onlyPrivate) {
    for (Function& function : *kernel_.getParent()) {
      const SmallVector<Instruction*, 0> original(make_pointer_range(instructions(function)));
      waits_ = onlyPrivate || function.empty() ? Waits() : findWaits(function);
      for (const Waits::Wait& wait : waits_.loops)
        watch(wait);
      for (Instruction* instruction : original) {
        if (instruction->hasMetadata(LLVMContext::MD_nosanitize))
          continue;
        builder_.SetInsertPoint(instruction);
        const auto addresses = addressesOf(*instruction);
        if (onlyPrivate && none_of(addresses, [&](Use* address) {
              return isa<AllocaInst>(roots_.originOf(*address)) && !isSafe(*instruction, *address);
            }))
          continue;
        for (Use* address : addresses)
          if (!isSafe(*instruction, *address))
            guard(*instruction, *address);
        synchronise(*instruction);
        markOurs(instruction);
      }
    }
  }

private:
  Instruction* markOurs(Instruction* instruction) {
    instruction->setMetadata(LLVMContext::MD_nosanitize, MDNode::get(kernel_.getContext(), {}));
    return instruction;
  }

  static bool isSafe(Instruction& access, Value* pointer) {
    APInt offset(64, 0);
    const DataLayout& layout = access.getDataLayout();
    const auto bytes =
        privateBytesOf(*pointer->stripAndAccumulateConstantOffsets(layout, offset, true), layout);
    const auto* size = dyn_cast<ConstantInt>(sizeOf(access));
    return bytes && size && offset.ule(*bytes) &&
           size->getZExtValue() <= *bytes - offset.getZExtValue();
  }

  AllocaInst* createVariable(Type* type) {
    BasicBlock& entry = builder_.GetInsertBlock()->getParent()->getEntryBlock();
    return IRBuilder<>(&entry, entry.begin()).CreateAlloca(type);
  }

  Value* item() {
    Function* function = builder_.GetInsertBlock()->getParent();
    Value*& item = items_[function];
    if (item)
      return item;
    const IRBuilderBase::InsertPointGuard guard(builder_);
    builder_.SetInsertPointPastAllocas(function);
    Value* group = builder_.getInt64(0);
    Value* local = group;
    Value* size = builder_.getInt64(1);
    for (const unsigned dimension : {2, 1, 0}) {
      const auto query = [&](Op op) {
        return word(builder_, ir::createCall(builder_, op, builder_.getInt32(dimension)));
      };
      Value* extent = query(Op::LocalSize);
      group = builder_.CreateMul(group, query(Op::GroupCount));
      group = builder_.CreateAdd(group, query(Op::GroupId));
      local = builder_.CreateMul(local, extent);
      local = builder_.CreateAdd(local, query(Op::LocalId));
      size = builder_.CreateMul(size, extent);
    }
    Value* table = builder_.getInt64(0);
    if (function == &kernel_) {
      table = createVariable(ArrayType::get(builder_.getInt64Ty(), roots_.values().size() + 1));
      for (const auto& [index, root] : enumerate(roots_.values()))
        markOurs(
            builder_.CreateStore(word(builder_, root),
                                 builder_.CreateConstGEP1_64(builder_.getInt64Ty(), table, index)));
    }
    return item = callHook(builder_, hooks::enter, {group, local, size, table});
  }

  Value* addSite(const Instruction& instruction, Site site) {
    site.place = sources_.placeOf(instruction);
    code_.sites.push_back(std::move(site));
    return builder_.getInt64(code_.sites.size() - 1);
  }

  void watch(const Waits::Wait& wait) {
    builder_.SetInsertPoint(wait.header->getFirstInsertionPt());
    const Site site{.reads = wait.place->mayReadFromMemory(),
                    .isAtomic = wait.place->isAtomic(),
                    .isVolatile = wait.place->isVolatile()};
    callHook(builder_, hooks::wait, {item(), addSite(*wait.place, site)});
    // The executor lets the group's other work-items run at a volatile read.
    Type* type = builder_.getInt8Ty();
    markOurs(builder_.CreateLoad(type, createVariable(type), /*isVolatile=*/true));
  }

  Value* dataOf(Instruction& access, const Site& site) {
    if (auto* copy = dyn_cast<MemTransferInst>(&access); copy && site.writes)
      return copy->getRawSource();
    if (!isa<StoreInst>(access))
      return builder_.getInt64(0);
    Value* value = access.getOperand(0);
    AllocaInst*& spill = spills_[{access.getFunction(), value->getType()}];
    if (!spill)
      spill = createVariable(value->getType());
    markOurs(builder_.CreateStore(value, spill));
    return spill;
  }

  void guard(Instruction& access, Use& address) {
    Site site = describeAccess(address, waits_);
    Value* root = roots_.originOf(address);
    if (const auto bytes = privateBytesOf(*root, access.getDataLayout())) {
      site.root = Site::kPrivateRoot;
      site.privateBytes = *bytes;
    } else if (const std::optional<std::int32_t> index = roots_.indexOf(*root)) {
      site.root = *index;
    } else if (Value* chosen = roots_.chosenIndexOf(address)) {
      site.root = Site::kChosenRoot;
      root = chosen;
    }
    builder_.SetInsertPoint(&access);
    Value* number = addSite(access, site);
    Value* size = sizeOf(access);
    Value* safe = callHook(builder_, hooks::access,
                           {item(), number, address, root, size, dataOf(access, site)});
    address.set(builder_.CreateIntToPtr(safe, address->getType()));
    if (auto* block = dyn_cast<MemIntrinsic>(&access))
      block->setLength(builder_.CreateSelect(builder_.CreateIsNull(safe),
                                             Constant::getNullValue(size->getType()), size));
    if (!site.isAtomic && !site.isVolatile)
      return;
    builder_.SetInsertPoint(access.getNextNode());
    Value* changed = builder_.getFalse();
    if (site.reads && site.writes) {
      Type* bits = builder_.getIntNTy(8 * cast<ConstantInt>(size)->getZExtValue());
      Value* old = isa<AtomicRMWInst>(access) ? &access : builder_.CreateExtractValue(&access, 0);
      old = builder_.CreateBitOrPointerCast(old, bits);
      changed = builder_.CreateICmpNE(old, markOurs(builder_.CreateLoad(bits, address)));
    }
    callHook(builder_, hooks::polled, {item(), number, safe, size, changed});
  }

  void synchronise(Instruction& instruction) {
    const std::optional<Op> op = ir::operationOf(instruction);
    const auto operand = [&](unsigned index) {
      return static_cast<std::uint8_t>(ir::constantOperand(cast<CallInst>(instruction), index));
    };
    // An image that is no argument cannot be told from a buffer.
    const auto ordering = [&](bool releases) {
      return addSite(
          instruction,
          {.releases = releases,
           .scope = static_cast<ir::Scope>(operand(1)),
           .spaces = static_cast<std::uint8_t>(
               operand(2) | (operand(2) & ir::kImageSpaceBit ? ir::kGlobalSpaceBit : 0))});
    };
    if (isa<ReturnInst>(instruction) && instruction.getFunction() == &kernel_) {
      callHook(builder_, hooks::finish, {item()});
    } else if (const auto* fence = dyn_cast<FenceInst>(&instruction)) {
      callHook(builder_, hooks::fence,
               {item(), addSite(instruction, {.releases = isReleaseOrStronger(fence->getOrdering()),
                                              .scope = scopeOf(instruction),
                                              .spaces = kAllSpaces})});
    } else if (op == Op::Fence) {
      callHook(
          builder_, hooks::fence,
          {item(), ordering(static_cast<ir::MemoryOrder>(operand(0)) >= ir::MemoryOrder::Release)});
    } else if (op == Op::Barrier) {
      callHook(builder_, hooks::arriveAtBarrier, {item(), ordering(true)});
      builder_.SetInsertPoint(instruction.getNextNode());
      callHook(builder_, hooks::leaveBarrier, {item()});
    } else if (op && ir::isSubgroupOperation(*op) && op != Op::SubgroupActiveMask) {
      const Site site{.spaces = op == Op::SubgroupBarrier ? kAllSpaces : std::uint8_t{0}};
      callHook(builder_, hooks::arriveAtMeeting,
               {item(), addSite(instruction, site), instruction.getOperand(0)});
      builder_.SetInsertPoint(instruction.getNextNode());
      callHook(builder_, hooks::leaveMeeting, {item()});
    }
  }

  Function& kernel_;
  CheckedCode& code_;
  SourceFinder sources_;
  IRBuilder<> builder_;
  Roots roots_;
  Waits waits_; ///< Of the function in hand.
  DenseMap<const Function*, Value*> items_;
  DenseMap<std::pair<const Function*, Type*>, AllocaInst*> spills_;
};

} // namespace

CheckedCode instrument(const ir::Program& program, const ir::KernelInfo& kernel) {
  CheckedCode code{.program = {.kernels = {kernel}, .variables = {program.variables.variables}},
                   .kernelName = sourceNameOf(kernel.name)};
  ir::runOnCompileThread([&] {
    LLVMContext context;
    const std::unique_ptr<Module> module = ir::loadKernel(context, program, kernel);
    Function& function = *module->getFunction(kernel.name);
    ir::PassRunner passes(*module, kernel.name);
    passes.run("check-texels", [&] { bracketTexelReads(*module); });
    passes.run("inline", [&] { ir::inlineCalls(function); });
    passes.runLlvm("promote", "function(mem2reg)");
    Instrumenter instrumenter(program, function, kernel, code);
    passes.run("check-private", [&] { instrumenter.run(/*onlyPrivate=*/true); });
    passes.runLlvm("split-variables", "function(sroa<preserve-cfg>)");
    passes.run("check", [&] { instrumenter.run(/*onlyPrivate=*/false); });
    std::string bitcode;
    raw_string_ostream stream(bitcode);
    WriteBitcodeToFile(*module, stream);
    code.program.bitcode = copyOf(asBytes(bitcode));
  });
  return code;
}

} // namespace cw::check
