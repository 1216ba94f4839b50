#include "api/opencl/event.hpp"

#include "api/opencl/entry.hpp"

namespace cw::opencl {
namespace {

using runtime::EventStatus;

/// A failed user event passes an error of this kind on to the commands that wait for it.
constexpr ErrorKind kCancelled = ErrorKind::InvalidArgument;

cl_event createUserEvent(Context& context) {
  return make<Event>(context)->share();
}

void setUserEventStatus(Event& event, cl_int status) {
  require(event.type() == CL_COMMAND_USER, CL_INVALID_EVENT);
  require(status <= CL_COMPLETE, CL_INVALID_VALUE);
  Ref(event)->finish(status); // A callback may release it meanwhile.
}

void waitForEvents(Array<cl_event> list) {
  const std::span handles = list.nonEmptyItems();
  const Ref context = Event::from(handles.front()).context();
  bool allSucceeded = true;
  for (const runtime::EventPtr& event : coreEvents(*context, handles, CL_INVALID_EVENT))
    allSucceeded &= succeeds(*context, *event);
  require(allSucceeded, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
}

void setEventCallback(Event& event, cl_int status, Notification<cl_event, cl_int> notify) {
  require(notify.function && status >= CL_COMPLETE && status <= CL_SUBMITTED, CL_INVALID_VALUE);
  // GPUs do not say when a command starts, so CL_RUNNING is known only once it has ended.
  const EventStatus when = status == CL_SUBMITTED ? EventStatus::Submitted : EventStatus::Complete;
  const runtime::EventPtr core = event.core();
  core->onStatus(when, [event = Ref(event), status, notify](EventStatus reached) {
    // Asking also tells the checker that the host knows of the end.
    const cl_int outcome = reached >= EventStatus::Complete ? event->status() : status;
    notify(event.handle(), outcome < 0 ? outcome : status);
  });
}

Answer getEventInfo(Event& event, cl_event_info name) {
  // clang-format off
  switch (name) {
  case CL_EVENT_COMMAND_QUEUE:            return event.queue().handle();
  case CL_EVENT_CONTEXT:                  return event.context().handle();
  case CL_EVENT_COMMAND_TYPE:             return event.type();
  case CL_EVENT_COMMAND_EXECUTION_STATUS: return event.status();
  case CL_EVENT_REFERENCE_COUNT:          return event.referenceCount();
  }
  // clang-format on
  fail(CL_INVALID_VALUE);
}

Answer getProfilingInfo(Event& event, cl_profiling_info name) {
  require(event.isProfiled() && event.status() == CL_COMPLETE, CL_PROFILING_INFO_NOT_AVAILABLE);
  const runtime::Profile& profile = event.core()->profile();
  // clang-format off
  switch (name) {
  case CL_PROFILING_COMMAND_QUEUED:   return static_cast<cl_ulong>(profile.queued);
  case CL_PROFILING_COMMAND_SUBMIT:   return static_cast<cl_ulong>(profile.submitted);
  case CL_PROFILING_COMMAND_START:    return static_cast<cl_ulong>(profile.started);
  case CL_PROFILING_COMMAND_END:
  case CL_PROFILING_COMMAND_COMPLETE: return static_cast<cl_ulong>(profile.ended);
  }
  // clang-format on
  fail(CL_INVALID_VALUE);
}

} // namespace

cl_int Event::status() const {
  switch (core_->status()) {
  case EventStatus::Queued:
    return CL_QUEUED;
  case EventStatus::Submitted:
    return CL_SUBMITTED;
  case EventStatus::Complete:
    return CL_COMPLETE;
  case EventStatus::Failed:
    break;
  }
  if (type_ == CL_COMMAND_USER)
    return userStatus_;
  return core_->error()->kind() == kCancelled ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST
                                              : CL_OUT_OF_RESOURCES;
}

void Event::finish(cl_int status) {
  cl_int unset = CL_SUBMITTED;
  require(userStatus_.compare_exchange_strong(unset, status), CL_INVALID_OPERATION);
  if (status == CL_COMPLETE)
    core_->finish();
  else
    core_->finish(Error(kCancelled, "a user event was given an error status"));
}

std::vector<runtime::EventPtr> coreEvents(const Context& context, std::span<const cl_event> handles,
                                          cl_int invalidCode) {
  std::vector<runtime::EventPtr> events;
  events.reserve(handles.size());
  for (cl_event handle : handles)
    events.push_back(context.member(Event::from(handle, invalidCode)).core());
  return events;
}

bool succeeds(const Context& context, runtime::Event& event) {
  try {
    event.wait();
    return true;
  } catch (const Error& error) {
    if (error.kind() != kCancelled)
      context.report(error);
    return false;
  }
}

void addEventCalls(cl_icd_dispatch& table) {
  table.clCreateUserEvent = entry<createUserEvent>;
  table.clSetUserEventStatus = entry<setUserEventStatus>;
  table.clWaitForEvents = entry<waitForEvents>;
  table.clSetEventCallback = entry<setEventCallback>;
  table.clRetainEvent = entry<retain<Event>>;
  table.clReleaseEvent = entry<release<Event>>;
  table.clGetEventInfo = entry<getEventInfo>;
  table.clGetEventProfilingInfo = entry<getProfilingInfo>;
}

} // namespace cw::opencl
