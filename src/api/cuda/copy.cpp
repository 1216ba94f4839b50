// Every form of copy and fill is one of a box of bytes.
#include "api/cuda/array.hpp"
#include "api/cuda/memory.hpp"
#include "api/cuda/module.hpp"
#include "api/cuda/stream.hpp"

#include <algorithm>
#include <cstring>

namespace cw::cudart {
namespace {

using runtime::Extent;
using runtime::Place;
using OptionalStream = std::optional<cudaStream_t>;

const std::byte* rowOf(const Box& box, std::uint64_t row, const Extent& extent) {
  return static_cast<const std::byte*>(box.start) + (row / extent.height * box.pitch.slice) +
         (row % extent.height * box.pitch.row);
}

Box resolved(const Box& box, const Extent& extent) {
  require(box.pitch.row == 0 || box.pitch.row >= extent.width, cudaErrorInvalidPitchValue);
  require(box.start != nullptr);
  return {box.start, runtime::resolvePitch(box.pitch, extent)};
}

/// One side of a copy, and the context whose device holds it, if one does.
struct Side {
  Place place;
  Context* context = nullptr;
};

Side sideOf(const Box& box, const Extent& extent, bool isSaidToBeDevice) {
  const auto [block, offset] = locate(box.start);
  const bool fits = block && runtime::spanOf(extent, box.pitch) <= block->size - offset;
  if (fits && block->buffer && (block->type != cudaMemoryTypeHost || isSaidToBeDevice))
    return {Place(block->buffer, offset, box.pitch), block->context};
  require(block ? fits || block->owner == Block::Owner::Registration : !isSaidToBeDevice);
  return {Place(box.start, 0, box.pitch)};
}

void enqueueCopy(Stream& stream, const Place& from, const Place& to, const Extent& extent) {
  stream.enqueue([&](runtime::Queue& queue, runtime::WaitList after) {
    return queue.copy(from, to, extent, after);
  });
}

/// Through the host, for a copy that involves a device other than the stream's.
void copyAcross(const Side& from, const Side& to, const Extent& extent) {
  Bytes staging(from.context && to.context ? extent.width * extent.height * extent.depth : 0);
  const Place between = staging.empty() ? (from.context ? to.place : from.place) : staging.data();
  if (from.context)
    runtime::Queue(from.context->device).copy(from.place, between, extent)->wait();
  if (to.context)
    runtime::Queue(to.context->device).copy(between, to.place, extent)->wait();
}

Box boxOf(const cudaPitchedPtr& pointer, const cudaPos& position) {
  const std::size_t slice = pointer.pitch * pointer.ysize;
  return {static_cast<std::byte*>(pointer.ptr) + position.x + (position.y * pointer.pitch) +
              (position.z * slice),
          {pointer.pitch, slice}};
}

cudaMemcpy3DParms rectangle(void* to, size_t toPitch, const void* from, size_t fromPitch,
                            size_t width, size_t height, cudaMemcpyKind kind) {
  require(width <= std::min(toPitch, fromPitch), cudaErrorInvalidPitchValue);
  return {.srcPtr = {const_cast<void*>(from), fromPitch},
          .dstPtr = {to, toPitch},
          .extent = {width, height, 1},
          .kind = kind};
}

cudaMemcpy3DParms line(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  return rectangle(to, bytes, from, bytes, bytes, 1, kind);
}

void* inSymbol(const void* symbol, size_t offset, size_t bytes, bool isRightDirection) {
  const std::span<std::byte> variable = findVariable(symbol);
  require(isRightDirection, cudaErrorInvalidMemcpyDirection);
  require(offset <= variable.size() && bytes <= variable.size() - offset);
  return variable.data() + offset;
}

cudaError_t copyToSymbol(const void* symbol, const void* from, size_t bytes, size_t offset,
                         cudaMemcpyKind kind, OptionalStream stream) {
  const bool fits = kind != cudaMemcpyHostToHost && kind != cudaMemcpyDeviceToHost;
  return submitCopy([&] { return line(inSymbol(symbol, offset, bytes, fits), from, bytes, kind); },
                    stream);
}

cudaError_t copyFromSymbol(void* to, const void* symbol, size_t bytes, size_t offset,
                           cudaMemcpyKind kind, OptionalStream stream) {
  const bool fits = kind != cudaMemcpyHostToHost && kind != cudaMemcpyHostToDevice;
  return submitCopy([&] { return line(to, inSymbol(symbol, offset, bytes, fits), bytes, kind); },
                    stream);
}

cudaError_t fill(const Box& to, int value, const Extent& extent, OptionalStream handle) {
  return guarded([&] {
    const std::shared_ptr<Stream> stream = streamOf(handle.value_or(nullptr));
    stream->submit(fillAction(to, extent, std::array{static_cast<std::byte>(value)}));
    if (const Block* block = locate(to.start).block;
        !handle && block && block->type != cudaMemoryTypeDevice)
      stream->synchronise();
  });
}

} // namespace

Action copyAction(const Box& to, const Box& from, const Extent& extent, cudaMemcpyKind kind) {
  require(kind <= cudaMemcpyDefault, cudaErrorInvalidMemcpyDirection);
  if (extent.empty() || (to.start && to.start == from.start))
    return {cudaGraphNodeTypeMemcpy};
  const Box source = resolved(from, extent);
  const Box target = resolved(to, extent);
  const bool isBetweenDevices = kind == cudaMemcpyDeviceToDevice;
  const Side reader = sideOf(source, extent, isBetweenDevices || kind == cudaMemcpyDeviceToHost);
  const Side writer = sideOf(target, extent, isBetweenDevices || kind == cudaMemcpyHostToDevice);
  return {cudaGraphNodeTypeMemcpy, [=](Stream& stream) {
            const auto isAway = [&](const Side& side) {
              return side.context && side.context != &stream.context;
            };
            if (isAway(reader) || isAway(writer))
              stream.runOnHost([=] { copyAcross(reader, writer, extent); });
            else if (reader.context || writer.context)
              enqueueCopy(stream, reader.place, writer.place, extent);
            else
              stream.runOnHost([=] {
                for (std::uint64_t row = 0; row < extent.height * extent.depth; ++row)
                  std::memmove(const_cast<std::byte*>(rowOf(target, row, extent)),
                               rowOf(source, row, extent), extent.width);
              });
          }};
}

Action copyAction(const cudaMemcpy3DParms& described) {
  const cudaMemcpy3DParms copy = withoutArrays(described);
  return copyAction(boxOf(copy.dstPtr, copy.dstPos), boxOf(copy.srcPtr, copy.srcPos),
                    {copy.extent.width, copy.extent.height, copy.extent.depth}, copy.kind);
}

Action fillAction(const Box& to, const Extent& extent, ByteView pattern) {
  if (extent.empty())
    return {cudaGraphNodeTypeMemset};
  const Place place = sideOf(resolved(to, extent), extent, true).place;
  require(static_cast<bool>(place.buffer));
  const std::uint64_t span = runtime::spanOf(extent, place.pitch);
  const Extent rows = span == extent.width * extent.height * extent.depth ? Extent{span} : extent;
  return {cudaGraphNodeTypeMemset, [=, pattern = copyOf(pattern)](Stream& stream) {
            for (std::uint64_t z = 0; z < rows.depth; ++z)
              for (std::uint64_t y = 0; y < rows.height; ++y)
                stream.enqueue([&](runtime::Queue& queue, runtime::WaitList after) {
                  const std::uint64_t offset =
                      place.offset + (z * place.pitch.slice) + (y * place.pitch.row);
                  return queue.fill(place.buffer.slice(offset, rows.width), pattern, after);
                });
          }};
}

cudaError_t submitCopy(const std::function<cudaMemcpy3DParms()>& describe, OptionalStream handle) {
  return guarded([&] {
    const std::shared_ptr<Stream> stream = streamOf(handle.value_or(nullptr));
    const cudaMemcpy3DParms copy = describe();
    stream->submit(copyAction(copy));
    // The caller may touch pageable memory as soon as the call returns.
    const auto isPageable = [](const void* side) { return side && !locate(side).block; };
    if (!stream->point.isActive() &&
        (!handle || isPageable(copy.srcPtr.ptr) || isPageable(copy.dstPtr.ptr)))
      stream->synchronise();
  });
}

} // namespace cw::cudart

