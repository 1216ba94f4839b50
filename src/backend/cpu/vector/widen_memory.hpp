#pragma once

#include "backend/cpu/vector/access_groups.hpp"
#include "backend/cpu/vector/pack_builder.hpp"

namespace cw::cpu::vector {

/// Widens the loads and stores of one block, which it must be given in order.
class MemoryWidener {
public:
  MemoryWidener(PackBuilder& builder, llvm::BasicBlock& block);

  /// Returns false if `instruction` is neither.
  bool widen(llvm::Instruction& instruction);

private:
  PackBuilder& builder_;
  std::list<AccessGroup> groups_;
  llvm::DenseMap<const llvm::Instruction*, const AccessGroup*> groupOf_;
};

/// The addresses of an access: `root` plus each lane's 32-bit offset or, with no root, pointers.
struct Addresses {
  llvm::Value* root = nullptr;
  llvm::Value* lanes = nullptr;

  /// The pointer or pointers for `lanes`, or for one of its elements.
  llvm::Value* pointers(PackBuilder& builder, llvm::Value* part) const {
    return root ? builder.CreatePtrAdd(
                      root, builder.CreateSExt(part, part->getType()->getWithNewBitWidth(64)))
                : part;
  }
};

/// The addresses `offset` bytes after the original `pointer`.
Addresses addressesOf(PackBuilder& builder, llvm::Value* pointer, std::int64_t offset = 0);

/// Does an original load or store at unrelated addresses, and returns what was loaded. Where that
/// is `rare`, small code is better than fast code.
llvm::Value* accessEachLane(PackBuilder& builder, llvm::Instruction& access,
                            const Addresses& addresses, bool rare);

/// `apart` does its members one by one.
PackBuilder::Values widenRun(PackBuilder& builder, const AccessGroup& group,
                             llvm::function_ref<PackBuilder::Values()> apart);

void copyAliasScopes(llvm::Instruction& to, const llvm::Instruction& from);

} // namespace cw::cpu::vector
