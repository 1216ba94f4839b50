// Makes one thread run several copies of a function together.
#pragma once

#include <string_view>

namespace llvm {
class Function;
class Instruction;
} // namespace llvm

namespace cw::ir {

/// Throws ErrorKind::Unsupported.
[[noreturn]] void declineCoarsening(std::string_view reason);

/// `index` is the number of the copy, and goes. Each copy gets private variables of its own, and
/// they share barriers. `body` has one return, and nothing in it waits for another work-item but at
/// a barrier or a sub-group operation.
void interleaveCopies(llvm::Function& body, llvm::Instruction& index, unsigned copies);

} // namespace cw::ir
