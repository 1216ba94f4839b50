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

struct Variable {
  std::string name; ///< As in the IR, so mangled in C++.
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
};

/// The program-scope variables that a kernel or the host may write. Each device has one copy.
struct VariableBlock {
  std::vector<Variable> variables;
  std::uint64_t size = 0;
  Bytes contents; ///< Its first bytes at the start. The rest are zero.
  /// Where `contents` has a 64-bit offset, to which the block's address must be added.
  std::vector<std::uint64_t> pointers;
};

/// Immutable once made, and shared between threads.
struct Program {
  ProgramKind kind = ProgramKind::Executable;
  std::vector<KernelInfo> kernels; ///< In source order.
  Bytes bitcode;
  std::string digest; ///< Of the bitcode, in hexadecimal: the program's name in the disk cache.
  VariableBlock variables; ///< Of an Executable.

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
