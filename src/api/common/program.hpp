#pragma once

#include "api/common/source.hpp"
#include "runtime/kernel.hpp"

namespace cw::api {

/// How a Metal kernel takes `constant T&`. By value, it costs no buffer and a launch can fold it.
enum class References : std::uint8_t { ByValue, AsBuffers };

/// A source in any language, built for one device. Copies share what has been compiled, and any
/// thread may use them.
class Program {
public:
  /// Throws what frontend::compile and runtime::Program do.
  Program(frontend::Source source, runtime::Device& device);

  /// Without the instances of templates that are only asked for by name.
  [[nodiscard]] const ir::Program& code() const;
  [[nodiscard]] const std::string& log() const;

  /// An empty name means the only one. Throws ErrorKind::InvalidArgument if there is no such
  /// kernel, or a constant is unknown, mistyped or missing.
  [[nodiscard]] runtime::Kernel kernel(std::string_view name, const Constants& constants,
                                       References references = References::ByValue) const;

private:
  struct State;
  std::shared_ptr<State> state_;
};

} // namespace cw::api
