// The frame of the passes that remove a family of types, by replacing each value with its parts.
#pragma once

#include "backend/spirv/instructions.hpp"

namespace cw::spirv {

using Types = llvm::SmallVector<llvm::Type*, 4>;

class Rewriter {
public:
  explicit Rewriter(llvm::Function& function)
      : function_(function), builder_(function.getContext()) {}
  virtual ~Rewriter() = default;

  void run();

protected:
  /// The types of the parts of a value of `type`, or nothing if the type stays.
  virtual std::optional<Types> partTypes(llvm::Type* type) = 0;

  /// The parts of a constant, other than undef, whose type does not stay.
  virtual Values constantParts(llvm::Constant& constant) = 0;

  /// Builds the parts of an instruction that has a result or an operand whose type does not stay.
  /// Phis, selects on one condition and freezes never come here.
  virtual Values rewrite(llvm::Instruction& instruction) = 0;

  /// Whether `instruction` is left as it is, whatever its types.
  virtual bool keeps(const llvm::Instruction&) { return false; }

  /// A value whose type stays is its own only part.
  Values partsOf(llvm::Value* value);
  llvm::Value* operand(const llvm::User& user, unsigned index) {
    return partsOf(user.getOperand(index)).front();
  }

  llvm::Function& function_;
  Builder builder_;

private:
  bool isAffected(const llvm::Instruction& instruction);
  Values build(llvm::Instruction& instruction);

  llvm::DenseMap<llvm::Value*, Values> parts_;
};

/// A scalar's bits as an integer of the same width, and the reverse.
llvm::Value* toBits(Builder& builder, llvm::Value* value);
llvm::Value* fromBits(Builder& builder, llvm::Value* bits, llvm::Type* type);

/// The `width` bits at `offset` of the integers `chunks`, laid end to end and followed by zeros.
llvm::Value* extractBits(Builder& builder, llvm::ArrayRef<llvm::Value*> chunks, unsigned offset,
                         unsigned width);

/// The value of `type` whose image in memory starts `offset` bits into `chunks`.
llvm::Value* assemble(Builder& builder, llvm::ArrayRef<llvm::Value*> chunks, llvm::Type* type,
                      unsigned offset = 0);

/// The image in memory of `value`, as integers laid end to end.
Values disassemble(Builder& builder, llvm::Value* value);

} // namespace cw::spirv
