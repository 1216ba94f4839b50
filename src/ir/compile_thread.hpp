#pragma once

#include "support/error.hpp"

#include <cstddef>
#include <functional>

namespace cw::ir {

/// Address space only: pages are committed as they are touched.
inline constexpr std::size_t kCompileStackBytes = std::size_t{1} << 30;

/// Runs `work` on a thread with a very large stack, and waits for it. Its exception, or a fatal
/// error inside LLVM, is thrown here as a cw::Error. All work with Clang or LLVM runs under this.
void runOnCompileThread(const std::function<void()>& work);

bool isOnCompileThread();

/// Ends the compile thread's work with `error`, from inside Clang or LLVM, which no exception may
/// cross. What the work had allocated is leaked.
[[noreturn]] void abandonCompilation(const Error& error);

} // namespace cw::ir
