// One instruction of inline PTX, and what its translation works with.
#pragma once

#include <llvm/ADT/StringMap.h>
#include <llvm/IR/IRBuilder.h>

namespace cw::frontend::cuda {

/// Thrown when an instruction, or one of its forms, has no translation.
struct Untranslatable {};

class PtxStatement {
public:
  /// `registers` holds the operands of the `asm`, as "$0" and so on, and its local registers.
  PtxStatement(llvm::StringRef text, llvm::IRBuilder<>& builder,
               llvm::StringMap<llvm::Value*>& registers);

  /// Whether the instruction has this modifier. One that nobody asks about makes it untranslatable.
  bool takes(llvm::StringRef modifier);
  void ignores(std::initializer_list<llvm::StringRef> modifiers);
  [[nodiscard]] bool isUnderstood() const { return modifiers_.empty(); }

  /// The source operand `index`, from 1, as `wanted` or else as the instruction's type.
  llvm::Value* read(unsigned index, llvm::Type* wanted = nullptr);
  llvm::Value* readRegister(llvm::StringRef name, llvm::Type* wanted);
  /// Of the form [register+offset].
  llvm::Value* address(unsigned index);
  void write(llvm::StringRef name, llvm::Value* value);
  /// The parts of an operand in braces, or the operand itself.
  [[nodiscard]] llvm::SmallVector<llvm::StringRef> parts(unsigned index) const;

  llvm::IRBuilder<>& builder;
  llvm::StringRef opcode;
  llvm::SmallVector<llvm::StringRef> types; ///< As "u32". The last is that of the sources.
  llvm::Type* type = nullptr;
  bool isSigned = false;
  llvm::SmallVector<llvm::StringRef> operands;

private:
  llvm::Value* special(llvm::StringRef name);

  llvm::SmallVector<llvm::StringRef> modifiers_;
  llvm::StringMap<llvm::Value*>& registers_;
};

/// Emits the kernel IR that does what `statement` does. Throws Untranslatable.
void translate(PtxStatement& statement);

} // namespace cw::frontend::cuda
