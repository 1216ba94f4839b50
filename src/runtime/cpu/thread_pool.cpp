#include "runtime/cpu/thread_pool.hpp"

#include "runtime/background_thread.hpp"
#include "runtime/cpu/host.hpp"
#include "support/error.hpp"
#include "support/trace.hpp"

#include <pthread.h>

#include <algorithm>
#include <memory>
#include <optional>

namespace cw::runtime {
namespace {

/// A shorter loop ends before other threads could be of use.
constexpr double kWorthSharingNanoseconds = 8'000;
/// The part of a loop that is run to confirm that it is short.
constexpr std::uint64_t kProbeFraction = 16;

/// Taking a chunk costs about 0.1 µs. A chunk in order delays the iterations that wait for it.
constexpr double kChunkNanoseconds = 20'000;
constexpr double kOrderedChunkNanoseconds = 3'000;
constexpr std::uint64_t kMinChunksPerThread = 8;
constexpr std::uint64_t kBlindChunksPerThread = 64;
constexpr std::uint64_t kMaxChunks = std::uint64_t{1} << 30;

/// Bridges the host's work between two launches, as waking a thread can take 50 µs.
constexpr std::int64_t kSpinNanoseconds = 300'000;

std::uint64_t chunkSize(std::uint64_t count, double nanosecondsEach, bool inOrder,
                        unsigned threads) {
  std::uint64_t size = inOrder ? 1 : count / (threads * kBlindChunksPerThread);
  if (nanosecondsEach > 0) {
    const std::uint64_t largest = count / (threads * kMinChunksPerThread);
    size = static_cast<std::uint64_t>(
        std::min((inOrder ? kOrderedChunkNanoseconds : kChunkNanoseconds) / nanosecondsEach,
                 static_cast<double>(largest)));
  }
  return std::max(size, (count / kMaxChunks) + 1);
}

double nanosecondsEachSince(std::int64_t start, std::uint64_t iterations) {
  return static_cast<double>(std::max<std::int64_t>(trace::now() - start, 1)) /
         static_cast<double>(iterations);
}

} // namespace

class ThreadPool::Job {
public:
  Job(const Loop& loop, std::uint64_t first, double nanosecondsEach, unsigned threads)
      : loop_(loop), first_(first),
        chunkSize_(chunkSize(loop.count - first, nanosecondsEach, loop.inOrder, threads)),
        shares_(loop.inOrder ? 1 : threads) {
    const std::uint64_t chunks = ((loop.count - first - 1) / chunkSize_) + 1;
    const auto boundary = [&](std::size_t share) {
      return static_cast<std::uint32_t>(((chunks * share) + shares_.size() - 1) / shares_.size());
    };
    for (std::size_t share = 0; share < shares_.size(); ++share)
      shares_[share].chunks.store({boundary(share), boundary(share + 1)},
                                  std::memory_order_relaxed);
  }

  /// Runs chunks until none is left to begin. Returns the number of iterations.
  std::uint64_t takePart(unsigned thread) noexcept {
    if (thread != 0 && ++helpers_ >= loop_.maxThreads)
      return 0;
    const std::size_t own = loop_.inOrder ? 0 : thread;
    std::uint64_t iterations = 0;
    try {
      while (!failed_) {
        std::optional<std::uint32_t> chunk = takeFirst(own);
        if (!chunk)
          chunk = steal(own);
        if (!chunk)
          break;
        const std::uint64_t first = first_ + (*chunk * chunkSize_);
        const std::uint64_t last = std::min(first + chunkSize_, loop_.count);
        loop_.body(first, last);
        iterations += last - first;
      }
    } catch (...) {
      if (!failed_.exchange(true))
        error_ = std::current_exception();
    }
    return iterations;
  }

  void rethrow() const {
    if (error_)
      std::rethrow_exception(error_);
  }

private:
  struct alignas(std::uint64_t) Range {
    std::uint32_t begin;
    std::uint32_t end;
  };

  struct alignas(kCacheLineBytes) Share {
    std::atomic<Range> chunks;
  };

  std::optional<std::uint32_t> takeFirst(std::size_t own) {
    std::atomic<Range>& chunks = shares_[own].chunks;
    for (Range range = chunks; range.begin < range.end;)
      if (chunks.compare_exchange_weak(range, {range.begin + 1, range.end}))
        return range.begin;
    return std::nullopt;
  }

