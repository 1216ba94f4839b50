#include "api/gles/watch/watch.hpp"

#include "api/gles/watch/hooks.hpp"
#include "support/settings.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <sstream>

namespace cw::gles::watch {
namespace {

struct State {
  std::recursive_mutex mutex; ///< A program's debug callback may make calls of its own.
  void* (*findInDriver)(const char*) = nullptr;
  std::map<EGLContext, Watcher> watchers;
};

State& state() {
  static State& instance = *new State; // Calls may follow the destructors of statics.
  return instance;
}

/// A handle may be that of a context that is gone, whose watcher is then replaced.
EGLContext createContext(EGLDisplay display, EGLConfig config, EGLContext shareWith,
                         const EGLint* list) {
  EGLContext made = CW_DRIVER(eglCreateContext)(display, config, shareWith, list);
  const std::scoped_lock lock(state().mutex);
  const auto other = state().watchers.find(shareWith);
  if (made)
    state().watchers.insert_or_assign(
        made,
        Watcher(other == state().watchers.end() ? std::make_shared<Group>() : other->second.group));
  return made;
}

void* findHooked(const char* name) {
  void* own = findInDriver(name);
  if (std::string_view(name) == "eglCreateContext")
    return reinterpret_cast<void*>(createContext);
  for (const std::span<const Hook> hooks : {commandHooks(), programHooks()})
    for (const Hook& hook : hooks)
      if (own && std::string_view(hook.name) == name)
        return hook.function;
  return own;
}

} // namespace

void* findInDriver(const char* name) {
  return state().findInDriver(name);
}

void watch(const Call& call, const std::function<void(Watcher&)>& hook) {
  const std::scoped_lock lock(state().mutex);
  const auto found = state().watchers.find(egl::loader()->getCurrentContext());
  if (found == state().watchers.end() || !found->second.isCapable())
    return;
  try {
    found->second.call = call;
    hook(found->second);
    found->second.finish();
  } catch (const std::exception& error) {
    std::fputs(
        fmt::format("crosswarp: {} was not checked: {}\n", call.function, error.what()).c_str(),
        stderr);
  }
}

bool loadSystemDriver(std::uint32_t version, const __EGLapiExports* exports,
                      __EGLvendorInfo* vendor, __EGLapiImports* imports) {
  std::istringstream libraries(settings().systemGl);
  for (std::string name; std::getline(libraries, name, ':');) {
    void* library = ::dlopen(name.c_str(), RTLD_LAZY);
    const auto start = reinterpret_cast<__PFNEGLMAINPROC>(
        library ? ::dlsym(library, __EGL_MAIN_PROTO_NAME) : nullptr);
    if (start && start != __egl_Main && start(version, exports, vendor, imports) != EGL_FALSE)
      return true;
  }
  std::fputs(
      fmt::format("crosswarp: cannot load the system's EGL driver, {}\n", settings().systemGl)
          .c_str(),
      stderr);
  return false;
}

void interpose(__EGLapiImports& imports) {
  state().findInDriver = std::exchange(imports.getProcAddress, findHooked);
  imports.isPatchSupported =
      nullptr; // A driver that rewrote libglvnd's stubs would bypass the hooks.
  imports.initiatePatch = nullptr;
  std::ignore = std::atexit([] {
    const std::scoped_lock lock(state().mutex);
    reportNeedlessBarriers();
  });
}

} // namespace cw::gles::watch