using namespace cw::cudart;

cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  return submitCopy([&] { return line(to, from, bytes, kind); }, {});
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  return submitCopy([&] { return line(to, from, bytes, kind); }, stream);
}

cudaError_t cudaMemcpy2D(void* to, size_t toPitch, const void* from, size_t fromPitch, size_t width,
                         size_t height, cudaMemcpyKind kind) {
  return submitCopy([&] { return rectangle(to, toPitch, from, fromPitch, width, height, kind); },
                    {});
}

cudaError_t cudaMemcpy2DAsync(void* to, size_t toPitch, const void* from, size_t fromPitch,
                              size_t width, size_t height, cudaMemcpyKind kind,
                              cudaStream_t stream) {
  return submitCopy([&] { return rectangle(to, toPitch, from, fromPitch, width, height, kind); },
                    stream);
}

cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms* copy) {
  return submitCopy([&] { return at(copy); }, {});
}

cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms* copy, cudaStream_t stream) {
  return submitCopy([&] { return at(copy); }, stream);
}

cudaError_t cudaMemcpyPeer(void* to, int toDevice, const void* from, int fromDevice, size_t bytes) {
  return submitCopy(
      [&] {
        contextOf(fromDevice).synchronise();
        contextOf(toDevice).synchronise();
        return line(to, from, bytes, cudaMemcpyDeviceToDevice);
      },
      {});
}

