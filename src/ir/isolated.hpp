// Runs a step of the compile chain in a helper process, so that a crash or a runaway in it is only
// an error to the host program.
#pragma once

#include "support/archive.hpp"

#include <string_view>
#include <tuple>

namespace cw::ir {

using IsolatedStep = Bytes (*)(ByteView);

Bytes runIsolated(IsolatedStep step, std::string_view subject, ByteView input);
Bytes runIsolatedOnce(IsolatedStep step, std::string_view subject, ByteView input);

/// Isolated<f>::run(subject, a, b) gives f(a, b), or throws its cw::Error. If the helper dies or
/// passes its cap, that is ErrorKind::InvalidSource, and the message begins with `subject`.
///
/// `f` is any function of the core whose arguments and result support/archive.hpp can carry. It
/// runs on the compile thread, and shares with the host only the settings and the working folder.
template <auto Function>
class Isolated;

template <class Result, class... Parameters, Result (*Function)(const Parameters&...)>
class Isolated<Function> {
public:
  static Result run(std::string_view subject, const Parameters&... arguments) {
    return unpack<Result>(runIsolated(step, subject, pack(arguments...)));
  }

  /// The same through the disk cache, for a function that reads no file.
  static Result runOnce(std::string_view subject, const Parameters&... arguments) {
    return unpack<Result>(runIsolatedOnce(step, subject, pack(arguments...)));
  }

private:
  static Bytes step(ByteView input) {
    return pack(std::apply(Function, unpack<std::tuple<Parameters...>>(input)));
  }
};

} // namespace cw::ir
