// Expands memcpy, memmove and memset into loads and stores, and drops the hints that are left.
#include "ir/block_operations.hpp"

#include "backend/spirv/passes.hpp"

#include <llvm/IR/IntrinsicInst.h>

namespace cw::spirv {
using namespace llvm;

void expandBlockOperations(Function& kernel) {
  for (IntrinsicInst* call : collect<IntrinsicInst>(kernel)) {
    if (auto* block = dyn_cast<MemIntrinsic>(call)) {
      ir::expandBlockOperation(*block);
    } else if (is_contained({Intrinsic::expect, Intrinsic::expect_with_probability,
                             Intrinsic::launder_invariant_group, Intrinsic::strip_invariant_group},
                            call->getIntrinsicID())) {
      replace(*call, call->getOperand(0));
    } else if (call->getIntrinsicID() == Intrinsic::objectsize) {
      const bool least = cast<Constant>(call->getOperand(1))->isOneValue();
      replace(*call, ConstantInt::getSigned(call->getType(), least ? 0 : -1));
    } else if (call->isAssumeLikeIntrinsic() ||
               is_contained({Intrinsic::prefetch, Intrinsic::stacksave, Intrinsic::stackrestore,
                             Intrinsic::is_constant, Intrinsic::donothing},
                            call->getIntrinsicID())) {
      replace(*call, call->use_empty() ? nullptr : Constant::getNullValue(call->getType()));
    }
  }
}

} // namespace cw::spirv
