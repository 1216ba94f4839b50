// The one place that calls glslang.
#pragma once

#include "frontend/glsl/glsl.hpp"

#include <functional>

namespace cw::frontend::glsl {

enum class Rules : std::uint8_t { Vulkan, OpenGl, OpenGlSpirv };

struct Job {
  Stage stage = Stage::Compute;
  Rules rules = Rules::OpenGl;
  std::span<const Unit> units;
  bool links = true;
  int defaultVersion = 100;
  std::string preamble;
  /// Gives the file that `#include` names in the file `from`.
  std::function<std::optional<Unit>(const std::string& name, const std::string& from)> include;
};

/// The log has lines of the form "name:line: error: message".
Result runGlslang(const Job& job);

} // namespace cw::frontend::glsl
