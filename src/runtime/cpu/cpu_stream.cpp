// One thread at a time drives a stream: it runs the work in order, and leads the pool through each
// piece. A thread that waits drives if nobody else does, so a short launch and its wait need no
// second thread. The stream's own thread drives once work is flushed, or enough has gathered.
#include "runtime/cpu/cpu_stream.hpp"

#include "runtime/background_thread.hpp"
#include "runtime/cpu/execute.hpp"
#include "runtime/cpu/host.hpp"
#include "runtime/cpu/signal.hpp"

#include <algorithm>
#include <deque>
#include <mutex>

namespace cw::runtime {
namespace {

/// Beside this much work, waking a thread costs little.
constexpr double kWorthStartingNanoseconds = 1'000'000;
/// A waiter's core is better given to the threads that it waits for.
constexpr std::int64_t kWaitSpinNanoseconds = 5'000;

/// Shared with the stream's thread, which may outlast it.
class Backlog : public std::enable_shared_from_this<Backlog> {
public:
  void submit(Work& work) {
    const double expected = expectedNanoseconds(work);
    const std::scoped_lock lock(mutex_);
    const bool starts = heldNanoseconds_ + expected >= kWorthStartingNanoseconds;
    if (starts)
      ensureThread();
    pending_.push_back(&work);
    heldNanoseconds_ += expected;
    if (starts)
      startPending();
  }

  void flush() {
    const std::scoped_lock lock(mutex_);
    if (pending_.empty())
      return;
    ensureThread();
    startPending();
  }

  [[nodiscard]] Ticket completed() const { return completed_; }

  void wait(Ticket ticket) {
    Lock lock(mutex_);
    while (completed_ < ticket) {
      if (!driven_) {
        drive(lock, ticket);
        if (completed_ < started_)
          needed_.raise();
        return;
      }
      awaited_ = std::min(awaited_, ticket);
      const std::uint32_t seen = progressed_.read();
      lock.unlock();
      progressed_.wait(seen, kWaitSpinNanoseconds);
      lock.lock();
    }
  }

  void close() {
    const std::scoped_lock lock(mutex_);
    closed_ = true;
    needed_.raise();
  }

private:
  using Lock = std::unique_lock<std::mutex>;
  static constexpr Ticket kNever = UINT64_MAX;

  void ensureThread() {
    if (!hasThread_)
      startBackgroundThread("crosswarp-drive", [self = shared_from_this()] { self->serve(); });
    hasThread_ = true;
  }

  void startPending() {
    started_ = pending_.back()->ticket;
    heldNanoseconds_ = 0;
    if (!driven_)
      needed_.raise();
  }

  /// Runs the work up to `last`, or all that there is.
  void drive(Lock& lock, Ticket last) {
    driven_ = true;
    while (!pending_.empty() && completed_ < last) {
      Work& work = *pending_.front();
      pending_.pop_front();
      lock.unlock();
      execute(work);
      lock.lock();
      completed_ = work.ticket;
      if (completed_ >= awaited_)
        releaseWaiters();
    }
    if (pending_.empty())
      heldNanoseconds_ = 0;
    driven_ = false;
    if (awaited_ != kNever)
      releaseWaiters();
  }

  void releaseWaiters() {
    awaited_ = kNever;
    progressed_.raise();
  }

  void serve() {
    adoptProcessAffinity();
    Lock lock(mutex_);
    while (!closed_) {
      if (!driven_ && completed_ < started_) {
        drive(lock, kNever);
        continue;
      }
      const std::uint32_t seen = needed_.read();
      lock.unlock();
      needed_.wait(seen, 0);
      lock.lock();
    }
  }

  Signal needed_;
  Signal progressed_;

  std::mutex mutex_;
  std::deque<Work*> pending_;
  double heldNanoseconds_ = 0;
  Ticket started_ = 0;      ///< The work up to here must run even if nobody waits.
  Ticket awaited_ = kNever; ///< The earliest that a thread sleeps for.
  std::atomic<Ticket> completed_ = 0;
  bool driven_ = false;
  bool hasThread_ = false;
  bool closed_ = false;
};

class CpuStream final : public Stream {
public:
  ~CpuStream() override { backlog_->close(); }

  void submit(Work& work) override { backlog_->submit(work); }
  void flush() override { backlog_->flush(); }
  Ticket poll() override { return backlog_->completed(); }
  void wait(Ticket ticket) override { backlog_->wait(ticket); }

private:
  std::shared_ptr<Backlog> backlog_ = std::make_shared<Backlog>();
};

} // namespace

std::unique_ptr<Stream> makeCpuStream() {
  return std::make_unique<CpuStream>();
}

} // namespace cw::runtime
