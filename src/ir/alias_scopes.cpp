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

namespace cw::ir {
using namespace llvm;
namespace {

const Value* accessedPointer(const Instruction& instruction) {
  if (const auto* update = dyn_cast<AtomicRMWInst>(&instruction))
    return update->getPointerOperand();
  if (const auto* exchange = dyn_cast<AtomicCmpXchgInst>(&instruction))
    return exchange->getPointerOperand();
  return getLoadStorePointerOperand(&instruction);
}

/// The scope of each argument and work-group variable. Buffers that may overlap share one.
MapVector<const Value*, Metadata*> createScopes(Function& kernel, const KernelInfo& info,
                                                const LaunchFacts& facts) {
  MDBuilder builder(kernel.getContext());
  MDNode* domain = builder.createAnonymousAliasScopeDomain();
  MDNode* overlapping = builder.createAnonymousAliasScope(domain);
  MapVector<const Value*, Metadata*> scopes;
  for (const Argument& argument : kernel.args()) {
    const ArgumentInfo& described = info.arguments[argument.getArgNo()];
    if (described.kind == ArgumentKind::Buffer && !facts.disjointBuffers && !described.isRestrict)
      scopes[&argument] = overlapping;
    else if (described.kind == ArgumentKind::Buffer || described.kind == ArgumentKind::Local)
      scopes[&argument] = builder.createAnonymousAliasScope(domain);
  }
  for (const GlobalVariable& variable : kernel.getParent()->globals())
    if (variable.getAddressSpace() == static_cast<unsigned>(AddressSpace::Local))
      scopes[&variable] = builder.createAnonymousAliasScope(domain);
  return scopes;
}

void addToList(Instruction& access, unsigned kind, ArrayRef<Metadata*> scopes) {
  access.setMetadata(kind, MDNode::concatenate(access.getMetadata(kind),
                                               MDNode::get(access.getContext(), scopes)));
}

} // namespace

void addAliasScopes(Function& kernel, const KernelInfo& info, const LaunchFacts& facts) {
  const MapVector<const Value*, Metadata*> scopes = createScopes(kernel, info, facts);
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
    SmallSetVector<Metadata*, 16> others;
    for (const auto& [object, scope] : scopes)
      if (!own.contains(scope))
        others.insert(scope);
    addToList(instruction, LLVMContext::MD_alias_scope, own.getArrayRef());
    addToList(instruction, LLVMContext::MD_noalias, others.getArrayRef());
  }
}

} // namespace cw::ir
