// The cw.math.* operations of math_operations.def: how to recognise one and how to declare one.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <optional>
#include <string>

namespace llvm {
class Function;
class FunctionType;
class LLVMContext;
class Module;
} // namespace llvm

namespace cw::ir {

struct MathOperation {
  llvm::StringRef name;      ///< As in the table: "exp".
  llvm::StringRef signature; ///< In the notation of the table.
  bool isFast = false;
  bool isDouble = false;

  /// The name in the IR: "cw.math.fast.exp.f32".
  [[nodiscard]] std::string symbol() const;
  [[nodiscard]] llvm::FunctionType* type(llvm::LLVMContext& context) const;
};

/// The table's entry, if it has one. No fast operation is on doubles.
std::optional<MathOperation> findMathOperation(llvm::StringRef name, bool isDouble,
                                               bool isFast = false);

/// The id of the intrinsic that the table gives for a function such as "floor", or 0.
unsigned findMathIntrinsic(llvm::StringRef function);

/// The operation whose symbol() is `symbol`, if there is one.
std::optional<MathOperation> mathOperationNamed(llvm::StringRef symbol);

/// The declaration of `operation`, with the attributes of a pure function and no others.
llvm::Function* declare(llvm::Module& module, const MathOperation& operation);

} // namespace cw::ir
