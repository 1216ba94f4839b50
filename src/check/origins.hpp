// Where an instruction comes from in the user's source.
#pragma once

#include "check/sites.hpp"

#include <llvm/ADT/StringMap.h>

namespace llvm {
class DIFile;
class Function;
class Instruction;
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

} // namespace cw::check
