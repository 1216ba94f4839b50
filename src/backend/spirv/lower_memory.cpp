// Cuts each load and store into the widest pieces that its alignment and its region allow, and
// moves them as integers. Memory has no types, so any cast or union works.
//
//   store <2 x float> %v, ptr %p, align 4      →      OpStore %p, bits(%v.x); OpStore %p + 4, ..
//
// A piece that is smaller than its array's elements changes only its own bits. In work-group memory
// that takes atomics, as other work-items may be writing the rest.
#include "backend/spirv/memory.hpp"
#include "backend/spirv/rewriter.hpp"

#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

namespace cw::spirv {
using namespace llvm;
namespace {

constexpr unsigned kWidestPiece = 16;

class Transfer {
public:
  Transfer(const Access& access, bool synchronises)
      : instruction_(*access.instruction), region_(*access.region), builder_(&instruction_),
        pointer_(accessedPointer(instruction_)) {
    if (region_.isPrivate())
      return;
    if (access.readOnly)
      flags_.mask = kReadOnlyMask;
    else if (synchronises)
      flags_.mask = spv::MemoryAccessNonPrivatePointerMask;
    if (instruction_.isVolatile()) {
      flags_.mask |= spv::MemoryAccessVolatileMask |
                     (isa<LoadInst>(instruction_) ? spv::MemoryAccessMakePointerVisibleMask
                                                  : spv::MemoryAccessMakePointerAvailableMask);
      flags_.scope = scopeOf(region_.isGlobal() ? ir::Scope::Device : ir::Scope::Group);
    }
  }

  void lower() {
    Type* type = accessedType(instruction_);
    const unsigned size = instruction_.getDataLayout().getTypeStoreSize(type);
    const bool loads = isa<LoadInst>(instruction_);
    Values chunks = loads ? Values() : disassemble(builder_, instruction_.getOperand(0));
    for (unsigned offset = 0, bytes = 0; offset < size; offset += bytes) {
      bytes = std::min<std::uint64_t>(
          {commonAlignment(getLoadStoreAlignment(&instruction_), offset).value(),
           llvm::bit_floor(size - offset), region_.unit() ? region_.unit() : kWidestPiece});
      flags_.alignment = region_.isGlobal() ? bytes : 0;
      if (loads)
        chunks.append(load(offset, bytes));
      else
        store(chunks, offset, bytes);
    }
    replace(instruction_, loads ? assemble(builder_, chunks, type) : nullptr);
  }

private:
  Type* pieceType(unsigned bytes) {
    return bytes == kWidestPiece ? static_cast<Type*>(fourWords(builder_.getContext()))
                                 : builder_.getIntNTy(8 * bytes);
  }

  Values load(unsigned offset, unsigned bytes) {
    Type* type = pieceType(bytes);
    if (bytes >= region_.unit())
      return disassemble(
          builder_,
          createLoad(builder_, type, region_.locate(builder_, pointer_, offset, type), flags_));
    Type* container = pieceType(region_.unit());
    const auto [place, bit] = region_.locateWithin(builder_, pointer_, offset, container);
    return {builder_.CreateTrunc(
        builder_.CreateLShr(createLoad(builder_, container, place, flags_), bit), type)};
  }

  void store(const Values& chunks, unsigned offset, unsigned bytes) {
    const unsigned width = bytes == kWidestPiece ? 32 : 8 * bytes;
    Values parts;
    for (unsigned bit = 0; bit < 8 * bytes; bit += width)
      parts.push_back(extractBits(builder_, chunks, (8 * offset) + bit, width));
    if (bytes >= region_.unit())
      createStore(builder_, parts, region_.locate(builder_, pointer_, offset, pieceType(bytes)),
                  flags_);
    else
      storeWithin(parts.front(), offset);
  }

  void storeWithin(Value* piece, unsigned offset) {
    Type* container = pieceType(region_.unit());
    const auto [place, bit] = region_.locateWithin(builder_, pointer_, offset, container);
    const auto position = [&, bit](Value* value) {
      return builder_.CreateShl(builder_.CreateZExt(value, container), bit);
    };
    Value* others = builder_.CreateNot(position(Constant::getAllOnesValue(piece->getType())));
    if (region_.isPrivate()) {
      Value* kept = builder_.CreateAnd(createLoad(builder_, container, place), others);
      createStore(builder_, builder_.CreateOr(kept, position(piece)), place);
      return;
    }
    Value* scope = builder_.getInt32(spv::ScopeWorkgroup);
    Value* relaxed = builder_.getInt32(spv::MemorySemanticsMaskNone);
    // A bit that stays set is never cleared, so writing the value that is there changes nothing.
    createAtomic(builder_, spv::OpAtomicAnd, container, place,
                 {scope, relaxed, builder_.CreateOr(others, position(piece))});
    createAtomic(builder_, spv::OpAtomicOr, container, place, {scope, relaxed, position(piece)});
  }

  Instruction& instruction_;
  Region& region_;
  Builder builder_;
  Value* pointer_;
  MemoryAccess flags_;
};

/// Nobody else sees private memory. Returns the loads and stores that stand for `atomic`.
SmallVector<Instruction*, 2> dropAtomicity(Instruction& atomic) {
  if (isa<LoadInst, StoreInst>(atomic))
    return {&atomic};
  Instruction* marker = Builder(&atomic).CreateUnreachable();
  Instruction* after = atomic.getNextNode();
  if (auto* update = dyn_cast<AtomicRMWInst>(&atomic))
    lowerAtomicRMWInst(update);
  else
    lowerAtomicCmpXchgInst(cast<AtomicCmpXchgInst>(&atomic));
  SmallVector<Instruction*, 2> accesses;
  for (Instruction& added : make_range(marker->eraseFromParent(), after->getIterator()))
    if (accessedPointer(added))
      accesses.push_back(&added);
  return accesses;
}

bool ordersMemory(const Instruction* instruction) {
  const std::optional<ir::Op> op = ir::operationOf(*instruction);
  return instruction->isAtomic() || instruction->isVolatile() || op == ir::Op::Barrier ||
         op == ir::Op::Fence || op == ir::Op::SubgroupBarrier;
}

} // namespace

Value* accessedPointer(Instruction& instruction) {
  return isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction)
             ? instruction.getOperand(0)
             : getLoadStorePointerOperand(&instruction);
}

Type* accessedType(Instruction& instruction) {
  return isa<LoadInst, StoreInst>(instruction) ? getLoadStoreType(&instruction)
                                               : instruction.getOperand(1)->getType();
}

void lowerMemory(Job& job) {
  const bool synchronises = any_of(collect(job.kernel), ordersMemory);
  MemoryPlan plan = planMemory(job);
  for (const Access& access : plan.accesses) {
    if (!access.instruction->isAtomic()) {
      Transfer(access, synchronises).lower();
    } else if (!access.region->isPrivate()) {
      lowerAtomic(access, job.target);
    } else {
      for (Instruction* plain : dropAtomicity(*access.instruction))
        Transfer({plain, access.region}, synchronises).lower();
    }
  }
}

} // namespace cw::spirv
