// NVPTX would copy or fill a long block a byte at a time, whatever its alignment.
//
//   memset(align 4 %counts, 0, 256)    →    a loop of 16 stores of <4 x i32>
#include "backend/ptx/passes.hpp"
#include "backend/ptx/rewriting.hpp"
#include "ir/block_operations.hpp"

#include <llvm/IR/IntrinsicInst.h>

namespace cw::ptx {
using namespace llvm;

void expandLongCopies(Module& module) {
  constexpr std::uint64_t kShortestLoop = 128; // NVPTX does the others well.
  for (MemIntrinsic* call : instructionsOf<MemIntrinsic>(module))
    if (const auto* length = dyn_cast<ConstantInt>(call->getLength());
        length && length->getZExtValue() >= kShortestLoop && !isa<MemMoveInst>(call))
      ir::expandBlockOperation(*call);
}

} // namespace cw::ptx
