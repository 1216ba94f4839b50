#include "runtime/cuda/cuda_kernel.hpp"

#include "support/trace.hpp"

#include <fmt/format.h>

#include <array>
#include <bit>
#include <cstring>

namespace cw::runtime::cuda {
namespace {

/// The driver sets this aside for every thread that the GPU can hold, so it cannot be generous.
constexpr std::size_t kRecursionStackBytes = 8 << 10;
/// A thread has at most 255 of a multiprocessor's 65,536 registers.
constexpr std::uint32_t kThreadsThatAlwaysFit = 256;

void reserveStack(Gpu& gpu) {
  const Driver& driver = gpu.context.driver;
  std::size_t bytes = 0;
  driver.check(driver.ctxGetLimit(&bytes, Limit::StackBytes), "read the size of the GPU's stacks");
  if (bytes < kRecursionStackBytes)
    driver.check(gpu.memory.withRoom(
                     [&] { return driver.ctxSetLimit(Limit::StackBytes, kRecursionStackBytes); }),
                 "reserve stacks for recursive calls");
}

Bytes link(Gpu& gpu, const ir::KernelInfo& kernel, const ptx::Variant& variant) {
  const trace::Span span(trace::Chain::Compile, "driver compilation", kernel.name);
  const Driver& driver = gpu.context.driver;
  const Context::Scope scope(gpu.context);
  std::array<char, 4096> log{};
  std::array options{JitOption::ErrorLog, JitOption::ErrorLogBytes};
  std::array<void*, 2> values{log.data(), std::bit_cast<void*>(log.size() - 1)};
  const auto check = [&](Result result) {
    if (result == Result::InvalidPtx) // As inline PTX may be.
      throw Error(ErrorKind::InvalidSource,
                  fmt::format("NVIDIA's driver refuses the PTX of kernel '{}': {}", kernel.name,
                              log.data()));
    driver.check(result, fmt::format("compile kernel '{}'{}{}", kernel.name, log[0] ? ": " : "",
                                     log.data()));
  };

  LinkHandle handle = nullptr;
  check(driver.linkCreate(options.size(), options.data(), values.data(), &handle));
  const std::unique_ptr<OpaqueLink, Result (*)(LinkHandle)> link(handle, driver.linkDestroy);
  check(driver.linkAddData(handle, JitInput::Ptx, variant.text.c_str(), variant.text.size() + 1,
                           kernel.name.c_str(), 0, nullptr, nullptr));
  void* image = nullptr;
  std::size_t size = 0;
  check(driver.linkComplete(handle, &image, &size));

  Bytes assembled(sizeof variant.needs + size);
  std::memcpy(assembled.data(), &variant.needs, sizeof variant.needs);
  std::memcpy(&assembled[sizeof variant.needs], image, size);
  return assembled;
}

} // namespace

/// Told the size of a group, the driver's linker spends all the registers that one group may have,
/// and a multiprocessor then holds only that one. So it is told only if it would take too many.
Bytes assemble(Gpu& gpu, const ir::KernelInfo& kernel, const ptx::Variant& variant) {
  Bytes unbounded = link(gpu, kernel, {variant.needs, variant.unboundedText()});
  return variant.threads <= kThreadsThatAlwaysFit ||
                 variant.threads <= CudaKernel(gpu, kernel, unbounded).mostThreads()
             ? unbounded
             : link(gpu, kernel, variant);
}

void CudaKernel::Unload::operator()(ModuleHandle module) const {
  const Context::Scope scope(*context);
  context->driver.moduleUnload(module);
}

CudaKernel::CudaKernel(Gpu& gpu, const ir::KernelInfo& kernel, ByteView assembled) : gpu_(gpu) {
  std::memcpy(&needs_, assembled.data(), sizeof needs_);
  const Driver& driver = gpu.context.driver;
  const Context::Scope scope(gpu.context);
  const std::string action = fmt::format("load kernel '{}'", kernel.name);
  const std::byte* image = &assembled[sizeof needs_];
  ModuleHandle module = nullptr;
  driver.check(gpu.memory.withRoom([&] { return driver.moduleLoadData(&module, image); }), action);
  module_.reset(module, Unload{&gpu.context});
  driver.check(driver.moduleGetFunction(&function_, module, ptx::entryName(kernel).c_str()),
               action);
  driver.check(
      driver.funcGetAttribute(&staticLocalBytes_, FunctionAttribute::StaticSharedBytes, function_),
      action);
  if (needs_.hasUnboundedStack)
    reserveStack(gpu);
}

std::uint32_t CudaKernel::mostThreads() const {
  const Driver& driver = gpu_.context.driver;
  const Context::Scope scope(gpu_.context);
  int threads = 0;
  driver.check(driver.funcGetAttribute(&threads, FunctionAttribute::MostThreads, function_),
               "read a kernel's limits");
  return threads;
}

void CudaKernel::allowAllLocalMemory() const {
  const Driver& driver = gpu_.context.driver;
  const auto all = static_cast<int>(gpu_.properties.localBytes + ptx::kReservedLocalBytes);
  driver.check(driver.funcSetAttribute(function_, FunctionAttribute::MostDynamicSharedBytes,
                                       all - staticLocalBytes_),
               "enlarge a kernel's work-group memory");
}

void CudaKernel::forEachCall(const Work& work, Address log,
                             const std::function<Result(const KernelCall&)>& issue) const {
  const auto& launch = std::get<LaunchWork>(work.action);
  const auto localBytes = static_cast<unsigned>(needs_.variableBytes + launch.dynamicLocalBytes);
  if (localBytes + staticLocalBytes_ > ptx::kPlainLocalBytes)
    allowAllLocalMemory();

  thread_local std::vector<void*> parameters;
  parameters.clear();
  for (const ir::ArgumentInfo& argument : launch.info->arguments)
    parameters.push_back(const_cast<std::byte*>(launch.arguments.data()) + argument.offset);
  parameters.emplace_back();

  const auto issuePart = [&](ptx::GridPart part) {
    part.parameter.log = log;
    part.parameter.launch = work.ticket;
    parameters.back() = &part.parameter;
    const KernelCall call{function_, part.groupCount, part.group, localBytes, parameters.data()};
    // A launch allocates if its private memory is the largest so far.
    const Result result = gpu_.memory.withRoom([&] { return issue(call); });
    if (result != Result::Success)
      gpu_.context.driver.fail(result, fmt::format("launch kernel '{}'", launch.info->name));
  };
  ptx::forEachPart(launch.grid, std::ref(issuePart));
}

void CudaKernel::launch(const Work& work, Address log, StreamHandle stream) const {
  forEachCall(work, log, [&](const KernelCall& call) {
    return gpu_.context.driver.launchKernel(
        call.function, call.blocks[0], call.blocks[1], call.blocks[2], call.threads[0],
        call.threads[1], call.threads[2], call.sharedBytes, stream, call.parameters, nullptr);
  });
}

} // namespace cw::runtime::cuda
