#include "api/opencl/kernel.hpp"

#include "api/opencl/entry.hpp"
#include "api/opencl/sampler.hpp"

#include <cstring>

namespace cw::opencl {
namespace {

using ir::ArgumentInfo;
using ir::ArgumentKind;

bool sameArguments(const ir::KernelInfo& a, const ir::KernelInfo& b) {
  const auto type = [](const ArgumentInfo& argument) {
    return std::tie(argument.kind, argument.space, argument.typeName, argument.size);
  };
  return std::ranges::equal(a.arguments, b.arguments, {}, type, type);
}

template <typename Handle>
Handle handleIn(const void* value, std::size_t size) {
  require(size == sizeof(void*), CL_INVALID_ARG_SIZE);
  Handle handle = nullptr;
  if (value)
    std::memcpy(&handle, value, size); // Bindings pass it from packed byte strings.
  return handle;
}

cl_kernel createKernel(Program& program, const char* name) {
  require(name, CL_INVALID_VALUE);
  return make<Kernel>(program, name)->share();
}

void createKernelsInProgram(Program& program, cl_uint capacity, cl_kernel* handles,
                            cl_uint* count) {
  const Binary binary = program.executable();
  if (handles) {
    require(capacity >= binary->kernels.size(), CL_INVALID_VALUE);
    // All are made before any is shared, so that a failure leaves none behind.
    std::vector<Ref<Kernel>> kernels;
    for (const ir::KernelInfo& info : binary->kernels)
      kernels.push_back(make<Kernel>(program, info.name));
    std::ranges::transform(kernels, handles, [](const auto& kernel) { return kernel->share(); });
  }
  if (count)
    *count = binary->kernels.size();
}

cl_kernel cloneKernel(Kernel& kernel) {
  return make<Kernel>(kernel)->share();
}

void setKernelArgument(Kernel& kernel, cl_uint index, std::size_t size, const void* value) {
  kernel.setArgument(index, size, value);
}

} // namespace

Kernel::Kernel(Program& program, std::string_view name) : program_(program.attach()) {
  require(program.executable()->findKernel(name), CL_INVALID_KERNEL_NAME);
  for (const Device* device : program.devices()) {
    const Build build = program.buildFor(*device);
    if (!build.executable)
      continue;
    const ir::KernelInfo* found = build.binary->findKernel(name);
    require(found && (builds_.empty() || sameArguments(info(), *found)),
            CL_INVALID_KERNEL_DEFINITION);
    builds_.emplace_back(*build.executable, name);
  }
  buffers_.resize(info().arguments.size());
}

Kernel::Kernel(const Kernel& other)
    : ObjectOf(), program_(other.program_), builds_(other.builds_), buffers_(other.buffers_),
      pointers_(other.pointers_), indirect_(other.indirect_) {}

const ArgumentInfo& Kernel::argument(cl_uint index) const {
  require(index < info().arguments.size(), CL_INVALID_ARG_INDEX);
  return info().arguments[index];
}

const runtime::Kernel& Kernel::builtFor(const Device& device, cl_int absentCode) const {
  for (const runtime::Kernel& build : builds_)
    if (build.program().isBuiltFor(device.core()))
      return build;
  fail(absentCode);
}

void Kernel::setArgument(cl_uint index, std::size_t size, const void* value) {
  const ArgumentInfo& declared = argument(index);
  switch (declared.kind) {
  case ArgumentKind::Value:
    require(value, CL_INVALID_ARG_VALUE);
    require(size == declared.size, CL_INVALID_ARG_SIZE);
    for (runtime::Kernel& build : builds_)
      build.setValue(index, {static_cast<const std::byte*>(value), size});
    return;
  case ArgumentKind::Local:
    require(!value, CL_INVALID_ARG_VALUE);
    require(size != 0, CL_INVALID_ARG_SIZE);
    for (runtime::Kernel& build : builds_)
      build.setLocal(index, size);
    return;
  case ArgumentKind::Buffer: {
    auto* handle = handleIn<cl_mem>(value, size);
    require(!handle || !Buffer::from(handle).image(), CL_INVALID_MEM_OBJECT);
    pointers_.erase(index);
    buffers_[index] = handle ? Weak(context().member(Buffer::from(handle))) : Weak<Buffer>();
    for (runtime::Kernel& build : builds_)
      build.setBuffer(index, {});
    return;
  }
  case ArgumentKind::Image: {
    require(value, CL_INVALID_ARG_VALUE);
    const Buffer& image = context().member(Buffer::from(handleIn<cl_mem>(value, size)));
    require(image.image(), CL_INVALID_MEM_OBJECT);
    const cl_kernel_arg_access_qualifier access = accessQualifierOf(declared);
    require(!(access == CL_KERNEL_ARG_ACCESS_READ_ONLY && (image.flags() & CL_MEM_WRITE_ONLY)) &&
                !(access == CL_KERNEL_ARG_ACCESS_WRITE_ONLY && (image.flags() & CL_MEM_READ_ONLY)),
            CL_INVALID_ARG_VALUE);
    buffers_[index] = image;
    return;
  }
  case ArgumentKind::Sampler: {
    require(value, CL_INVALID_ARG_VALUE);
    const Sampler& sampler = Sampler::from(handleIn<cl_sampler>(value, size));
    for (runtime::Kernel& build : builds_)
      build.setSampler(index, sampler.core());
  }
  }
}

void Kernel::setPointer(cl_uint index, const void* pointer) {
  require(argument(index).kind == ArgumentKind::Buffer, CL_INVALID_ARG_VALUE);
  buffers_[index] = {};
  pointers_[index] = pointer;
}

runtime::Kernel Kernel::bind(const Device& device) const {
  runtime::Kernel bound = builtFor(device, CL_INVALID_PROGRAM_EXECUTABLE);
  for (std::size_t index = 0; index < buffers_.size(); ++index) {
    if (!buffers_[index])
      continue;
    const Buffer& buffer = buffers_[index].get(CL_INVALID_KERNEL_ARGS);
    if (buffer.image())
      bound.setImage(index, buffer.image()->core);
    else
      bound.setBuffer(index, buffer.core());
  }
  if (!pointers_.empty() || !indirect_.empty())
    bindSharedMemory(device, bound);
  return bound;
}

void Kernel::bindSharedMemory(const Device& device, runtime::Kernel& bound) const {
  require(device.sharesMemory(), CL_INVALID_OPERATION);
  const auto find = [&](const void* pointer) {
    runtime::Buffer buffer = context().sharedMemory().find(pointer);
    require(buffer || !pointer || device.sharesAllMemory(), CL_INVALID_KERNEL_ARGS);
    if (buffer && info().touchesUnknownMemory &&
        buffer.address(device.core()) != reinterpret_cast<std::uintptr_t>(pointer))
      throw Error(ErrorKind::Unsupported,
                  "kernel '" + info().name + "' follows pointers in shared virtual memory, which " +
                      device.properties().id + " cannot do unless it is its context's first GPU");
    return buffer;
  };
  for (const auto& [index, pointer] : pointers_)
    bound.setPointer(index, find(pointer), reinterpret_cast<std::uintptr_t>(pointer));
  std::vector<runtime::Buffer> reached;
  for (const void* pointer : indirect_)
    if (runtime::Buffer buffer = find(pointer))
      reached.push_back(std::move(buffer));
  bound.setIndirect(std::move(reached));
}

void addKernelCalls(cl_icd_dispatch& table) {
  table.clCreateKernel = entry<createKernel>;
  table.clCreateKernelsInProgram = entry<createKernelsInProgram>;
  table.clCloneKernel = entry<cloneKernel>;
  table.clRetainKernel = entry<retain<Kernel>>;
  table.clReleaseKernel = entry<release<Kernel>>;
  table.clSetKernelArg = entry<setKernelArgument>;
}

} // namespace cw::opencl
