// The floor under any launch on an NVIDIA GPU: the same small kernel through the driver's own API.
#include "overheads.hpp"

#include <dlfcn.h>

#include <array>
#include <cstdint>
#include <stdexcept>

namespace cw::bench {
namespace {

constexpr const char* kIncrement = R"(
.version 6.0
.target sm_70
.address_size 64
.visible .entry increment(.param .u64 counts) {
  .reg .u32 value;
  .reg .u64 address;
  ld.param.u64 address, [counts];
  mov.u32 value, %tid.x;
  mad.wide.u32 address, value, 4, address;
  ld.global.u32 value, [address];
  add.u32 value, value, 1;
  st.global.u32 [address], value;
  ret;
})";

/// A driver function, whose parameters have the types of the arguments that it is called with.
class DriverCall {
public:
  explicit DriverCall(const char* name) : name_(name) {
    void* driver = ::dlopen("libcuda.so.1", RTLD_NOW);
    address_ = driver ? ::dlsym(driver, name) : nullptr;
    if (!address_)
      throw std::runtime_error(::dlerror());
  }

  template <class... Arguments>
  void operator()(Arguments... arguments) const {
    require(reinterpret_cast<int (*)(Arguments...)>(address_)(arguments...), name_);
  }

private:
  const char* name_;
  void* address_;
};

} // namespace

double cudaDriverLatency() {
  constexpr unsigned kItems = 64, kNonBlocking = 1;
  int device = 0;
  void *context = nullptr, *module = nullptr, *kernel = nullptr, *stream = nullptr;
  std::uint64_t buffer = 0;
  std::array<unsigned, kItems> counts{};
  DriverCall{"cuInit"}(0U);
  DriverCall{"cuDeviceGet"}(&device, 0);
  DriverCall{"cuDevicePrimaryCtxRetain"}(&context, device);
  DriverCall{"cuCtxSetCurrent"}(context);
  DriverCall{"cuModuleLoadData"}(&module, kIncrement);
  DriverCall{"cuModuleGetFunction"}(&kernel, module, "increment");
  DriverCall{"cuStreamCreate"}(&stream, kNonBlocking);
  DriverCall{"cuMemAlloc_v2"}(&buffer, sizeof counts);
  DriverCall{"cuMemcpyHtoD_v2"}(buffer, counts.data(), sizeof counts);
  DriverCall{"cuCtxSynchronize"}();

  const DriverCall launch("cuLaunchKernel"), wait("cuStreamSynchronize");
  void* arguments[] = {&buffer};
  unsigned launches = 0;
  const double seconds = medianLatency([&] {
    launch(kernel, 1U, 1U, 1U, kItems, 1U, 1U, 0U, stream, &arguments[0], nullptr);
    wait(stream);
    ++launches;
  });
  DriverCall{"cuMemcpyDtoH_v2"}(counts.data(), buffer, sizeof counts);
  if (counts.back() != launches)
    throw std::runtime_error("the kernel miscounted its launches");
  return seconds;
}

} // namespace cw::bench
