// Work goes straight to one of the driver's streams, but for the launches of a burst.
#include "runtime/cuda/cuda_stream.hpp"

#include "runtime/cuda/burst.hpp"
#include "runtime/cuda/cuda_kernel.hpp"
#include "runtime/cuda/log_reader.hpp"
#include "runtime/cuda/transfers.hpp"

#include <fmt/format.h>

#include <utility>

namespace cw::runtime::cuda {
namespace {

/// A wait for a launch lasts until the next checkpoint, so a run of one kernel, or a burst, has
/// one this often.
constexpr Ticket kCheckpointInterval = 32;

class CudaStream final : public Stream {
public:
  explicit CudaStream(Gpu& gpu) : gpu_(gpu), progress_(gpu), burst_(gpu) {}

  void submit(Work& work) override {
    const std::scoped_lock lock(mutex_);
    if (burst_.hold(work)) {
      if (burst_.isFull())
        release();
      burst_.noteReturn();
      return;
    }
    release();
    const Context::Scope scope(gpu_.context);
    try {
      start(work);
    } catch (...) {
      // Some pieces may be under way, and the work's memory is about to go.
      attempt([&] { progress_.drain(); });
      burst_.end();
      throw;
    }
    progress_.noteSubmitted(work.ticket);
    if (kernelOf(work))
      burst_.noteLaunched(work);
    burst_.noteReturn();
  }

  void flush() override {
    const std::scoped_lock lock(mutex_);
    release();
  }

  Ticket poll() override {
    const Context::Scope scope(gpu_.context);
    const std::scoped_lock lock(mutex_);
    explainingLoss([&] { progress_.poll(); });
    return progress_.completed();
  }

  void wait(Ticket ticket) override {
    const Context::Scope scope(gpu_.context);
    std::unique_lock lock(mutex_);
    release();
    burst_.end();
    explainingLoss([&] {
      while (progress_.completed() < ticket)
        progress_.waitForNext(&lock);
    });
  }

private:
  /// Starts the launches that are held. They have been accepted, so this throws nothing.
  void release() {
    const Work* last = burst_.lastHeld();
    if (!last)
      return;
    const Context::Scope scope(gpu_.context);
    burst_.release(progress_.stream());
    progress_.noteSubmitted(last->ticket);
    lastKernel_ = kernelOf(*last);
    lastLaunch_ = {last->ticket, std::get<LaunchWork>(last->action).info};
    if (progress_.unmarked() >= kCheckpointInterval)
      attempt([&] { progress_.add({.ticket = last->ticket}); });
  }

  void start(Work& work) {
    const auto* launch = std::get_if<LaunchWork>(&work.action);
    const CudaKernel* kernel = kernelOf(work);
    const bool usesLog = kernel && kernel->usesLog();
    const Ticket unmarked = progress_.unmarked();
    const bool repeats = std::exchange(lastKernel_, kernel) == kernel;
    if (unmarked != 0 && (!repeats || unmarked >= kCheckpointInterval))
      progress_.add({.ticket = work.ticket - 1});
    if (usesLog)
      prepareLog();
    if (work.timed)
      progress_.startTiming();

    if (launch) {
      kernel->launch(work, usesLog ? log_->address() : 0, progress_.stream());
      lastLaunch_ = {work.ticket, launch->info};
    } else if (const auto* copy = std::get_if<CopyWork>(&work.action)) {
      submitCopy(*copy, work.ticket, progress_, gpu_.pinned);
    } else if (const auto* fill = std::get_if<FillWork>(&work.action)) {
      submitFill(*fill, progress_);
    }

    if (kernel && !usesLog && !work.timed)
      return;
    Checkpoint end{.ticket = work.ticket, .timed = work.timed ? &work : nullptr};
    if (usesLog) {
      end.then = [this, &work] { readLog(work); };
      lastLogged_ = work.ticket;
    }
    progress_.add(std::move(end));
  }

  /// Kernels that only might print, as for an assertion, do not wait for each other.
  void prepareLog() {
    if (!log_)
      log_.emplace(gpu_.pinned);
    if (log_->hasHeldText())
      while (progress_.completed() < lastLogged_)
        progress_.waitForNext();
  }

  void readLog(Work& work) {
    log_->print(work.ticket);
    if (log_->trapped(work.ticket))
      work.error =
          Error(ErrorKind::DeviceFault,
                fmt::format("kernel '{}' trapped", std::get<LaunchWork>(work.action).info->name));
    if (work.ticket == lastLogged_)
      log_->clear();
  }

  /// The driver says neither which kernel faulted nor what it had printed.
  template <class Call>
  void explainingLoss(const Call& call) {
    try {
      call();
    } catch (const Error& error) {
      burst_.abandon();
      if (log_)
        log_->print(lastLogged_);
      // The timeline ends every command at the first loss, so the KernelInfo may then go.
      const auto [ticket, kernel] = std::exchange(lastLaunch_, {});
      if (ticket <= progress_.completed())
        throw;
      throw Error(error.kind(), fmt::format("on {}, by the end of kernel '{}', {}",
                                            gpu_.properties.id, kernel->name, error.what()));
    }
  }

  Gpu& gpu_;
  std::mutex mutex_;
  std::optional<LogReader> log_;
  Progress progress_;
  Burst burst_;
  const CudaKernel* lastKernel_ = nullptr; ///< Null if the last work was no launch.
  std::pair<Ticket, const ir::KernelInfo*> lastLaunch_;
  Ticket lastLogged_ = 0;
};

} // namespace

std::unique_ptr<Stream> makeStream(Gpu& gpu) {
  return std::make_unique<CudaStream>(gpu);
}

} // namespace cw::runtime::cuda
