// Launches, and what can be asked of a kernel.
#include "api/cuda/memory.hpp"
#include "api/cuda/module.hpp"
#include "api/cuda/stream.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

namespace cw::cudart {
namespace {

struct Configuration {
  dim3 grid;
  dim3 block;
  std::size_t shared;
  cudaStream_t stream;
};

/// A stack, since an argument of one launch may make another.
thread_local std::vector<Configuration> configurations;

/// The registers of a thread are not known. A kernel whose blocks wait for each other is taken to
/// use the most that it could.
int residentBlocks(const Function& function, int threads, std::size_t dynamicShared) {
  const cudaDeviceProp& device = current().properties;
  const std::size_t shared = function.kernel.info().staticLocalBytes + dynamicShared;
  if (threads > function.maxThreads || shared > device.sharedMemPerMultiprocessor)
    return 0;
  constexpr std::size_t kReservedShared = 1024;
  const int registers = (threads + 31) / 32 * 32 * (function.synchronisesGrid ? 256 : 32);
  return std::max(
      1,
      std::min({device.maxBlocksPerMultiProcessor, device.regsPerMultiprocessor / registers,
                static_cast<int>(device.sharedMemPerMultiprocessor / (shared + kReservedShared))}));
}

runtime::LaunchShape shapeOf(const cudaKernelNodeParams& launch, const Function& function,
                             bool cooperative) {
  const cudaDeviceProp& device = current().properties;
  const std::array grid{launch.gridDim.x, launch.gridDim.y, launch.gridDim.z};
  const ir::GroupSize block{launch.blockDim.x, launch.blockDim.y, launch.blockDim.z};
  runtime::LaunchShape shape{.group = block};
  for (unsigned i = 0; i < 3; ++i) {
    require(grid[i] - 1 < static_cast<unsigned>(device.maxGridSize[i]) &&
                block[i] - 1 < static_cast<unsigned>(device.maxThreadsDim[i]),
            cudaErrorInvalidConfiguration);
    shape.size[i] = std::uint64_t{grid[i]} * block[i];
    shape.dimensions = shape.size[i] > 1 ? i + 1 : shape.dimensions;
  }
  const int threads = block[0] * block[1] * block[2];
  require(threads <= device.maxThreadsPerBlock, cudaErrorInvalidConfiguration);
  require(threads <= function.maxThreads);
  if (launch.sharedMemBytes > static_cast<unsigned>(function.maxDynamicShared))
    throw Failure{
        cudaErrorInvalidValue,
        fmt::format(
            "kernel '{}' is launched with {} bytes of dynamic shared memory, and its limit is {}",
            function.kernel.info().name, launch.sharedMemBytes, function.maxDynamicShared)};
  require(!cooperative || !function.synchronisesGrid ||
              std::uint64_t{grid[0]} * grid[1] * grid[2] <=
                  static_cast<std::uint64_t>(device.multiProcessorCount) *
                      residentBlocks(function, threads, launch.sharedMemBytes),
          cudaErrorCooperativeLaunchTooLarge);
  return shape;
}

/// On Vulkan, a kernel may know shared memory by another address than the host does.
void translatePointers(std::span<std::byte> value, const ir::DataType& type, Context& context) {
  for (const ir::Field& field : type.fields)
    translatePointers(value.subspan(field.offset), field.type, context);
  if (type.kind != ir::DataType::Kind::Pointer)
    return;
  void* pointer = nullptr;
  std::memcpy(static_cast<void*>(&pointer), value.data(), sizeof pointer);
  if (const runtime::Buffer buffer = locate(pointer).viewFor(context)) {
    const std::uint64_t address = buffer.address(context.device);
    std::memcpy(value.data(), &address, sizeof address);
  }
}

void bind(runtime::Kernel& kernel, std::size_t index, const void* value) {
  Context& context = current();
  const ir::ArgumentInfo& argument = kernel.info().arguments[index];
  const ByteView bytes(&at(static_cast<const std::byte*>(value)), argument.size);
  if (argument.kind == ir::ArgumentKind::Buffer) {
    const void* pointer = *static_cast<const void* const*>(value);
    kernel.setPointer(index, locate(pointer).viewFor(context),
                      reinterpret_cast<std::uintptr_t>(pointer));
  } else if (!argument.type.fields.empty() &&
             context.device.properties().kind == runtime::DeviceKind::Vulkan) {
    Bytes translated = copyOf(bytes);
    translatePointers(translated, argument.type, context);
    kernel.setValue(index, translated);
  } else {
    kernel.setValue(index, bytes);
  }
}

const runtime::Buffer& gridBarrierOf(Stream& stream) {
  constexpr unsigned kStart = 0;
  if (!stream.gridBarrier)
    stream.gridBarrier =
        runtime::Buffer(sizeof kStart, {.device = &stream.context.device, .contents = &kStart});
  return stream.gridBarrier;
}

cudaError_t launch(const void* kernel, const Configuration& how, void** arguments,
                   bool cooperative) {
  return guarded([&] {
    require(how.shared <= INT_MAX);
    streamOf(how.stream)
        ->submit(launchAction({const_cast<void*>(kernel), how.grid, how.block,
                               static_cast<unsigned>(how.shared), arguments},
                              cooperative));
  });
}

} // namespace

Action launchAction(const cudaKernelNodeParams& launch, bool cooperative) {
  const Function& function = findFunction(launch.func);
  const runtime::LaunchShape shape = shapeOf(launch, function, cooperative);
  runtime::Kernel kernel = function.kernel;
  const std::vector<ir::ArgumentInfo>& arguments = function.kernel.info().arguments;
  require(function.parameters == 0 || launch.kernelParams);
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    if (index < function.parameters)
      bind(kernel, index, launch.kernelParams[index]);
    else if (arguments[index].kind == ir::ArgumentKind::Local)
      kernel.setLocal(index, std::max(launch.sharedMemBytes, 1U));
    else
      kernel.setBuffer(index, {});
  }
  return {cudaGraphNodeTypeKernel,
          [kernel = std::move(kernel), shape, asserts = function.asserts,
           needsBarrier = cooperative && function.synchronisesGrid](Stream& stream) mutable {
            if (needsBarrier)
              kernel.setBuffer(kernel.bindings().size() - 1, gridBarrierOf(stream));
            stream.context.mayAssert |= asserts;
            try {
              stream.enqueue([&](runtime::Queue& queue, runtime::WaitList after) {
                return queue.launch(kernel, shape, after);
              });
            } catch (const runtime::LaunchError& error) {
              throw Failure{cudaErrorLaunchOutOfResources, error.what()};
            }
          },
          launch};
}

} // namespace cw::cudart

