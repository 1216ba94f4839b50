// What every clEnqueue... call does before and after it gives its command to the runtime.
#pragma once

#include "api/opencl/entry.hpp"
#include "api/opencl/event.hpp"

namespace cw::opencl {

/// The last three parameters of such a call.
struct Ordering {
  static constexpr std::size_t kArity = 3;

  cl_uint waitCount;
  const cl_event* waitList;
  cl_event* event;
};

class Command {
public:
  /// Checks the wait list.
  Command(Queue& queue, cl_command_type type, const Ordering& ordering)
      : queue_(queue), type_(type), event_(ordering.event) {
    const Array<cl_event> list{ordering.waitCount, ordering.waitList};
    after_ = coreEvents(queue.context(), list.items(CL_INVALID_EVENT_WAIT_LIST),
                        CL_INVALID_EVENT_WAIT_LIST);
  }

  [[nodiscard]] runtime::WaitList after() const { return after_; }

  /// Waits if the call blocks, and gives the application the event if it asked for it.
  void conclude(runtime::EventPtr event, bool blocking = false) const {
    if (blocking)
      require(succeeds(queue_->context(), *event), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    if (event_)
      *event_ = make<Event>(*queue_, type_, std::move(event))->share();
  }

private:
  Ref<Queue> queue_;
  cl_command_type type_;
  cl_event* event_;
  std::vector<runtime::EventPtr> after_;
};

} // namespace cw::opencl
