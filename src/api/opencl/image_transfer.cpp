// The commands that read, write, copy, fill and map images. Each is one on a box of bytes.
#include "api/opencl/transfer.hpp"

#include <cstring>

namespace cw::opencl {
namespace {

using runtime::Place;
using runtime::Texels;
using Triple = const std::size_t*;

const Image& imageOf(const Queue& queue, const Buffer& buffer) {
  require(buffer.image(), CL_INVALID_MEM_OBJECT);
  return *queue.context().member(buffer).image();
}

/// The API gives a 1D array's layer as the second number.
Texels texelsOf(const Image& image, Triple values) {
  require(values, CL_INVALID_VALUE);
  if (image.type == CL_MEM_OBJECT_IMAGE1D_ARRAY)
    return {values[0], values[2], values[1]};
  return {values[0], values[1], values[2]};
}

struct Box {
  Place place;
  runtime::Extent extent;

  Box(const Image& image, Triple origin, Triple region)
      : place(image.level().texels, 0, image.level().pitch) {
    const Texels first = texelsOf(image, origin);
    const Texels count = texelsOf(image, region);
    for (unsigned i = 0; i < 3; ++i) {
      const std::uint64_t size = image.level().size[i];
      require(count[i] != 0 && first[i] < size && count[i] <= size - first[i], CL_INVALID_VALUE);
    }
    place.offset =
        first[0] * image.texelBytes() + first[1] * place.pitch.row + first[2] * place.pitch.slice;
    extent = {count[0] * image.texelBytes(), count[1], count[2]};
  }

  /// From its first byte to its last.
  [[nodiscard]] runtime::Buffer span() const {
    return place.buffer.slice(place.offset, runtime::spanOf(extent, place.pitch));
  }

  [[nodiscard]] std::uint64_t bytes() const { return extent.width * extent.height * extent.depth; }
};

/// Host memory, as a read or a write describes it.
struct HostBox {
  static constexpr std::size_t kArity = 3;

  std::size_t row;
  std::size_t slice;
  const void* pointer;

  [[nodiscard]] Place place(const Image& image) const {
    require(image.hasSlices() || slice == 0, CL_INVALID_VALUE);
    Place place = hostPlace(pointer);
    place.pitch = {row, slice};
    return place;
  }
};

void read(Queue& queue, Buffer& buffer, cl_bool blocking, Triple origin, Triple region,
          HostBox host, Ordering ordering) {
  const Image& image = imageOf(queue, buffer);
  const Box box(image, origin, region);
  buffer.requireHostReadable();
  copy(queue, CL_COMMAND_READ_IMAGE, box.place, host.place(image), box.extent, blocking, ordering);
}

void write(Queue& queue, Buffer& buffer, cl_bool blocking, Triple origin, Triple region,
           HostBox host, Ordering ordering) {
  const Image& image = imageOf(queue, buffer);
  const Box box(image, origin, region);
  buffer.requireHostWritable();
  copy(queue, CL_COMMAND_WRITE_IMAGE, host.place(image), box.place, box.extent, blocking, ordering);
}

void copyImage(Queue& queue, Buffer& from, Buffer& to, Triple fromOrigin, Triple toOrigin,
               Triple region, Ordering ordering) {
  const Image& sourceImage = imageOf(queue, from);
  const Image& targetImage = imageOf(queue, to);
  require(sourceImage.core.format() == targetImage.core.format(), CL_IMAGE_FORMAT_MISMATCH);
  Box source(sourceImage, fromOrigin, region);
  Box target(targetImage, toOrigin, region);
  // The layers of a 1D array are the rows of any other image.
  if (source.extent.depth != target.extent.depth) {
    Box& layered = sourceImage.type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? source : target;
    layered.place.pitch = {layered.place.pitch.slice};
    source.extent = {source.extent.width, region[1]};
  }
  copy(queue, CL_COMMAND_COPY_IMAGE, source.place, target.place, source.extent, false, ordering);
}

void copyToBuffer(Queue& queue, Buffer& from, Buffer& to, Triple origin, Triple region,
                  std::size_t offset, Ordering ordering) {
  const Box box(imageOf(queue, from), origin, region);
  copy(queue, CL_COMMAND_COPY_IMAGE_TO_BUFFER, box.place, {coreOf(queue, to), offset}, box.extent,
       false, ordering);
}

void copyFromBuffer(Queue& queue, Buffer& from, Buffer& to, std::size_t offset, Triple origin,
                    Triple region, Ordering ordering) {
  const Box box(imageOf(queue, to), origin, region);
  copy(queue, CL_COMMAND_COPY_BUFFER_TO_IMAGE, {coreOf(queue, from), offset}, box.place, box.extent,
       false, ordering);
}

void fill(Queue& queue, Buffer& buffer, const void* value, Triple origin, Triple region,
          Ordering ordering) {
  const Image& image = imageOf(queue, buffer);
  const Box box(image, origin, region);
  require(value, CL_INVALID_VALUE);
  runtime::Colour colour{};
  std::memcpy(colour.data(), value,
              image.format.image_channel_order == CL_DEPTH ? sizeof(float) : sizeof colour);
  const Bytes texel = runtime::encodeTexel(colour, image.core.format());
  const Command command(queue, CL_COMMAND_FILL_IMAGE, ordering);
  if (box.span().size() == box.bytes()) {
    command.conclude(queue.core().fill(box.span(), texel, command.after()));
    return;
  }
  const runtime::Buffer filled(box.bytes());
  queue.core().fill(filled, texel);
  command.conclude(queue.core().copy(filled, box.place, box.extent, command.after()));
}

void* map(Queue& queue, Buffer& buffer, cl_bool blocking, cl_map_flags flags, Triple origin,
          Triple region, std::size_t* row, std::size_t* slice, Ordering ordering) {
  const Image& image = imageOf(queue, buffer);
  const Box box(image, origin, region);
  require(row && (slice || !image.hasSlices()), CL_INVALID_VALUE);
  runtime::MapAccess access = mapAccess(buffer, flags);
  if (access == runtime::MapAccess::Overwrite && box.span().size() != box.bytes())
    access = runtime::MapAccess::ReadWrite; // What lies between the rows must survive.
  const Command command(queue, CL_COMMAND_MAP_IMAGE, ordering);
  const runtime::Mapping mapping = queue.core().map(box.span(), access, command.after());
  command.conclude(mapping.ready, blocking);
  buffer.addMapping(mapping);
  *row = box.place.pitch.row;
  if (slice)
    *slice = image.hasSlices() ? box.place.pitch.slice : 0;
  return mapping.pointer;
}

} // namespace

void addImageTransferCalls(cl_icd_dispatch& table) {
  table.clEnqueueReadImage = entry<read>;
  table.clEnqueueWriteImage = entry<write>;
  table.clEnqueueCopyImage = entry<copyImage>;
  table.clEnqueueCopyImageToBuffer = entry<copyToBuffer>;
  table.clEnqueueCopyBufferToImage = entry<copyFromBuffer>;
  table.clEnqueueFillImage = entry<fill>;
  table.clEnqueueMapImage = entry<map>;
}

} // namespace cw::opencl
