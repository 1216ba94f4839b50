#pragma once

namespace cw::tools {

// Exit statuses.
inline constexpr int kSuccess = 0;
inline constexpr int kFailure = 1;
inline constexpr int kWrongUsage = 2;
inline constexpr int kFoundFaults = 3;

/// Parses main's arguments, runs the command that they name and returns the exit status. Throws
/// cw::Error.
int runCommandLine(int count, char** words);

} // namespace cw::tools
