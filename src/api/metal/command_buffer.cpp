#include "api/metal/command_buffer.hpp"

#include "check/report.hpp"
#include "runtime/background_thread.hpp"

#include <chrono>

namespace cw::metal {
namespace {

double secondsNow() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

void serve(CommandQueue::Line& line, runtime::Device& device) {
  Executor executor(device);
  while (true) {
    std::unique_lock lock(line.mutex);
    line.changed.wait(lock, [&] {
      return line.isClosed || (!line.waiting.empty() &&
                               line.waiting.front()->progress == MTL::CommandBufferStatusCommitted);
    });
    if (line.isClosed)
      return;
    const NS::SharedPtr<CommandBuffer> next = std::move(line.waiting.front());
    line.waiting.pop_front();
    lock.unlock();
    next->execute(executor);
  }
}

} // namespace

CommandQueue::CommandQueue(Device& device) {
  device_ = &device;
  runtime::startBackgroundThread("crosswarp-metal",
                                 [line = line, &device] { serve(*line, device.device); });
}

CommandQueue::~CommandQueue() {
  const std::scoped_lock lock(line->mutex);
  line->isClosed = true;
  line->changed.notify_one();
}

CommandBuffer::CommandBuffer(CommandQueue& queue) : queue(NS::RetainPtr(&queue)) {
  device_ = queue.device();
}

void CommandBuffer::fail(const std::exception& problem) {
  reportFailure(problem, nullptr);
  const auto* error = dynamic_cast<const Error*>(&problem);
  const ErrorKind kind = error ? error->kind() : ErrorKind::Internal;
  if (!failure)
    failure = NS::TransferPtr(
        new NS::Error("MTLCommandBufferErrorDomain",
                      kind == ErrorKind::OutOfMemory       ? MTL::CommandBufferErrorOutOfMemory
                      : kind == ErrorKind::InvalidArgument ? MTL::CommandBufferErrorInvalidResource
                                                           : MTL::CommandBufferErrorInternal,
                      problem.what()));
}

void CommandBuffer::encode(const std::function<void()>& call) {
  if (progress >= MTL::CommandBufferStatusCommitted)
    return reportFailure(std::logic_error("a command buffer is changed after its commit"), nullptr);
  try {
    call();
  } catch (const std::exception& problem) {
    fail(problem);
  }
}

void CommandBuffer::add(std::function<void(Executor&)> step) {
  steps.push_back(std::move(step));
}

void CommandBuffer::addCommand(std::vector<Access> accesses,
                               std::function<void(runtime::Queue&)> command) {
  add([this, accesses = std::move(accesses), command = std::move(command)](Executor& executor) {
    if (!failure)
      executor.run(accesses, command);
  });
}

std::vector<StoragePtr> CommandBuffer::resident() const {
  std::vector<StoragePtr> all;
  const std::scoped_lock lock(queue->line->mutex);
  for (const auto* list : {&sets, &std::as_const(queue->line->sets)})
    for (const NS::SharedPtr<ResidencySet>& set : *list)
      std::ranges::copy(set->members.live(), std::back_inserter(all));
  return all;
}

/// After a failure no command runs, but events are still signalled, so that nothing hangs.
void CommandBuffer::execute(Executor& executor) {
  const auto pool = NS::TransferPtr(NS::AutoreleasePool::alloc()->init());
  progress = MTL::CommandBufferStatusScheduled;
  progress.notify_all();
  for (const MTL::HandlerFunction& handler : std::exchange(scheduledHandlers, {}))
    handler(this);
  start = secondsNow();
  executor.beginCommandBuffer(clock);
  add([this](Executor& last) { clock = last.drain(); });
  for (const auto& step : std::exchange(steps, {}))
    try {
      step(executor);
    } catch (const std::exception& problem) {
      fail(problem);
    }
  end = secondsNow();
  progress = failure ? MTL::CommandBufferStatusError : MTL::CommandBufferStatusCompleted;
  if (check::enabled() && !completedHandlers.empty())
    check::noteHostWaited(clock);
  for (const MTL::HandlerFunction& handler : std::exchange(completedHandlers, {}))
    handler(this);
  hasSettled = true;
  hasSettled.notify_all();
}

Encoder::Encoder(CommandBuffer& commands, const MTL::CommandEncoder* self, bool isConcurrent)
    : commands(NS::RetainPtr(&commands)), self(self) {
  commands.encode([&] {
    if (std::exchange(commands.openEncoder, self))
      misuse("an encoder is made before the last one's endEncoding()");
    commands.add([=](Executor& executor) { executor.beginEncoder(isConcurrent); });
  });
}

void Encoder::encode(const std::function<void()>& call) const {
  commands->encode([&] {
    if (commands->openEncoder != self)
      misuse("an encoder is used after its endEncoding()");
    call();
  });
}

} // namespace cw::metal

