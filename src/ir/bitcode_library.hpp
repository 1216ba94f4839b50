#pragma once

#include <llvm/ADT/StringRef.h>

namespace llvm {
class Module;
} // namespace llvm

namespace cw::ir {

/// Device code that cw_device_library() embedded in the core. It is stored as small indexed pieces,
/// so opening it costs nothing and linking costs in proportion to what is used. Its functions name
/// no processor and suit any target with the kernel IR's layout.
class BitcodeLibrary {
public:
  /// `bytes` is the array that cw_device_library() defines.
  explicit constexpr BitcodeLibrary(const unsigned char* bytes) : bytes_(bytes) {}

  [[nodiscard]] bool defines(llvm::StringRef name) const;

  /// Gives an internal definition to everything that `module` only declares and the library
  /// defines, and to all that those use. Pointers to the former declarations become invalid.
  void linkInto(llvm::Module& module) const;

private:
  /// The bitcode that defines `name`. Empty if there is none.
  [[nodiscard]] llvm::StringRef pieceDefining(llvm::StringRef name) const;

  const unsigned char* bytes_;
};

} // namespace cw::ir
