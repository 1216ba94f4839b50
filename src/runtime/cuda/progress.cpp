#include "runtime/cuda/progress.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <utility>

namespace cw::runtime::cuda {
namespace {

/// A fault stops the stream short of the beacon, so only the driver's own wait may go on for ever.
constexpr std::chrono::microseconds kBeaconPatience{50};

std::atomic_ref<std::uint32_t> countIn(const Memory& beacon) {
  return std::atomic_ref(*reinterpret_cast<std::uint32_t*>(beacon.hostPointer()));
}

template <class Call>
Result without(std::unique_lock<std::mutex>* lock, const Call& call) {
  if (lock)
    lock->unlock();
  const Result result = call();
  if (lock)
    lock->lock();
  return result;
}

} // namespace

Progress::Progress(Gpu& gpu)
    : context_(gpu.context), beacon_(gpu.pinned.allocate(sizeof(std::uint32_t))) {
  countIn(*beacon_) = waits_;
  const Context::Scope scope(context_);
  driver().check(driver().streamCreate(&stream_, kNonBlockingStream), "create a stream");
}

Progress::~Progress() {
  const Context::Scope scope(context_);
  for (EventHandle event : events_)
    driver().eventDestroy(event);
  driver().streamDestroy(stream_);
}

EventHandle Progress::record(bool timed) {
  std::vector<EventHandle>& spare = spareEvents_[timed];
  if (spare.empty()) {
    EventHandle made = nullptr;
    driver().check(driver().eventCreate(&made, timed ? 0 : kUntimedEvent), "create an event");
    events_.push_back(made);
    spare.push_back(made);
  }
  EventHandle event = spare.back();
  driver().check(driver().eventRecord(event, stream_), "record an event");
  spare.pop_back();
  return event;
}

void Progress::startTiming() {
  if (start_) // The work that was last timed could not be submitted.
    spareEvents_[1].push_back(std::exchange(start_, nullptr));
  start_ = record(/*timed=*/true);
}

void Progress::add(Checkpoint checkpoint) {
  EventHandle event = record(checkpoint.timed != nullptr);
  EventHandle start = checkpoint.timed ? std::exchange(start_, nullptr) : nullptr;
  marked_ = checkpoint.ticket;
  stagedBytes_ += checkpoint.stagedBytes;
  entries_.push_back({std::move(checkpoint), start, event});
}

void Progress::passFirst() {
  const auto& [checkpoint, start, event] = entries_.front();
  if (Work* work = checkpoint.timed) {
    work->start = context_.timeOf(start);
    work->end = work->start + context_.nanosecondsBetween(start, event);
    spareEvents_[1].push_back(start);
  }
  if (checkpoint.then)
    checkpoint.then();
  spareEvents_[checkpoint.timed != nullptr].push_back(event);
  completed_ = std::max(completed_, checkpoint.ticket);
  stagedBytes_ -= checkpoint.stagedBytes;
  entries_.pop_front();
  ++passed_;
}

/// After a failure the work may go at any time, so no checkpoint may touch it.
void Progress::checkWait(Result result) {
  if (result == Result::Success)
    return;
  passed_ += std::exchange(entries_, {}).size();
  stagedBytes_ = 0;
  driver().fail(result, "wait for the GPU");
}

bool Progress::isDone(Result answer) {
  if (answer == Result::NotReady)
    return false;
  checkWait(answer);
  return true;
}

void Progress::poll() {
  while (!entries_.empty() && isDone(driver().eventQuery(entries_.front().event)))
    passFirst();
  if (entries_.empty() && completed_ < submitted_ && isDone(driver().streamQuery(stream_)))
    completed_ = submitted_;
}

/// Watching a word that the GPU writes sees the end of short work 0.8 µs sooner than the driver
/// does.
Result Progress::waitUntilIdle(std::unique_lock<std::mutex>* lock) {
  const std::uint32_t count = ++waits_;
  const Result written = driver().streamWriteValue32(stream_, beacon_->address(), count, 0);
  return without(lock, [&] {
    const auto deadline = std::chrono::steady_clock::now() + kBeaconPatience;
    while (written == Result::Success && std::chrono::steady_clock::now() < deadline)
      if (countIn(*beacon_) == count)
        return Result::Success;
    return driver().streamSynchronize(stream_);
  });
}

void Progress::waitForNext(std::unique_lock<std::mutex>* lock) {
  EventHandle event = entries_.empty() ? nullptr : entries_.front().event;
  const std::uint64_t passed = passed_;
  const Ticket submitted = submitted_;
  checkWait(event ? without(lock, [&] { return driver().eventSynchronize(event); })
                  : waitUntilIdle(lock));
  if (!event)
    completed_ = std::max(completed_, submitted);
  else if (passed_ == passed) // Or else another thread has passed it.
    passFirst();
}

void Progress::drain() {
  while (!entries_.empty())
    waitForNext();
  waitForNext();
}

bool Progress::willWrite(ByteView host) const {
  return std::ranges::any_of(entries_, [&](const Entry& entry) {
    const ByteView written = entry.checkpoint.written;
    return written.data() < host.data() + host.size() &&
           host.data() < written.data() + written.size();
  });
}

} // namespace cw::runtime::cuda
