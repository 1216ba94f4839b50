// Messages and names.
#pragma once

#include <crosswarp-halide/halide/vocabulary.h>

#include <concepts>
#include <string>
#include <string_view>
#include <vector>

namespace cw::pipeline {

using Halide::Type;
using Halide::Internal::Location;

inline std::string_view textOf(std::string_view text) {
  return text;
}
std::string textOf(std::integral auto number) {
  return std::to_string(number);
}
std::string textOf(Type type);
/// "file:line: ", or nothing if the place is unknown.
std::string textOf(Location location);

template <class... Parts>
std::string cat(const Parts&... parts) {
  std::string text;
  ((text += textOf(parts)), ...);
  return text;
}

std::string join(const std::vector<std::string>& parts, std::string_view separator = ", ");

/// Throws Halide::CompileError: the user's program is wrong.
[[noreturn]] void refuseWith(const std::string& message);

template <class... Parts>
[[noreturn]] void refuse(const Parts&... parts) {
  refuseWith(cat(parts...));
}

/// Says that a directive does less than was asked. The result is right all the same.
void warn(Location location, const std::string& message);

/// `wanted` the first time, and then `wanted$1` and so on.
std::string uniqueName(const std::string& wanted);

/// "f#0", "f#1": for what the user did not name.
std::string anonymousName(const std::string& prefix);

} // namespace cw::pipeline
