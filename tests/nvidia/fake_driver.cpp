#include "fake_driver.hpp"

#include "common/runner.hpp"
#include "runtime/cuda/neighbours.hpp"

#include <gtest/gtest.h>

#include <atomic>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <mutex>
#include <utility>

namespace cw::runtime::cuda {

struct OpaqueContext {};

struct OpaqueStream {
  std::deque<std::function<void()>> pending;
  std::uint64_t done = 0;
};

struct OpaqueNode {
  KernelCall call;
};

struct OpaqueGraph {
  std::deque<OpaqueNode> chain;
};

struct OpaqueExecutable {
  GraphHandle graph;
};

struct OpaqueEvent {
  StreamHandle stream = nullptr;
  std::uint64_t position = 0;
};

} // namespace cw::runtime::cuda

namespace cw::test {
using namespace runtime::cuda;
namespace {

std::atomic<FakeDriver*> newest;
thread_local ContextHandle currentContext = nullptr;

FakeDriver& fake() {
  return *newest;
}

/// The threads of an earlier test's queues may still be tidying up.
std::recursive_mutex& everything() {
  static auto& mutex = *new std::recursive_mutex;
  return mutex;
}

/// A new object, which lives until the process ends, as the devices that use it do.
template <class T>
T& lasting() {
  static auto& all = *new std::deque<T>;
  return all.emplace_back();
}

template <class T>
Result give(T* place, auto value) {
  *place = value;
  return {};
}

Result enqueue(StreamHandle stream, std::function<void()> action) {
  EXPECT_NE(currentContext, nullptr);
  stream->pending.push_back(std::move(action));
  return fake().fault;
}

Result runUpTo(StreamHandle stream, std::uint64_t position) {
  for (; stream->done < position && fake().fault == Result::Success; ++stream->done) {
    stream->pending.front()();
    stream->pending.pop_front();
  }
  return fake().fault;
}

Result runNeighboursWork() {
  EXPECT_NE(currentContext, nullptr);
  for (const auto& action : std::exchange(fake().neighboursWork, {}))
    action();
  return fake().fault;
}

Result copyRows(const Copy2D* rows, StreamHandle stream) {
  return enqueue(stream, [copy = *rows] {
    for (std::size_t row = 0; row < copy.height; ++row)
      std::memcpy(hostPointer(copy.to.address + (row * copy.to.pitch)),
                  hostPointer(copy.from.address + (row * copy.from.pitch)), copy.width);
  });
}

template <class T>
Result fill(Address first, T value, std::size_t count, StreamHandle stream) {
  EXPECT_EQ(first % sizeof(T), 0U);
  return enqueue(stream,
                 [=] { std::fill_n(reinterpret_cast<T*>(hostPointer(first)), count, value); });
}

Result allocate(Address* address, std::size_t bytes) {
  return give(address, reinterpret_cast<Address>(std::aligned_alloc(512, bytes)));
}

std::uint64_t freeBytes() {
  std::uint64_t bytes = fake().memoryBytes;
  for (const auto& [address, size] : fake().deviceBlocks)
    bytes -= size;
  return bytes;
}

int attributeOf(DeviceAttribute attribute, int device) {
  const std::map<DeviceAttribute, int> values{
      {DeviceAttribute::CapabilityMajor, fake().capabilities[device] / 10},
      {DeviceAttribute::CapabilityMinor, fake().capabilities[device] % 10},
      {DeviceAttribute::Multiprocessors, 8},
      {DeviceAttribute::MostSharedBytes, 100 << 10}};
  return values.contains(attribute) ? values.at(attribute) : 0;
}

/// A call that has no body here succeeds and does nothing.
struct Bodies {
#define CW_DRIVER_CALL(member, symbol, parameters)                                                 \
  std::function<Result parameters> member = [](auto...) { return Result{}; };
#include "runtime/cuda/driver.def"
};

void describeDevices(Bodies& b) {
  b.driverGetVersion = [](int* version) { return give(version, fake().version); };
  b.init = [](unsigned) { return fake().initResult; };
  b.getErrorString = [](Result, const char** text) { return give(text, "the driver's words"); };
  b.deviceGetCount = [](int* count) { return give(count, fake().capabilities.size()); };
  b.deviceGet = [](int* device, int ordinal) { return give(device, ordinal); };
  b.deviceGetName = [](char* name, int, int device) { return give(name, 'A' + device); };
  b.deviceGetAttribute = [](int* value, DeviceAttribute attribute, int device) {
    return give(value, attributeOf(attribute, device));
  };
  b.deviceTotalMem = [](std::size_t* bytes, int) { return give(bytes, fake().memoryBytes); };
  b.primaryCtxRetain = [](ContextHandle* context, int) {
    return give(context, &lasting<OpaqueContext>());
  };
  b.ctxGetCurrent = [](ContextHandle* context) { return give(context, currentContext); };
  b.ctxSetCurrent = [](ContextHandle context) { return give(&currentContext, context); };
}

void describeMemory(Bodies& b) {
  b.memAlloc = [](Address* address, std::size_t bytes) {
    if (bytes > freeBytes())
      return Result::OutOfMemory;
    allocate(address, bytes);
    return give(&fake().deviceBlocks[*address], bytes);
  };
  b.memAllocManaged = [](Address* to, std::size_t bytes, unsigned) { return allocate(to, bytes); };
  b.memAllocHost = [](Address* address, std::size_t bytes) {
    fake().pinnedBytes += bytes;
    return allocate(address, bytes);
  };
  b.memGetInfo = [](std::size_t* free, std::size_t*) { return give(free, freeBytes()); };
  b.memFree = b.memFreeHost = [](Address address) {
    fake().deviceBlocks.erase(address);
    std::free(hostPointer(address));
    return Result{};
  };
  b.memcpy2DAsync = copyRows;
  b.memcpyAsync = [](Address to, Address from, std::size_t bytes, StreamHandle stream) {
    const Copy2D row{{.address = from}, {.address = to}, bytes, 1};
    return copyRows(&row, stream);
  };
  b.memsetD8Async = fill<std::uint8_t>;
  b.memsetD16Async = fill<std::uint16_t>;
  b.memsetD32Async = fill<std::uint32_t>;
}

void describeWork(Bodies& b) {
  b.linkAddData = [](LinkHandle, JitInput, const void* text, auto...) {
    return give(&fake().code, static_cast<const char*>(text));
  };
  b.linkComplete = [](LinkHandle, void** image, std::size_t* size) {
    *image = fake().code.data();
    return give(size, fake().code.size());
  };
  b.funcGetAttribute = [](int* value, FunctionAttribute attribute, FunctionHandle) {
    return give(value, attribute == FunctionAttribute::MostThreads ? fake().mostThreads : 0);
  };
  b.launchKernel = [](FunctionHandle, unsigned x, unsigned y, unsigned z, unsigned width,
                      unsigned height, unsigned depth, unsigned shared, StreamHandle stream,
                      auto...) {
    fake().launches.push_back({x, y, z, width, height, depth, shared});
    return enqueue(stream, [] { fake().fault = fake().kernelResult; });
  };
  b.streamCreate = [](StreamHandle* stream, unsigned) {
    return give(stream, &lasting<OpaqueStream>());
  };
  b.streamQuery = [](StreamHandle stream) {
    return stream->pending.empty() ? fake().fault : Result::NotReady;
  };
  b.ctxSynchronize = runNeighboursWork;
  b.streamSynchronize = [](StreamHandle stream) {
    if (reinterpret_cast<std::uintptr_t>(stream) == kDefaultStream)
      return runNeighboursWork();
    return runUpTo(stream, stream->done + stream->pending.size());
  };
  b.streamWriteValue32 = [](StreamHandle stream, Address word, std::uint32_t value, unsigned) {
    return fill(word, value, 1, stream);
  };
  b.eventCreate = [](EventHandle* event, unsigned) { return give(event, &lasting<OpaqueEvent>()); };
  b.eventRecord = [](EventHandle event, StreamHandle stream) {
    *event = {stream, stream->done + stream->pending.size() + 1};
    return enqueue(stream, [] {});
  };
  b.eventQuery = [](EventHandle event) {
    return event->stream->done >= event->position ? fake().fault : Result::NotReady;
  };
  b.eventSynchronize = [](EventHandle event) { return runUpTo(event->stream, event->position); };
}

void describeGraphs(Bodies& b) {
  b.graphCreate = [](GraphHandle* graph, unsigned) { return give(graph, new OpaqueGraph); };
  b.graphDestroy = [](GraphHandle graph) {
    delete graph;
    return Result{};
  };
  b.graphAddKernelNode = [](NodeHandle* node, GraphHandle graph, const NodeHandle* after,
                            std::size_t count, const KernelCall* call) {
    EXPECT_TRUE(graph->chain.empty() ? count == 0 : count == 1 && *after == &graph->chain.back());
    return give(node, &graph->chain.emplace_back(*call));
  };
  b.graphInstantiate = [](ExecutableHandle* executable, GraphHandle graph, std::uint64_t) {
    return fake().graphResult != Result::Success ? fake().graphResult
                                                 : give(executable, new OpaqueExecutable{graph});
  };
  b.graphExecDestroy = [](ExecutableHandle executable) {
    delete executable;
    return Result{};
  };
  b.graphExecKernelNodeSetParams = [](ExecutableHandle, NodeHandle node, const KernelCall* call) {
    return give(&node->call, *call);
  };
  b.graphLaunch = [&b](ExecutableHandle executable, StreamHandle stream) {
    for (const auto& [call] : executable->graph->chain)
      b.launchKernel(call.function, call.blocks[0], call.blocks[1], call.blocks[2], call.threads[0],
                     call.threads[1], call.threads[2], call.sharedBytes, stream, nullptr, nullptr);
    return fake().fault;
  };
}

const Bodies& bodies() {
  static const Bodies& kBodies = *[] {
    auto* made = new Bodies;
    describeDevices(*made);
    describeMemory(*made);
    describeWork(*made);
    describeGraphs(*made);
    return made;
  }();
  return kBodies;
}

void* lookUp(std::string_view name) {
#define CW_DRIVER_CALL(member, symbol, parameters)                                                 \
  if (name == #symbol)                                                                             \
    return reinterpret_cast<void*>(decltype(Driver::member){[](auto... arguments) {                \
      const std::scoped_lock lock(everything());                                                   \
      ++fake().calls[#symbol];                                                                     \
      return bodies().member(arguments...);                                                        \
    }});
#include "runtime/cuda/driver.def"
  return nullptr;
}

} // namespace

int FakeDriver::count(const std::string& symbol) {
  const std::scoped_lock lock(everything());
  return calls[symbol];
}

runtime::FoundDevices& FakeDriver::findDevices() {
  newest = this;
  return lasting<runtime::FoundDevices>() = runtime::cuda::findDevices([&](const char* symbol) {
           return symbol == missingSymbol ? nullptr : lookUp(symbol);
         });
}

FakeDriver& newFakeDriver() {
  return lasting<FakeDriver>();
}

std::vector<runtime::Device*> cudaDevices() {
  std::vector<runtime::Device*> all = devices();
  std::erase_if(all, [](const runtime::Device* device) {
    return device->properties().kind != runtime::DeviceKind::Cuda;
  });
  return all;
}

} // namespace cw::test
