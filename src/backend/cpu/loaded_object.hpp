#pragma once

#include "backend/cpu/abi.hpp"
#include "support/bytes.hpp"

#include <functional>
#include <memory>
#include <string>

namespace llvm {
class SectionMemoryManager;
} // namespace llvm

namespace cw::cpu {

/// An ELF object, mapped into this process and bound to the few host functions that it may call.
class LoadedObject {
public:
  /// `find` may give more functions to call, and returns null for a name that it does not know.
  explicit LoadedObject(ByteView object, const char* entry = kEntrySymbol,
                        const std::function<void*(const std::string&)>& find = {});
  ~LoadedObject();
  LoadedObject(const LoadedObject&) = delete;
  LoadedObject& operator=(const LoadedObject&) = delete;

  [[nodiscard]] Entry entry() const { return reinterpret_cast<Entry>(entry_); }
  [[nodiscard]] void* address() const { return entry_; }

private:
  std::unique_ptr<llvm::SectionMemoryManager> memory_;
  bool isKnownToDebuggers_ = false;
  void* entry_ = nullptr;
};

} // namespace cw::cpu
