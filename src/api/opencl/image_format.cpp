#include "api/opencl/image_format.hpp"

#include "frontend/opencl/image_formats.hpp"

#include <algorithm>

namespace cw::opencl {
namespace {

using namespace frontend::opencl;

bool isAmong(cl_uint value, std::initializer_list<cl_uint> values) {
  return std::ranges::count(values, value) != 0;
}

/// Whether the specification allows the pair.
bool isValid(const cl_image_format& format) {
  const cl_channel_type type = format.image_channel_data_type;
  const bool isPacked = type >= CL_UNORM_SHORT_565 && type <= CL_UNORM_INT_101010;
  if (type < CL_SNORM_INT8 || type > CL_UNORM_INT_101010_2)
    return false;
  switch (format.image_channel_order) {
  case CL_RGB:
  case CL_RGBx:
    return isPacked;
  case CL_INTENSITY:
  case CL_LUMINANCE:
    return type <= CL_UNORM_INT16 || type == CL_HALF_FLOAT || type == CL_FLOAT;
  case CL_DEPTH:
    return type == CL_UNORM_INT16 || type == CL_FLOAT;
  case CL_ARGB:
  case CL_BGRA:
  case CL_ABGR:
    return isAmong(type, {CL_UNORM_INT8, CL_SNORM_INT8, CL_SIGNED_INT8, CL_UNSIGNED_INT8});
  case CL_sRGB:
  case CL_sRGBx:
  case CL_sRGBA:
  case CL_sBGRA:
    return type == CL_UNORM_INT8;
  default:
    return !isPacked &&
           isAmong(format.image_channel_order, {CL_R, CL_A, CL_RG, CL_RA, CL_RGBA, CL_Rx, CL_RGx});
  }
}

bool suits(const ChannelOrder& order, cl_mem_object_type type, cl_mem_flags flags) {
  // Writing sRGB from a kernel is an extension of its own.
  if (order.isSrgb && (flags & (CL_MEM_WRITE_ONLY | CL_MEM_KERNEL_READ_AND_WRITE)))
    return false;
  return order.code != CL_DEPTH ||
         isAmong(type, {CL_MEM_OBJECT_IMAGE2D, CL_MEM_OBJECT_IMAGE2D_ARRAY});
}

} // namespace

ir::ImageFormat coreFormat(const cl_image_format* format, cl_mem_object_type type,
                           cl_mem_flags flags) {
  require(format && isValid(*format), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  const auto* order =
      std::ranges::find(kChannelOrders, format->image_channel_order, &ChannelOrder::code);
  const auto* data =
      std::ranges::find(kChannelTypes, format->image_channel_data_type, &ChannelType::code);
  require(order != kChannelOrders.end() && data != kChannelTypes.end() &&
              suits(*order, type, flags),
          CL_IMAGE_FORMAT_NOT_SUPPORTED);
  return {order->channels, data->fields, order->isSrgb ? ir::Encoding::Srgb : data->encoding};
}

std::vector<cl_image_format> supportedFormats(cl_mem_object_type type, cl_mem_flags flags) {
  std::vector<cl_image_format> formats;
  for (const ChannelOrder& order : kChannelOrders)
    for (const ChannelType& data : kChannelTypes)
      if (suits(order, type, flags) && isValid({order.code, data.code}))
        formats.push_back({order.code, data.code});
  return formats;
}

} // namespace cw::opencl
