// How a hook is put before or after a function of the driver.
#pragma once

#include "api/gles/watch/watcher.hpp"

#include <functional>
#include <span>

namespace cw::gles::watch {

/// Runs `hook` for the current context, if that can be watched, and then finishes the command.
void watch(const Call& call, const std::function<void(Watcher&)>& hook);

template <Literal kName, class Function, auto kHook, bool kIsAfter>
struct Hooked;

template <Literal kName, class Result, class... Arguments, auto kHook, bool kIsAfter>
struct Hooked<kName, Result(Arguments...), kHook, kIsAfter> {
  static Result call(Arguments... arguments) {
    // libglvnd's stubs jump here, so this is the program's own call.
    const Call made{kName.text.data(), __builtin_return_address(0)};
    const auto hook = [&](Watcher& watcher) { kHook(watcher, arguments...); };
    const auto driver = inDriver<kName, Result(Arguments...)>();
    if constexpr (kIsAfter) {
      driver(arguments...);
      watch(made, hook);
    } else {
      watch(made, hook);
      return driver(arguments...);
    }
  }
};

struct Hook {
  const char* name;
  void* function;
};

std::span<const Hook> commandHooks();
std::span<const Hook> programHooks();

} // namespace cw::gles::watch

#define CW_HOOK(text, name, isAfter, ...)                                                          \
  Hook {                                                                                           \
    text, reinterpret_cast<void*>(Hooked<text, decltype(::name), __VA_ARGS__, isAfter>::call)      \
  }
#define CW_BEFORE(name, ...) CW_HOOK(#name, name, false, __VA_ARGS__)
#define CW_AFTER(name, ...) CW_HOOK(#name, name, true, __VA_ARGS__)
/// With OpenGL ES's extensions for it.
#define CW_BEFORE_ALL(name, ...)                                                                   \
  CW_BEFORE(name, __VA_ARGS__), CW_HOOK(#name "EXT", name, false, __VA_ARGS__),                    \
      CW_HOOK(#name "OES", name, false, __VA_ARGS__)
