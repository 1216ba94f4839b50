// The commands that read, write, copy, fill, map and migrate buffers.
#include "api/opencl/transfer.hpp"

namespace cw::opencl {
using runtime::Extent;
using runtime::Place;
namespace {

/// The parameters that the three rectangular copies share. Side 0 is the first that the call names.
struct Rectangles {
  static constexpr std::size_t kArity = 7;

  const std::size_t* origin0;
  const std::size_t* origin1;
  const std::size_t* region;
  std::size_t row0, slice0, row1, slice1;

  [[nodiscard]] Extent extent() const {
    require(region && region[0] != 0 && region[1] != 0 && region[2] != 0, CL_INVALID_VALUE);
    return {region[0], region[1], region[2]};
  }

  [[nodiscard]] Place first(Place start) const {
    return box(std::move(start), origin0, {row0, slice0});
  }
  [[nodiscard]] Place second(Place start) const {
    return box(std::move(start), origin1, {row1, slice1});
  }

private:
  [[nodiscard]] Place box(Place place, const std::size_t* origin, runtime::Pitch pitch) const {
    place.pitch = runtime::resolvePitch(pitch, extent());
    require(origin && place.pitch.slice % place.pitch.row == 0, CL_INVALID_VALUE);
    place.offset = origin[0];
    for (const auto& [count, step] :
         {std::pair(origin[1], place.pitch.row), std::pair(origin[2], place.pitch.slice)}) {
      std::uint64_t bytes = 0;
      require(!__builtin_mul_overflow(count, step, &bytes) &&
                  !__builtin_add_overflow(place.offset, bytes, &place.offset),
              CL_INVALID_VALUE);
    }
    return place;
  }
};

/// Throws if the box leaves its buffer.
std::uint64_t offsetInAllocation(const Place& place, const Extent& extent) {
  const runtime::Pitch pitch = runtime::resolvePitch(place.pitch, extent);
  return place.buffer.slice(place.offset, runtime::spanOf(extent, pitch)).offset();
}

void requireApart(const Place& from, const Place& to, const Extent& extent) {
  if (from.buffer.allocation() != to.buffer.allocation() || extent.empty())
    return;
  require(!runtime::boxesOverlap(
              extent, offsetInAllocation(from, extent), runtime::resolvePitch(from.pitch, extent),
              offsetInAllocation(to, extent), runtime::resolvePitch(to.pitch, extent)),
          CL_MEM_COPY_OVERLAP);
}

void read(Queue& queue, Buffer& buffer, cl_bool blocking, std::size_t offset, std::size_t size,
          void* host, Ordering ordering) {
  buffer.requireHostReadable();
  copy(queue, CL_COMMAND_READ_BUFFER, {coreOf(queue, buffer), offset}, hostPlace(host), {size},
       blocking, ordering);
}

void write(Queue& queue, Buffer& buffer, cl_bool blocking, std::size_t offset, std::size_t size,
           const void* host, Ordering ordering) {
  buffer.requireHostWritable();
  copy(queue, CL_COMMAND_WRITE_BUFFER, hostPlace(host), {coreOf(queue, buffer), offset}, {size},
       blocking, ordering);
}

void copyBuffer(Queue& queue, Buffer& from, Buffer& to, std::size_t fromOffset,
                std::size_t toOffset, std::size_t size, Ordering ordering) {
  copy(queue, CL_COMMAND_COPY_BUFFER, {coreOf(queue, from), fromOffset},
       {coreOf(queue, to), toOffset}, {size}, false, ordering);
}

void readRectangle(Queue& queue, Buffer& buffer, cl_bool blocking, Rectangles boxes, void* host,
                   Ordering ordering) {
  buffer.requireHostReadable();
  copy(queue, CL_COMMAND_READ_BUFFER_RECT, boxes.first(coreOf(queue, buffer)),
       boxes.second(hostPlace(host)), boxes.extent(), blocking, ordering);
}

void writeRectangle(Queue& queue, Buffer& buffer, cl_bool blocking, Rectangles boxes,
                    const void* host, Ordering ordering) {
  buffer.requireHostWritable();
  copy(queue, CL_COMMAND_WRITE_BUFFER_RECT, boxes.second(hostPlace(host)),
       boxes.first(coreOf(queue, buffer)), boxes.extent(), blocking, ordering);
}

void copyRectangle(Queue& queue, Buffer& from, Buffer& to, Rectangles boxes, Ordering ordering) {
  const Place source = boxes.first(coreOf(queue, from));
  const Place target = boxes.second(coreOf(queue, to));
  require(&from != &to ||
              (source.pitch.row == target.pitch.row && source.pitch.slice == target.pitch.slice),
          CL_INVALID_VALUE);
  copy(queue, CL_COMMAND_COPY_BUFFER_RECT, source, target, boxes.extent(), false, ordering);
}

void fill(Queue& queue, Buffer& buffer, const void* pattern, std::size_t patternSize,
          std::size_t offset, std::size_t size, Ordering ordering) {
  const runtime::Buffer range = coreOf(queue, buffer).slice(offset, size);
  require(pattern, CL_INVALID_VALUE);
  const Command command(queue, CL_COMMAND_FILL_BUFFER, ordering);
  command.conclude(queue.core().fill(range, {static_cast<const std::byte*>(pattern), patternSize},
                                     command.after()));
}

void* map(Queue& queue, Buffer& buffer, cl_bool blocking, cl_map_flags flags, std::size_t offset,
          std::size_t size, Ordering ordering) {
  const runtime::Buffer range = coreOf(queue, buffer).slice(offset, size);
  require(size != 0, CL_INVALID_VALUE);
  const Command command(queue, CL_COMMAND_MAP_BUFFER, ordering);
  const runtime::Mapping mapping =
      queue.core().map(range, mapAccess(buffer, flags), command.after());
  command.conclude(mapping.ready, blocking);
  buffer.addMapping(mapping);
  return mapping.pointer;
}

void unmap(Queue& queue, Buffer& buffer, void* pointer, Ordering ordering) {
  const Command command(queue, CL_COMMAND_UNMAP_MEM_OBJECT, ordering);
  const runtime::Mapping mapping = queue.context().member(buffer).takeMapping(pointer);
  command.conclude(queue.core().unmap(mapping, command.after()));
}

void migrate(Queue& queue, Array<cl_mem> handles, cl_mem_migration_flags flags, Ordering ordering) {
  std::vector<runtime::Buffer> buffers;
  for (cl_mem handle : handles.nonEmptyItems())
    buffers.push_back(queue.context().member(Buffer::from(handle)).core());
  constexpr cl_mem_migration_flags kKnown =
      CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED;
  require((flags & ~kKnown) == 0, CL_INVALID_VALUE);
  const Command command(queue, CL_COMMAND_MIGRATE_MEM_OBJECTS, ordering);
  // Contents reach the host when it reads or maps them, so moving them there only orders commands.
  if (flags & CL_MIGRATE_MEM_OBJECT_HOST)
    command.conclude(queue.core().marker(command.after()));
  else
    command.conclude(queue.core().migrate(buffers, flags == 0, command.after()));
}

} // namespace

const runtime::Buffer& coreOf(const Queue& queue, const Buffer& buffer) {
  require(!buffer.image(), CL_INVALID_MEM_OBJECT);
  return queue.context().member(buffer).core();
}

Place hostPlace(const void* pointer) {
  require(pointer, CL_INVALID_VALUE);
  return pointer;
}

void copy(Queue& queue, cl_command_type type, const Place& from, const Place& to,
          const Extent& extent, bool blocking, const Ordering& ordering) {
  const Command command(queue, type, ordering);
  requireApart(from, to, extent);
  command.conclude(queue.core().copy(from, to, extent, command.after()), blocking);
}

runtime::MapAccess mapAccess(cl_map_flags flags) {
  if (flags == CL_MAP_WRITE_INVALIDATE_REGION)
    return runtime::MapAccess::Overwrite;
  require((flags & ~cl_map_flags{CL_MAP_READ | CL_MAP_WRITE}) == 0, CL_INVALID_VALUE);
  return flags == CL_MAP_READ ? runtime::MapAccess::Read : runtime::MapAccess::ReadWrite;
}

runtime::MapAccess mapAccess(const Buffer& buffer, cl_map_flags flags) {
  const runtime::MapAccess access = mapAccess(flags);
  if (flags & CL_MAP_READ)
    buffer.requireHostReadable();
  if (flags & (CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION))
    buffer.requireHostWritable();
  return access;
}

void addTransferCalls(cl_icd_dispatch& table) {
  table.clEnqueueReadBuffer = entry<read>;
  table.clEnqueueWriteBuffer = entry<write>;
  table.clEnqueueCopyBuffer = entry<copyBuffer>;
  table.clEnqueueReadBufferRect = entry<readRectangle>;
  table.clEnqueueWriteBufferRect = entry<writeRectangle>;
  table.clEnqueueCopyBufferRect = entry<copyRectangle>;
  table.clEnqueueFillBuffer = entry<fill>;
  table.clEnqueueMapBuffer = entry<map>;
  table.clEnqueueUnmapMemObject = entry<unmap>;
  table.clEnqueueMigrateMemObjects = entry<migrate>;
}

} // namespace cw::opencl
