#include "runtime/event.hpp"

#include "check/observer.hpp"
#include "runtime/timeline.hpp"
#include "support/trace.hpp"

#include <algorithm>
#include <utility>

namespace cw::runtime {
namespace {

/// Callbacks must not wait, but applications' do. Such a wait leaves out the callbacks that are
/// due, since this thread may be the one to run them.
thread_local bool insideCallback = false; // NOLINT(*-non-const-global-variables)

} // namespace

EventPtr Event::createUserEvent() {
  auto event = std::make_shared<Event>(std::weak_ptr<Timeline>());
  event->status_ = EventStatus::Submitted;
  return event;
}

bool Event::finish(std::optional<Error> error) {
  {
    const std::scoped_lock lock(mutex_);
    if (hasEnded())
      return false;
    error_ = std::move(error);
    status_ = error_ ? EventStatus::Failed : EventStatus::Complete;
  }
  settle();
  return true;
}

EventStatus Event::status() {
  if (!hasEnded())
    if (const auto timeline = timeline_.lock())
      timeline->flushAndPoll();
  const EventStatus status = status_;
  if (status >= EventStatus::Complete)
    noteSeenByHost();
  return status;
}

void Event::wait() {
  waitUntilSettled();
  if (error_)
    throw Error(*error_);
}

void Event::onStatus(EventStatus status, std::function<void(EventStatus)> callback) {
  status = std::min(status, EventStatus::Complete);
  std::unique_lock lock(mutex_);
  if (const EventStatus current = status_; current >= status) {
    lock.unlock();
    callback(current);
    return;
  }
  callbacks_.insert(std::ranges::upper_bound(callbacks_, status, {}, &Callback::status),
                    {status, std::move(callback)});
  lock.unlock();
  if (const auto timeline = timeline_.lock())
    timeline->watch(*this);
}

const Error* Event::error() const {
  return status_ == EventStatus::Failed ? &*error_ : nullptr;
}

void Event::runCallbacks(EventStatus reached) {
  std::vector<Callback> due;
  {
    const std::scoped_lock lock(mutex_);
    for (Callback& callback : std::exchange(callbacks_, {}))
      (callback.status <= reached ? due : callbacks_).push_back(std::move(callback));
  }
  if (due.empty())
    return;
  const bool wasInside = std::exchange(insideCallback, true);
  for (const Callback& callback : due)
    callback.function(reached);
  insideCallback = wasInside;
}

void Event::noteSeenByHost() const {
  if (observed_)
    check::noteHostWaited(observed_->clock);
}

void Event::settle() {
  runCallbacks(status_);
  const std::scoped_lock lock(mutex_);
  settled_ = true;
  settledChanged_.notify_all();
}

void Event::waitUntilSettled() {
  const trace::Span span(trace::Chain::Submit, "wait");
  if (!hasEnded())
    if (const auto timeline = timeline_.lock())
      timeline->waitFor(*this);
  noteSeenByHost();
  if (insideCallback && hasEnded())
    return;
  std::unique_lock lock(mutex_);
  settledChanged_.wait(lock, [&] { return settled_; });
}

} // namespace cw::runtime
