// The device code that a program's objects register as it starts, and their kernels and variables.
#pragma once

#include "api/cuda/graph.hpp"

namespace cw::cudart {

/// A kernel on one device.
struct Function {
  runtime::Kernel kernel;
  std::size_t parameters = 0; ///< Those of the source.
  int maxThreads = 0;
  int maxDynamicShared = 0;
  int sharedCarveout = cudaSharedmemCarveoutDefault;
  bool asserts = false;
  bool synchronisesGrid = false;
};

/// The kernel whose host stub is `stub`, on this thread's device.
Function& findFunction(const void* stub);

/// Where the variable whose host shadow is `shadow` lies on this thread's device.
std::span<std::byte> findVariable(const void* shadow);

bool canRunEverything(runtime::Device& device);
void unloadModules(const Context& context);

Action launchAction(const cudaKernelNodeParams& launch, bool cooperative = false);

} // namespace cw::cudart
