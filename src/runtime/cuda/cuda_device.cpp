// NVIDIA's GPUs as devices.
#include "runtime/cuda/cuda_device.hpp"

#include "runtime/cuda/cuda_kernel.hpp"
#include "runtime/cuda/cuda_stream.hpp"
#include "runtime/cuda/neighbours.hpp"
#include "support/trace.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <array>

namespace cw::runtime {
namespace cuda {
namespace {

constexpr std::string_view kDescribing = "describe a GPU";

/// One GPU as the driver numbers it.
struct Card {
  std::shared_ptr<const Driver> driver;
  int ordinal = 0;
  int handle = 0;

  [[nodiscard]] unsigned attribute(DeviceAttribute which) const {
    int value = 0;
    driver->check(driver->deviceGetAttribute(&value, which, handle), kDescribing);
    return value;
  }

  /// Times ten.
  [[nodiscard]] unsigned capability() const {
    return (attribute(DeviceAttribute::CapabilityMajor) * 10) +
           attribute(DeviceAttribute::CapabilityMinor);
  }

  [[nodiscard]] std::string model() const {
    std::array<char, 256> name{};
    driver->check(driver->deviceGetName(name.data(), name.size() - 1, handle), kDescribing);
    return name.data();
  }
};

DeviceProperties propertiesOf(const Card& card, std::size_t number) {
  std::size_t memoryBytes = 0;
  card.driver->check(card.driver->deviceTotalMem(&memoryBytes, card.handle), kDescribing);
  return {.kind = DeviceKind::Cuda,
          .id = fmt::format("cuda:{}", number),
          .model = card.model(),
          .vendor = "NVIDIA Corporation",
          .vendorId = 0x10de,
          .driver = fmt::format("CUDA {}, sm_{}", card.driver->version, card.capability()),
          .unifiedMemory = card.attribute(DeviceAttribute::Integrated) != 0,
          .computeUnits = card.attribute(DeviceAttribute::Multiprocessors),
          .clockMegahertz = card.attribute(DeviceAttribute::ClockKilohertz) / 1000,
          .timerNanoseconds = 500,
          .memoryBytes = memoryBytes,
          .maxAllocationBytes = memoryBytes,
          .cacheBytes = card.attribute(DeviceAttribute::CacheBytes),
          .cacheLineBytes = 128,
          .localBytes = card.attribute(DeviceAttribute::MostSharedBytes) - ptx::kReservedLocalBytes,
          .maxArgumentBytes = ptx::kMaxArgumentBytes,
          .errorCorrection = card.attribute(DeviceAttribute::ErrorCorrection) != 0,
          .maxGroupSize = ptx::kMaxGroupSize,
          .maxGroupShape = ptx::kMaxGroupExtent};
}

class CudaDevice final : public Device {
public:
  CudaDevice(Card card, std::size_t number, ptx::Target target)
      : Device(propertiesOf(card, number)), card_(std::move(card)), target_(target) {}

  void checkSupported(const ir::Program& /*program*/, const ir::KernelInfo& kernel) const override {
    ptx::checkSupported(kernel);
  }

  [[nodiscard]] ir::LaunchFacts usefulFacts(const ir::KernelInfo& kernel,
                                            ir::LaunchFacts facts) const override {
    return ptx::usefulFacts(kernel, std::move(facts));
  }

  [[nodiscard]] std::string compilerKey() const override { return properties().driver; }

  Bytes compile(const ir::Program& program, const ir::KernelInfo& kernel,
                const ir::LaunchFacts& facts) override {
    return assemble(gpu(), kernel, ptx::compile(program, kernel, facts, target_));
  }

  std::unique_ptr<LoadedKernel> load(const ir::KernelInfo& kernel, const ir::LaunchFacts& /*facts*/,
                                     ByteView compiled) override {
    Gpu& started = gpu();
    const trace::Span span(trace::Chain::Compile, "load", kernel.name);
    return std::make_unique<CudaKernel>(started, kernel, compiled);
  }

  std::unique_ptr<Memory> allocate(std::uint64_t bytes) override {
    return gpu().memory.allocate(bytes);
  }

  std::unique_ptr<Memory> allocateShared(std::uint64_t bytes, Sharing sharing) override {
    return (sharing == Sharing::Managed ? gpu().managed : gpu().pinned).allocate(bytes);
  }

  std::unique_ptr<Stream> createStream() override { return makeStream(gpu()); }

  [[nodiscard]] int ordinal() const { return card_.ordinal; }

  Gpu& gpu() {
    const std::scoped_lock lock(mutex_);
    if (!gpu_)
      gpu_.emplace(*card_.driver, card_.handle, properties());
    return *gpu_;
  }

private:
  Card card_;
  ptx::Target target_;
  std::mutex mutex_;
  std::optional<Gpu> gpu_;
};

} // namespace

int ordinalOf(const Device& device) {
  return static_cast<const CudaDevice&>(device).ordinal();
}

void awaitNeighbours(Device& device, Streams streams) {
  const Context& context = static_cast<CudaDevice&>(device).gpu().context;
  const Context::Scope scope(context);
  const Driver& driver = context.driver;
  driver.check(streams == Streams::All
                   ? driver.ctxSynchronize()
                   : driver.streamSynchronize(reinterpret_cast<StreamHandle>(kDefaultStream)),
               "wait for another library's work on the GPU");
}

FoundDevices findDevices(const Driver::Lookup& lookup) {
  FoundDevices found{.whyNone = "NVIDIA's driver finds no GPU"};
  try {
    Card card{std::make_shared<Driver>(lookup)};
    const Driver& driver = *card.driver;
    int count = 0;
    driver.check(driver.deviceGetCount(&count), "count the GPUs");
    for (; card.ordinal < count; ++card.ordinal) {
      driver.check(driver.deviceGet(&card.handle, card.ordinal), kDescribing);
      if (const std::optional<ptx::Target> target = ptx::findTarget(card.capability()))
        found.devices.push_back(std::make_unique<CudaDevice>(card, found.devices.size(), *target));
      else
        found.whyNone = fmt::format("the {} is sm_{}, and sm_70 or later is needed", card.model(),
                                    card.capability());
    }
  } catch (const Error& error) {
    found.whyNone = error.what();
  }
  return found;
}

} // namespace cuda

FoundDevices findCudaDevices() {
  void* library = ::dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  if (!library)
    return {.whyNone = fmt::format("cannot open NVIDIA's driver: {}", ::dlerror())};
  return cuda::findDevices([&](const char* symbol) { return ::dlsym(library, symbol); });
}

} // namespace cw::runtime
