#pragma once

#include "api/opencl/queue.hpp"

namespace cw::opencl {

class Event final : public ObjectOf<Event, cl_event, CL_INVALID_EVENT> {
public:
  /// A user event.
  explicit Event(Context& context)
      : context_(context), type_(CL_COMMAND_USER), core_(runtime::Event::createUserEvent()) {}

  Event(Queue& queue, cl_command_type type, runtime::EventPtr core)
      : context_(queue.context()), queue_(queue), type_(type), profiled_(queue.profiles()),
        core_(std::move(core)) {}

  [[nodiscard]] Context& context() const { return *context_; }
  [[nodiscard]] const Ref<Queue>& queue() const { return queue_; } ///< Null for a user event.
  [[nodiscard]] cl_command_type type() const { return type_; }
  [[nodiscard]] bool isProfiled() const { return profiled_; }
  [[nodiscard]] const runtime::EventPtr& core() const { return core_; }

  /// CL_QUEUED, CL_SUBMITTED, CL_COMPLETE or an error.
  [[nodiscard]] cl_int status() const;

  /// Ends a user event with CL_COMPLETE or an error.
  void finish(cl_int status);

private:
  Ref<Context> context_;
  Ref<Queue> queue_;
  cl_command_type type_;
  bool profiled_ = false;
  std::atomic<cl_int> userStatus_ = CL_SUBMITTED;
  runtime::EventPtr core_;
};

/// Throws `invalidCode` for a handle that is not an event, and checks that each is in `context`.
std::vector<runtime::EventPtr> coreEvents(const Context& context, std::span<const cl_event> handles,
                                          cl_int invalidCode);

/// Waits for `event`. If its device failed it, `context` reports why.
[[nodiscard]] bool succeeds(const Context& context, runtime::Event& event);

} // namespace cw::opencl
