// The arguments and variables that a kernel's pointers are derived from.
#pragma once

#include "check/sites.hpp"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallVector.h>

namespace llvm {
class Function;
class Value;
} // namespace llvm

namespace cw::check {

class Roots {
public:
  Roots(const ir::Program& program, llvm::Function& kernel, const ir::KernelInfo& info);

  [[nodiscard]] const std::vector<Root>& all() const { return roots_; }
  /// For each root, the argument or variable that gives its address.
  [[nodiscard]] llvm::ArrayRef<llvm::Value*> values() const { return values_; }

  /// The one object that `pointer` is derived from, or else itself.
  llvm::Value* originOf(llvm::Value* pointer) const;
  [[nodiscard]] std::optional<std::int32_t> indexOf(const llvm::Value& origin) const;

  /// If `pointer` is derived from one of several roots, adds code that tells which. Else null.
  llvm::Value* chosenIndexOf(llvm::Value* pointer);

private:
  void addVariablesOfBlock(const ir::VariableBlock& block, llvm::Function& kernel);
  /// The value before all offsets and casts.
  llvm::Value* strip(llvm::Value* pointer) const;
  llvm::SmallVector<llvm::Value*> originsOf(llvm::Value* pointer) const;
  llvm::Value* followChoice(llvm::Value* pointer);

  std::vector<Root> roots_;
  llvm::SmallVector<llvm::Value*> values_;
  llvm::DenseMap<llvm::Value*, llvm::Value*> choices_;
};

} // namespace cw::check
