#include "api/cuda/module.hpp"

#include "api/cuda/memory.hpp"
#include "frontend/cuda/cuda.hpp"

#include <crosswarp/heap.h>

#include <algorithm>
#include <cstring>
#include <list>

namespace cw::cudart {
namespace {

using frontend::cuda::attributeOf;

/// What Clang puts around the bytes that an object embeds.
struct Wrapper {
  std::uint32_t magic;
  std::uint32_t version;
  const std::byte* contents;
};

struct Loaded {
  runtime::Program program;
  std::map<std::string, std::span<std::byte>> variables;
  std::map<const void*, Function> functions;
};

/// One object's code, or that of all the relocatable objects that were registered before any of
/// them was used. Nothing is read until it is needed.
struct Module {
  std::vector<ByteView> binaries;
  bool isOpen = false; ///< To more relocatable objects.
  std::shared_ptr<const ir::Program> code;
  std::map<const Context*, Loaded> loaded;
};

struct Symbol {
  Module* module;
  const char* name;
};

struct Registry {
  std::list<Module> modules;
  std::map<const void*, Symbol> kernels;
  std::map<const void*, Symbol> variables;
};

Registry& registry() {
  static auto& all = *new Registry;
  return all;
}

Module* addModule(const Wrapper& wrapper, bool isRelocatable) {
  const std::scoped_lock lock(apiMutex());
  std::list<Module>& modules = registry().modules;
  const auto open = std::ranges::find(modules, true, &Module::isOpen);
  Module& module = isRelocatable && open != modules.end() ? *open : modules.emplace_back();
  std::uint64_t size = 0;
  std::memcpy(&size, wrapper.contents, sizeof size);
  module.binaries.emplace_back(wrapper.contents + sizeof size, size);
  module.isOpen = isRelocatable;
  return &module;
}

const std::shared_ptr<const ir::Program>& codeOf(Module& module) {
  if (!module.code) {
    std::vector<std::shared_ptr<const ir::Program>> parts;
    parts.reserve(module.binaries.size());
    for (const ByteView binary : module.binaries)
      parts.push_back(std::make_shared<ir::Program>(ir::deserialise(binary)));
    module.code = module.isOpen ? frontend::cuda::linkDevice(parts) : parts.front();
    module.isOpen = false;
  }
  return module.code;
}

std::uint64_t heapOf(Context& context) {
  if (!context.heap) {
    // Blocks are rounded up to powers of two, so the limit needs twice the room.
    const std::uint64_t limit =
        std::min<std::uint64_t>(context.limits[cudaLimitMallocHeapSize], std::uint64_t{1} << 34);
    constexpr unsigned kUnit = sizeof(__cw_heap_unit);
    const __cw_heap_state state{limit, static_cast<unsigned>((2 * limit + sizeof state) / kUnit),
                                sizeof state / kUnit};
    const runtime::Buffer heap(std::uint64_t{state.capacity} * kUnit, {.device = &context.device});
    runtime::Queue(context.device).copy(&state, heap, {sizeof state})->wait();
    context.heap = heap;
  }
  return context.heap.address(context.device);
}

/// Finds the variables, moves the managed ones, and says where the heap is.
void placeVariables(Loaded& loaded, Context& context) {
  const runtime::Buffer block = loaded.program.variables(context.device);
  if (!block)
    return;
  auto* start = reinterpret_cast<std::byte*>(block.address(context.device));
  blocks().insert_or_assign(
      block.address(context.device),
      Block{&context, cudaMemoryTypeDevice, block.size(), block, Block::Owner::Runtime});
  runtime::Queue queue(context.device);
  const auto setPointer = [&](const ir::Variable& variable, std::uint64_t address) {
    queue.copy(&address, {block, variable.offset}, {sizeof address})->wait();
  };
  const std::vector<ir::Variable>& variables = loaded.program.code()->variables.variables;
  for (const ir::Variable& variable : variables) {
    std::span place(start + variable.offset, variable.size);
    const auto pointer =
        std::ranges::find(variables, variable.name + std::string(frontend::cuda::kManagedSuffix),
                          &ir::Variable::name);
    if (pointer != variables.end()) {
      place = {static_cast<std::byte*>(allocate(context, variable.size, cudaMemoryTypeManaged)),
               variable.size};
      Block& managed = *locate(place.data()).block;
      managed.owner = Block::Owner::Runtime;
      queue.copy({block, variable.offset}, managed.buffer, {variable.size})->wait();
      setPointer(*pointer, managed.buffer.address(context.device));
    } else if (variable.name == frontend::cuda::kHeapVariable) {
      setPointer(variable, heapOf(context));
    }
    loaded.variables[variable.name] = place;
  }
}

Loaded& load(Module& module) {
  Context& context = current();
  if (const auto found = module.loaded.find(&context); found != module.loaded.end())
    return found->second;
  Loaded loaded{runtime::Program::unchecked(codeOf(module), context.device)};
  placeVariables(loaded, context);
  return module.loaded.emplace(&context, std::move(loaded)).first->second;
}

Function describeFunction(const runtime::Program& program, const ir::KernelInfo& info) {
  const cudaDeviceProp& device = current().properties;
  Function function{runtime::Kernel(program, info.name)};
  for (const ir::ArgumentInfo& argument : function.kernel.info().arguments) {
    function.synchronisesGrid |= argument.name == frontend::cuda::kGridBarrierArgument;
    function.parameters += argument.kind != ir::ArgumentKind::Local && !function.synchronisesGrid;
  }
  const int bound = std::stoi(attributeOf(info, "launch_bounds").value_or("0"));
  function.maxThreads =
      bound > 0 ? std::min(bound, device.maxThreadsPerBlock) : device.maxThreadsPerBlock;
  function.maxDynamicShared =
      device.sharedMemPerBlock - std::min(device.sharedMemPerBlock, info.staticLocalBytes);
  function.asserts = attributeOf(info, "asserts").has_value();
  return function;
}

} // namespace

Function& findFunction(const void* stub) {
  const auto symbol = registry().kernels.find(stub);
  require(symbol != registry().kernels.end(), cudaErrorInvalidDeviceFunction);
  Loaded& loaded = load(*symbol->second.module);
  if (const auto known = loaded.functions.find(stub); known != loaded.functions.end())
    return known->second;
  for (const ir::KernelInfo& info : loaded.program.code()->kernels)
    if (attributeOf(info, "symbol") == symbol->second.name)
      return loaded.functions.emplace(stub, describeFunction(loaded.program, info)).first->second;
  throw Failure{cudaErrorInvalidDeviceFunction,
                std::string("the device's pass did not compile the kernel ") + symbol->second.name};
}

std::span<std::byte> findVariable(const void* shadow) {
  // The host's code names a __managed__ variable by where it really is.
  if (const auto [block, offset] = locate(shadow);
      block && block->type == cudaMemoryTypeManaged && block->owner == Block::Owner::Runtime)
    return {static_cast<std::byte*>(const_cast<void*>(shadow)), block->size - offset};
  const auto symbol = registry().variables.find(shadow);
  require(symbol != registry().variables.end(), cudaErrorInvalidSymbol);
  const Loaded& loaded = load(*symbol->second.module);
  const auto variable = loaded.variables.find(symbol->second.name);
  require(variable != loaded.variables.end(), cudaErrorInvalidSymbol);
  return variable->second;
}

bool canRunEverything(runtime::Device& device) {
  try {
    for (Module& module : registry().modules)
      std::ignore = runtime::Program(codeOf(module), device);
    return true;
  } catch (const Error&) {
    return false;
  }
}

void unloadModules(const Context& context) {
  for (Module& module : registry().modules)
    module.loaded.erase(&context);
}

} // namespace cw::cudart

