// The watcher lies between libglvnd and a driver, ours or the system's, and finds the calls that
// lack a glMemoryBarrier. It learns what is bound by asking the driver, so it serves both alike.
#pragma once

#include "api/gles/egl.hpp"

namespace cw::gles::watch {

/// Lets the first driver of settings().systemGl that loads fill `imports`, in our place.
bool loadSystemDriver(std::uint32_t version, const __EGLapiExports* exports,
                      __EGLvendorInfo* vendor, __EGLapiImports* imports);

void interpose(__EGLapiImports& imports);

} // namespace cw::gles::watch
