#include "runtime/timeline.hpp"

#include "check/report.hpp"
#include "runtime/background_thread.hpp"
#include "runtime/observe.hpp"
#include "support/trace.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace cw::runtime {
namespace {

// The attendant looks at the stream this often; less often while one long command runs.
constexpr std::chrono::milliseconds kShortestTick{1};
constexpr std::chrono::milliseconds kLongestTick{8};

std::uint64_t newNumber() {
  static std::atomic<std::uint64_t> count;
  return ++count;
}

} // namespace

Timeline::Timeline(Device& device, bool profiling)
    : device_(device), number_(newNumber()),
      track_(fmt::format("{}, queue {}", device.properties().id, number_)), profiling_(profiling) {}

EventPtr Timeline::enqueue(Command command, WaitList after) {
  EventPtr event = command.event = std::make_shared<Event>(weak_from_this());
  command.after.assign(after.begin(), after.end());
  if (!outOfOrder_)
    command.followsAll = command.precedesAll = true;
  if (profiling_)
    event->profile_.queued = trace::now();
  if (check::enabled()) {
    if (!command.observed)
      command.observed = std::make_shared<check::Command>();
    command.observed->clock = check::hostClock();
    command.observed->followsAll = command.followsAll;
    command.observed->precedesAll = command.precedesAll;
    if (const check::Command* place = check::placeOnThisThread())
      std::tie(command.observed->chain, command.observed->clock, command.observed->advice) =
          std::tie(place->chain, place->clock, place->advice);
    else
      event->observed_ = command.observed;
  }
  command.work.timed |= event->profile_.queued != 0 || trace::enabled();

  std::list<Command> spent; // Freed after the lock is released.
  Lock lock(mutex_);
  for (int count = 0; count < 2 && !spent_.empty(); ++count)
    spent.splice(spent.end(), spent_, spent_.begin());
  if (!stream_) {
    std::shared_ptr<Stream> stream = device_.createStream();
    startBackgroundThread("crosswarp-queue", [self = shared_from_this()] { self->attend(); });
    stream_ = std::move(stream);
  }
  event->position_ = lastEvent_ ? lastEvent_->position_ + 1 : 1;
  const bool isNext = (command.followsAll ? held_.empty() : heldBarriers_ == 0) && isReady(command);
  heldBarriers_ += command.precedesAll;
  held_.push_back(std::move(command));
  lastEvent_ = event;
  if (isNext) {
    submitHeld(std::prev(held_.end()));
    return event;
  }

  lock.unlock();
  for (const EventPtr& dependency : after)
    if (!isOwn(*dependency))
      dependency->onStatus(EventStatus::Complete, [weak = weak_from_this()](EventStatus) {
        if (const auto self = weak.lock())
          self->release();
      });
  return event;
}

void Timeline::flush() {
  Lock lock(mutex_);
  const std::shared_ptr<Stream> stream = lost_ || submitted_.empty() ? nullptr : stream_;
  lock.unlock();
  if (!stream)
    return;
  if (std::optional<Error> loss = attempt([&] { stream->flush(); })) {
    lock.lock();
    lost_ = std::move(loss);
  }
}

void Timeline::flushAndPoll() {
  Lock lock(mutex_);
  advance(lock, [](Stream& stream) {
    stream.flush();
    return stream.poll();
  });
}

void Timeline::waitFor(const Event& event) {
  Lock lock(mutex_);
  heldChanged_.wait(lock, [&] { return event.status_ != EventStatus::Queued; });
  advance(lock, [ticket = event.ticket_](Stream& stream) {
    if (ticket != 0)
      stream.wait(ticket);
    return ticket;
  });
}

void Timeline::watch(const Event& event) {
  const std::scoped_lock lock(mutex_);
  watchedPosition_ = std::max(watchedPosition_, event.position_);
  attendantNeeded_.notify_one();
}

