// What the C++ API's handles refer to, and its one boundary for errors.
#pragma once

#include "api/common/program.hpp"
#include "runtime/queue.hpp"

#include <crosswarp/crosswarp.hpp>

namespace crosswarp::detail {

struct DeviceState {
  explicit DeviceState(cw::runtime::Device& core) : core(core), setUp(core) {}

  cw::runtime::Device& core;
  cw::runtime::Queue setUp; ///< Zeroes new buffers.
};

struct ProgramState {
  cw::api::Program core;
};

struct KernelState {
  cw::runtime::Kernel core; ///< With no arguments set.
  cw::api::Program program;
  cw::api::Constants constants;
};

struct BufferState {
  cw::runtime::Buffer core; ///< Null if it has no elements.
  ElementType type;
};

struct EventState {
  cw::runtime::EventPtr core;
  bool profiled;
};

/// The handles' private parts.
struct [[gnu::visibility("hidden")]] Access {
  template <class Handle>
  static auto& state(const Handle& handle) {
    if (!handle.state_)
      throw Error("this handle has been moved from");
    return *handle.state_;
  }

  template <class Handle, class State>
  static Handle make(State state) {
    return Handle(std::make_shared<State>(std::move(state)));
  }

  static const auto& value(const Argument& argument) { return argument.value_; }
  static cw::runtime::LaunchShape shape(const Grid& grid);
};

/// Calls `work`, and throws the core's errors as the API's.
template <class Work>
decltype(auto) translating(const Work& work) {
  try {
    return work();
  } catch (const cw::Error& error) {
    throw Error(error.what());
  }
}

/// A copy of `kernel` with `arguments` checked against its parameters, and set.
[[gnu::visibility("hidden")]] cw::runtime::Kernel bind(const Kernel& kernel,
                                                       std::span<const Argument> arguments);

} // namespace crosswarp::detail
