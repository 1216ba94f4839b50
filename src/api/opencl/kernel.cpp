#include "api/opencl/kernel.hpp"

#include "api/opencl/entry.hpp"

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

Answer getKernelInfo(Kernel& kernel, cl_kernel_info name) {
  // clang-format off
  switch (name) {
  case CL_KERNEL_FUNCTION_NAME:   return kernel.info().name;
  case CL_KERNEL_NUM_ARGS:        return static_cast<cl_uint>(kernel.info().arguments.size());
  case CL_KERNEL_ATTRIBUTES:      return kernel.info().attributes;
  case CL_KERNEL_REFERENCE_COUNT: return kernel.referenceCount();
  case CL_KERNEL_CONTEXT:         return kernel.context().handle();
  case CL_KERNEL_PROGRAM:         return kernel.program().handle();
  }
  // clang-format on
  fail(CL_INVALID_VALUE);
}

Answer getWorkGroupInfo(Kernel& kernel, cl_device_id handle, cl_kernel_work_group_info name) {
  const Devices& devices = kernel.program().devices();
  const Device& device = !handle && devices.size() == 1 ? *devices.front() : Device::from(handle);
  const runtime::Kernel& built = kernel.builtFor(device, CL_INVALID_DEVICE);
  const runtime::DeviceProperties& limits = device.properties();
  const ir::GroupSize required = built.info().requiredGroupSize.value_or(ir::GroupSize{});
  // clang-format off
  switch (name) {
  case CL_KERNEL_WORK_GROUP_SIZE:                    return std::size_t{limits.maxGroupSize};
  case CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE: return std::size_t{limits.groupMultiple};
  case CL_KERNEL_COMPILE_WORK_GROUP_SIZE:            return Answer::sizes(required);
  case CL_KERNEL_LOCAL_MEM_SIZE:                     return cl_ulong{built.localBytes()};
  case CL_KERNEL_PRIVATE_MEM_SIZE:                   return cl_ulong{built.info().privateBytes};
  }
  // clang-format on
  fail(CL_INVALID_VALUE);
}

cl_kernel_arg_address_qualifier addressQualifierOf(const ArgumentInfo& argument) {
  if (argument.kind == ArgumentKind::Local)
    return CL_KERNEL_ARG_ADDRESS_LOCAL;
  if (argument.kind != ArgumentKind::Buffer)
    return CL_KERNEL_ARG_ADDRESS_PRIVATE;
  return argument.space == ir::AddressSpace::Constant ? CL_KERNEL_ARG_ADDRESS_CONSTANT
                                                      : CL_KERNEL_ARG_ADDRESS_GLOBAL;
}

cl_kernel_arg_type_qualifier typeQualifierOf(const ArgumentInfo& argument) {
  if (argument.kind == ArgumentKind::Value)
    return CL_KERNEL_ARG_TYPE_NONE;
  const bool isConst = argument.isConst || argument.space == ir::AddressSpace::Constant;
  return (isConst ? CL_KERNEL_ARG_TYPE_CONST : 0) |
         (argument.isRestrict ? CL_KERNEL_ARG_TYPE_RESTRICT : 0) |
         (argument.isVolatile ? CL_KERNEL_ARG_TYPE_VOLATILE : 0);
}

Answer getArgumentInfo(Kernel& kernel, cl_uint index, cl_kernel_arg_info name) {
  const ArgumentInfo& argument = kernel.argument(index);
  require(kernel.program().describesArguments(), CL_KERNEL_ARG_INFO_NOT_AVAILABLE);
  // clang-format off
  switch (name) {
  case CL_KERNEL_ARG_NAME:              return argument.name;
  case CL_KERNEL_ARG_TYPE_NAME:         return argument.typeName;
  case CL_KERNEL_ARG_TYPE_QUALIFIER:    return typeQualifierOf(argument);
  case CL_KERNEL_ARG_ADDRESS_QUALIFIER: return addressQualifierOf(argument);
  case CL_KERNEL_ARG_ACCESS_QUALIFIER:  return cl_uint{CL_KERNEL_ARG_ACCESS_NONE};
  }
  // clang-format on
  fail(CL_INVALID_VALUE);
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
    : ObjectOf(), program_(other.program_), builds_(other.builds_), buffers_(other.buffers_) {}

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
    require(size == sizeof(cl_mem), CL_INVALID_ARG_SIZE);
    cl_mem handle = nullptr;
    if (value)
      std::memcpy(&handle, value, size); // Bindings pass it from packed byte strings.
    buffers_[index] = handle ? Weak(context().member(Buffer::from(handle))) : Weak<Buffer>();
    for (runtime::Kernel& build : builds_)
      build.setBuffer(index, {});
    return;
  }
  case ArgumentKind::Image:
    fail(CL_INVALID_MEM_OBJECT);
  case ArgumentKind::Sampler:
    fail(CL_INVALID_SAMPLER);
  }
}

runtime::Kernel Kernel::bind(const Device& device) const {
  runtime::Kernel bound = builtFor(device, CL_INVALID_PROGRAM_EXECUTABLE);
  for (std::size_t index = 0; index < buffers_.size(); ++index)
    if (buffers_[index])
      bound.setBuffer(index, buffers_[index].get(CL_INVALID_KERNEL_ARGS).core());
  return bound;
}

void addKernelCalls(cl_icd_dispatch& table) {
  table.clCreateKernel = entry<createKernel>;
  table.clCreateKernelsInProgram = entry<createKernelsInProgram>;
  table.clCloneKernel = entry<cloneKernel>;
  table.clRetainKernel = entry<retain<Kernel>>;
  table.clReleaseKernel = entry<release<Kernel>>;
  table.clSetKernelArg = entry<setKernelArgument>;
  table.clGetKernelInfo = entry<getKernelInfo>;
  table.clGetKernelWorkGroupInfo = entry<getWorkGroupInfo>;
  table.clGetKernelArgInfo = entry<getArgumentInfo>;
}

} // namespace cw::opencl
