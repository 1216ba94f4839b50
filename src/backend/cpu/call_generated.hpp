#pragma once

namespace cw::cpu {

/// Calls code that we compiled. UBSan would look for a signature in the bytes before it, which may
/// lie in another page.
template <class Function, class... Arguments>
[[clang::no_sanitize("function")]] auto callGenerated(Function* function, Arguments... arguments) {
  return function(arguments...);
}

} // namespace cw::cpu