void Timeline::finish() {
  Lock lock(mutex_);
  EventPtr last = lastEvent_;
  lock.unlock();
  if (outOfOrder_)
    last = enqueue({.followsAll = true}, {});
  if (last)
    last->waitUntilSettled();
  lock.lock();
  if (const std::optional<Error> error = std::exchange(unreportedError_, std::nullopt))
    throw Error(*error);
}

void Timeline::close() {
  flushAndPoll();
  // An idle stream goes now, on the caller's thread: its driver may soon be unloaded by exit().
  std::shared_ptr<Stream> idle;
  const std::scoped_lock lock(mutex_);
  closed_ = true;
  if (held_.empty() && submitted_.empty())
    idle = std::move(stream_);
  attendantNeeded_.notify_one();
}

bool Timeline::isOwn(const Event& event) const {
  const auto self = weak_from_this();
  return !event.timeline_.owner_before(self) && !self.owner_before(event.timeline_);
}

/// The stream itself puts a command after those that this timeline has submitted.
bool Timeline::isReady(const Command& command) const {
  return std::ranges::all_of(command.after, [&](const EventPtr& event) {
    return event->hasEnded() || (isOwn(*event) && event->status_ != EventStatus::Queued);
  });
}

/// Tells the checker what `command` comes after, now that all of that has been submitted.
void Timeline::placeInOrder(Command& command) {
  check::Command& observed = *command.observed;
  for (const EventPtr& dependency : command.after)
    check::join(observed.clock,
                dependency->observed_ ? dependency->observed_->clock : check::hostClock());
  if (!order_)
    order_ = std::make_shared<check::QueueOrder>(number_);
  order_->place(observed, ++placed_);
}

void Timeline::submitHeld(std::list<Command>::iterator held) {
  submitted_.splice(submitted_.end(), held_, held);
  Command& command = *held;
  heldBarriers_ -= command.precedesAll;
  Event& event = *command.event;
  if (event.observed_)
    placeInOrder(command);
  if (event.profile_.queued != 0)
    event.profile_.submitted = trace::now();

  const auto failed = std::ranges::find_if(
      command.after, [](const EventPtr& dependency) { return dependency->error_.has_value(); });
  if (failed != command.after.end()) {
    event.error_ = (*failed)->error_;
  } else {
    event.error_ = lost_ ? lost_ : attempt([&] { submit(command); });
    if (event.error_ && !unreportedError_)
      unreportedError_ = event.error_;
  }
  event.ticket_ = lastTicket_;
  event.status_ = EventStatus::Submitted;
  if (std::exchange(attendantParked_, false) || event.position_ <= watchedPosition_)
    attendantNeeded_.notify_one();
}

void Timeline::submit(Command& command) {
  for (const auto& [buffer, use] : command.buffers)
    buffer.allocation()->acquire(device_, buffer.offset(), buffer.size(), use);
  command.work.ticket = lastTicket_ + 1;
  if (command.observed)
    submitObserved(device_, *stream_, command);
  else
    stream_->submit(command.work);
  ++lastTicket_;
}

/// Submits the held commands whose dependencies have now ended.
void Timeline::release() {
  std::vector<EventPtr> released;
  Lock lock(mutex_);
  for (auto next = held_.begin(); next != held_.end();) {
    const auto held = next++;
    if ((!held->followsAll || held == held_.begin()) && isReady(*held)) {
      released.push_back(held->event);
      submitHeld(held);
    } else if (held->precedesAll) {
      break;
    }
  }
  heldChanged_.notify_all();
  lock.unlock();
  for (const EventPtr& event : released)
    event->runCallbacks(EventStatus::Submitted);
  // The application may have flushed the queue while these were held.
  if (!released.empty())
    flush();
}

