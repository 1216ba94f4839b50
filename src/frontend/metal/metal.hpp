// Metal in two steps. frontend::compile parses a file once into a ProgramKind::Library, which may
// hold thousands of kernels. Each is then made a program of its own, with its function constants.
#pragma once

#include "ir/program.hpp"

#include <map>
#include <memory>
#include <set>
#include <span>

namespace cw::frontend::metal {

struct Specialisation {
  /// By index. A value has the bytes of the constant's type, without padding.
  std::map<std::uint32_t, Bytes> constants;
  /// The names of arguments that the host has as bytes. Those that are only read at fixed places
  /// become ArgumentKind::Value, which costs no buffer, and which a launch can fold.
  std::set<std::string> values;
};

/// An Executable of one kernel. Its KernelInfo lists only the constants that it reads and that were
/// given no value, which are zero, and lacks the arguments that constants have turned off.
std::shared_ptr<const ir::Program> specialise(const ir::Program& library,
                                              const ir::KernelInfo& kernel,
                                              const Specialisation& specialisation);

/// An Executable of all the kernels, with no constant defined.
std::shared_ptr<const ir::Program> specialiseAll(const ir::Program& library);

/// The numbers of `name(...)` in a kernel's attributes: `max_total_threads_per_threadgroup`, or
/// `ids_N`, which has the id and the offset of each member of the argument buffer at index N.
std::vector<std::uint64_t> numbersOfAttribute(const ir::KernelInfo& kernel, std::string_view name);

} // namespace cw::frontend::metal
