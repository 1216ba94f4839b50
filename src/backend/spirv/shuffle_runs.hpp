#pragma once

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>

namespace llvm {
class Function;
class Instruction;
class Value;
} // namespace llvm

namespace cw::spirv {

inline constexpr unsigned kMostRunValues = 4;

/// The shuffles that follow one in its block and move only values that exist before it. They can
/// all be served by one exchange of those values.
struct ShuffleRun {
  llvm::SetVector<llvm::Value*> values;
  llvm::SmallVector<llvm::Instruction*> followers;
};

/// The long runs, by their first shuffle. A product of matrices is one.
llvm::MapVector<llvm::Instruction*, ShuffleRun> findShuffleRuns(llvm::Function& kernel);

} // namespace cw::spirv
