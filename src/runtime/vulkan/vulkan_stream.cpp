// Records work into batches, with a barrier only before work that has a hazard with earlier work.
// A timeline semaphore counts the batches that the device has run.
#include "runtime/vulkan/vulkan_stream.hpp"

#include "runtime/vulkan/hazards.hpp"
#include "runtime/vulkan/record.hpp"
#include "support/trace.hpp"

#include <algorithm>
#include <deque>
#include <utility>

namespace cw::runtime::vulkan {
namespace {

/// A batch goes when it has staged this much, so that the host's copying overlaps the device's.
constexpr std::uint64_t kStagedBytesPerBatch = std::uint64_t{4} << 20;
constexpr std::uint64_t kMaxStagedBytes = 6 * kStagedBytesPerBatch;
/// An idle device is given a short batch at once; a busy one, longer batches.
constexpr std::uint32_t kShortestBatch = 16;
/// Sleeping in a driver costs tens of microseconds, so a short wait polls.
constexpr std::int64_t kPollNanoseconds = 2'000'000;

class VulkanStream final : public Stream {
public:
  VulkanStream(Context& context, Heap& staging)
      : context_(context), staging_(staging), clock_(context.adapter) {
    const VkSemaphoreTypeCreateInfo type{.sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                         .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};
    semaphore_ = CW_VULKAN_CREATE(
        context, Semaphore, {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, .pNext = &type});
  }

  void submit(Work& work) override {
    Lock lock(mutex_);
    throwIfLost();
    // Some of its commands may be recorded already, so work that fails still takes its turn.
    if (std::optional<Error> error = attempt([&] { perform(lock, work); }))
      work.error = std::move(error);
    throwIfLost();
    (open_              ? open_->lastTicket
     : running_.empty() ? completed_
                        : running_.back()->lastTicket) = work.ticket;
    // A program that waited for its last command alone is likely to wait for this one.
    const bool isAwaited = worksSinceWait_++ == 0 && waitedForOne_;
    if (open_ && (isFull(++open_->works) || isAwaited))
      send();
  }

  void flush() override {
    const Lock lock(mutex_);
    send();
    throwIfLost();
  }

  Ticket poll() override {
    const Lock lock(mutex_);
    retire();
    throwIfLost();
    return completed_;
  }

  void wait(Ticket ticket) override {
    Lock lock(mutex_);
    if (worksSinceWait_ != 0)
      waitedForOne_ = std::exchange(worksSinceWait_, 0) == 1;
    while (!lost_ && completed_ < ticket) {
      if (running_.empty() || running_.back()->lastTicket < ticket)
        send();
      attempt([&] { spare().prepare(); }); // While the device is busy. A failure shows later.
      waitForOldest(lock);
    }
    throwIfLost();
  }

private:
  using Lock = std::unique_lock<std::mutex>;

  void perform(Lock& lock, Work& work) {
    const auto* copy = std::get_if<CopyWork>(&work.action);
    const Memory* facingHost = nullptr;
    if (copy && (!copy->from.memory || !copy->to.memory))
      facingHost = copy->from.memory ? copy->from.memory : copy->to.memory;
    const bool isDirect = facingHost && facingHost->hostPointer();
    // Kernels use pinned memory in place, so staging may not move such a copy past them.
    const bool isPinned =
        facingHost && staging_.holds(copy->from.memory ? copy->to.host : copy->from.host);
    if (isDirect || isPinned || (facingHost && !copy->from.memory && awaitsDownload(*copy)))
      drain(lock);

    const bool isMarker = std::holds_alternative<MarkerWork>(work.action);
    if (isDirect || (isMarker && !open_ && running_.empty())) {
      work.start = trace::now();
      if (isDirect)
        copyOnHost(*copy);
      work.end = trace::now();
      return;
    }

    const trace::Span span(trace::Chain::Submit, "record", context_.adapter.properties.id);
    limitStaging(lock);
    if (!isMarker)
      order(work);
    if (work.timed)
      batch().stamp(work.start);
    if (const auto* launch = std::get_if<LaunchWork>(&work.action))
      recordLaunch(batch(), *launch, work.error);
    else if (const auto* fill = std::get_if<FillWork>(&work.action))
      recordFill(batch(), *fill);
    else if (copy)
      record(lock, *copy, facingHost ? kStagedBytesPerBatch : bytesOf(*copy));
    if (work.timed)
      batch().stamp(work.end);
    if (isPinned && copy->from.memory)
      drain(lock);
  }

  void order(const Work& work) {
    // The semaphore has made every write available, and the next submission makes them visible.
    if (!open_ && running_.empty())
      hazards_.clear();
    Batch& current = batch();
    current.writesHostMemory |=
        work.touchesAnything || std::ranges::any_of(work.accesses, [](const MemoryAccess& access) {
          return access.written && access.memory->hostPointer();
        });
    const char* hazard = hazards_.add(work);
    if (!hazard)
      return;
    trace::Span span(trace::Chain::Submit, "vkCmdPipelineBarrier");
    span.note("hazard", hazard);
    current.commands().barrier(VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT |
                                   VK_PIPELINE_STAGE_TRANSFER_BIT,
                               VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT |
                                   VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_TRANSFER_WRITE_BIT);
  }