namespace MTL {
using cw::metal::own;

CommandQueue* Device::newCommandQueue(NS::UInteger /*mostCommandBuffers*/) {
  return cw::metal::guarded(
      nullptr, [&]() -> CommandQueue* { return new cw::metal::CommandQueue(own(this)); });
}

CommandBuffer* CommandQueue::commandBuffer() {
  return this ? (new cw::metal::CommandBuffer(own(this)))->autorelease() : nullptr;
}

void CommandQueue::addResidencySet(const ResidencySet* set) {
  const std::scoped_lock lock(own(this).line->mutex);
  if (set)
    own(this).line->sets.push_back(NS::RetainPtr(&own(set)));
}

void CommandQueue::removeResidencySet(const ResidencySet* set) {
  const std::scoped_lock lock(own(this).line->mutex);
  std::erase_if(own(this).line->sets, [&](const auto& each) { return each.get() == set; });
}

void CommandBuffer::useResidencySet(const ResidencySet* set) {
  own(this).encode([&] { own(this).sets.push_back(NS::RetainPtr(&own(set))); });
}

CommandQueue* CommandBuffer::commandQueue() const {
  return own(this).queue.get();
}

void CommandBuffer::addScheduledHandler(const HandlerFunction& handler) {
  own(this).encode([&] { own(this).scheduledHandlers.push_back(handler); });
}

void CommandBuffer::addCompletedHandler(const HandlerFunction& handler) {
  own(this).encode([&] { own(this).completedHandlers.push_back(handler); });
}

void CommandBuffer::enqueue() {
  cw::metal::CommandBuffer& self = own(this);
  const std::scoped_lock lock(self.queue->line->mutex);
  if (self.progress != CommandBufferStatusNotEnqueued)
    return;
  self.progress = CommandBufferStatusEnqueued;
  self.queue->line->waiting.push_back(NS::RetainPtr(&self));
}

void CommandBuffer::commit() {
  cw::metal::CommandBuffer& self = own(this);
  self.encode([&] {
    if (self.openEncoder)
      self.fail(cw::Error(cw::ErrorKind::InvalidArgument,
                          "a command buffer is committed before endEncoding()"));
    if (cw::check::enabled())
      self.clock = cw::check::hostClock();
    enqueue();
    const std::scoped_lock lock(self.queue->line->mutex);
    self.progress = CommandBufferStatusCommitted;
    self.queue->line->changed.notify_one();
  });
}

void CommandBuffer::waitUntilScheduled() {
  own(this).progress.wait(CommandBufferStatusCommitted);
}

void CommandBuffer::waitUntilCompleted() {
  own(this).hasSettled.wait(false);
  status();
}

CommandBufferStatus CommandBuffer::status() const {
  const CommandBufferStatus now = own(this).progress;
  if (now >= CommandBufferStatusCompleted && cw::check::enabled())
    cw::check::noteHostWaited(own(this).clock);
  return now;
}

NS::Error* CommandBuffer::error() const {
  return status() == CommandBufferStatusError ? own(this).failure.get() : nullptr;
}

CFTimeInterval CommandBuffer::GPUStartTime() const {
  return status() >= CommandBufferStatusCompleted ? own(this).start : 0;
}

CFTimeInterval CommandBuffer::GPUEndTime() const {
  return status() >= CommandBufferStatusCompleted ? own(this).end : 0;
}

} // namespace MTL
