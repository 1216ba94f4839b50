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

  Step place;
  bool reads = false;
  bool writes = false;
  bool isAtomic = false;
  bool isVolatile = false;
  bool releases = false;
  bool isBlock = false; ///< A copy or a fill, which may include padding.
  bool ignoresOldValue = false;
  bool mayHavePadding = false;
  ir::Scope scope = ir::Scope::System;
  std::uint8_t spaces = 0; ///< Those that it orders.
  std::uint32_t alignment = 1;

  /// What the address is derived from: an index into CheckedCode::roots, if that is known.
  std::int32_t root = kUnknownRoot;
  std::uint64_t privateBytes = 0;
};

/// A pointer argument or a variable.
struct Root {
  std::string name;
  ir::AddressSpace space = ir::AddressSpace::Global;
  std::int32_t argument = -1;
  std::uint64_t size = 0; ///< Of a variable.
  std::uint64_t elementSize = 1;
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
