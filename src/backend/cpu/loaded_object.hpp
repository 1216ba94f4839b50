#pragma once

#include "backend/cpu/abi.hpp"
#include "support/bytes.hpp"

#include <memory>

namespace llvm {
class SectionMemoryManager;
} // namespace llvm

namespace cw::cpu {

/// An ELF object, mapped into this process and bound to the few host functions that it may call.
class LoadedObject {
public:
  explicit LoadedObject(ByteView object);
  ~LoadedObject();
  LoadedObject(const LoadedObject&) = delete;
  LoadedObject& operator=(const LoadedObject&) = delete;

  [[nodiscard]] Entry entry() const { return entry_; }

private:
  std::unique_ptr<llvm::SectionMemoryManager> memory_;
  Entry entry_ = nullptr;
  bool isKnownToDebuggers_ = false;
};

} // namespace cw::cpu
