#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace cw {

/// Why something failed. Each API layer maps these to its own codes at one place.
enum class ErrorKind : std::uint8_t {
  InvalidArgument, ///< The caller asked for something that makes no sense.
  InvalidSource,   ///< A program does not compile or link; the message holds the diagnostics.
  InvalidBinary,   ///< Stored bytes are damaged, or from a later release.
  Unsupported,     ///< Valid, but not on this device or not in this release.
  OutOfMemory,
  DeviceFault, ///< A kernel trapped, or the driver failed.
  Io,
  Internal, ///< A bug in Crosswarp.
};

/// The one exception that the core throws. The message is written for the user.
class Error : public std::runtime_error {
public:
  Error(ErrorKind kind, const std::string& message);
  Error(const Error&) = default;
  Error& operator=(const Error&) = default;
  ~Error() override;

  [[nodiscard]] ErrorKind kind() const { return kind_; }

private:
  ErrorKind kind_;
};

/// Throws an error that says that the fault is Crosswarp's and not the user's.
[[noreturn]] void internalError(const std::string& what);

} // namespace cw
