// Lays out work-group and private memory, and follows each access back to the variables and
// arguments that it may reach. One that may reach several regions tests its pointer's tag.
//
//   %x = load i32, ptr %p      →      if (%p >> 32 == local tag) load from work-group memory
//                                     else load from global memory
//
// A private variable that shares no access with anything else is an array of its own, which the
// driver can keep in registers. The others share one.
#include "backend/spirv/memory.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace cw::spirv {
using namespace llvm;
using ir::AddressSpace;
namespace {

// No device address starts with these 32 bits.
constexpr std::uint32_t kLocalTag = 0x7f10'0000;
constexpr std::uint32_t kPrivateTag = 0x7f20'0000;

// Of a private array. Some drivers index one by testing for each element, at each access.
constexpr Align kNarrowestUnit = Align::Constant<4>();
constexpr Align kWidestUnit = Align::Constant<16>();

AddressSpace spaceOf(const Value* pointer) {
  return static_cast<AddressSpace>(pointer->getType()->getPointerAddressSpace());
}

/// Whether the address of `root` may turn up in a pointer that cannot be followed back to it.
bool escapes(Value* root) {
  SetVector<Value*> derived;
  derived.insert(root);
  for (std::size_t next = 0; next < derived.size(); ++next) {
    for (const Use& use : derived[next]->uses()) {
      User* user = use.getUser();
      if (isa<GetElementPtrInst, AddrSpaceCastInst, PHINode, SelectInst>(user))
        derived.insert(user);
      else if (isa<StoreInst>(user)                          ? use.getOperandNo() == 0
               : isa<AtomicRMWInst, AtomicCmpXchgInst>(user) ? use.getOperandNo() != 0
                                                             : !isa<LoadInst, ICmpInst>(user))
        return true;
    }
  }
  return false;
}

using Origins = SmallVector<const Value*, 2>;

Origins originsOf(Instruction& access) {
  Origins origins;
  getUnderlyingObjects(accessedPointer(access), origins, nullptr, 0);
  erase_if(origins, IsaPred<ConstantData>);
  return origins;
}

/// The widest elements of which `access` touches only whole ones.
Align unitOf(Instruction& access) {
  return isa<LoadInst, StoreInst>(access)
             ? commonAlignment(getLoadStoreAlignment(&access),
                               access.getDataLayout().getTypeStoreSize(accessedType(access)))
             : kNarrowestUnit;
}

Value* hasTag(Builder& builder, Value* address, std::uint32_t tag) {
  Value* high = builder.CreateLShr(builder.CreatePtrToInt(address, builder.getInt64Ty()), 32);
  return builder.CreateICmpEQ(builder.CreateTrunc(high, builder.getInt32Ty()),
                              builder.getInt32(tag));
}

/// A private variable whose address is asked about has escaped, so it has the shared array's tag.
void answerSpaceQueries(Function& kernel) {
  for (CallInst* call : collect<CallInst>(kernel))
    if (const auto op = ir::operationOf(*call); op == ir::Op::IsLocal || op == ir::Op::IsPrivate) {
      Builder builder(call);
      replace(*call, hasTag(builder, call->getArgOperand(0),
                            op == ir::Op::IsLocal ? kLocalTag : kPrivateTag));
    }
}

class Planner {
public:
  explicit Planner(Job& job) : job_(job), builder_(&job.kernel.front().front()) {}

