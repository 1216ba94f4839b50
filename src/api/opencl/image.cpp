// Creating and describing images.
#include "api/opencl/buffer.hpp"
#include "api/opencl/entry.hpp"
#include "api/opencl/image_format.hpp"

namespace cw::opencl {
namespace {

using runtime::Texels;

Texels sizeOf(const cl_image_desc& description) {
  const std::size_t width = description.image_width;
  const auto within = [](Texels size, std::size_t limit) {
    require(std::ranges::min(size) != 0, CL_INVALID_IMAGE_DESCRIPTOR);
    require(size[0] <= limit && size[1] <= limit && size[2] <= kMaxImageDepth,
            CL_INVALID_IMAGE_SIZE);
    return size;
  };
  switch (description.image_type) {
  case CL_MEM_OBJECT_IMAGE1D:
    return within({width, 1, 1}, kMaxImageWidth);
  case CL_MEM_OBJECT_IMAGE1D_BUFFER:
    return within({width, 1, 1}, kMaxBufferImageWidth);
  case CL_MEM_OBJECT_IMAGE1D_ARRAY:
    return within({width, 1, description.image_array_size}, kMaxImageWidth);
  case CL_MEM_OBJECT_IMAGE2D:
    return within({width, description.image_height, 1}, kMaxImageWidth);
  case CL_MEM_OBJECT_IMAGE2D_ARRAY:
    return within({width, description.image_height, description.image_array_size}, kMaxImageWidth);
  case CL_MEM_OBJECT_IMAGE3D:
    return within({width, description.image_height, description.image_depth}, kMaxImageDepth);
  }
  fail(CL_INVALID_IMAGE_DESCRIPTOR);
}

runtime::Pitch pitchOf(const cl_image_desc& description, const Texels& size, std::size_t texel,
                       bool hasSlices) {
  // A 1D image of a buffer need not have room for the padding after its only row.
  const bool isPitched =
      description.image_row_pitch != 0 && description.image_type != CL_MEM_OBJECT_IMAGE1D_BUFFER;
  const std::size_t row = isPitched ? description.image_row_pitch : size[0] * texel;
  require(row >= size[0] * texel && row % texel == 0 && row <= SIZE_MAX / size[1],
          CL_INVALID_IMAGE_DESCRIPTOR);
  const std::size_t slice =
      hasSlices && description.image_slice_pitch ? description.image_slice_pitch : row * size[1];
  require(slice >= row * size[1] && slice % texel == 0 && slice <= SIZE_MAX / size[2],
          CL_INVALID_IMAGE_DESCRIPTOR);
  return {row, slice};
}

/// An image of the memory of a buffer, or of another image.
cl_mem createView(Buffer& parent, cl_mem_flags flags, Image image, ir::ImageFormat format,
                  runtime::ImageLevel level, Properties<cl_mem_properties> properties) {
  if (const Image* other = parent.image()) {
    require(image.type == CL_MEM_OBJECT_IMAGE2D && other->type == image.type &&
                other->level().size == level.size,
            CL_INVALID_IMAGE_DESCRIPTOR);
    require(other->texelBytes() == format.texelBytes() &&
                other->format.image_channel_data_type == image.format.image_channel_data_type,
            CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
    level.pitch = other->level().pitch;
  } else {
    require(image.type == CL_MEM_OBJECT_IMAGE2D || image.type == CL_MEM_OBJECT_IMAGE1D_BUFFER,
            CL_INVALID_IMAGE_DESCRIPTOR);
    require(level.pitch.slice <= parent.core().size(), CL_INVALID_IMAGE_SIZE);
    require(reinterpret_cast<std::uintptr_t>(parent.hostMemory()) % format.texelBytes() == 0,
            CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  }
  level.texels = parent.core();
  image.core = runtime::Image(format, std::vector{std::move(level)});
  return make<Buffer>(parent, inheritFlags(parent.flags(), flags), std::move(image),
                      std::move(properties))
      ->share();
}

cl_mem createImageWithProperties(Context& context, const cl_mem_properties* list,
                                 cl_mem_flags flags, const cl_image_format* format,
                                 const cl_image_desc* description, void* host) {
  Properties<cl_mem_properties> properties(list, {}, CL_INVALID_PROPERTY);
  validateFlags(flags & ~CL_MEM_KERNEL_READ_AND_WRITE);
  const ir::ImageFormat texels =
      coreFormat(format, description ? description->image_type : CL_MEM_OBJECT_IMAGE2D, flags);
  flags &= ~CL_MEM_KERNEL_READ_AND_WRITE;
  require(description && description->num_mip_levels == 0 && description->num_samples == 0,
          CL_INVALID_IMAGE_DESCRIPTOR);
  Image image{description->image_type, *format};
  runtime::ImageLevel level{.size = sizeOf(*description)};
  level.pitch = pitchOf(*description, level.size, texels.texelBytes(), image.hasSlices());
  if (description->buffer) {
    require(!host, CL_INVALID_HOST_PTR);
    return createView(
        context.member(Buffer::from(description->buffer, CL_INVALID_IMAGE_DESCRIPTOR)), flags,
        std::move(image), texels, std::move(level), std::move(properties));
  }
  require(image.type != CL_MEM_OBJECT_IMAGE1D_BUFFER, CL_INVALID_IMAGE_DESCRIPTOR);
  const runtime::BufferOptions options = optionsFor(context, flags, host);
  require(host || (description->image_row_pitch == 0 && description->image_slice_pitch == 0),
          CL_INVALID_IMAGE_DESCRIPTOR);

  const runtime::Extent extent{level.size[0] * texels.texelBytes(), level.size[1], level.size[2]};
  level.texels = runtime::Buffer(runtime::spanOf(extent, level.pitch), options);
  image.core = runtime::Image(texels, std::vector{level});
  return make<Buffer>(context, flags, std::move(level.texels), options.hostMemory,
                      std::move(properties), std::move(image))
      ->share();
}

cl_mem createImage(Context& context, cl_mem_flags flags, const cl_image_format* format,
                   const cl_image_desc* description, void* host) {
  return createImageWithProperties(context, nullptr, flags, format, description, host);
}

/// The calls of OpenCL 1.1 have no description to blame.
cl_mem createOldImage(Context& context, cl_mem_flags flags, const cl_image_format* format,
                      const cl_image_desc& description, void* host) {
  try {
    return createImage(context, flags, format, &description, host);
  } catch (const Failure& failure) {
    fail(failure.code == CL_INVALID_IMAGE_DESCRIPTOR ? CL_INVALID_IMAGE_SIZE : failure.code);
  }
}

cl_mem createImage2D(Context& context, cl_mem_flags flags, const cl_image_format* format,
                     std::size_t width, std::size_t height, std::size_t row, void* host) {
  return createOldImage(context, flags, format, {CL_MEM_OBJECT_IMAGE2D, width, height, 1, 1, row},
                        host);
}

cl_mem createImage3D(Context& context, cl_mem_flags flags, const cl_image_format* format,
                     std::size_t width, std::size_t height, std::size_t depth, std::size_t row,
                     std::size_t slice, void* host) {
  require(depth > 1, CL_INVALID_IMAGE_SIZE);
  return createOldImage(context, flags, format,
                        {CL_MEM_OBJECT_IMAGE3D, width, height, depth, 1, row, slice}, host);
}

void getSupportedFormats(Context& /*context*/, cl_mem_flags flags, cl_mem_object_type type,
                         cl_uint capacity, cl_image_format* list, cl_uint* count) {
  validateFlags(flags & ~CL_MEM_KERNEL_READ_AND_WRITE);
  require(type >= CL_MEM_OBJECT_IMAGE2D && type <= CL_MEM_OBJECT_IMAGE1D_BUFFER &&
              (capacity != 0 || !list),
          CL_INVALID_VALUE);
  const std::vector<cl_image_format> formats = supportedFormats(type, flags);
  if (list)
    std::copy_n(formats.begin(), std::min<std::size_t>(capacity, formats.size()), list);
  if (count)
    *count = formats.size();
}

Answer getImageInfo(Buffer& buffer, cl_image_info name) {
  require(buffer.image(), CL_INVALID_MEM_OBJECT);
  const Image& image = *buffer.image();
  const auto& [texels, size, pitch] = image.level();
  const bool is3D = image.type == CL_MEM_OBJECT_IMAGE3D;
  const bool hasRows = image.type <= CL_MEM_OBJECT_IMAGE2D_ARRAY;
  // clang-format off
  switch (name) {
  case CL_IMAGE_FORMAT:         return Answer::array(std::array{image.format});
  case CL_IMAGE_ELEMENT_SIZE:   return image.texelBytes();
  case CL_IMAGE_ROW_PITCH:      return pitch.row;
  case CL_IMAGE_SLICE_PITCH:    return image.hasSlices() ? pitch.slice : 0;
  case CL_IMAGE_WIDTH:          return size[0];
  case CL_IMAGE_HEIGHT:         return hasRows ? size[1] : 0;
  case CL_IMAGE_DEPTH:          return is3D ? size[2] : 0;
  case CL_IMAGE_ARRAY_SIZE:     return image.hasSlices() && !is3D ? size[2] : 0;
  case CL_IMAGE_BUFFER:         return buffer.parent().handle();
  case CL_IMAGE_NUM_MIP_LEVELS:
  case CL_IMAGE_NUM_SAMPLES:    return cl_uint{0};
  }
  // clang-format on
  fail(CL_INVALID_VALUE);
}

} // namespace

void addImageCalls(cl_icd_dispatch& table) {
  table.clCreateImage = entry<createImage>;
  table.clCreateImageWithProperties = entry<createImageWithProperties>;
  table.clCreateImage2D = entry<createImage2D>;
  table.clCreateImage3D = entry<createImage3D>;
  table.clGetSupportedImageFormats = entry<getSupportedFormats>;
  table.clGetImageInfo = entry<getImageInfo>;
}

} // namespace cw::opencl
