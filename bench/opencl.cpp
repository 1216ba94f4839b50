#include "opencl.hpp"

#include <filesystem>
#include <fstream>
#include <iterator>
#include <stdexcept>

namespace cw::bench {
namespace {

/// Calls a function whose last parameter receives its status.
auto create(const char* call, auto function, auto... arguments) {
  cl_int status = CL_SUCCESS;
  const auto handle = function(arguments..., &status);
  require(status, call);
  return handle;
}

std::string queryText(auto function, auto... arguments) {
  std::size_t size = 0;
  require(function(arguments..., 0, nullptr, &size), "a query");
  std::string text(size, '\0');
  require(function(arguments..., size, text.data(), nullptr), "a query");
  return text.substr(0, text.find('\0'));
}

} // namespace

void require(cl_int status, const char* call) {
  if (status != CL_SUCCESS)
    throw std::runtime_error(std::string(call) + " gave error " + std::to_string(status));
}

Session::Session() {
  require(clGetPlatformIDs(1, &platform_, nullptr), "clGetPlatformIDs");
  require(clGetDeviceIDs(platform_, CL_DEVICE_TYPE_ALL, 1, &device_, nullptr), "clGetDeviceIDs");
  context_.reset(
      create("clCreateContext", clCreateContext, nullptr, 1, &device_, nullptr, nullptr));
  queue_.reset(create("clCreateCommandQueue", clCreateCommandQueue, context_.get(), device_, 0));
}

std::string Session::describe() const {
  return queryText(clGetPlatformInfo, platform_, CL_PLATFORM_NAME) + '\t' +
         queryText(clGetDeviceInfo, device_, CL_DEVICE_NAME) + '\t' +
         queryText(clGetDeviceInfo, device_, CL_DRIVER_VERSION);
}

Program Session::build(const std::string& source) const {
  const char* text = source.c_str();
  Program program(create("clCreateProgramWithSource", clCreateProgramWithSource, context_.get(), 1,
                         &text, nullptr));
  if (clBuildProgram(program.get(), 1, &device_, "", nullptr, nullptr) != CL_SUCCESS)
    throw std::runtime_error("the build failed: " + queryText(clGetProgramBuildInfo, program.get(),
                                                              device_, CL_PROGRAM_BUILD_LOG));
  return program;
}

Memory Session::allocate(std::size_t bytes, const void* contents) const {
  const cl_mem_flags flags = CL_MEM_READ_WRITE | (contents ? CL_MEM_COPY_HOST_PTR : 0);
  return Memory(create("clCreateBuffer", clCreateBuffer, context_.get(), flags, bytes,
                       const_cast<void*>(contents)));
}

Kernel createKernel(const Program& program, const std::string& name) {
  return Kernel(create("clCreateKernel", clCreateKernel, program.get(), name.c_str()));
}

std::string kernelSource(const std::string& name) {
  const auto tree = std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path();
  const auto path = tree / "share/crosswarp-bench/kernels" / (name + ".cl");
  std::ifstream file(path);
  if (!file)
    throw std::runtime_error("cannot read " + path.string());
  return {std::istreambuf_iterator<char>(file), {}};
}

} // namespace cw::bench
