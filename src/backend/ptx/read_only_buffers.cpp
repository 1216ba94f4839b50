// Finds the buffers that nothing writes during the launch. LLVM reads those with ld.global.nc,
// which both it and the driver may move past stores and barriers. Needs the kernel inlined.
//
//   @k(ptr addrspace(1) %in, ..)      →      @k(ptr addrspace(1) noalias readonly %in, ..)
//
// `noalias` is safe here, as it is not on a written buffer: there is no store to forward.
#include "backend/ptx/passes.hpp"
#include "backend/ptx/rewriting.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Instructions.h>

namespace cw::ptx {
using namespace llvm;
namespace {

/// What is read atomically or as volatile: the host or another launch may be writing it.
SmallPtrSet<const Value*, 4> polledObjects(Module& module) {
  SmallPtrSet<const Value*, 4> polled;
  for (const LoadInst* load : instructionsOf<LoadInst>(module)) {
    if (load->isSimple())
      continue;
    SmallVector<const Value*> objects;
    getUnderlyingObjects(load->getPointerOperand(), objects, nullptr, 0);
    polled.insert_range(objects);
  }
  return polled;
}

} // namespace

void markReadOnlyBuffers(Function& kernel, const ir::KernelInfo& info,
                         const ir::LaunchFacts& facts) {
  const SmallPtrSet<const Value*, 4> polled = polledObjects(*kernel.getParent());
  const bool allWritesAreKnown = facts.disjointBuffers && !info.touchesUnknownMemory;
  for (auto [argument, described] : zip(kernel.args(), info.arguments)) {
    if (described.kind != ir::ArgumentKind::Buffer || polled.contains(&argument))
      continue;
    if (described.space == ir::AddressSpace::Constant ||
        (!described.written && (allWritesAreKnown || described.isRestrict))) {
      argument.removeAttr(Attribute::WriteOnly);
      argument.removeAttr(Attribute::ReadNone);
      argument.addAttr(Attribute::ReadOnly);
      argument.addAttr(Attribute::NoAlias);
    }
  }
}

} // namespace cw::ptx
