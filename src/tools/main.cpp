#include "runtime/launch_shape.hpp"
#include "support/error.hpp"
#include "tools/command_line.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <cstdio>
#include <cstring>

namespace cw::tools {
namespace {

int report(std::string_view message, int status, std::string_view prefix = "crosswarp: ") {
  const std::string text =
      fmt::format("{}{}{}", prefix, message, message.ends_with('\n') ? "" : "\n");
  std::fputs(text.c_str(), stderr);
  return status;
}

int runAndReport(int count, char** words) {
  try {
    const int status = runCommandLine(count, words);
    if (std::fflush(stdout) != 0 || std::ferror(stdout))
      return report(fmt::format("cannot write to standard output: {}", std::strerror(errno)),
                    kFailure);
    return status;
  } catch (const runtime::LaunchError& error) {
    return report(error.what(), kFailure); // Another device might have run it.
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::InvalidSource)
      return report(error.what(), kFailure, ""); // Editors look for file:line at a line's start.
    return report(error.what(),
                  error.kind() == ErrorKind::InvalidArgument ? kWrongUsage : kFailure);
  } catch (const std::bad_alloc&) {
    return report("out of memory", kFailure);
  } catch (const std::exception& error) {
    return report(error.what(), kFailure);
  }
}

} // namespace
} // namespace cw::tools

int main(int count, char** words) {
  return cw::tools::runAndReport(count, words);
}
