#include "api/cuda/context.hpp"

#include "api/cuda/memory.hpp"
#include "api/cuda/module.hpp"
#include "api/cuda/stream.hpp"
#include "runtime/discovery.hpp"

#include <algorithm>

namespace cw::cudart {
namespace {

thread_local int currentOrdinal = 0;

std::vector<std::unique_ptr<Context>>& opened() {
  static auto& all = *new std::vector<std::unique_ptr<Context>>;
  return all;
}

std::vector<runtime::Device*> chooseDevices() {
  std::vector<runtime::Device*> devices;
  try {
    devices = runtime::visibleDevices();
  } catch (const Error& error) {
    throw Failure{cudaErrorNoDevice, error.what()};
  }
  // Only Vulkan refuses programs that a later kind could run.
  while (devices.size() > 1 && devices.front()->properties().kind == runtime::DeviceKind::Vulkan &&
         !canRunEverything(*devices.front()))
    devices.erase(devices.begin());
  const runtime::DeviceProperties& best = devices.front()->properties();
  std::erase_if(devices, [&](const runtime::Device* device) {
    return device->properties().kind != best.kind ||
           device->properties().isSoftware != best.isSoftware;
  });
  return devices;
}

} // namespace

Context::Context(runtime::Device& device, int ordinal)
    : device(device), ordinal(ordinal), properties(describe(device)),
      defaultPool(std::make_shared<Pool>()), currentPool(defaultPool),
      graphPool(std::make_shared<Pool>()) {}

void Context::synchronise() {
  for (const std::shared_ptr<Stream>& stream : std::vector(streams))
    stream->synchronise();
  mayAssert = mayAssert && !std::ranges::all_of(streams, &Stream::isIdle);
}

void Context::await(const std::function<void()>& wait) {
  try {
    const Unlocked unlocked;
    wait();
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::DeviceFault)
      throw;
    if (sticky != cudaSuccess)
      throw Failure{sticky};
    const std::string message = error.what();
    const auto says = [&](const char* words) { return message.find(words) != std::string::npos; };
    sticky = says("ILLEGAL_ADDRESS")      ? cudaErrorIllegalAddress
             : says("MISALIGNED_ADDRESS") ? cudaErrorMisalignedAddress
             : mayAssert                  ? cudaErrorAssert
                                          : cudaErrorLaunchFailure;
    throw Failure{sticky, message};
  }
}

std::vector<std::unique_ptr<Context>>& contexts() {
  if (opened().empty())
    for (runtime::Device* device : chooseDevices())
      opened().push_back(std::make_unique<Context>(*device, opened().size()));
  return opened();
}

Context& contextOf(int ordinal) {
  require(ordinal >= 0 && ordinal < std::ssize(contexts()), cudaErrorInvalidDevice);
  return *contexts()[ordinal];
}

Context& current() {
  Context& context = contextOf(currentOrdinal);
  require(context.sticky == cudaSuccess, context.sticky);
  return context;
}

cudaError_t stickyError() {
  return opened().empty() ? cudaSuccess : opened()[currentOrdinal]->sticky;
}

} // namespace cw::cudart

using namespace cw::cudart;

cudaError_t cudaGetDeviceCount(int* count) {
  return guarded([&] {
    at(count) = 0;
    *count = std::ssize(contexts());
  });
}

cudaError_t cudaGetDevice(int* device) {
  return guarded([&] { at(device) = contextOf(currentOrdinal).ordinal; });
}

cudaError_t cudaSetDevice(int device) {
  return guarded([&] { currentOrdinal = contextOf(device).ordinal; });
}

cudaError_t cudaDeviceSynchronize() {
  return guarded([] {
    Context& context = current();
    for (const std::shared_ptr<Stream>& stream : context.streams)
      stream->refuseIfCapturing();
    context.synchronise();
  });
}

cudaError_t cudaDeviceReset() {
  const cudaError_t result = guarded([] {
    Context& context = contextOf(currentOrdinal);
    for (const std::shared_ptr<Stream>& stream : std::vector(context.streams))
      stream->drain();
    forgetStreams(context);
    forgetMemory(context);
    unloadModules(context);
    // Another thread may hold a reference, so it stays where it is.
    cw::runtime::Device& device = context.device;
    std::destroy_at(&context);
    std::construct_at(&context, device, currentOrdinal);
  });
  cudaGetLastError();
  return result;
}
