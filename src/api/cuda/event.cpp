#include "api/cuda/stream.hpp"

#include <algorithm>

namespace cw::cudart {
namespace {

struct Event {
  unsigned flags = 0;
  runtime::EventPtr last;
  std::weak_ptr<Stream> stream;
  CapturePoint point;
};

using Events = Handles<cudaEvent_t, Event>;

bool hasHappened(const Event& event) {
  return !event.last || event.last->status() >= runtime::EventStatus::Complete;
}

void wait(const Event& event) {
  require(!event.point.isActive(), cudaErrorCapturedEvent);
  const runtime::EventPtr last = event.last;
  if (!last)
    return;
  const std::shared_ptr<Stream> stream = event.stream.lock();
  (stream ? stream->context : current()).await([&] { last->wait(); });
  // Only the stream knows whether earlier work failed.
  if (stream && stream->isIdle())
    stream->synchronise();
}

/// Makes `stream` follow `point`, joining its capture if need be.
void join(Stream& stream, const CapturePoint& point) {
  require(&stream != stream.context.legacyStream.get(), cudaErrorStreamCaptureImplicit);
  if (!stream.point.isActive())
    stream.point = {point.capture};
  require(stream.point.capture == point.capture, cudaErrorStreamCaptureMerge);
  for (cudaGraphNode_t node : point.after)
    if (std::ranges::count(stream.point.after, node) == 0)
      stream.point.after.push_back(node);
}

} // namespace

Action eventRecord(cudaEvent_t handle) {
  return {cudaGraphNodeTypeEventRecord, [event = Events::find(handle)](Stream& stream) {
            *event = {event->flags, stream.mark(!(event->flags & cudaEventDisableTiming)),
                      stream.weak_from_this()};
          }};
}

Action eventWait(cudaEvent_t handle) {
  return {cudaGraphNodeTypeWaitEvent, [event = Events::find(handle)](Stream& stream) {
            if (event->last)
              stream.waitFor(event->last);
          }};
}

} // namespace cw::cudart

using namespace cw::cudart;

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  return guarded([&] {
    current();
    require(event && flags < 2 * cudaEventInterprocess);
    *event = Events::add(std::make_shared<Event>(flags));
  });
}

cudaError_t cudaEventCreate(cudaEvent_t* event) {
  return cudaEventCreateWithFlags(event, cudaEventDefault);
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return guarded([&] { Events::remove(event); });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return cudaEventRecordWithFlags(event, stream, cudaEventRecordDefault);
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t handle, unsigned flags) {
  return guarded([&] {
    require(flags <= cudaEventRecordExternal);
    const std::shared_ptr<Stream> stream = streamOf(handle);
    if (stream->point.isActive() && flags == cudaEventRecordDefault)
      Events::find(event)->point = stream->point;
    else
      stream->submit(eventRecord(event));
  });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t handle, cudaEvent_t event, unsigned flags) {
  return guarded([&] {
    require(flags == 0);
    const std::shared_ptr<Stream> stream = streamOf(handle);
    const std::shared_ptr<Event> awaited = Events::find(event);
    if (awaited->point.isActive())
      return join(*stream, awaited->point);
    require(!stream->point.isActive() || hasHappened(*awaited), cudaErrorStreamCaptureIsolation);
    if (!stream->point.isActive())
      stream->submit(eventWait(event));
  });
}

cudaError_t cudaEventQuery(cudaEvent_t handle) {
  return guarded([&] {
    const std::shared_ptr<Event> event = Events::find(handle);
    require(hasHappened(*event), cudaErrorNotReady);
    wait(*event);
  });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return guarded([&] { wait(*Events::find(event)); });
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  return guarded([&] {
    const auto timeOf = [](cudaEvent_t handle) {
      const std::shared_ptr<Event> event = Events::find(handle);
      require(event->last && !(event->flags & cudaEventDisableTiming),
              cudaErrorInvalidResourceHandle);
      require(hasHappened(*event), cudaErrorNotReady);
      return event->last->profile().ended;
    };
    current();
    at(milliseconds) = static_cast<float>(timeOf(end) - timeOf(start)) / 1e6F;
  });
}
