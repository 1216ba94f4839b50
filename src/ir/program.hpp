// Verified, unspecialised kernel IR: what a front end gives and a back end takes.
#pragma once

#include "ir/kernel_info.hpp"
#include "support/bytes.hpp"

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace cw::ir {

enum class ProgramKind : std::uint8_t {
  Object,     ///< One source file; it may call functions that it does not define.
  Library,    ///< Linked objects; the same holds.
  Executable, ///< Complete. Only this kind can be launched.
};

/// Immutable once made, and shared between threads.
struct Program {
  ProgramKind kind = ProgramKind::Executable;
  std::vector<KernelInfo> kernels; ///< In source order.
  Bytes bitcode;
  std::string digest; ///< Of the bitcode, in hexadecimal: the program's name in the disk cache.

  [[nodiscard]] const KernelInfo* findKernel(std::string_view name) const;
};

/// The versioned format of program binaries.
Bytes serialise(const Program& program);

/// Throws ErrorKind::InvalidBinary for bytes that are damaged or from a later release.
Program deserialise(ByteView bytes);

/// Reads kernel IR from its text form, verifies it and derives each KernelInfo from the code.
Program parseProgram(std::string_view text, std::string_view fileName);

/// The text form, of one kernel and what it uses, or of everything if `kernel` is empty.
std::string printProgram(const Program& program, std::string_view kernel = {});

} // namespace cw::ir
