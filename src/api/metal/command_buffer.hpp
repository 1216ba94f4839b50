// A command buffer is a list of steps, which its queue's thread takes once it is committed.
#pragma once

#include "api/metal/executor.hpp"

#include <condition_variable>
#include <deque>

namespace cw::metal {

struct CommandQueue;

struct CommandBuffer final : MTL::CommandBuffer {
  explicit CommandBuffer(CommandQueue& queue);

  /// Calls `call`. If it throws, the message is printed and the command buffer will fail.
  void encode(const std::function<void()>& call);
  void add(std::function<void(Executor&)> step);
  void addCommand(std::vector<Access> accesses, std::function<void(runtime::Queue&)> command);
  /// What the residency sets of this and of its queue hold.
  [[nodiscard]] std::vector<StoragePtr> resident() const;

  void fail(const std::exception& failure);
  void execute(Executor& executor);

  NS::SharedPtr<CommandQueue> queue;
  std::vector<std::function<void(Executor&)>> steps;
  std::vector<NS::SharedPtr<ResidencySet>> sets;
  std::vector<MTL::HandlerFunction> scheduledHandlers;
  std::vector<MTL::HandlerFunction> completedHandlers;
  const MTL::CommandEncoder* openEncoder = nullptr;
  NS::SharedPtr<NS::Error> failure;
  check::Clock
      clock; ///< Once it is committed, what comes before it. Once it has ended, itself too.
  double start = 0;
  double end = 0;

  std::atomic<MTL::CommandBufferStatus> progress = MTL::CommandBufferStatusNotEnqueued;
  std::atomic<bool> hasSettled = false; ///< Its handlers have run.
};
CW_OWN(CommandBuffer, CommandBuffer)

struct CommandQueue final : MTL::CommandQueue {
  explicit CommandQueue(Device& device);
  ~CommandQueue() override;

  /// Shared with the thread, which ends after the queue has.
  struct Line {
    std::mutex mutex;
    std::condition_variable changed;
    std::deque<NS::SharedPtr<CommandBuffer>> waiting;
    std::vector<NS::SharedPtr<ResidencySet>> sets;
    bool isClosed = false;
  };
  std::shared_ptr<Line> line = std::make_shared<Line>();
};
CW_OWN(CommandQueue, CommandQueue)

/// What the two kinds of encoder share.
struct Encoder {
  Encoder(CommandBuffer& commands, const MTL::CommandEncoder* self, bool isConcurrent);

  /// As CommandBuffer::encode, which also fails if this encoder has ended.
  void encode(const std::function<void()>& call) const;

  NS::SharedPtr<CommandBuffer> commands;
  const MTL::CommandEncoder* self;
};

} // namespace cw::metal
