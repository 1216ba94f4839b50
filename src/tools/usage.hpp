#pragma once

#include "support/error.hpp"

#include <fmt/format.h>

namespace cw::tools {

/// The command line is at fault, and not a file or a device. The exit status is 2.
template <typename... Values>
[[noreturn]] void wrongUsage(fmt::format_string<Values...> message, Values&&... values) {
  throw Error(ErrorKind::InvalidArgument, fmt::format(message, std::forward<Values>(values)...));
}

} // namespace cw::tools
