// Parts a kernel's memory into regions that cannot overlap, and marks each access with its region.
// A barrier carries no scope, so it still orders them all.
#include "ir/specialise.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>

#include <array>

namespace cw::ir {
using namespace llvm;
namespace {

/// Each access lists all the scopes but its own, and each query of LLVM's reads that list.
constexpr std::size_t kMostScopes = 64;

const Value* accessedPointer(const Instruction& instruction) {
  if (const auto* update = dyn_cast<AtomicRMWInst>(&instruction))
    return update->getPointerOperand();
  if (const auto* exchange = dyn_cast<AtomicCmpXchgInst>(&instruction))
    return exchange->getPointerOperand();
  return getLoadStorePointerOperand(&instruction);
}

/// The scope of each argument and work-group variable. Buffers that may overlap share one, and so
/// do those that are only read. Others do if there are very many.
MapVector<const Value*, Metadata*> createScopes(Function& kernel, const KernelInfo& info,
                                                const LaunchFacts& facts) {
  MDBuilder builder(kernel.getContext());
  MDNode* domain = builder.createAnonymousAliasScopeDomain();
  MDNode* overlapping = builder.createAnonymousAliasScope(domain);
  MDNode* onlyRead = builder.createAnonymousAliasScope(domain);
  MapVector<const Value*, Metadata*> scopes;
  std::array<MDNode*, kMostScopes> separate{};
  auto nextScope = [&, count = std::size_t{0}]() mutable {
    MDNode*& scope = separate[count++ % kMostScopes];
    return scope = scope ? scope : builder.createAnonymousAliasScope(domain);
  };
  for (const Argument& argument : kernel.args()) {
    const ArgumentInfo& described = info.arguments[argument.getArgNo()];
    if (described.kind == ArgumentKind::Buffer && !facts.disjointBuffers && !described.isRestrict)
      scopes[&argument] = overlapping;
    else if (described.kind == ArgumentKind::Buffer && !described.written)
      scopes[&argument] = onlyRead;
    else if (described.kind == ArgumentKind::Buffer || described.kind == ArgumentKind::Local)
      scopes[&argument] = nextScope();
  }
  for (const GlobalVariable& variable : kernel.getParent()->globals())
    if (variable.getAddressSpace() == static_cast<unsigned>(AddressSpace::Local))
      scopes[&variable] = nextScope();
  return scopes;
}

void addToList(Instruction& access, unsigned kind, ArrayRef<Metadata*> scopes) {
  access.setMetadata(kind, MDNode::concatenate(access.getMetadata(kind),
                                               MDNode::get(access.getContext(), scopes)));
}

} // namespace

void addAliasScopes(Function& kernel, const KernelInfo& info, const LaunchFacts& facts) {
  const MapVector<const Value*, Metadata*> scopes = createScopes(kernel, info, facts);
  SetVector<Metadata*> all;
  all.insert_range(make_second_range(scopes));
  for (Instruction& instruction : instructions(kernel)) {
    const Value* pointer = accessedPointer(instruction);
    if (!pointer)
      continue;
    SmallVector<const Value*> objects;
    getUnderlyingObjects(pointer, objects, nullptr, 0);
    if (!all_of(objects, [&](const Value* object) { return scopes.contains(object); }))
      continue;
    SmallSetVector<Metadata*, 4> own;
    for (const Value* object : objects)
      own.insert(scopes.lookup(object));
    SmallVector<Metadata*, 16> others;
    copy_if(all, std::back_inserter(others), [&](Metadata* scope) { return !own.contains(scope); });
    addToList(instruction, LLVMContext::MD_alias_scope, own.getArrayRef());
    addToList(instruction, LLVMContext::MD_noalias, others);
  }
}

} // namespace cw::ir
