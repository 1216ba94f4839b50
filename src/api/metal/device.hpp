// Each class of metal-cpp has no data of its own. The object is really a subclass, which own()
// gives.
#pragma once

#include "runtime/queue.hpp"

#include <Metal/Metal.hpp>
#include <fmt/format.h>

namespace cw::metal {

/// What every Mac allows. A program that passes here then fits there too.
inline constexpr std::uint64_t kThreadgroupBytes = 32768;
inline constexpr std::uint64_t kThreadgroupThreads = 1024;

template <class... T>
[[noreturn]] void misuse(fmt::format_string<T...> format, T&&... values) {
  throw Error(ErrorKind::InvalidArgument, fmt::format(format, std::forward<T>(values)...));
}

/// Declares own() for a class and its subclass. It throws for null.
#define CW_OWN(Public, Own)                                                                        \
  inline Own& own(const MTL::Public* object) {                                                     \
    if (!object)                                                                                   \
      misuse("a " #Public " is null");                                                             \
    return *static_cast<Own*>(const_cast<MTL::Public*>(object));                                   \
  }

struct Device final : MTL::Device {
  explicit Device(runtime::Device& device) : device(device), transfers(device) {}

  runtime::Device& device;
  runtime::Queue transfers; ///< For what the host does at once, outside any command buffer.
  std::atomic<std::uint64_t> allocatedBytes = 0;
  NS::SharedPtr<NS::String> fullName;
};
CW_OWN(Device, Device)

NS::SharedPtr<NS::String> stringOf(const std::string& text);

/// Sets `*error`, or prints the message if `error` is null.
void reportFailure(const std::exception& failure, NS::Error** error);

/// The one place where the exceptions of a call end. It then gives null, or nothing.
template <class Call>
auto guarded(NS::Error** error, const Call& call) {
  try {
    if (error)
      *error = nullptr;
    return call();
  } catch (const std::exception& failure) {
    reportFailure(failure, error);
    return decltype(call())();
  }
}

} // namespace cw::metal
