// Source text to kernel IR, in any dialect. Results are kept in the disk cache; a hit runs no
// Clang.
#pragma once

#include "ir/program.hpp"

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace cw::frontend {

enum class Dialect : std::uint8_t {
  OpenCl,
  KernelIr, ///< The text form, in .ll files.
  Cuda,
  Glsl,
  Spirv, ///< `text` holds the binary module.
  Metal,
};

/// The dialect that a file's extension names. Throws, naming those that are known, if it names
/// none.
Dialect dialectOf(const std::filesystem::path& file);

struct Source {
  Dialect dialect = Dialect::OpenCl;
  std::string text;
  /// Shown in diagnostics. If it is a path, `#include "..."` looks in its folder first.
  std::string name = "<source>";
  std::vector<std::string> options;           ///< In the dialect's own syntax, one word each.
  std::map<std::string, std::string> headers; ///< Files for #include that exist only in memory.
};

struct Compiled {
  std::shared_ptr<const ir::Program> program;
  std::string log; ///< Warnings.
};

/// Splits a string of options into words, honouring quotes.
std::vector<std::string> splitOptions(std::string_view options);

/// Gives an Executable or an Object, or for Metal a Library. Throws ErrorKind::InvalidArgument for
/// a wrong option, and ErrorKind::InvalidSource with the diagnostics.
Compiled compile(const Source& source, ir::ProgramKind kind = ir::ProgramKind::Executable);

/// Links objects and libraries into an Executable or a Library. Throws ErrorKind::InvalidSource.
std::shared_ptr<const ir::Program> link(std::span<const std::shared_ptr<const ir::Program>> inputs,
                                        ir::ProgramKind kind);

} // namespace cw::frontend