  MemoryPlan run() && {
    for (Instruction* instruction : collect(job_.kernel))
      if (accessedPointer(*instruction))
        origins_.emplace_back(instruction, originsOf(*instruction));
    global_ = &plan_.regions.emplace_back(spv::StorageClassPhysicalStorageBuffer, 0);
    local_ = &plan_.regions.emplace_back(spv::StorageClassWorkgroup, localUnit());
    shared_ = &plan_.regions.emplace_back(spv::StorageClassFunction, 4);
    untraced_.insert(global_);
    placePrivateVariables();
    placeLocalVariables();
    placeArguments();
    for (const auto& [instruction, origins] : origins_)
      assign(*instruction, origins);
    for (const auto& [root, address] : addresses_)
      root->replaceAllUsesWith(address);
    for (AllocaInst* variable : collect<AllocaInst>(job_.kernel))
      variable->eraseFromParent();
    return std::move(plan_);
  }

private:
  /// Without views, the array's elements must hold the widest atomic.
  [[nodiscard]] unsigned localUnit() const {
    const auto isWideAtomic = [&](Instruction* access) {
      const AddressSpace space = spaceOf(accessedPointer(*access));
      return access->isAtomic() &&
             (space == AddressSpace::Local || space == AddressSpace::Generic) &&
             access->getDataLayout().getTypeStoreSize(accessedType(*access)) == 8;
    };
    if (job_.target.explicitLocalLayout)
      return 0;
    return any_of(make_first_range(origins_), isWideAtomic) ? 8 : 4;
  }

  void place(Value& root, Region& region, Value* offset) {
    // Separate arrays have separate addresses, as pointers into them may be compared.
    const std::uint64_t tag = &region == local_    ? kLocalTag
                              : &region == shared_ ? kPrivateTag
                                                   : kPrivateTag + (2 * plan_.regions.size());
    regions_[&root] = &region;
    if (escapes(&root))
      untraced_.insert(&region);
    // An instruction, so that no constant expression is built on it.
    addresses_.emplace_back(
        &root, builder_.Insert(new IntToPtrInst(
                   builder_.CreateAdd(offset, builder_.getInt64(tag << 32)), root.getType())));
  }

  void placePrivateVariables() {
    SmallPtrSet<const Value*, 8> mixed;
    DenseMap<const Value*, Align> units;
    for (const auto& [access, origins] : origins_) {
      if (origins.size() > 1)
        mixed.insert_range(origins);
      for (const Value* origin : origins) {
        Align& unit = units.try_emplace(origin, kWidestUnit).first->second;
        unit = std::min(unit, unitOf(*access));
      }
    }
    for (AllocaInst* variable : collect<AllocaInst>(job_.kernel)) {
      const std::uint64_t bytes =
          std::max<std::uint64_t>(*variable->getAllocationSize(variable->getDataLayout()), 1);
      const bool shares = mixed.contains(variable) || escapes(variable);
      Region& region = shares ? *shared_
                              : plan_.regions.emplace_back(
                                    spv::StorageClassFunction,
                                    std::max(units.lookup(variable), kNarrowestUnit).value());
      place(*variable, region, builder_.getInt64(region.reserve(bytes, variable->getAlign())));
    }
  }

  void placeLocalVariables() {
    SmallVector<GlobalVariable*> variables;
    for (GlobalVariable& variable : job_.kernel.getParent()->globals())
      if (spaceOf(&variable) == AddressSpace::Local && !variable.use_empty())
        variables.push_back(&variable);
    const DataLayout& layout = job_.kernel.getDataLayout();
    llvm::sort(variables, [&](const GlobalVariable* a, const GlobalVariable* b) {
      return a->getPointerAlignment(layout) > b->getPointerAlignment(layout);
    });
    for (GlobalVariable* variable : variables)
      place(*variable, *local_,
            builder_.getInt64(local_->reserve(layout.getTypeAllocSize(variable->getValueType()),
                                              variable->getPointerAlignment(layout))));

    Traits& traits = job_.shader.traits;
    traits.hasDynamicLocal = is_contained(
        map_range(job_.info.arguments, [](const auto& argument) { return argument.kind; }),
        ir::ArgumentKind::Local);
    traits.staticLocalBytes =
        local_->reserve(0, Align(traits.hasDynamicLocal ? ir::kLocalAlignment : kLocalGranule));
  }

