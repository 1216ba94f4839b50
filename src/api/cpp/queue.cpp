#include "api/cpp/state.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <utility>

namespace crosswarp {

using cw::runtime::EventPtr;
using detail::Access;
using detail::translating;

struct detail::QueueState {
  QueueState(cw::runtime::Device& device, bool profiles)
      : core(device, profiles), profiles(profiles) {}

  [[nodiscard]] Event wrap(EventPtr event) const {
    return Access::make<Event>(EventState{std::move(event), profiles});
  }

  cw::runtime::Queue core;
  bool profiles;
  std::mutex mutex;
  std::vector<EventPtr> awaited; ///< From waitFor, until finish has reported their failures.
};

namespace {

void requireSameSize(const detail::BufferState& buffer, std::size_t bytes) {
  if (buffer.core.size() != bytes)
    throw Error(fmt::format("cannot copy between a buffer of {} elements and {} elements",
                            buffer.core.size() / buffer.type.size, bytes / buffer.type.size));
}

/// For an element that is no valid pattern: stores it once, then doubles the part that is done.
EventPtr fillByDoubling(cw::runtime::Queue& queue, const cw::runtime::Buffer& buffer,
                        cw::ByteView element) {
  const cw::runtime::Buffer first(element.size(), {.contents = element.data()});
  EventPtr last = queue.copy(first, buffer, {element.size()});
  for (std::uint64_t done = element.size(); done < buffer.size(); done *= 2)
    last = queue.copy(buffer, {buffer, done}, {std::min(done, buffer.size() - done)});
  return last;
}

} // namespace

cw::runtime::LaunchShape Access::shape(const Grid& grid) {
  cw::runtime::LaunchShape shape{.dimensions = grid.dimensions_};
  std::ranges::copy(grid.size_, shape.size.begin());
  if (grid.group_)
    std::ranges::transform(*grid.group_, shape.group.emplace().begin(), [](std::size_t size) {
      if (!std::in_range<std::uint32_t>(size))
        throw Error(fmt::format("a group of {} work-items is too large", size));
      return static_cast<std::uint32_t>(size);
    });
  return shape;
}

bool Event::done() const {
  return Access::state(*this).core->status() >= cw::runtime::EventStatus::Complete;
}

void Event::wait() const {
  translating([&] { Access::state(*this).core->wait(); });
}

double Event::seconds() const {
  const auto& [core, profiled] = Access::state(*this);
  if (!profiled)
    throw Error("this command was not timed: make its queue with Profiling::On");
  wait();
  return static_cast<double>(core->profile().ended - core->profile().started) * 1e-9;
}

Queue::Queue(const Device& device, Profiling profiling)
    : state_(std::make_shared<detail::QueueState>(Access::state(device).core,
                                                  profiling == Profiling::On)) {}

Event Queue::launchWith(const Kernel& kernel, const Grid& grid,
                        std::span<const Argument> arguments) {
  auto& queue = Access::state(*this);
  return queue.wrap(translating(
      [&] { return queue.core.launch(detail::bind(kernel, arguments), Access::shape(grid)); }));
}

Event Queue::copyBytes(const detail::UntypedBuffer& from, const detail::UntypedBuffer& to) {
  auto& queue = Access::state(*this);
  const cw::runtime::Buffer& target = Access::state(to).core;
  requireSameSize(Access::state(from), target.size());
  return queue.wrap(translating(
      [&] { return queue.core.copy(Access::state(from).core, target, {target.size()}); }));
}

Event Queue::fillBytes(const detail::UntypedBuffer& buffer, cw::ByteView element) {
  auto& queue = Access::state(*this);
  const cw::runtime::Buffer& target = Access::state(buffer).core;
  return queue.wrap(translating([&] {
    if (!target)
      return queue.core.marker();
    if (std::has_single_bit(element.size()) && element.size() <= cw::runtime::kMaxPatternBytes)
      return queue.core.fill(target, element);
    return fillByDoubling(queue.core, target, element);
  }));
}

void Queue::writeBytes(const detail::UntypedBuffer& buffer, cw::ByteView from) {
  requireSameSize(Access::state(buffer), from.size());
  translating([&] {
    Access::state(*this).core.copy(from.data(), Access::state(buffer).core, {from.size()});
  });
  finish();
}

void Queue::readBytes(const detail::UntypedBuffer& buffer, std::span<std::byte> to) {
  requireSameSize(Access::state(buffer), to.size());
  translating(
      [&] { Access::state(*this).core.copy(Access::state(buffer).core, to.data(), {to.size()}); });
  finish();
}

void Queue::waitFor(const Event& event) {
  auto& queue = Access::state(*this);
  EventPtr marker = translating([&] { return queue.core.marker({&Access::state(event).core, 1}); });
  const std::scoped_lock lock(queue.mutex);
  std::erase_if(queue.awaited, [](const EventPtr& earlier) {
    return earlier->status() == cw::runtime::EventStatus::Complete;
  });
  queue.awaited.push_back(std::move(marker));
}

void Queue::finish() {
  auto& queue = Access::state(*this);
  std::unique_lock lock(queue.mutex);
  const std::vector<EventPtr> awaited = std::exchange(queue.awaited, {});
  lock.unlock();
  translating([&] {
    queue.core.finish();
    for (const EventPtr& marker : awaited)
      marker->wait();
  });
}

} // namespace crosswarp
