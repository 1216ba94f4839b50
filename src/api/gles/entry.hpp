// How a function that takes a Context and throws becomes an entry point of OpenGL. Each file ends
// with a table of its own:
//
//   const Entries kEntries{CW_GL(glBufferData, via<boundBuffer, bufferData>), ...};
#pragma once

#include "api/gles/context.hpp"

namespace cw::gles {

/// Records the exception that is being handled as the error of `function`.
void recordFailure(Context& context, const char* function);

template <Literal kName, auto kFunction>
struct Entry;

template <Literal kName, class Result, class... Arguments,
          Result (*kFunction)(Context&, Arguments...)>
struct Entry<kName, kFunction> {
  static Result call(Arguments... arguments) {
    if (Context* context = currentContext()) {
      const std::scoped_lock lock(context->shared->mutex);
      try {
        return kFunction(*context, arguments...);
      } catch (...) {
        recordFailure(*context, kName.text.data());
      }
    }
    if constexpr (std::is_same_v<Result, GLint>)
      return -1;
    else
      return Result();
  }
};

template <auto kFind, auto kFunction>
struct Via;

template <auto kFind, class Result, class Target, class... Arguments,
          Result (*kFunction)(Context&, Target&, Arguments...)>
struct Via<kFind, kFunction> {
  static Result call(Context& context, GLuint key, Arguments... arguments) {
    return kFunction(context, kFind(context, key), arguments...);
  }
};

/// `kFunction` for the object that `kFind` gives for a target or a name.
template <auto kFind, auto kFunction>
inline constexpr auto via = Via<kFind, kFunction>::call; // NOLINT(readability-identifier-naming)

/// The table `kNames`, of the context or of its share group.
template <auto kNames>
auto& namesIn(Context& c) {
  if constexpr (requires { c.*kNames; })
    return c.*kNames;
  else
    return *c.shared.*kNames;
}

template <auto kNames>
void generate(Context& c, GLsizei count, GLuint* names) {
  namesIn<kNames>(c).generate(count, names);
}

template <auto kNames>
void create(Context& c, GLsizei count, GLuint* names) {
  namesIn<kNames>(c).create(count, names);
}

template <auto kNames>
GLboolean exists(Context& c, GLuint name) {
  return namesIn<kNames>(c).find(name) != nullptr;
}

template <auto kNames>
auto& named(Context& c, GLuint name) {
  return namesIn<kNames>(c).at(name);
}

struct Entries {
  Entries(std::initializer_list<std::pair<const char*, void*>> entries);
};

/// Every name that begins with "gl" has one. That of a call that we lack says so, and sets an
/// error.
void* findEntry(const char* name);

} // namespace cw::gles

#define CW_GL(name, ...)                                                                           \
  {#name, reinterpret_cast<void*>(static_cast<decltype(&::name)>(Entry<#name, __VA_ARGS__>::call))}