  void placeArguments() {
    for (auto [argument, described] : zip(job_.kernel.args(), job_.info.arguments)) {
      if (argument.use_empty())
        continue;
      if (described.kind == ir::ArgumentKind::Local) {
        place(argument, *local_,
              builder_.CreateAdd(readArgument(builder_, builder_.getInt64Ty(), described.offset),
                                 builder_.getInt64(job_.shader.traits.staticLocalBytes)));
        continue;
      }
      addresses_.emplace_back(&argument,
                              readArgument(builder_, argument.getType(), described.offset));
      regions_[&argument] = global_;
      const bool allWritesAreKnown = job_.facts.disjointBuffers && !job_.info.touchesUnknownMemory;
      if (!described.written && (allWritesAreKnown || described.isRestrict))
        readOnly_.insert(&argument);
    }
  }

  [[nodiscard]] SmallSetVector<Region*, 4> regionsOf(Instruction& access,
                                                     const Origins& origins) const {
    SmallSetVector<Region*, 4> regions;
    const auto addBySpace = [&](const Value* pointer) {
      const AddressSpace space = spaceOf(pointer);
      if (space != AddressSpace::Generic)
        regions.insert(space == AddressSpace::Local ? local_ : global_);
      return space != AddressSpace::Generic;
    };
    if (addBySpace(accessedPointer(access)))
      return regions;
    for (const Value* origin : origins) {
      if (Region* known = regions_.lookup(origin))
        regions.insert(known);
      else if (isa<GlobalVariable>(origin))
        regions.insert(global_);
      else if (!addBySpace(origin))
        regions.insert_range(untraced_);
    }
    if (regions.empty())
      regions.insert(global_);
    return regions;
  }

  void assign(Instruction& access, const Origins& origins) {
    auto regions = regionsOf(access, origins).takeVector();
    const bool readOnly = !access.isVolatile() && all_of(origins, [&](const Value* origin) {
      return readOnly_.contains(origin) || spaceOf(origin) == AddressSpace::Constant;
    });
    // Global memory has no tag, so it is what remains.
    partition(regions, [](const Region* region) { return !region->isGlobal(); });
    for (Region* region : drop_end(regions))
      plan_.accesses.push_back(
          {splitOff(access, region->isPrivate() ? kPrivateTag : kLocalTag), region});
    plan_.accesses.push_back({&access, regions.back(), readOnly && isa<LoadInst>(access)});
  }

  /// Returns a copy of `access` that runs in its place when its pointer has `tag`.
  static Instruction* splitOff(Instruction& access, std::uint32_t tag) {
    Builder builder(&access);
    Instruction* tagged = nullptr;
    Instruction* other = nullptr;
    SplitBlockAndInsertIfThenElse(hasTag(builder, accessedPointer(access), tag),
                                  access.getIterator(), &tagged, &other);
    Instruction* copy = access.clone();
    copy->insertBefore(tagged->getIterator());
    if (!access.use_empty()) {
      PHINode* result = Builder(&access).CreatePHI(access.getType(), 2);
      access.replaceAllUsesWith(result);
      result->addIncoming(copy, tagged->getParent());
      result->addIncoming(&access, other->getParent());
    }
    access.moveBefore(other->getIterator());
    return copy;
  }

  Job& job_;
  Builder builder_;
  MemoryPlan plan_;
  Region* global_ = nullptr;
  Region* local_ = nullptr;
  Region* shared_ = nullptr;
  std::vector<std::pair<Instruction*, Origins>> origins_;
  DenseMap<const Value*, Region*> regions_;
  SmallPtrSet<const Value*, 8> readOnly_;
  SmallSetVector<Region*, 4> untraced_; ///< What a pointer of unknown origin may reach.
  std::vector<std::pair<Value*, Value*>> addresses_;
};

} // namespace

MemoryPlan planMemory(Job& job) {
  answerSpaceQueries(job.kernel);
  SmallVector<Constant*> variables(make_pointer_range(job.kernel.getParent()->globals()));
  convertUsersOfConstantsToInstructions(variables);
  MemoryPlan plan = Planner(job).run();
  placeConstants(job);
  return plan;
}

} // namespace cw::spirv
