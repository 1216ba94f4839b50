#include "api/opencl/device.hpp"

#include "api/opencl/entry.hpp"
#include "api/opencl/image.hpp"
#include "api/opencl/platform.hpp"
#include "support/trace.hpp"

#include <optional>

namespace cw::opencl {
namespace {

using runtime::DeviceProperties;
using Names = std::vector<cl_name_version>;

constexpr cl_version kFirstVersion = CL_MAKE_VERSION(1, 0, 0);

// From cl_ext_float_atomics, which older headers lack.
constexpr cl_device_info kFloatAtomicsQuery = 0x4231;
constexpr cl_device_info kDoubleAtomicsQuery = 0x4232;
constexpr cl_device_info kHalfAtomicsQuery = 0x4233;
constexpr cl_bitfield kFloatAtomics = 0x70007; ///< Every operation, in global and local memory.

constexpr std::array<cl_device_partition_property, 2> kPartitions{CL_DEVICE_PARTITION_EQUALLY,
                                                                  CL_DEVICE_PARTITION_BY_COUNTS};

/// An initialiser is part of the program's binary. A constant argument may be larger.
constexpr std::uint64_t kMaxVariableBytes = 16 << 20;

/// Whether one sub-group may wait for another.
bool hasForwardProgress(const DeviceProperties& device) {
  return device.kind != runtime::DeviceKind::Vulkan;
}

constexpr std::array kIls{cl_name_version{kFirstVersion, "SPIR-V"},
                          cl_name_version{CL_MAKE_VERSION(1, 1, 0), "SPIR-V"},
                          cl_name_version{CL_MAKE_VERSION(1, 2, 0), "SPIR-V"}};
constexpr std::array kLanguages{cl_name_version{kFirstVersion, "OpenCL C"},
                                cl_name_version{CL_MAKE_VERSION(1, 1, 0), "OpenCL C"},
                                cl_name_version{CL_MAKE_VERSION(1, 2, 0), "OpenCL C"},
                                cl_name_version{kVersion, "OpenCL C"}};

Names namesOf(const DeviceProperties& device, bool features) {
  Names names;
  for (const frontend::opencl::Extension& extension : frontend::opencl::kExtensions) {
    if (extension.isFeature() != features || !offers(device, extension))
      continue;
    names.push_back({features ? kVersion : CL_MAKE_VERSION(extension.majorVersion, 0, 0), {}});
    extension.name.copy(names.back().name, CL_NAME_VERSION_MAX_NAME_SIZE - 1);
  }
  return names;
}

Names extensionsOf(const DeviceProperties& device) {
  Names names = namesOf(device, /*features=*/false);
  names.insert(names.end(), {{kFirstVersion, "cl_khr_image2d_from_buffer"},
                             {kFirstVersion, "cl_khr_create_command_queue"},
                             {kFirstVersion, "cl_ext_cxx_for_opencl"}});
  return names;
}

cl_device_svm_capabilities sharingOf(const Device& device) {
  constexpr cl_device_svm_capabilities kFine =
      CL_DEVICE_SVM_FINE_GRAIN_BUFFER | CL_DEVICE_SVM_FINE_GRAIN_SYSTEM | CL_DEVICE_SVM_ATOMICS;
  return (device.sharesMemory() ? CL_DEVICE_SVM_COARSE_GRAIN_BUFFER : 0) |
         (device.sharesAllMemory() ? kFine : 0);
}

cl_device_fp_config floatConfigOf(const DeviceProperties& device) {
  return CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST | (device.hasFloatDenormals ? CL_FP_DENORM : 0) |
         (device.hasFusedMultiplyAdd ? CL_FP_FMA : 0);
}

cl_device_fp_config doubleConfigOf(const DeviceProperties& device) {
  constexpr cl_device_fp_config kRequired = CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST |
                                            CL_FP_ROUND_TO_ZERO | CL_FP_ROUND_TO_INF |
                                            CL_FP_DENORM | CL_FP_FMA;
  return device.hasDouble ? kRequired : 0;
}

// The tables of queries. Each gives nothing for a name that belongs to another.
// clang-format off

std::optional<Answer> identity(const Device& device, cl_device_info name) {
  const DeviceProperties& p = device.properties();
  switch (name) {
  case CL_DEVICE_TYPE:                    return device.type();
  case CL_DEVICE_NAME:                    return p.name();
  case CL_DEVICE_VENDOR:                  return p.vendor;
  case CL_DEVICE_VENDOR_ID:               return cl_uint{p.vendorId};
  case CL_DEVICE_PLATFORM:                return Platform::instance().handle();
  case CL_DEVICE_PROFILE:                 return kProfile;
  case CL_DEVICE_VERSION:                 return kVersionText;
  case CL_DEVICE_NUMERIC_VERSION:         return kVersion;
  case CL_DRIVER_VERSION:                 return CROSSWARP_VERSION;
  case CL_DEVICE_OPENCL_C_VERSION:        return "OpenCL C 1.2 Crosswarp";
  case CL_DEVICE_OPENCL_C_ALL_VERSIONS:   return Answer::array(kLanguages);
  case CL_DEVICE_CXX_FOR_OPENCL_NUMERIC_VERSION_EXT: return kFirstVersion;
  case CL_DEVICE_OPENCL_C_FEATURES:       return Answer::array(namesOf(p, /*features=*/true));
  case CL_DEVICE_EXTENSIONS:              return joinNames(extensionsOf(p), ' ');
  case CL_DEVICE_EXTENSIONS_WITH_VERSION: return Answer::array(extensionsOf(p));
  case CL_DEVICE_REFERENCE_COUNT:         return device.referenceCount();
  case CL_DEVICE_PARENT_DEVICE:           return device.parent().handle();
  case CL_DEVICE_PARTITION_TYPE:          return Answer::array(device.partition());
  case CL_DEVICE_PARTITION_MAX_SUB_DEVICES: return device.maxSubDevices();
  case CL_DEVICE_PARTITION_PROPERTIES:
    return device.maxSubDevices() == 0 ? cl_device_partition_property{0} : Answer::array(kPartitions);
  case CL_DEVICE_AVAILABLE:
  case CL_DEVICE_COMPILER_AVAILABLE:
  case CL_DEVICE_LINKER_AVAILABLE:        return true;
  // The format is fixed, and this date means "none".
  case CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED: return "v0000-01-01-00";
  default:                                return std::nullopt;
  }
}

std::optional<Answer> execution(const Device& device, cl_device_info name) {
  const DeviceProperties& p = device.properties();
  constexpr cl_bitfield kAtomics =
      CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_ORDER_ACQ_REL |
      CL_DEVICE_ATOMIC_ORDER_SEQ_CST | CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP |
      CL_DEVICE_ATOMIC_SCOPE_DEVICE | CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES;
  switch (name) {
  case CL_DEVICE_MAX_COMPUTE_UNITS:           return device.computeUnits();
  case CL_DEVICE_MAX_CLOCK_FREQUENCY:         return cl_uint{p.clockMegahertz};
  case CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS:    return kMaxDimensions;
  case CL_DEVICE_MAX_WORK_GROUP_SIZE:         return std::size_t{p.maxGroupSize};
  case CL_DEVICE_MAX_WORK_ITEM_SIZES:         return Answer::sizes(p.maxGroupShape);
  case CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE: return std::size_t{p.groupMultiple};
  case CL_DEVICE_MAX_PARAMETER_SIZE:          return std::size_t{p.maxArgumentBytes};
  case CL_DEVICE_PROFILING_TIMER_RESOLUTION:  return std::size_t{p.timerNanoseconds};
  case CL_DEVICE_PRINTF_BUFFER_SIZE:          return std::size_t{1} << 20;
  case CL_DEVICE_EXECUTION_CAPABILITIES:      return cl_bitfield{CL_EXEC_KERNEL};
  case CL_DEVICE_QUEUE_ON_HOST_PROPERTIES:    return kSupportedQueueFlags;
  case CL_DEVICE_PREFERRED_INTEROP_USER_SYNC: return true;
  case CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES:  return kAtomics;
  case CL_DEVICE_ATOMIC_FENCE_CAPABILITIES:   return kAtomics | CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM;
  case CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT:
  case CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT: return true;
  case CL_DEVICE_MAX_NUM_SUB_GROUPS:          return cl_uint{p.maxGroupSize / ir::kSubgroupSize};
  case CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS: return hasForwardProgress(p);
  default:                                    return std::nullopt;
  }
}

std::optional<Answer> memory(const Device& device, cl_device_info name) {
  const DeviceProperties& p = device.properties();
  const cl_uint localType = device.type() == CL_DEVICE_TYPE_CPU ? CL_GLOBAL : CL_LOCAL;
  switch (name) {
  case CL_DEVICE_ADDRESS_BITS:              return cl_uint{64};
  case CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT:
  case CL_DEVICE_ENDIAN_LITTLE:             return true;
  case CL_DEVICE_GLOBAL_MEM_SIZE:           return cl_ulong{p.memoryBytes};
  case CL_DEVICE_SVM_CAPABILITIES:          return sharingOf(device);
  case CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE:
  case CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE: return std::min(p.maxAllocationBytes, kMaxVariableBytes);
  case CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE:  return std::min(p.maxAllocationBytes, kMaxVariableBytes);
  case CL_DEVICE_MAX_MEM_ALLOC_SIZE:        return cl_ulong{p.maxAllocationBytes};
  case CL_DEVICE_MAX_CONSTANT_ARGS:         return cl_uint(p.maxArgumentBytes / sizeof(cl_mem));
  case CL_DEVICE_MEM_BASE_ADDR_ALIGN:       return cl_uint{runtime::kBufferAlignment * 8};
  case CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE:  return cl_uint{runtime::kBufferAlignment};
  case CL_DEVICE_GLOBAL_MEM_CACHE_TYPE:     return cl_uint{CL_READ_WRITE_CACHE};
  case CL_DEVICE_GLOBAL_MEM_CACHE_SIZE:     return cl_ulong{p.cacheBytes};
  case CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE: return cl_uint{p.cacheLineBytes};
  case CL_DEVICE_LOCAL_MEM_TYPE:            return localType;
  case CL_DEVICE_LOCAL_MEM_SIZE:            return cl_ulong{p.localBytes};
  case CL_DEVICE_ERROR_CORRECTION_SUPPORT:  return p.errorCorrection;
  case CL_DEVICE_HOST_UNIFIED_MEMORY:       return p.unifiedMemory;
  // Zero means the natural alignment of each type.
  case CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT:
  case CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT:
  case CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT: return cl_uint{0};
  default:                                  return std::nullopt;
  }
}

std::optional<Answer> arithmetic(const Device& device, cl_device_info name) {
  const DeviceProperties& p = device.properties();
  switch (name) {
  // Every device fills its lanes with work-items, so a program that asks does best with scalars.
  case CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR:   case CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR:
  case CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT:  case CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT:
  case CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT:    case CL_DEVICE_NATIVE_VECTOR_WIDTH_INT:
  case CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG:   case CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG:
  case CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT:  case CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT:
    return cl_uint{1};
  case CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE: case CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE:
    return cl_uint{p.hasDouble};
  case CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF:   case CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF:
    return cl_uint{p.hasHalf};
  case CL_DEVICE_HALF_FP_CONFIG:                return p.hasHalf ? floatConfigOf(p) : 0;
  case kFloatAtomicsQuery: return kFloatAtomics;
  case kDoubleAtomicsQuery: return p.hasDouble && p.hasInt64Atomics ? kFloatAtomics : 0;
  case kHalfAtomicsQuery:   return cl_bitfield{0};
  case CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES_KHR:
    return cl_bitfield{CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_KHR |
                       CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_PACKED_KHR};
  case CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT_KHR:
  case CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED_KHR:
    return Answer::array(std::array{cl_device_integer_dot_product_acceleration_properties_khr{}});
  case CL_DEVICE_SINGLE_FP_CONFIG:              return floatConfigOf(p);
  case CL_DEVICE_DOUBLE_FP_CONFIG:              return doubleConfigOf(p);
  default:                                      return std::nullopt;
  }
}

std::optional<Answer> images(const Device& /*device*/, cl_device_info name) {
  switch (name) {
  case CL_DEVICE_IMAGE_SUPPORT:                return true;
  case CL_DEVICE_MAX_READ_IMAGE_ARGS:
  case CL_DEVICE_MAX_WRITE_IMAGE_ARGS:
  case CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS:
  case CL_DEVICE_MAX_SAMPLERS:                 return cl_uint{128};
  case CL_DEVICE_IMAGE_PITCH_ALIGNMENT:
  case CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT: return cl_uint{1};
  case CL_DEVICE_IMAGE2D_MAX_WIDTH:
  case CL_DEVICE_IMAGE2D_MAX_HEIGHT:           return kMaxImageWidth;
  case CL_DEVICE_IMAGE3D_MAX_WIDTH:
  case CL_DEVICE_IMAGE3D_MAX_HEIGHT:
  case CL_DEVICE_IMAGE3D_MAX_DEPTH:
  case CL_DEVICE_IMAGE_MAX_ARRAY_SIZE:         return kMaxImageDepth;
  case CL_DEVICE_IMAGE_MAX_BUFFER_SIZE:        return kMaxBufferImageWidth;
  default:                                     return std::nullopt;
  }
}

std::optional<Answer> absentFeatures(const Device& /*device*/, cl_device_info name) {
  switch (name) {
  case CL_DEVICE_PIPE_SUPPORT:                         return false;
  case CL_DEVICE_MAX_PIPE_ARGS:
  case CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS:
  case CL_DEVICE_PIPE_MAX_PACKET_SIZE:
  case CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE:
  case CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE:
  case CL_DEVICE_MAX_ON_DEVICE_QUEUES:
  case CL_DEVICE_MAX_ON_DEVICE_EVENTS:                 return cl_uint{0};
  case CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES:
  case CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES:
  case CL_DEVICE_PARTITION_AFFINITY_DOMAIN:            return cl_bitfield{0};
  case CL_DEVICE_IL_VERSION:                           return "SPIR-V_1.0 SPIR-V_1.1 SPIR-V_1.2";
  case CL_DEVICE_BUILT_IN_KERNELS:                     return "";
  case CL_DEVICE_ILS_WITH_VERSION:                     return Answer::array(kIls);
  case CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION:        return Answer();
  default:                                             return std::nullopt;
  }
}

// clang-format on

Answer getDeviceInfo(Device& device, cl_device_info name) {
  for (const auto table : {identity, execution, memory, arithmetic, images, absentFeatures})
    if (std::optional<Answer> answer = table(device, name))
      return *std::move(answer);
  fail(CL_INVALID_VALUE);
}

/// Every device's events are timed on the host's clock.
void getHostTimer(Device& /*device*/, cl_ulong* host) {
  require(host, CL_INVALID_VALUE);
  *host = trace::now();
}

void getBothTimers(Device& device, cl_ulong* onDevice, cl_ulong* host) {
  require(onDevice, CL_INVALID_VALUE);
  getHostTimer(device, host);
  *onDevice = *host;
}

} // namespace

bool offers(const DeviceProperties& device, const frontend::opencl::Extension& extension) {
  using namespace frontend::opencl;
  const unsigned has = (device.hasDouble ? kNeedsDouble : 0) | (device.hasHalf ? kNeedsHalf : 0) |
                       (device.hasInt64Atomics ? kNeedsLongAtomics : 0) |
                       (hasForwardProgress(device) ? kNeedsForwardProgress : 0);
  return (extension.needs & ~has) == 0;
}

std::size_t indexOf(const Devices& devices, const Device& device) {
  const auto found = std::ranges::find(devices, &device);
  require(found != devices.end(), CL_INVALID_DEVICE);
  return found - devices.begin();
}

Devices selectDevices(std::span<const cl_device_id> handles, const Devices& allowed) {
  Devices selected;
  for (cl_device_id handle : handles)
    selected.push_back(allowed[indexOf(allowed, Device::from(handle))]);
  return selected.empty() ? allowed : selected;
}

void addDeviceCalls(cl_icd_dispatch& table) {
  table.clGetDeviceInfo = entry<getDeviceInfo>;
  table.clGetHostTimer = entry<getHostTimer>;
  table.clGetDeviceAndHostTimer = entry<getBothTimers>;
}

} // namespace cw::opencl
