#include "runtime/cuda/driver.hpp"

#include "support/error.hpp"

#include <fmt/format.h>

namespace cw::runtime::cuda {
namespace {

constexpr int kOldestVersion = 12000;

[[noreturn]] void tooOld(const std::string& sign) {
  throw Error(ErrorKind::Unsupported,
              fmt::format("NVIDIA's driver is too old: {}, and CUDA 12.0 (driver 525) or later is "
                          "needed",
                          sign));
}

/// After one of these, every call in the context gives it again.
bool isKernelFault(Result result) {
  return result == Result::IllegalAddress || result == Result::LaunchTimeout ||
         (result >= Result::StackError && result <= Result::LaunchFailed);
}

} // namespace

Driver::Driver(const Lookup& lookup) {
  const char* missing = nullptr;
#define CW_DRIVER_CALL(member, symbol, parameters)                                                 \
  member = reinterpret_cast<decltype(member)>(lookup(#symbol));                                    \
  missing = (member) ? missing : #symbol;
#include "runtime/cuda/driver.def"
  if (missing)
    tooOld(fmt::format("it has no {}", missing));

  int number = 0;
  check(driverGetVersion(&number), "read the version of NVIDIA's driver");
  version = fmt::format("{}.{}", number / 1000, number % 1000 / 10);
  if (number < kOldestVersion)
    tooOld("it supports CUDA " + version);
  check(init(0), "start NVIDIA's driver");
}

void Driver::fail(Result result, std::string_view action) const {
  const char* text = nullptr;
  getErrorString(result, &text);
  const std::string reason =
      fmt::format("{} (CUDA error {})", text ? text : "unknown error", static_cast<int>(result));
  if (isKernelFault(result))
    throw Error(ErrorKind::DeviceFault,
                fmt::format("a kernel faulted: {}. NVIDIA's driver runs nothing more on this GPU "
                            "until the process restarts",
                            reason));
  const bool lacksRoom = result == Result::OutOfMemory || result == Result::LaunchOutOfResources;
  throw Error(lacksRoom ? ErrorKind::OutOfMemory : ErrorKind::DeviceFault,
              fmt::format("cannot {}: {}", action, reason));
}

} // namespace cw::runtime::cuda
