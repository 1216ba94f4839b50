#include "backend/cpu/reference_executor.hpp"

#include "backend/cpu/call_generated.hpp"
#include "backend/cpu/fiber.hpp"
#include "ir/kernel_info.hpp"

#include <algorithm>
#include <memory>
#include <span>
#include <vector>

namespace cw::cpu::reference {
namespace {

/// A work-item gives way after this many reads that could be part of a wait.
constexpr unsigned kPollsPerTurn = 16;

enum class State : std::uint8_t { Ready, AtMeeting, AtBarrier, Finished };

struct WorkItem {
  Context context{};
  Entry entry = nullptr;
  std::unique_ptr<Fiber> fiber; ///< Only between its start and its end.
  State state = State::Ready;
  unsigned polls = 0;

  Meeting meeting = Meeting::Converge;
  std::uint32_t position = 0;
  std::uint32_t value = 0;
  std::uint32_t sourceLane = 0;
  std::uint32_t result = 0;
};

// NOLINTBEGIN(*-non-const-global-variables)
thread_local WorkItem* current = nullptr;
thread_local std::vector<std::unique_ptr<Fiber>> idleFibers;
// NOLINTEND(*-non-const-global-variables)

std::unique_ptr<Fiber> takeFiber(std::size_t stackBytes) {
  while (!idleFibers.empty()) {
    std::unique_ptr<Fiber> fiber = std::move(idleFibers.back());
    idleFibers.pop_back();
    if (fiber->stackBytes() >= stackBytes)
      return fiber;
  }
  return std::make_unique<Fiber>(stackBytes);
}

/// Runs `item` until it waits or ends. Returns false if it trapped.
bool takeTurn(WorkItem& item, std::size_t stackBytes) {
  current = &item;
  if (item.fiber) {
    item.fiber->resume();
  } else {
    item.fiber = takeFiber(stackBytes);
    item.fiber->start([](void*) { callGenerated(current->entry, &current->context); }, nullptr);
  }
  if (item.fiber->hasTrapped())
    return false;
  if (item.fiber->hasReturned()) {
    item.state = State::Finished;
    idleFibers.push_back(std::move(item.fiber));
  }
  return true;
}

/// Holds the earliest meeting of a sub-group, if none of its work-items can run.
void holdMeeting(std::span<WorkItem> lanes) {
  std::uint32_t earliest = UINT32_MAX;
  for (const WorkItem& lane : lanes) {
    if (lane.state == State::Ready)
      return;
    if (lane.state == State::AtMeeting)
      earliest = std::min(earliest, lane.position);
  }
  const auto attends = [&](const WorkItem& lane) {
    return lane.state == State::AtMeeting && lane.position == earliest;
  };
  std::uint32_t ballot = 0;
  for (std::size_t lane = 0; lane < lanes.size(); ++lane)
    if (attends(lanes[lane]) && lanes[lane].value != 0)
      ballot |= 1U << lane;
  for (WorkItem& lane : lanes) {
    if (!attends(lane))
      continue;
    const std::size_t source = lane.sourceLane % ir::kSubgroupSize;
    lane.result = lane.meeting == Meeting::Ballot ? ballot
                  : source < lanes.size()         ? lanes[source].value
                                                  : 0;
    lane.state = State::Ready;
  }
}

std::vector<WorkItem> createWorkItems(Entry entry, Context context) {
  std::vector<WorkItem> items;
  const auto [width, height, depth] = context.localSize;
  items.reserve(std::size_t{width} * height * depth);
  for (std::uint32_t z = 0; z < depth; ++z) {
    for (std::uint32_t y = 0; y < height; ++y) {
      for (std::uint32_t x = 0; x < width; ++x) {
        context.localId = {x, y, z};
        items.push_back({.context = context, .entry = entry});
      }
    }
  }
  return items;
}

} // namespace

bool runGroup(Entry entry, const Context& group, std::size_t stackBytes) {
  std::vector<WorkItem> items = createWorkItems(entry, group);
  const auto anyIs = [&](State state) {
    return std::ranges::find(items, state, &WorkItem::state) != items.end();
  };
  while (anyIs(State::Ready)) {
    for (std::size_t first = 0; first < items.size(); first += ir::kSubgroupSize) {
      const std::span<WorkItem> lanes = std::span(items).subspan(
          first, std::min<std::size_t>(ir::kSubgroupSize, items.size() - first));
      for (WorkItem& lane : lanes)
        if (lane.state == State::Ready && !takeTurn(lane, stackBytes))
          return false;
      holdMeeting(lanes);
    }
    // A work-item that has returned counts as having arrived.
    if (!anyIs(State::Ready))
      for (WorkItem& item : items)
        if (item.state == State::AtBarrier)
          item.state = State::Ready;
  }
  return true;
}

const Context* currentContext() {
  return &current->context;
}

void barrier() {
  current->state = State::AtBarrier;
  Fiber::suspend();
}

void poll() {
  if (++current->polls % kPollsPerTurn == 0)
    Fiber::suspend();
}

std::uint32_t meet(std::uint32_t meeting, std::uint32_t position, std::uint32_t value,
                   std::uint32_t sourceLane) {
  WorkItem& item = *current;
  item.state = State::AtMeeting;
  item.meeting = static_cast<Meeting>(meeting);
  item.position = position;
  item.value = value;
  item.sourceLane = sourceLane;
  Fiber::suspend();
  return item.result;
}

} // namespace cw::cpu::reference
