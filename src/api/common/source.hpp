// What differs between the languages on the way from a source to one kernel. The command line, the
// C++ API and Python all go through here.
#pragma once

#include "frontend/frontend.hpp"

#include <functional>

namespace cw::api {

/// Function or specialisation constants, by name or number. A value is `3`, `true` or `1,2,3,4`.
using Constants = std::map<std::string, std::string>;

/// How a Metal kernel takes `constant T&`. By value, it costs no buffer and a launch can fold it.
enum class References : std::uint8_t { ByValue, AsBuffers };

/// The file's extension gives its dialect. It may also be a .metallib.
frontend::Source readSource(const std::filesystem::path& file);

/// Whether compileSource() gives something else with these two than without.
bool needsOwnCompilation(const frontend::Source& source, std::string_view kernel,
                         const Constants& constants);

/// Compiles all of `source`, with `kernel` if that is a template's instance, and with a shader's
/// constants. Metal gives a Library, for specialiseMetal(), and the others an Executable.
frontend::Compiled compileSource(frontend::Source source, std::string_view kernel = {},
                                 const Constants& constants = {});

/// Any kernel's will do: a host sets the same constants for a whole family of kernels.
const ir::ConstantInfo* findConstant(const ir::Program& code, const std::string& name);

/// An Executable of one kernel of a Metal library. It ignores constants that no kernel uses, and
/// lists those that it lacks. `hasBytes` says which read-only arguments may be passed by value.
std::shared_ptr<const ir::Program>
specialiseMetal(const ir::Program& library, const ir::KernelInfo& kernel,
                const Constants& constants,
                const std::function<bool(const ir::ArgumentInfo&)>& hasBytes);

/// An Executable that has the kernel `name`, and that kernel's full name. `whole` is what
/// compileSource(source) gave, and is returned if it will do. An empty name means the only kernel.
/// Throws ErrorKind::InvalidArgument if there is no such kernel, or a constant is unknown, mistyped
/// or missing.
std::pair<std::shared_ptr<const ir::Program>, std::string>
executableFor(const frontend::Source& source, std::shared_ptr<const ir::Program> whole,
              std::string_view name, const Constants& constants, References references);

/// One element in constant memory, or behind a reference, may be given as if it were passed by
/// value.
bool takesNumbers(const ir::ArgumentInfo& argument);

} // namespace cw::api
