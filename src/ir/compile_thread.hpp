#pragma once

#include <functional>

namespace cw::ir {

/// Runs `work` on a thread with a very large stack, and waits for it. Its exception, or a fatal
/// error inside LLVM, is thrown here as a cw::Error. All work with Clang or LLVM runs under this.
void runOnCompileThread(const std::function<void()>& work);

} // namespace cw::ir