/// Calls the stream without the lock, and ends the commands up to the ticket that `call` gives.
template <class Call>
void Timeline::advance(Lock& lock, const Call& call) {
  if (submitted_.empty())
    return;
  Ticket completed = 0;
  if (!lost_) {
    const std::shared_ptr<Stream> stream = stream_;
    lock.unlock();
    std::optional<Error> loss = attempt([&] { completed = call(*stream); });
    lock.lock();
    if (loss && !lost_)
      lost_ = std::move(loss);
  }
  while (!submitted_.empty() && (lost_ || submitted_.front().event->ticket_ <= completed)) {
    end(submitted_.front());
    ended_.splice(ended_.end(), submitted_, submitted_.begin());
  }
  settle(lock);
}

void Timeline::end(Command& command) {
  Event& event = *command.event;
  if (!event.error_) {
    event.error_ = lost_ ? lost_ : command.work.error;
    if (event.error_ && !unreportedError_)
      unreportedError_ = event.error_;
  }
  // An earlier command of this timeline may have failed after this one was submitted.
  for (const EventPtr& dependency : command.after)
    if (!event.error_)
      event.error_ = dependency->error_;
  if (!event.error_ && command.work.timed)
    report(command);
  event.status_ = event.error_ ? EventStatus::Failed : EventStatus::Complete;
}

/// Gives a command's times to all that asked for them.
void Timeline::report(const Command& command) {
  const Work& work = command.work;
  if (command.variant)
    command.variant->times.add(work.end - work.start);

  // A GPU's clock, converted, can be slightly behind the host's.
  Profile& profile = command.event->profile_;
  profile.started = std::max(work.start, profile.submitted);
  profile.ended = profile.started + std::max<std::int64_t>(work.end - work.start, 0);

  if (trace::enabled() && !std::holds_alternative<MarkerWork>(work.action)) {
    const std::int64_t start = std::max(work.start, lastSpanEnd_);
    lastSpanEnd_ = std::max(work.end, start);
    trace::Notes notes{{"subject", std::string(command.name)}};
    if (command.variant)
      notes.emplace_back("variant", describe(command.variant->facts));
    trace::recordDeviceSpan(track_, "execute", start, lastSpanEnd_, notes);
  }
}

/// One thread at a time does this, so that callbacks run in the order of their commands.
void Timeline::settle(Lock& lock) {
  if (settling_)
    return;
  settling_ = true;
  while (!ended_.empty()) {
    std::list<Command> batch = std::exchange(ended_, {});
    lock.unlock();
    for (Command& command : batch) {
      command.buffers.clear();
      command.variant.reset();
      command.observed.reset();
      command.after.clear();
      command.event->settle();
    }
    lock.lock();
    spent_.splice(spent_.end(), batch);
  }
  settling_ = false;
}

void Timeline::attend() {
  Lock lock(mutex_);
  std::chrono::milliseconds tick = kShortestTick;
  std::uint64_t seenPosition = 0;
  while (!closed_ || !held_.empty() || !submitted_.empty()) {
    if (!submitted_.empty() && submitted_.front().event->position_ <= watchedPosition_) {
      const EventPtr oldest = submitted_.front().event;
      lock.unlock();
      waitFor(*oldest);
      lock.lock();
      continue;
    }

    // While commands keep coming, ticking on is cheaper than being woken for each.
    const std::uint64_t position = std::exchange(seenPosition, lastEvent_->position_);
    if (position == seenPosition && !spent_.empty()) {
      std::list<Command> spent = std::exchange(spent_, {});
      lock.unlock();
      spent.clear();
      lock.lock();
      continue;
    }
    if (submitted_.empty() && position == seenPosition) {
      attendantParked_ = true;
      attendantNeeded_.wait(lock);
      continue;
    }
    const Ticket ticketBeforeTick = lastTicket_;
    tick = position == seenPosition ? std::min(2 * tick, kLongestTick) : kShortestTick;
    attendantNeeded_.wait_for(lock, tick);
    if (!submitted_.empty() && submitted_.front().event->ticket_ <= ticketBeforeTick) {
      lock.unlock();
      flushAndPoll();
      lock.lock();
    }
  }
}

} // namespace cw::runtime
