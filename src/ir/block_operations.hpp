// Expands memcpy, memmove and memset for a GPU.
//
//   memcpy(align 4 %to, align 4 %from, 12)      →      store <3 x i32> (load %from), %to
#pragma once

namespace llvm {
class MemIntrinsic;
} // namespace llvm

namespace cw::ir {

/// Replaces `call` with accesses of vectors. A long one becomes a loop, of up to 16 bytes a step.
void expandBlockOperation(llvm::MemIntrinsic& call);

} // namespace cw::ir
