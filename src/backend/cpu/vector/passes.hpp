// The vectoriser's passes. vectorise.cpp gives their order, and each one's file what it does.
#pragma once

#include "backend/cpu/vector/packing.hpp"
#include "backend/cpu/vector/vectorise.hpp"

#include <llvm/ADT/StringRef.h>

namespace llvm {
class AllocaInst;
class Module;
} // namespace llvm

namespace cw::cpu::vector {

class Shapes;

/// Thrown by a pass that meets what it cannot handle.
struct Declined {
  std::string reason;
};

/// `i64 (i32)`: sign-extends a byte offset that is known not to wrap between the lanes of a pack.
inline constexpr llvm::StringLiteral kOffsetFunction = "cw.cpu.offset";

/// The metadata of a variable that holds nothing across a barrier, so that packs may share it.
inline constexpr llvm::StringLiteral kScratchMetadata = "cw.scratch";

void copyValueArguments(llvm::Function& kernel);
void dropVolatileFromConstants(llvm::Function& kernel);
void expandBlockOperations(llvm::Function& kernel);
void joinComponents(llvm::Function& kernel);
void splitValues(llvm::Function& kernel);
void shareMajorities(llvm::Function& kernel);
void narrowAddresses(llvm::Function& kernel, bool smallBuffers);
/// A quick test for whether unrollRows, which needs normalised control flow, might do anything.
bool mayWalkRows(llvm::Function& kernel);
/// Returns whether it did.
bool unrollRows(llvm::Function& kernel, unsigned lanes);
/// Replaces the calls of kOffsetFunction that widening has left.
void expandOffsets(llvm::Module& module);

/// `pointer` is a narrowed address with `offset` as the operand of kOffsetFunction.
llvm::Value* narrowOffsetOf(llvm::Value* pointer, llvm::Value*& root);
llvm::Value* createNarrowAddress(llvm::IRBuilderBase& builder, llvm::Value* root,
                                 llvm::Value* offset, std::int64_t constant);

/// Declines a kernel in which one work-item may wait in a loop for another.
void refuseWaitingLoops(llvm::Function& kernel);

/// Whether the source has vectors that may be worth keeping.
bool hasWideVectors(const llvm::Function& kernel, const Packing& packing, const Machine& machine);
/// Whether one work-item at a time, with its own vectors, beats a pack. `shapes` compares packs.
bool prefersOwnVectors(const Shapes& shapes, const Packing& packing, const Machine& machine);
unsigned chooseLanes(const Shapes& shapes, const Packing& packing, const Machine& machine);

/// One on each line. Needs the kernel's line tables.
std::string listRemarks(const Shapes& shapes);

/// Makes each private variable big enough for a pack.
void spreadPrivateMemory(llvm::Function& kernel, unsigned lanes);
/// The distance between two neighbouring lanes' views of a variable.
std::int64_t laneDistanceOf(const llvm::AllocaInst& variable);

/// Returns whether it added any, which leaves `shapes` out of date.
bool prefetchStrides(llvm::Function& kernel, const Shapes& shapes, const Packing& packing,
                     const Machine& machine);

void widen(llvm::Function& kernel, const Shapes& shapes, const Packing& packing,
           const Machine& machine);

void keepRecordsWhole(ir::PassRunner& passes, llvm::Function& kernel, unsigned lanes,
                      const Machine& machine);

void sliceRecords(llvm::Function& kernel, unsigned lanes, const Machine& machine);

/// Makes the atomics on work-group memory plain loads and stores. Needs the kernel widened.
void unlockLocalAtomics(llvm::Function& kernel);

/// Returns the bytes of stack that each pack of a group needs.
std::uint64_t loopOverPacks(llvm::Function& kernel, const Packing& packing);

} // namespace cw::cpu::vector
