#include "api/opencl/entry.hpp"
#include "api/opencl/kernel.hpp"

namespace cw::opencl {
using ir::ArgumentInfo;
using ir::ArgumentKind;
namespace {

/// The front end spells an image's type with its access: "read_only image2d_t".
std::pair<std::string, std::string> accessAndTypeOf(const ArgumentInfo& argument) {
  const std::string& name = argument.typeName;
  if (argument.kind != ArgumentKind::Image)
    return {"", name};
  return {name.substr(0, name.find(' ')), name.substr(name.find(' ') + 1)};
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

const Device& deviceOf(const Kernel& kernel, cl_device_id handle) {
  const Devices& devices = kernel.program().devices();
  return !handle && devices.size() == 1 ? *devices.front() : Device::from(handle);
}

void getSubgroupInfo(Kernel& kernel, cl_device_id handle, cl_kernel_sub_group_info name,
                     std::size_t inputSize, const void* input, std::size_t capacity, void* value,
                     std::size_t* size) {
  const Device& device = deviceOf(kernel, handle);
  const auto required = kernel.builtFor(device, CL_INVALID_DEVICE).info().requiredGroupSize;
  const std::size_t most = device.properties().maxGroupSize;
  const auto product = [&](std::size_t mostFactors) {
    const std::span factors(static_cast<const std::size_t*>(input),
                            inputSize / sizeof(std::size_t));
    require(input && factors.size_bytes() == inputSize && !factors.empty() &&
                factors.size() <= mostFactors,
            CL_INVALID_VALUE);
    return std::reduce(factors.begin(), factors.end(), std::size_t{1}, std::multiplies());
  };
  const auto answer = [&]() -> Answer {
    switch (name) {
    case CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE:
      return std::min<std::size_t>(product(kMaxDimensions), ir::kSubgroupSize);
    case CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE:
      return (product(kMaxDimensions) + ir::kSubgroupSize - 1) / ir::kSubgroupSize;
    case CL_KERNEL_MAX_NUM_SUB_GROUPS:
      return most / ir::kSubgroupSize;
    case CL_KERNEL_COMPILE_NUM_SUB_GROUPS:
      return std::size_t{0};
    case CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT: {
      const std::size_t count = product(1);
      std::array<std::size_t, 3> group{count * ir::kSubgroupSize, 1, 1};
      if (required)
        std::ranges::copy(*required, group.begin());
      const std::size_t items = group[0] * group[1] * group[2];
      if (items == 0 || items > most || (items - 1) / ir::kSubgroupSize + 1 != count)
        group = {};
      return Answer::array(std::span(group).first(
          value ? std::clamp<std::size_t>(capacity / sizeof(std::size_t), 1, 3) : 3));
    }
    }
    fail(CL_INVALID_VALUE);
  };
  answer().deliver(capacity, value, size);
}

Answer getWorkGroupInfo(Kernel& kernel, cl_device_id handle, cl_kernel_work_group_info name) {
  const Device& device = deviceOf(kernel, handle);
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
  if (argument.kind == ArgumentKind::Value || argument.kind == ArgumentKind::Sampler)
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
  case CL_KERNEL_ARG_TYPE_NAME:         return accessAndTypeOf(argument).second;
  case CL_KERNEL_ARG_TYPE_QUALIFIER:    return typeQualifierOf(argument);
  case CL_KERNEL_ARG_ADDRESS_QUALIFIER: return addressQualifierOf(argument);
  case CL_KERNEL_ARG_ACCESS_QUALIFIER:  return accessQualifierOf(argument);
  }
  // clang-format on
  fail(CL_INVALID_VALUE);
}

} // namespace

cl_kernel_arg_access_qualifier accessQualifierOf(const ArgumentInfo& argument) {
  const std::string access = accessAndTypeOf(argument).first;
  return access == "read_only"    ? CL_KERNEL_ARG_ACCESS_READ_ONLY
         : access == "write_only" ? CL_KERNEL_ARG_ACCESS_WRITE_ONLY
         : access == "read_write" ? CL_KERNEL_ARG_ACCESS_READ_WRITE
                                  : CL_KERNEL_ARG_ACCESS_NONE;
}

void addKernelQueries(cl_icd_dispatch& table) {
  table.clGetKernelInfo = entry<getKernelInfo>;
  table.clGetKernelWorkGroupInfo = entry<getWorkGroupInfo>;
  table.clGetKernelSubGroupInfo = table.clGetKernelSubGroupInfoKHR = entry<getSubgroupInfo>;
  table.clGetKernelArgInfo = entry<getArgumentInfo>;
}

} // namespace cw::opencl
