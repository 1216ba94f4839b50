// Keeps exit() from tearing a GPU's driver down under a background thread that is inside it.
#pragma once

#include <shared_mutex>

namespace cw::runtime {

/// exit() waits while this lives. Once exit() has begun, making one never returns.
class ExitHold {
public:
  ExitHold();
  ~ExitHold();
  ExitHold(const ExitHold&) = delete;
  ExitHold& operator=(const ExitHold&) = delete;

private:
  std::shared_lock<std::shared_mutex> lock_;
};

/// Must be called on the main thread, if the library was loaded on another. Elsewhere it does
/// nothing.
void watchForExit();

} // namespace cw::runtime
