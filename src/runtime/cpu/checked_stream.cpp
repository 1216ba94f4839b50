// Work runs to its end as it is submitted, so that the checker's findings do not depend on timing.
// The exception is a launch that waits for memory to change: the host, or a command that it has yet
// to enqueue, may be what changes it. That launch and the work behind it go on in the background.
#include "runtime/cpu/checked_stream.hpp"

#include "check/observer.hpp"
#include "runtime/background_thread.hpp"
#include "runtime/cpu/execute.hpp"
#include "runtime/cpu/host.hpp"

#include <atomic>
#include <condition_variable>
#include <deque>
#include <thread>
#include <utility>

namespace cw::runtime {
namespace {

using namespace std::chrono_literals;

/// Longer than the checker takes to give up a wait.
constexpr auto kLongestExit = 10s;

// NOLINTBEGIN(*-non-const-global-variables)
std::atomic<unsigned> busyStreams = 0;
std::atomic<bool> isExiting = false;
// NOLINTEND(*-non-const-global-variables)

/// A program that never waits for a deadlocked launch must not pass.
[[gnu::destructor]] void awaitBackground() {
  isExiting = true;
  // Not by the clock, which runs on while the process is suspended.
  for (auto waited = 0ms; busyStreams != 0 && waited < kLongestExit; waited += 1ms)
    std::this_thread::sleep_for(1ms);
}

struct Job {
  Work* work;
  check::Command* command; ///< Null for the runtime's own copies.
};

/// Shared with its thread, which may outlast the stream.
class Jobs : public std::enable_shared_from_this<Jobs> {
public:
  void submit(const Job& job) {
    const auto* launch = std::get_if<LaunchWork>(&job.work->action);
    const bool mayWait = launch && launch->info->communicates;
    std::unique_lock lock(mutex_);
    if (pending_.empty() && !mayWait) {
      run(job, lock);
      return;
    }
    if (!hasThread_)
      startBackgroundThread("crosswarp-check", [self = shared_from_this()] { self->serve(); });
    hasThread_ = true;
    if (mayWait)
      job.command->letHostGoOn = [this, ticket = job.work->ticket] { return letHostGoOn(ticket); };
    busyStreams += pending_.empty() ? 1 : 0;
    pending_.push_back(job);
    changed_.notify_all();
    changed_.wait(lock, [&] { return pending_.empty() || completed_ < waiting_; });
  }

  [[nodiscard]] Ticket completed() const { return completed_; }

  void wait(Ticket ticket) {
    std::unique_lock lock(mutex_);
    awaited_ = std::max(awaited_, ticket);
    changed_.wait(lock, [&] { return completed_ >= ticket; });
  }

  void close() {
    const std::scoped_lock lock(mutex_);
    closed_ = true;
    changed_.notify_all();
  }

private:
  bool letHostGoOn(Ticket ticket) {
    const std::scoped_lock lock(mutex_);
    waiting_ = ticket;
    changed_.notify_all();
    return awaited_ >= ticket || isExiting;
  }

  void run(const Job& job, std::unique_lock<std::mutex>& lock) {
    lock.unlock();
    check::runningCommand() = job.command;
    execute(*job.work);
    check::runningCommand() = nullptr;
    if (job.command)
      check::noteCommand(*job.command);
    lock.lock();
    completed_ = job.work->ticket;
    changed_.notify_all();
  }

  void serve() {
    adoptProcessAffinity();
    std::unique_lock lock(mutex_);
    for (;;) {
      changed_.wait(lock, [&] { return closed_ || !pending_.empty(); });
      if (pending_.empty())
        return;
      run(pending_.front(), lock);
      pending_.pop_front();
      busyStreams -= pending_.empty() ? 1 : 0;
    }
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Job> pending_; ///< The first is running.
  std::atomic<Ticket> completed_ = 0;
  Ticket waiting_ = 0; ///< The last launch that has waited for memory to change.
  Ticket awaited_ = 0; ///< The last that the host has waited for.
  bool hasThread_ = false;
  bool closed_ = false;
};

class CheckedStream final : public Stream {
public:
  ~CheckedStream() override { jobs_->close(); }

  void submit(Work& work) override {
    jobs_->submit({&work, std::exchange(check::runningCommand(), nullptr)});
  }
  void flush() override {}
  Ticket poll() override { return jobs_->completed(); }
  void wait(Ticket ticket) override { jobs_->wait(ticket); }

private:
  std::shared_ptr<Jobs> jobs_ = std::make_shared<Jobs>();
};

} // namespace

std::unique_ptr<Stream> makeCheckedStream() {
  return std::make_unique<CheckedStream>();
}

} // namespace cw::runtime
