#include "api/cuda/array.hpp"

#include "api/cuda/memory.hpp"

#include <algorithm>
#include <utility>

namespace cw::cudart {
namespace {

using Arrays = Handles<cudaArray_t, Array>;

/// Here x and the width are in bytes.
cudaError_t copyRows(cudaArray_const_t handle, bool toArray, cudaPos place, const void* other,
                     size_t pitch, size_t width, size_t height, cudaMemcpyKind kind,
                     std::optional<cudaStream_t> stream) {
  return submitCopy(
      [&] {
        const cudaPitchedPtr& array = arrayOf(handle).memory;
        require(place.x + width <= array.pitch && place.y + height <= array.ysize);
        cudaMemcpy3DParms copy{.srcPos = place,
                               .srcPtr = array,
                               .dstPtr = {const_cast<void*>(other), pitch},
                               .extent = {width, height, 1},
                               .kind = kind};
        if (toArray) {
          std::swap(copy.srcPos, copy.dstPos);
          std::swap(copy.srcPtr, copy.dstPtr);
        }
        return copy;
      },
      stream);
}

cudaError_t byteOf(cudaArray_const_t handle, size_t x, size_t y, void*& place) {
  return guarded([&] {
    const cudaPitchedPtr& array = arrayOf(handle).memory;
    require(x <= array.pitch && y < array.ysize);
    place = static_cast<std::byte*>(array.ptr) + (y * array.pitch) + x;
  });
}

} // namespace

const Array& arrayOf(cudaArray_const_t handle) {
  return *Arrays::find(const_cast<cudaArray_t>(handle));
}

std::size_t texelBytes(const cudaChannelFormatDesc& format) {
  const auto [x, y, z, w, kind] = format;
  require((x == 32 || x == 16 || (x == 8 && kind != cudaChannelFormatKindFloat)) &&
              kind < cudaChannelFormatKindNone && z == w && (z == 0 || z == y) &&
              (y == 0 || y == x),
          cudaErrorInvalidChannelDescriptor);
  return (x + y + z + w) / 8;
}

cudaMemcpy3DParms withoutArrays(cudaMemcpy3DParms copy) {
  const std::size_t width = copy.extent.width;
  const auto resolve = [&](cudaArray_t& handle, cudaPitchedPtr& memory, cudaPos& place) {
    if (!handle)
      return;
    const Array& array = arrayOf(std::exchange(handle, nullptr));
    require(!memory.ptr && place.x + width <= array.extent.width &&
            place.y + copy.extent.height <= array.memory.ysize);
    memory = array.memory;
    place.x *= texelBytes(array.format);
    copy.extent.width = width * texelBytes(array.format);
  };
  resolve(copy.srcArray, copy.srcPtr, copy.srcPos);
  resolve(copy.dstArray, copy.dstPtr, copy.dstPos);
  return copy;
}

} // namespace cw::cudart

using namespace cw::cudart;

cudaError_t cudaMalloc3DArray(cudaArray_t* array, const cudaChannelFormatDesc* format,
                              cudaExtent extent, unsigned flags) {
  return guarded([&] {
    const auto [width, height, depth] = extent;
    const cudaDeviceProp& device = current().properties;
    require(array && width != 0 && width <= static_cast<size_t>(device.maxTexture2D[0]) &&
            height <= static_cast<size_t>(device.maxTexture2D[1]) &&
            depth <= static_cast<size_t>(device.maxTexture3D[2]));
    require(!(flags & cudaArrayCubemap) || (width == height && depth != 0 && depth % 6 == 0));
    const std::size_t pitch = width * texelBytes(at(format));
    const std::size_t rows = std::max<std::size_t>(height, 1);
    void* memory =
        allocate(current(), pitch * rows * std::max<std::size_t>(depth, 1), cudaMemoryTypeDevice);
    *array = Arrays::add(std::make_shared<Array>(*format, extent, flags,
                                                 cudaPitchedPtr{memory, pitch, width, rows}));
  });
}

cudaError_t cudaMallocArray(cudaArray_t* array, const cudaChannelFormatDesc* format, size_t width,
                            size_t height, unsigned flags) {
  return cudaMalloc3DArray(array, format, {width, height, 0}, flags);
}

cudaError_t cudaFreeArray(cudaArray_t array) {
  return guarded([&] {
    current().synchronise();
    if (!array)
      return;
    release(arrayOf(array).memory.ptr);
    Arrays::remove(array);
  });
}

cudaError_t cudaArrayGetInfo(cudaChannelFormatDesc* format, cudaExtent* extent, unsigned* flags,
                             cudaArray_t array) {
  return guarded([&] {
    give(format, arrayOf(array).format);
    give(extent, arrayOf(array).extent);
    give(flags, arrayOf(array).flags);
  });
}

cudaError_t cudaGetChannelDesc(cudaChannelFormatDesc* format, cudaArray_const_t array) {
  return guarded([&] { at(format) = arrayOf(array).format; });
}

cudaError_t cudaMemcpyToArray(cudaArray_t to, size_t x, size_t y, const void* from, size_t bytes,
                              cudaMemcpyKind kind) {
  void* place = nullptr;
  const cudaError_t error = byteOf(to, x, y, place);
  return error ? error : cudaMemcpy(place, from, bytes, kind);
}

cudaError_t cudaMemcpyFromArray(void* to, cudaArray_const_t from, size_t x, size_t y, size_t bytes,
                                cudaMemcpyKind kind) {
  void* place = nullptr;
  const cudaError_t error = byteOf(from, x, y, place);
  return error ? error : cudaMemcpy(to, place, bytes, kind);
}

cudaError_t cudaMemcpy2DToArray(cudaArray_t to, size_t x, size_t y, const void* from, size_t pitch,
                                size_t width, size_t height, cudaMemcpyKind kind) {
  return copyRows(to, true, {x, y}, from, pitch, width, height, kind, {});
}

cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t to, size_t x, size_t y, const void* from,
                                     size_t pitch, size_t width, size_t height, cudaMemcpyKind kind,
                                     cudaStream_t stream) {
  return copyRows(to, true, {x, y}, from, pitch, width, height, kind, stream);
}

cudaError_t cudaMemcpy2DFromArray(void* to, size_t pitch, cudaArray_const_t from, size_t x,
                                  size_t y, size_t width, size_t height, cudaMemcpyKind kind) {
  return copyRows(from, false, {x, y}, to, pitch, width, height, kind, {});
}

cudaError_t cudaMemcpy2DFromArrayAsync(void* to, size_t pitch, cudaArray_const_t from, size_t x,
                                       size_t y, size_t width, size_t height, cudaMemcpyKind kind,
                                       cudaStream_t stream) {
  return copyRows(from, false, {x, y}, to, pitch, width, height, kind, stream);
}