  /// Gives the first of the stolen chunks. The rest become the share `own`, which is empty.
  std::optional<std::uint32_t> steal(std::size_t own) {
    for (std::size_t step = 1; step < shares_.size(); ++step) {
      std::atomic<Range>& chunks = shares_[(own + step) % shares_.size()].chunks;
      for (Range range = chunks; range.begin < range.end;) {
        const std::uint32_t middle = range.begin + ((range.end - range.begin) / 2);
        if (chunks.compare_exchange_weak(range, {range.begin, middle})) {
          shares_[own].chunks = Range{middle + 1, range.end};
          return middle;
        }
      }
    }
    return std::nullopt;
  }

  const Loop& loop_;
  std::uint64_t first_;
  std::uint64_t chunkSize_;
  std::vector<Share> shares_;
  std::atomic<unsigned> helpers_ = 0;
  std::atomic<bool> failed_ = false;
  std::exception_ptr error_;
};

double ThreadPool::run(const Loop& loop) {
  const auto runAlone = [&](std::uint64_t first, std::uint64_t last) {
    const std::int64_t start = trace::now();
    loop.body(first, last);
    return nanosecondsEachSince(start, last - first);
  };
  if (loop.count == 0)
    return 0;
  if (loop.count == 1 || std::min(threads_, loop.maxThreads) == 1)
    return runAlone(0, loop.count);

  const auto count = static_cast<double>(loop.count);
  const bool needsCompany = loop.inOrder && loop.count <= threads_;
  if (needsCompany || loop.nanosecondsEach == 0 ||
      loop.nanosecondsEach * count >= kWorthSharingNanoseconds)
    return share(loop, 0, loop.nanosecondsEach);

  // The time may depend on the data. The probe bears the cost of starting, hence the margin.
  const std::uint64_t probe = (loop.count / kProbeFraction) + 1;
  const double probed = runAlone(0, probe);
  if (probed * count >= 4 * kWorthSharingNanoseconds)
    return share(loop, probe, probed);
  return runAlone(probe, loop.count);
}

double ThreadPool::share(const Loop& loop, std::uint64_t first, double nanosecondsEach) {
  std::call_once(started_, [&] {
    try {
      for (unsigned thread = 1; thread < threads_; ++thread)
        startBackgroundThread("crosswarp-cpu", [this, thread] { work(thread); });
    } catch (const Error&) { // NOLINT(bugprone-empty-catch): the others steal those threads' shares
    }
  });

  Job job(loop, first, nanosecondsEach, threads_);
  // With no slot free, the cores have enough to do, and this thread runs the job alone.
  auto* slot = std::ranges::find_if(slots_, [](Slot& each) { return !each.taken.exchange(true); });
  if (slot != slots_.end()) {
    slot->job = &job;
    posted_.raise(1);
  }
  const std::int64_t start = trace::now();
  const std::uint64_t iterations = job.takePart(0);
  const double measured = iterations ? nanosecondsEachSince(start, iterations) : nanosecondsEach;
  if (slot != slots_.end()) {
    slot->job = nullptr;
    for (std::uint32_t seen = slot->emptied.read(); slot->visitors != 0;
         seen = slot->emptied.read())
      slot->emptied.wait(seen, kSpinNanoseconds);
    slot->taken = false;
  }
  job.rethrow();
  return measured;
}

void ThreadPool::work(unsigned thread) {
  adoptProcessAffinity();
  for (;;) {
    const std::uint32_t seen = posted_.read();
    for (Slot& slot : slots_) {
      if (!slot.job)
        continue;
      // Workers wake each other, so that the caller pays for only one.
      posted_.wake(2);
      ++slot.visitors;
      if (Job* job = slot.job)
        job->takePart(thread);
      if (--slot.visitors == 0)
        slot.emptied.raise();
    }
    posted_.wait(seen, kSpinNanoseconds);
  }
}

ThreadPool& cpuThreads() {
  static ThreadPool instance(host().threads);
  // A forked process has none of the workers, so it starts afresh.
  [[maybe_unused]] static const int kHandler =
      ::pthread_atfork(nullptr, nullptr, [] { std::construct_at(&instance, instance.threads()); });
  return instance;
}

} // namespace cw::runtime
