#include "api/cpp/state.hpp"
#include "frontend/frontend.hpp"
#include "support/files.hpp"

namespace crosswarp {
namespace {

using detail::Access;

Program build(const Device& device, cw::frontend::Source source, std::string_view options) {
  source.options = cw::frontend::splitOptions(options);
  auto [code, log] = cw::frontend::compile(source);
  return Access::make<Program>(
      detail::ProgramState{{std::move(code), Access::state(device).core}, std::move(log)});
}

} // namespace

Program::Program(const Device& device, std::string_view source, std::string_view options)
    : Program(detail::translating(
          [&] { return build(device, {.text = std::string(source)}, options); })) {}

Program Program::fromFile(const Device& device, const std::filesystem::path& file,
                          std::string_view options) {
  return detail::translating([&] {
    return build(device,
                 {.dialect = cw::frontend::dialectOf(file),
                  .text = std::string(cw::asText(cw::readFile(file))),
                  .name = file},
                 options);
  });
}

Kernel Program::kernel(std::string_view name) const {
  return detail::translating(
      [&] { return Access::make<Kernel>(detail::KernelState{{Access::state(*this).core, name}}); });
}

std::string Program::log() const {
  return Access::state(*this).log;
}

std::string Kernel::name() const {
  return Access::state(*this).core.info().name;
}

} // namespace crosswarp
