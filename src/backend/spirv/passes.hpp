// The passes of the SPIR-V back end, in the order in which compiler.cpp runs them.
#pragma once

#include "backend/spirv/control_flow.hpp"
#include "backend/spirv/instructions.hpp"
#include "backend/spirv/target.hpp"
#include "ir/launch.hpp"

namespace cw::spirv {

class ModuleWriter;

/// One variant on its way to SPIR-V. The passes fill in `shader`.
struct Job {
  llvm::Function& kernel;
  const ir::KernelInfo& info;
  const ir::LaunchFacts& facts;
  const Target& target;
  Shader shader;
};

void useHardwareMaths(llvm::Module& module, const Target& target);
void relaxLibraryDivisions(llvm::Module& module);
void correctInexactDivisions(llvm::Function& kernel, const Target& target);
void copyStructArguments(Job& job);
void lowerReports(llvm::Function& kernel);
void maskRaggedGroups(Job& job);

/// Whether some work-items may return while others of their group go on to a barrier.
bool mayReturnBeforeBarrier(llvm::Function& kernel);
/// Needs the form of ir::normaliseControlFlow.
void scheduleInRounds(Job& job);

void expandBlockOperations(llvm::Function& kernel);
void lowerSynchronisation(Job& job);
void lowerGridQueries(Job& job);
void lowerMemory(Job& job);
void detectLoopLimit(llvm::Function& kernel);
void avoidDriverFaults(llvm::Function& kernel, const Target& target);
void bindParameters(Job& job);

void flatten(llvm::Function& kernel);
void expandWideDivisions(llvm::Function& kernel, const Target& target);
void lowerSmallFloats(llvm::Function& kernel, const Target& target);
void correctDivisions(llvm::Function& kernel, const Target& target);
void lowerFloatOperations(llvm::Function& kernel, const Target& target);
void lowerIntegerOperations(llvm::Function& kernel);
void erasePointers(llvm::Function& kernel);
void promoteIntegers(llvm::Function& kernel);
void splitIntegers(llvm::Function& kernel);

/// Adds the kernel to `writer` as an entry point.
void emit(const Job& job, const Constructs& constructs, ModuleWriter& writer);

/// The value at `offset` in the argument block.
llvm::Value* readArgument(Builder& builder, llvm::Type* type, unsigned offset);

/// llvm.is.fpclass, on the bits of a number.
llvm::Value* createClassTest(Builder& builder, llvm::Value* bits, const llvm::fltSemantics& format,
                             unsigned classes);

} // namespace cw::spirv
