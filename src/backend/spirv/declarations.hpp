// The types, constants and variables of one entry point.
#pragma once

#include "backend/spirv/module_writer.hpp"
#include "backend/spirv/passes.hpp"

#include <llvm/ADT/SetVector.h>

namespace cw::spirv {

class Declarations {
public:
  Declarations(const Job& job, ModuleWriter& writer);

  /// 0 if SPIR-V has no such type.
  Id type(llvm::Type* type);
  /// Only for a target that computesHalves.
  Id half();
  Id pointer(spv::StorageClass storage, Id pointee);
  /// A structure whose only member is `member`, as buffers need.
  Id block(Id member, bool readOnly);
  Id constant(const llvm::Constant& constant);
  Id word(std::uint32_t value);

  /// The variable, and whether its array is inside a block. A private one is declared in the code.
  std::pair<Id, bool> variable(const llvm::GlobalVariable& variable);
  Id builtIn(spv::BuiltIn builtIn, bool isVector);
  Id groupSize(unsigned dimension) const { return groupSize_.at(dimension); }

  /// Makes `function` an entry point, with all the variables that have been asked for.
  void addEntryPoint(Id function);

private:
  Id wordType() { return writer_.declare(spv::OpTypeInt, 0, {32, 0}); }
  Id specialisationConstant(std::uint32_t id, std::uint32_t value);
  Id lengthOf(const llvm::GlobalVariable& variable, unsigned stride);
  void addFloatModes(Id function);

  const Job& job_;
  ModuleWriter& writer_;
  std::array<Id, 3> groupSize_{};
  bool usesHalves_ = false;
  llvm::DenseMap<llvm::Type*, Id> types_;
  llvm::DenseMap<const llvm::GlobalVariable*, std::pair<Id, bool>> variables_;
  llvm::SetVector<Id> interface_;
};

/// A number of up to 64 bits as an operand.
Words literalOf(const llvm::APInt& bits);

} // namespace cw::spirv
