// Tests of the OpenCL API call it as an application does: through the ICD loader.
#pragma once

#include <CL/cl.h>
#include <gtest/gtest.h>

#include <cstring>
#include <functional>
#include <numeric>
#include <stdexcept>
#include <string>
#include <vector>

#define EXPECT_OK(call) EXPECT_EQ(call, CL_SUCCESS)
#define ASSERT_OK(call) ASSERT_EQ(call, CL_SUCCESS)

/// Runs the tests of `Suite` once on each device.
#define ON_EVERY_DEVICE(Suite)                                                                     \
  class Suite : public ::cw::test::OpenClTest {};                                                  \
  INSTANTIATE_TEST_SUITE_P(, Suite, ::testing::ValuesIn(::cw::test::openClDevices()),              \
                           ::cw::test::openClDeviceName)

namespace cw::test {

using Ints = std::vector<cl_int>;

/// Throws, which fails the test, unless `code` is CL_SUCCESS.
void check(cl_int code);

/// The answer to a clGet...Info query, as an array.
template <typename T, typename Query, typename... Arguments>
std::vector<T> listOf(Query query, Arguments... arguments) {
  std::size_t size = 0;
  check(query(arguments..., 0, nullptr, &size));
  std::vector<T> values(size / sizeof(T)); // NOLINT(bugprone-sizeof-expression): handles
  check(query(arguments..., size, values.data(), nullptr));
  return values;
}

/// The same for an answer that must be exactly one T.
template <typename T, typename Query, typename... Arguments>
T valueOf(Query query, Arguments... arguments) {
  const std::vector<char> bytes = listOf<char>(query, arguments...);
  T value{};
  if (bytes.size() != sizeof(T)) // NOLINT(bugprone-sizeof-expression): handles
    throw std::runtime_error("the answer has " + std::to_string(bytes.size()) + " bytes");
  std::memcpy(&value, bytes.data(), bytes.size());
  return value;
}

template <typename Query, typename... Arguments>
std::string textOf(Query query, Arguments... arguments) {
  const std::vector<char> bytes = listOf<char>(query, arguments...);
  if (bytes.empty() || bytes.back() != '\0')
    throw std::runtime_error("the answer is not terminated");
  return bytes.data();
}

/// The code of a query that asks only for the answer's size.
template <typename Query, typename... Arguments>
cl_int queryError(Query query, Arguments... arguments) {
  std::size_t size = 0;
  return query(arguments..., 0, nullptr, &size);
}

/// The code of a call that must fail to create something.
template <typename Result, typename... Parameters, typename... Arguments>
cl_int createError(Result(CL_API_CALL* function)(Parameters...), Arguments... arguments) {
  cl_int code = CL_SUCCESS;
  EXPECT_EQ(function(arguments..., &code), nullptr);
  return code;
}

/// `count` integers from `first` on.
Ints iota(std::size_t count, cl_int first = 0);

/// The loader's only platform. Throws unless it is Crosswarp.
cl_platform_id openClPlatform();
std::vector<cl_device_id> openClDevices();
std::string openClDeviceName(const testing::TestParamInfo<cl_device_id>& info);

/// Has a context and a queue for one device, and releases what is created through it.
class OpenClTest : public testing::TestWithParam<cl_device_id> {
protected:
  void SetUp() override;
  void TearDown() override;

  template <typename Handle, typename... Parameters, typename... Arguments>
  Handle create(Handle(CL_API_CALL* function)(Parameters...), Arguments... arguments) {
    cl_int code = CL_INVALID_VALUE;
    Handle handle = function(arguments..., &code);
    check(code);
    return own(handle);
  }

  template <typename Handle>
  Handle own(Handle handle) {
    releases_.emplace_back([handle] { return release(handle); });
    return handle;
  }

  cl_context makeContext(const std::vector<cl_device_id>& devices);
  cl_command_queue makeQueue(cl_command_queue_properties properties = 0);
  cl_mem makeBuffer(Ints values, cl_mem_flags flags = 0);
  cl_mem makeSubBuffer(cl_mem parent, std::size_t origin, std::size_t size, cl_mem_flags flags = 0);
  cl_program makeProgram(const char* source);
  cl_program build(const char* source, const char* options = nullptr);
  /// The kernel named `k`.
  cl_kernel makeKernel(const char* source, const char* options = nullptr);

  template <typename... Values>
  static void setArguments(cl_kernel kernel, const Values&... values) {
    cl_uint index = 0;
    // NOLINTNEXTLINE(bugprone-sizeof-expression): handles
    (check(clSetKernelArg(kernel, index++, sizeof(Values), &values)), ...);
  }

  /// Enqueues one dimension of work-items. A `group` of zero leaves the choice to the device.
  cl_int launch(cl_kernel kernel, std::size_t items, std::size_t group = 0);
  Ints read(cl_mem buffer);
  std::string buildLog(cl_program program);

  cl_device_id device = GetParam();
  cl_context context = nullptr;
  cl_command_queue queue = nullptr;

private:
  static cl_int release(cl_context handle) { return clReleaseContext(handle); }
  static cl_int release(cl_command_queue handle) { return clReleaseCommandQueue(handle); }
  static cl_int release(cl_mem handle) { return clReleaseMemObject(handle); }
  static cl_int release(cl_program handle) { return clReleaseProgram(handle); }
  static cl_int release(cl_kernel handle) { return clReleaseKernel(handle); }
  static cl_int release(cl_event handle) { return clReleaseEvent(handle); }

  std::vector<std::function<cl_int()>> releases_;
};

/// Adds its second argument to each element of its first.
inline constexpr const char* kAddSource =
    "kernel void k(global int* data, int amount) { data[get_global_id(0)] += amount; }";

} // namespace cw::test