  void record(Lock& lock, const CopyWork& copy, std::uint64_t step) {
    for (std::uint64_t begin = 0; begin < bytesOf(copy); begin += step) {
      limitStaging(lock);
      recordCopy(batch(), copy, begin, std::min(begin + step, bytesOf(copy)));
    }
    if (copy.to.memory)
      return;
    downloads_.emplace_back(copy.to.host, spanOf(copy.extent, copy.to.pitch));
    batch().onRetirement([this] { downloads_.pop_front(); });
  }

  [[nodiscard]] bool awaitsDownload(const CopyWork& upload) const {
    const std::byte* begin = upload.from.host;
    const std::byte* end = begin + spanOf(upload.extent, upload.from.pitch);
    return std::ranges::any_of(downloads_, [&](ByteView range) {
      return range.data() < end && begin < range.data() + range.size();
    });
  }

  Batch& batch() {
    throwIfLost();
    if (open_)
      return *open_;
    spare();
    open_ = std::move(spare_.front());
    spare_.pop_front();
    open_->lastTicket = running_.empty() ? completed_ : running_.back()->lastTicket;
    return *open_;
  }

  /// The one that opens next.
  Batch& spare() {
    if (spare_.empty())
      spare_.push_back(std::make_unique<Batch>(context_, staging_));
    return *spare_.front();
  }

  [[nodiscard]] bool isFull(std::uint32_t works) const {
    return works >=
           std::min<std::uint64_t>(Batch::kMaxWorks, kShortestBatch * (1 + (4 * running_.size())));
  }

  void limitStaging(Lock& lock) {
    if (!open_ || open_->stagedBytes() < kStagedBytesPerBatch)
      return;
    send();
    const auto staged = [&] {
      std::uint64_t bytes = 0;
      for (const auto& each : running_)
        bytes += each->stagedBytes();
      return bytes;
    };
    while (!lost_ && staged() >= kMaxStagedBytes)
      waitForOldest(lock);
  }

  void drain(Lock& lock) {
    send();
    while (!lost_ && !running_.empty())
      waitForOldest(lock);
    throwIfLost();
  }

  void send() {
    if (!open_ || lost_)
      return;
    lose(attempt([&] {
      open_->submit(semaphore_.get(), retired_ + running_.size() + 1);
      running_.push_back(std::move(open_));
    }));
    if (running_.size() > 1)
      retire();
  }

  void retire() {
    if (running_.empty() || lost_)
      return;
    lose(attempt([&] {
      for (const std::uint64_t run = countRun(); retired_ < run && !running_.empty(); ++retired_) {
        running_.front()->retire(clock_);
        completed_ = running_.front()->lastTicket;
        // Behind the prepared one, so that a program that keeps waiting alternates between two.
        spare_.insert(spare_.begin() + (spare_.empty() ? 0 : 1), std::move(running_.front()));
        running_.pop_front();
      }
    }));
  }

  [[nodiscard]] std::uint64_t countRun() const {
    std::uint64_t count = 0;
    check(context_.vk.vkGetSemaphoreCounterValue(context_.device, semaphore_.get(), &count),
          "vkGetSemaphoreCounterValue");
    return count;
  }

  void sleepUntil(std::uint64_t count) const {
    VkSemaphore semaphore = semaphore_.get();
    const VkSemaphoreWaitInfo info{.sType = VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO,
                                   .semaphoreCount = 1,
                                   .pSemaphores = &semaphore,
                                   .pValues = &count};
    check(context_.vk.vkWaitSemaphores(context_.device, &info, UINT64_MAX), "vkWaitSemaphores");
  }

  void waitForOldest(Lock& lock) {
    if (running_.empty())
      return;
    const std::uint64_t count = retired_ + 1;
    lock.unlock();
    std::optional<Error> error = attempt([&] {
      // A software driver needs the core.
      const std::int64_t end =
          trace::now() + (context_.adapter.properties.isSoftware ? 0 : kPollNanoseconds);
      while (countRun() < count)
        if (trace::now() >= end)
          sleepUntil(count);
    });
    lock.lock();
    lose(std::move(error));
    retire();
  }

  /// All unfinished work is about to be freed, so the device must first let go of it. A wait on a
  /// device that is really lost ends by itself.
  void lose(std::optional<Error> error) {
    if (!error || lost_)
      return;
    lost_ = std::move(error);
    attempt([&] { sleepUntil(retired_ + running_.size()); });
  }

  void throwIfLost() const {
    if (lost_)
      throw Error(*lost_);
  }

  Context& context_;
  Heap& staging_;
  Clock clock_;
  Owned<VkSemaphore> semaphore_;

  std::mutex mutex_;
  Hazards hazards_;
  std::unique_ptr<Batch> open_;
  std::deque<std::unique_ptr<Batch>> running_;
  std::deque<std::unique_ptr<Batch>> spare_;
  std::deque<ByteView> downloads_; ///< The host memory that unretired batches will write.
  std::uint64_t retired_ = 0;      ///< In batches.
  Ticket completed_ = 0;
  std::uint64_t worksSinceWait_ = 0;
  bool waitedForOne_ = false;
  std::optional<Error> lost_;
};

} // namespace

std::unique_ptr<Stream> makeStream(Context& context, Heap& staging) {
  return std::make_unique<VulkanStream>(context, staging);
}

} // namespace cw::runtime::vulkan