using namespace cw::cudart;

// NOLINTBEGIN(*-identifier-naming)
extern "C" cudaError_t __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared,
                                                   cudaStream_t stream) {
  configurations.push_back({grid, block, shared, stream});
  return cudaSuccess;
}

/// With no configuration, the launch that follows fails.
extern "C" cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* shared,
                                                  cudaStream_t* stream) {
  if (configurations.empty())
    configurations.push_back({0, 0});
  const Configuration& last = configurations.back();
  std::tie(*grid, *block, *shared, *stream) =
      std::tie(last.grid, last.block, last.shared, last.stream);
  configurations.pop_back();
  return cudaSuccess;
}
// NOLINTEND(*-identifier-naming)

cudaError_t cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                             size_t shared, cudaStream_t stream) {
  return launch(kernel, {grid, block, shared, stream}, arguments, false);
}

cudaError_t cudaLaunchCooperativeKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                                        size_t shared, cudaStream_t stream) {
  return launch(kernel, {grid, block, shared, stream}, arguments, true);
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* kernel,
                                void** arguments) {
  if (!config)
    return guarded([] { require(false); });
  const bool cooperative = std::ranges::any_of(
      std::span(config->attrs, config->numAttrs), [](const cudaLaunchAttribute& each) {
        return each.id == cudaLaunchAttributeCooperative && each.val.cooperative;
      });
  return launch(kernel,
                {config->gridDim, config->blockDim, config->dynamicSmemBytes, config->stream},
                arguments, cooperative);
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* kernel) {
  return guarded([&] {
    const Function& function = findFunction(kernel);
    at(attributes) = {.sharedSizeBytes = function.kernel.info().staticLocalBytes,
                      .localSizeBytes = function.kernel.info().privateBytes,
                      .maxThreadsPerBlock = function.maxThreads,
                      .numRegs = 32,
                      .ptxVersion = 80,
                      .binaryVersion = 80,
                      .maxDynamicSharedSizeBytes = function.maxDynamicShared,
                      .preferredShmemCarveout = function.sharedCarveout};
  });
}

cudaError_t cudaFuncSetAttribute(const void* kernel, cudaFuncAttribute attribute, int value) {
  return guarded([&] {
    Function& function = findFunction(kernel);
    if (attribute == cudaFuncAttributePreferredSharedMemoryCarveout) {
      require(value >= cudaSharedmemCarveoutDefault && value <= cudaSharedmemCarveoutMaxShared);
      function.sharedCarveout = value;
      return;
    }
    require(attribute == cudaFuncAttributeMaxDynamicSharedMemorySize && value >= 0);
    const std::size_t limit = current().properties.sharedMemPerBlockOptin;
    const std::size_t wanted = function.kernel.info().staticLocalBytes + value;
    if (wanted > limit)
      throw Failure{
          cudaErrorInvalidValue,
          fmt::format("kernel '{}' asks for {} bytes of shared memory, and the limit of {} is {}",
                      function.kernel.info().name, wanted, current().device.properties().id,
                      limit)};
    function.maxDynamicShared = value;
  });
}

cudaError_t cudaFuncSetCacheConfig(const void* kernel, cudaFuncCache /*preference*/) {
  return guarded([&] { findFunction(kernel); }); // It is a hint.
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* kernel,
                                                          int blockSize, size_t shared) {
  return guarded([&] {
    require(blockSize > 0);
    at(blocks) = residentBlocks(findFunction(kernel), blockSize, shared);
  });
}
