// Texture and surface objects are images that view an array or device memory.
#include "api/cuda/array.hpp"
#include "api/cuda/memory.hpp"
#include "runtime/image.hpp"

#include <bit>

namespace cw::cudart {
namespace {

std::map<ir::Handle, runtime::Image>& objects() {
  static auto& all = *new std::map<ir::Handle, runtime::Image>;
  return all;
}

/// What a resource's description comes to.
struct Resource {
  cudaChannelFormatDesc format;
  const void* start;
  runtime::Texels size;
  std::uint64_t pitch = 0;
  bool isCube = false;
};

Resource resolve(const cudaResourceDesc& resource) {
  if (resource.resType == cudaResourceTypeLinear) {
    const auto& [start, format, bytes] = resource.res.linear;
    return {format, start, {bytes / texelBytes(format), 1, 1}};
  }
  if (resource.resType == cudaResourceTypePitch2D) {
    const auto& [start, format, width, height, pitch] = resource.res.pitch2D;
    return {format, start, {width, height, 1}, pitch};
  }
  require(resource.resType == cudaResourceTypeArray, cudaErrorNotSupported);
  const auto& [format, extent, flags, memory] = arrayOf(resource.res.array.array);
  return {format,
          memory.ptr,
          {extent.width, memory.ysize, std::max<std::size_t>(extent.depth, 1)},
          0,
          (flags & cudaArrayCubemap) != 0};
}

ir::ImageFormat formatOf(const cudaChannelFormatDesc& format, const cudaTextureDesc& sampling) {
  using enum ir::Encoding;
  const std::size_t channels = texelBytes(format) * 8 / format.x;
  const bool isSigned = format.f == cudaChannelFormatKindSigned;
  ir::Encoding encoding = format.f == cudaChannelFormatKindFloat ? Float : isSigned ? Sint : Uint;
  if (encoding != Float && sampling.readMode == cudaReadModeNormalizedFloat) {
    require(format.x != 32, cudaErrorInvalidNormSetting);
    encoding = isSigned ? Snorm : sampling.sRGB && format.x == 8 ? Srgb : Unorm;
  }
  return {channels == 1   ? ir::Channels::R
          : channels == 2 ? ir::Channels::RG
                          : ir::Channels::RGBA,
          static_cast<ir::Fields>(format.x / 16), encoding};
}

runtime::ImageSampling samplingOf(const cudaTextureDesc& from, const Resource& resource,
                                  ir::ImageFormat format) {
  using enum ir::Addressing;
  const bool isLinear = from.filterMode == cudaFilterModeLinear;
  require(!isLinear || !format.isInteger(), cudaErrorInvalidFilterSetting);
  runtime::ImageSampling sampling{{.normalised = from.normalizedCoords != 0 || resource.isCube,
                                   .magnify = isLinear ? ir::Filter::Linear : ir::Filter::Nearest,
                                   .border = ir::Border::OfImage},
                                  std::bit_cast<runtime::Colour>(from.borderColor)};
  for (unsigned axis = 0; axis < 3; ++axis) {
    const cudaTextureAddressMode mode = from.addressMode[axis];
    require(mode <= cudaAddressModeBorder);
    // Only normalised coordinates can wrap.
    const bool clamps =
        resource.isCube || (!from.normalizedCoords && mode != cudaAddressModeBorder);
    sampling.sampler.addressing[axis] =
        clamps ? Edge : std::array{Repeat, Edge, Mirror, Border}[mode];
  }
  return sampling;
}

ir::Handle createObject(const cudaResourceDesc& description, const cudaTextureDesc& sampling) {
  Context& context = current();
  const Resource resource = resolve(description);
  const runtime::Buffer texels = locate(resource.start).viewFor(context);
  require(static_cast<bool>(texels));
  const ir::ImageFormat format = formatOf(resource.format, sampling);
  const runtime::Image image(format, {{texels, resource.size, {resource.pitch}}},
                             samplingOf(sampling, resource, format));
  return objects().emplace(image.handle(context.device), image).first->first;
}

} // namespace
} // namespace cw::cudart

using namespace cw::cudart;

cudaError_t cudaCreateTextureObject(cudaTextureObject_t* texture, const cudaResourceDesc* resource,
                                    const cudaTextureDesc* sampling,
                                    const cudaResourceViewDesc* view) {
  return guarded([&] {
    require(view == nullptr, cudaErrorNotSupported);
    at(texture) = createObject(at(resource), at(sampling));
  });
}

cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t* surface,
                                    const cudaResourceDesc* resource) {
  return guarded([&] {
    require(at(resource).resType == cudaResourceTypeArray);
    at(surface) = createObject(*resource, {});
  });
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t texture) {
  return guarded([&] {
    current().synchronise();
    require(texture == 0 || objects().erase(texture) != 0);
  });
}

cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t surface) {
  return cudaDestroyTextureObject(surface);
}
