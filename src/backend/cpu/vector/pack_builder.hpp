// What the parts of the widening pass share: the new form of each value, and the active lanes.
#pragma once

#include "backend/cpu/vector/passes.hpp"
#include "backend/cpu/vector/shapes.hpp"

#include <llvm/IR/IRBuilder.h>

namespace cw::cpu::vector {

/// An affine value has only `base`, and a varying one only `vector`. A likely one has both, and
/// `holds` says whether they agree.
struct Widened {
  llvm::Value* base = nullptr;
  llvm::Value* vector = nullptr;
  llvm::Value* holds = nullptr;
};

/// Writes the code of a pack. Wherever it writes, at least one lane is active. The other lanes of a
/// vector may hold anything, even poison.
class PackBuilder : public llvm::IRBuilder<> {
public:
  PackBuilder(llvm::Function& kernel, const Shapes& shapes, unsigned lanes, const Machine& machine)
      : IRBuilder(kernel.getContext()), shapes(shapes), machine(machine), lanes(lanes) {}

  const Shapes& shapes;
  const Machine& machine;
  const unsigned lanes;
  llvm::Value* mask = nullptr;

  void define(const llvm::Value& original, const Widened& widened) { values_[&original] = widened; }
  /// Defines `original` by its vector, and checks its stride if it has a likely one.
  void defineByVector(const llvm::Value& original, llvm::Value* vector);

  [[nodiscard]] llvm::Value* baseOf(llvm::Value* original) const;
  llvm::Value* holdsOf(llvm::Value* original);
  llvm::Value* vectorOf(llvm::Value* original);
  /// The base if `original` is uniform, and otherwise the vector.
  llvm::Value* compactOf(llvm::Value* original);

  /// A vector of `type` or, for a struct, a struct of vectors.
  [[nodiscard]] llvm::Type* widen(llvm::Type* type) const;
  /// <0, stride, 2 * stride, ...>
  llvm::Constant* ramp(llvm::Type* type, std::int64_t stride) const;

  [[nodiscard]] bool isFull() const;
  llvm::Value* activeWhere(llvm::Value* condition);
  llvm::Value* bitsOf(llvm::Value* flags) { return CreateBitCast(flags, getIntNTy(lanes)); }
  llvm::Value* any(llvm::Value* flags) { return CreateIsNotNull(bitsOf(flags)); }
  llvm::Value* all(llvm::Value* flags) { return CreateIsNull(CreateNot(bitsOf(flags))); }
  llvm::Value* lastActiveOf(llvm::Value* vector);

  llvm::BasicBlock* createBlock();
  /// A variable that is dead again before the next barrier.
  llvm::AllocaInst* createScratch(llvm::Type* type);

  using Values = llvm::SmallVector<llvm::Value*, 4>;
  /// Runs `usual` if `condition` holds and otherwise `rare`, and merges their results.
  Values either(llvm::Value* condition, llvm::function_ref<Values()> usual,
                llvm::function_ref<Values()> rare);

  /// Runs `body` for each active lane in turn, on that lane's element of each vector in `operands`;
  /// scalars are passed as they are. Returns the vector of its results, if it has any.
  llvm::Value* forEachLane(llvm::ArrayRef<llvm::Value*> operands,
                           llvm::function_ref<llvm::Value*(llvm::ArrayRef<llvm::Value*>)> body);

  /// Inserts a copy of `original` with other operands.
  llvm::Instruction* cloneWith(const llvm::Instruction& original,
                               llvm::ArrayRef<llvm::Value*> operands);
  /// The same with the bases of its own operands.
  llvm::Instruction* cloneOnBases(llvm::Instruction& original);

private:
  llvm::Value* fromBase(llvm::Value* base, std::int64_t stride);

  llvm::DenseMap<const llvm::Value*, Widened> values_;
};

/// Each returns false if the instruction is not of its kind.
bool widenAtomic(PackBuilder& builder, llvm::Instruction& instruction);
bool widenPrefetch(PackBuilder& builder, llvm::Instruction& instruction);
bool widenSubgroupOperation(PackBuilder& builder, llvm::Instruction& instruction);
void widenArithmetic(PackBuilder& builder, llvm::Instruction& instruction);

} // namespace cw::cpu::vector
