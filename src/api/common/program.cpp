#include "api/common/program.hpp"

#include <mutex>

namespace cw::api {

struct Program::State {
  frontend::Source source;
  runtime::Device& device;
  frontend::Compiled compiled;
  /// The kernels that come from it share its program-scope variables. Metal has none.
  std::optional<runtime::Program> whole;

  std::mutex mutex;
  std::map<std::tuple<std::string, Constants, References>, runtime::Kernel> kernels;

  runtime::Kernel make(std::string_view name, const Constants& constants, References references) {
    const auto [code, kernel] =
        executableFor(source, compiled.program, name, constants, references);
    return {code == compiled.program ? *whole : runtime::Program(code, device), kernel};
  }
};

Program::Program(frontend::Source source, runtime::Device& device)
    : state_(new State{std::move(source), device}) {
  state_->compiled = compileSource(state_->source);
  if (code().kind != ir::ProgramKind::Library)
    state_->whole.emplace(state_->compiled.program, device);
}

const ir::Program& Program::code() const {
  return *state_->compiled.program;
}

const std::string& Program::log() const {
  return state_->compiled.log;
}

runtime::Kernel Program::kernel(std::string_view name, const Constants& constants,
                                References references) const {
  const std::tuple key(std::string(name), constants, references);
  std::unique_lock lock(state_->mutex);
  if (const auto known = state_->kernels.find(key); known != state_->kernels.end())
    return known->second;
  lock.unlock();
  runtime::Kernel made = state_->make(name, constants, references);
  lock.lock();
  return state_->kernels.try_emplace(key, std::move(made)).first->second;
}

} // namespace cw::api
