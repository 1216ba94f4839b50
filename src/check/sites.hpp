// What the instrumentation knows of a kernel before it runs.
#pragma once

#include "check/report.hpp"
#include "ir/kernel_info.hpp"
#include "ir/program.hpp"
#include "ir/scopes.hpp"

namespace cw::check {

enum class Language : std::uint8_t { OpenCl, Cuda, Metal, Glsl };

/// An access, a barrier, a fence or a sub-group operation.
struct Site {
  static constexpr std::int32_t kUnknownRoot = -1;
  static constexpr std::int32_t kPrivateRoot = -2;
  static constexpr std::int32_t kChosenRoot = -3; ///< At run time, as when two buffers swap parts.

  Step place;
  bool reads = false;
  bool writes = false;
  bool isAtomic = false;
  bool isVolatile = false;
  bool releases = false;
  bool isBlock = false; ///< A copy or a fill, which may include padding.
  bool ignoresOldValue = false;
  bool mayHavePadding = false;
  bool isTested = false;  ///< A volatile read that is compared, as a flag would be.
  bool isFlag = false;    ///< One that also ends a loop, or has the same address in all work-items.
  bool endsLoop = false;  ///< What it reads has a part in leaving a loop.
  bool isAwaited = false; ///< And nothing but memory can end that loop.
  bool isInWait = false;  ///< It lies in such a loop.
  /// Of a read whose value is used only in part: a bit for each component that is, and their size.
  std::uint32_t usedComponents = 0;
  std::uint32_t componentBytes = 0;
  ir::Scope scope = ir::Scope::System;
  std::uint8_t spaces = 0; ///< Those that it orders.
  std::uint32_t alignment = 1;

  /// What the address is derived from: an index into CheckedCode::roots, if that is known.
  std::int32_t root = kUnknownRoot;
  std::uint64_t privateBytes = 0;
};

/// A pointer argument, an image argument or a variable.
struct Root {
  std::string name;
  ir::AddressSpace space = ir::AddressSpace::Global;
  std::int32_t argument = -1;
  std::uint64_t size = 0;   ///< Of a variable.
  std::uint64_t offset = 0; ///< Of one in the program's block of variables, which is `argument`.
  std::uint64_t elementSize = 1;
  std::vector<std::uint64_t> rowLengths; ///< Of an array of arrays, from the outermost.
  bool isImage = false;
};

struct CheckedCode {
  ir::Program program; ///< It holds this process's addresses, and calls the functions of hooks.hpp.
  std::string kernelName;
  Language language = Language::OpenCl;
  std::vector<Site> sites;
  std::vector<Root> roots;
};

CheckedCode instrument(const ir::Program& program, const ir::KernelInfo& kernel);

} // namespace cw::check
