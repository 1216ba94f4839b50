#pragma once

#include <cstddef>
#include <functional>

namespace cw::runtime {

/// Runs `body`, which must not throw, on a detached thread. The thread takes none of the signals
/// that are sent to the host process, and has the default floating-point modes. `name` has at most
/// 15 characters. Throws ErrorKind::OutOfMemory.
void startBackgroundThread(const char* name, std::function<void()> body,
                           std::size_t stackBytes = std::size_t{8} << 20);

} // namespace cw::runtime