cudaError_t cudaMemcpyPeerAsync(void* to, int toDevice, const void* from, int fromDevice,
                                size_t bytes, cudaStream_t stream) {
  return submitCopy(
      [&] {
        contextOf(fromDevice);
        contextOf(toDevice);
        return line(to, from, bytes, cudaMemcpyDeviceToDevice);
      },
      stream);
}

cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* from, size_t bytes, size_t offset,
                               cudaMemcpyKind kind) {
  return copyToSymbol(symbol, from, bytes, offset, kind, {});
}

cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* from, size_t bytes,
                                    size_t offset, cudaMemcpyKind kind, cudaStream_t stream) {
  return copyToSymbol(symbol, from, bytes, offset, kind, stream);
}

cudaError_t cudaMemcpyFromSymbol(void* to, const void* symbol, size_t bytes, size_t offset,
                                 cudaMemcpyKind kind) {
  return copyFromSymbol(to, symbol, bytes, offset, kind, {});
}

cudaError_t cudaMemcpyFromSymbolAsync(void* to, const void* symbol, size_t bytes, size_t offset,
                                      cudaMemcpyKind kind, cudaStream_t stream) {
  return copyFromSymbol(to, symbol, bytes, offset, kind, stream);
}

cudaError_t cudaMemset(void* to, int value, size_t bytes) {
  return fill({to}, value, {bytes}, {});
}

cudaError_t cudaMemsetAsync(void* to, int value, size_t bytes, cudaStream_t stream) {
  return fill({to}, value, {bytes}, stream);
}

cudaError_t cudaMemset2D(void* to, size_t pitch, int value, size_t width, size_t height) {
  return fill({to, {pitch}}, value, {width, height}, {});
}

cudaError_t cudaMemset2DAsync(void* to, size_t pitch, int value, size_t width, size_t height,
                              cudaStream_t stream) {
  return fill({to, {pitch}}, value, {width, height}, stream);
}

cudaError_t cudaMemset3D(cudaPitchedPtr to, int value, cudaExtent extent) {
  return fill(boxOf(to, {}), value, {extent.width, extent.height, extent.depth}, {});
}

cudaError_t cudaMemset3DAsync(cudaPitchedPtr to, int value, cudaExtent extent,
                              cudaStream_t stream) {
  return fill(boxOf(to, {}), value, {extent.width, extent.height, extent.depth}, stream);
}
