// Where an instruction, and the memory that it touches, come from in the user's source.
#pragma once

#include "check/sites.hpp"

#include <llvm/ADT/StringMap.h>

namespace llvm {
class DIFile;
class Function;
class Instruction;
class Value;
} // namespace llvm

namespace cw::check {

class SourceFinder {
public:
  SourceFinder(const ir::Program& program, const llvm::Function& kernel);

  /// Of the innermost call that is in the user's own files.
  Step placeOf(const llvm::Instruction& instruction);
  [[nodiscard]] Language language() const;

private:
  const std::optional<std::string>& textOf(const llvm::DIFile& file);

  const llvm::Function& kernel_;
  llvm::StringMap<std::optional<std::string>> texts_;
};

/// The pointer arguments of `kernel` and then its module's variables, with their values.
std::vector<std::pair<llvm::Value*, Root>> listRoots(llvm::Function& kernel,
                                                     const ir::KernelInfo& info);

} // namespace cw::check
