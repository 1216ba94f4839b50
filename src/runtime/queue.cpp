#include "runtime/queue.hpp"

#include "runtime/launch_command.hpp"
#include "runtime/timeline.hpp"
#include "support/trace.hpp"

#include <fmt/format.h>

#include <bit>

namespace cw::runtime {
namespace {

/// Notes that `command` reads or writes all of `buffer`, and gives the memory that it lies in.
const Memory* addAccess(Command& command, Device& device, const Buffer& buffer, Use use) {
  const Memory* memory = &buffer.allocation()->memoryOn(device);
  command.buffers.push_back({buffer, use});
  command.work.accesses.push_back(
      {memory, buffer.offset(), buffer.size(), use == Use::Read, use != Use::Read});
  return memory;
}

/// `place` with its offset applied, its pitch resolved, and its buffer cut to the box.
Place resolve(const Place& place, const Extent& extent) {
  const Pitch pitch = resolvePitch(place.pitch, extent);
  if (place.host)
    return {place.host + place.offset, 0, pitch};
  return {place.buffer.slice(place.offset, extent.empty() ? 0 : spanOf(extent, pitch)), 0, pitch};
}

bool isContiguous(const Pitch& pitch, const Extent& extent) {
  return spanOf(extent, pitch) == extent.width * extent.height * extent.depth;
}

/// Both places are resolved, and the box is not empty.
Command copyCommand(Device& device, const Place& from, const Place& to, const Extent& extent) {
  Command command{.name = from.host ? "write" : to.host ? "read" : "copy"};
  const auto side = [&](const Place& place, Use use) -> CopyWork::Side {
    if (place.host)
      return {.host = place.host, .pitch = place.pitch};
    return {addAccess(command, device, place.buffer, use), place.buffer.offset(), nullptr,
            place.pitch};
  };
  const bool fillsTarget = isContiguous(to.pitch, extent);
  CopyWork work{side(from, Use::Read), side(to, fillsTarget ? Use::Overwrite : Use::Update),
                extent};
  if (fillsTarget && isContiguous(from.pitch, extent)) {
    work.extent = {spanOf(extent, to.pitch)};
    work.from.pitch = work.to.pitch = {work.extent.width, work.extent.width};
  }
  command.work.action = work;
  return command;
}

Command plainCopyCommand(Device& device, const Place& from, const Place& to, std::uint64_t bytes) {
  return copyCommand(device, resolve(from, {bytes}), resolve(to, {bytes}), {bytes});
}

/// A command that only has `buffer` brought to the device.
Command presenceCommand(Device& device, const Buffer& buffer, Use use) {
  Command command;
  addAccess(command, device, buffer, use);
  return command;
}

bool isMappedInPlace(Device& device, const Mapping& mapping) {
  const std::byte* start = mapping.buffer.allocation()->memoryOn(device).hostPointer();
  return start && start + mapping.buffer.offset() == mapping.pointer;
}

} // namespace

Queue::Queue(Device& device, bool profiling)
    : timeline_(std::make_shared<Timeline>(device, profiling)) {}

Queue::~Queue() {
  timeline_->close();
}

Device& Queue::device() const {
  return timeline_->device();
}

void Queue::setProfiling(bool profiling) {
  timeline_->setProfiling(profiling);
}

void Queue::setOutOfOrder(bool outOfOrder) {
  timeline_->setOutOfOrder(outOfOrder);
}

EventPtr Queue::launch(const Kernel& kernel, const LaunchShape& shape, WaitList after) {
  const trace::Span span(trace::Chain::Submit, "enqueue", kernel.info().name);
  return timeline_->enqueue(launchCommand(device(), kernel, shape), after);
}

EventPtr Queue::copy(const Place& from, const Place& to, const Extent& extent, WaitList after) {
  const trace::Span span(trace::Chain::Submit, "enqueue", "copy");
  const Place source = resolve(from, extent);
  const Place target = resolve(to, extent);
  if (extent.empty())
    return timeline_->enqueue({}, after);
  if (source.host && target.host)
    throw Error(ErrorKind::InvalidArgument, "at least one side of a copy must be a buffer");
  if (source.buffer.overlaps(target.buffer) &&
      boxesOverlap(extent, source.buffer.offset(), source.pitch, target.buffer.offset(),
                   target.pitch))
    throw Error(ErrorKind::InvalidArgument, "the source and the target of a copy overlap");
  return timeline_->enqueue(copyCommand(device(), source, target, extent), after);
}

EventPtr Queue::fill(const Buffer& buffer, ByteView pattern, WaitList after) {
  const trace::Span span(trace::Chain::Submit, "enqueue", "fill");
  if (!std::has_single_bit(pattern.size()) || pattern.size() > kMaxPatternBytes ||
      buffer.offset() % pattern.size() != 0 || buffer.size() % pattern.size() != 0)
    throw Error(ErrorKind::InvalidArgument,
                fmt::format("a pattern of {} bytes cannot fill {} bytes at offset {}: its size "
                            "must be a power of two, at most {}, that divides both",
                            pattern.size(), buffer.size(), buffer.offset(), kMaxPatternBytes));
  if (buffer.size() == 0)
    return timeline_->enqueue({}, after);
  Command command{.name = "fill"};
  const Memory* memory = addAccess(command, device(), buffer, Use::Overwrite);
  command.work.action = FillWork{memory, buffer.offset(), buffer.size(), copyOf(pattern)};
  return timeline_->enqueue(std::move(command), after);
}

Mapping Queue::map(const Buffer& buffer, MapAccess access, WaitList after) {
  const trace::Span span(trace::Chain::Submit, "enqueue", "map");
  if (buffer.size() == 0)
    throw Error(ErrorKind::InvalidArgument, "an empty buffer cannot be mapped");
  Mapping mapping{buffer, access, buffer.allocation()->mappingFor(device()) + buffer.offset()};
  Command command;
  if (access == MapAccess::Overwrite)
    command = presenceCommand(device(), buffer, Use::Overwrite);
  else if (isMappedInPlace(device(), mapping))
    command = presenceCommand(device(), buffer, Use::Read);
  else
    command = plainCopyCommand(device(), buffer, mapping.pointer, buffer.size());
  mapping.ready = timeline_->enqueue(std::move(command), after);
  return mapping;
}

EventPtr Queue::unmap(const Mapping& mapping, WaitList after) {
  const trace::Span span(trace::Chain::Submit, "enqueue", "unmap");
  const Buffer& buffer = mapping.buffer;
  if (mapping.access == MapAccess::Read)
    return timeline_->enqueue({}, after);
  return timeline_->enqueue(
      isMappedInPlace(device(), mapping)
          ? presenceCommand(device(), buffer, Use::Overwrite)
          : plainCopyCommand(device(), mapping.pointer, buffer, buffer.size()),
      after);
}

EventPtr Queue::migrate(std::span<const Buffer> buffers, bool keepContents, WaitList after) {
  const trace::Span span(trace::Chain::Submit, "enqueue", "migrate");
  Command command;
  for (const Buffer& buffer : buffers)
    if (buffer.size() != 0)
      addAccess(command, device(), buffer, keepContents ? Use::Read : Use::Overwrite);
  return timeline_->enqueue(std::move(command), after);
}

EventPtr Queue::marker(WaitList after) {
  return timeline_->enqueue({.followsAll = after.empty()}, after);
}

EventPtr Queue::barrier(WaitList after) {
  return timeline_->enqueue({.followsAll = after.empty(), .precedesAll = true}, after);
}

void Queue::flush() {
  timeline_->flush();
}

void Queue::finish() {
  timeline_->finish();
}

} // namespace cw::runtime
