// Runs Clang in this process, for any of the dialects that it parses.
#pragma once

#include "frontend/clang/file_state.hpp"
#include "ir/kernel_info.hpp"

#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace clang {
class CodeGenerator;
class CompilerInstance;
} // namespace clang

namespace llvm {
class LLVMContext;
class Module;
} // namespace llvm

namespace cw::frontend {

struct ClangJob {
  std::string mainFile;
  /// Files that exist only in memory, the main one among them. They hide those on disk.
  std::map<std::string, std::string_view> files;
  std::vector<std::string> arguments; ///< For `clang -cc1`: the language and the user's options.
  /// Takes the place of Clang's loop over the declarations of the file.
  std::function<void(clang::CompilerInstance&)> parse;
  /// Sees the finished module while the syntax tree is still there.
  std::function<void(clang::CodeGenerator&)> inspect;
};

struct Parsed {
  std::unique_ptr<llvm::Module> module; ///< As Clang made it, with line tables.
  std::vector<ir::KernelInfo> kernels;  ///< What the source declares of each, in its order.
  std::set<std::string> builtIns;       ///< Functions that the language declared, not the user.
  std::string warnings;
  FileStates files;        ///< Every path that was looked up on disk.
  bool readsClock = false; ///< The source expands __DATE__ or one of its kind.
};

/// Throws ErrorKind::InvalidArgument for a wrong argument, and ErrorKind::InvalidSource with the
/// diagnostics. Must run on the compile thread.
Parsed runClang(const ClangJob& job, llvm::LLVMContext& context);

} // namespace cw::frontend
