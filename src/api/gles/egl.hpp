// The one EGL display, which every platform gives.
#pragma once

#include "api/gles/context.hpp"

#define EGL_NO_X11
#define EGL_EGLEXT_PROTOTYPES
#include <glvnd/libeglabi.h>

#include <set>

namespace cw::gles::egl {

struct Display {
  std::recursive_mutex mutex;
  runtime::Device* device = nullptr; ///< Null unless it is initialised.
  std::map<EGLContext, std::shared_ptr<Context>> contexts;
  std::map<EGLSurface, std::shared_ptr<Texture>> surfaces;
  std::map<EGLSync, runtime::EventPtr> fences;
  std::set<const Context*> bound; ///< Those that are current to some thread.
};

Display& display();
const __EGLapiExports*& loader();
EGLint& lastError();

/// Our one configuration.
EGLConfig configuration();

/// Throws the error of EGL that is `code`, unless `holds`.
inline void expect(bool holds, EGLint code) {
  require(holds, code, "");
}

/// Throws unless `handle` is the display, and it is initialised.
Display& initialised(EGLDisplay handle);

template <class T>
std::map<T, T> attributesOf(const T* list) {
  std::map<T, T> all;
  for (; list && *list != EGL_NONE; list += 2)
    all[list[0]] = list[1];
  return all;
}

/// Records the exception that is being handled as this thread's error.
void recordFailure();

template <auto kFunction>
struct Entry;

template <class Result, class... Arguments, Result (*kFunction)(Arguments...)>
struct Entry<kFunction> {
  static Result call(Arguments... arguments) {
    const std::scoped_lock lock(display().mutex);
    lastError() = EGL_SUCCESS;
    try {
      return kFunction(arguments...);
    } catch (...) {
      recordFailure();
      return {};
    }
  }
};

} // namespace cw::gles::egl

#define CW_EGL(name, ...)                                                                          \
  {#name, reinterpret_cast<void*>(static_cast<decltype(&::name)>(Entry<__VA_ARGS__>::call))}
