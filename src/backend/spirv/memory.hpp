// How C's memory maps to Vulkan's. A pointer is a 64-bit integer: a device address, or a tag above
// a 32-bit offset into work-group or private memory.
#pragma once

#include "backend/spirv/passes.hpp"
#include "ir/operations.hpp"

#include <deque>

namespace cw::spirv {

/// Global memory, work-group memory, or one array of private memory.
class Region {
public:
  /// With a `unit`, the region is an array of integers of that many bytes. Otherwise it may be
  /// accessed at any width.
  Region(spv::StorageClass storage, unsigned unit) : storage_(storage), unit_(unit) {}

  [[nodiscard]] spv::StorageClass storage() const { return storage_; }
  [[nodiscard]] unsigned unit() const { return unit_; }
  [[nodiscard]] bool isGlobal() const { return storage_ == spv::StorageClassPhysicalStorageBuffer; }
  [[nodiscard]] bool isPrivate() const { return storage_ == spv::StorageClassFunction; }
  [[nodiscard]] std::uint64_t bytes() const { return bytes_; }

  /// Adds room at the end, and returns its offset.
  std::uint64_t reserve(std::uint64_t bytes, llvm::Align alignment);

  /// The `element` that starts `offset` bytes after `pointer`, which is a multiple of its size.
  Place locate(Builder& builder, llvm::Value* pointer, unsigned offset, llvm::Type* element);

  /// The `container` that holds the byte at `offset` after `pointer`, and that byte's first bit.
  std::pair<Place, llvm::Value*> locateWithin(Builder& builder, llvm::Value* pointer,
                                              unsigned offset, llvm::Type* container);

private:
  llvm::GlobalVariable* view(Builder& builder, llvm::Type* element);

  spv::StorageClass storage_;
  unsigned unit_;
  std::uint64_t bytes_ = 0;
  llvm::SmallDenseMap<llvm::Type*, llvm::GlobalVariable*> views_;
};

/// A load, store or atomic that is known to stay in one region.
struct Access {
  llvm::Instruction* instruction;
  Region* region;
  bool readOnly = false; ///< Nothing writes there during the launch.
};

struct MemoryPlan {
  std::deque<Region> regions;
  std::vector<Access> accesses;
};

/// Gives every variable and argument its address, and every access its region.
MemoryPlan planMemory(Job& job);

/// Puts the module's constant variables into `job.shader.constants`, and makes their uses
/// addresses.
void placeConstants(Job& job);

/// Null if `instruction` is no load, store or atomic.
llvm::Value* accessedPointer(llvm::Instruction& instruction);

/// The type that such an instruction reads or writes.
llvm::Type* accessedType(llvm::Instruction& instruction);

void lowerAtomic(const Access& access, const Target& target);

spv::Scope scopeOf(ir::Scope scope);
ir::Scope scopeOf(const llvm::Instruction& atomic);

/// The memory semantics operand for an order, on the spaces of ir::kLocalSpaceBit and so on.
unsigned semanticsOf(llvm::AtomicOrdering order, unsigned spaces = ~0U);

} // namespace cw::spirv
