#pragma once

#include "api/common/source.hpp"
#include "runtime/kernel.hpp"

namespace cw::api {

/// A source in any language, built for one device. Copies share what has been compiled, and any
/// thread may use them.
class Program {
public:
  /// Throws what frontend::compile and runtime::Program do.
  Program(frontend::Source source, runtime::Device& device);

  /// Without the instances of templates that are only asked for by name.
  [[nodiscard]] const ir::Program& code() const;
  [[nodiscard]] const std::string& log() const;

  /// Chooses it, and throws, as executableFor() does.
  [[nodiscard]] runtime::Kernel kernel(std::string_view name, const Constants& constants,
                                       References references = References::ByValue) const;

private:
  struct State;
  std::shared_ptr<State> state_;
};

} // namespace cw::api