using namespace cw::cudart;

cudaError_t cudaGetSymbolAddress(void** pointer, const void* symbol) {
  return guarded([&] { at(pointer) = findVariable(symbol).data(); });
}

cudaError_t cudaGetSymbolSize(size_t* bytes, const void* symbol) {
  return guarded([&] { at(bytes) = findVariable(symbol).size(); });
}

// What compiled code calls.
// NOLINTBEGIN(*-identifier-naming)
extern "C" {

void* __crosswarpRegister(const void* wrapper) {
  return addModule(*static_cast<const Wrapper*>(wrapper), false);
}

void __crosswarpRegisterRelocatable(void (*registerSymbols)(void*), const void* wrapper) {
  registerSymbols(addModule(*static_cast<const Wrapper*>(wrapper), true));
}

void __cudaRegisterFunction(void* module, const void* stub, const char* name) {
  const std::scoped_lock lock(apiMutex());
  registry().kernels[stub] = {static_cast<Module*>(module), name};
}

void __cudaRegisterVar(void* module, const void* shadow, const char* name) {
  const std::scoped_lock lock(apiMutex());
  registry().variables[shadow] = {static_cast<Module*>(module), name};
}

void __cudaRegisterFatBinaryEnd(void* /*module*/) {}

void __cudaUnregisterFatBinary(void* module) {
  const std::scoped_lock lock(apiMutex());
  for (auto* symbols : {&registry().kernels, &registry().variables})
    std::erase_if(*symbols, [&](const auto& entry) { return entry.second.module == module; });
  // Its kernels may still be running, so it is kept, but its bytes may go.
  static auto& retired = *new std::list<Module>;
  std::list<Module>& modules = registry().modules;
  retired.splice(retired.end(), modules, std::ranges::find_if(modules, [&](const Module& each) {
                   return &each == module;
                 }));
}

/// Without a device, the host has the shadow to itself.
void* __crosswarpManaged(void* shadow) {
  void* place = shadow;
  guarded([&] { place = findVariable(shadow).data(); });
  return place;
}
}
// NOLINTEND(*-identifier-naming)
