#include "api/cpp/state.hpp"

#include <fmt/format.h>

#include <cmath>

namespace crosswarp {
namespace {

using detail::Access;

Program build(const Device& device, cw::frontend::Source source, std::string_view options) {
  source.options = cw::frontend::splitOptions(options);
  return Access::make<Program>(
      detail::ProgramState{{std::move(source), Access::state(device).core}});
}

} // namespace

Program::Program(const Device& device, std::string_view source, std::string_view options)
    : Program(detail::translating(
          [&] { return build(device, {.text = std::string(source)}, options); })) {}

Program Program::fromFile(const Device& device, const std::filesystem::path& file,
                          std::string_view options) {
  return detail::translating([&] { return build(device, cw::api::readSource(file), options); });
}

Kernel Program::kernel(std::string_view name,
                       const std::map<std::string, double>& constants) const {
  cw::api::Constants texts;
  for (const auto& [constant, value] : constants)
    texts[constant] =
        value == std::trunc(value) ? fmt::format("{:.0f}", value) : fmt::format("{}", value);
  const cw::api::Program& program = Access::state(*this).core;
  return detail::translating([&] {
    return Access::make<Kernel>(detail::KernelState{program.kernel(name, texts), program, texts});
  });
}

std::string Program::log() const {
  return Access::state(*this).core.log();
}

std::string Kernel::name() const {
  return Access::state(*this).core.info().name;
}

} // namespace crosswarp
