#include "api/cuda/stream.hpp"

#include "runtime/stream.hpp"

#include <thread>
#include <utility>

namespace cw::cudart {
namespace {

using runtime::EventStatus;
using Streams = Handles<cudaStream_t, Stream>;

std::shared_ptr<Stream> threadStream(Context& context) {
  thread_local std::map<int, std::weak_ptr<Stream>> streams;
  std::weak_ptr<Stream>& known = streams[context.ordinal];
  if (known.expired())
    known = Streams::find(Streams::add(createStream(context, cudaStreamDefault)));
  return known.lock();
}

} // namespace

void Stream::submit(Action action) {
  if (!point.isActive())
    return action.run(*this);
  require(!point.capture->isInvalid, cudaErrorStreamCaptureInvalidated);
  point.after = {point.capture->graph->add(std::move(action), point.after)};
}

void Stream::followLegacyRules() {
  const auto follow = [&](const Stream& other, runtime::EventPtr& seen) {
    if (other.last_ != seen)
      awaited_.push_back(seen = other.last_);
  };
  if (this != context.legacyStream.get()) {
    if (flags != cudaStreamNonBlocking && context.legacyStream)
      follow(*context.legacyStream, lastSeenOfLegacy_);
    return;
  }
  for (const std::shared_ptr<Stream>& other : context.streams) {
    if (other.get() == this || other->flags == cudaStreamNonBlocking)
      continue;
    if (other->point.isActive()) {
      other->point.capture->isInvalid = true;
      throw Failure{cudaErrorStreamCaptureImplicit};
    }
    follow(*other, other->lastSeenByLegacy_);
  }
}

runtime::EventPtr Stream::enqueue(const Command& command) {
  followLegacyRules();
  last_ = command(queue_, awaited_);
  awaited_.clear();
  return last_;
}

runtime::EventPtr Stream::mark(bool timed) {
  followLegacyRules();
  queue_.setProfiling(timed);
  last_ = queue_.marker(std::exchange(awaited_, {}));
  queue_.setProfiling(false);
  return last_;
}

void Stream::waitFor(runtime::EventPtr event) {
  awaited_.push_back(std::move(event));
  mark();
}

void Stream::runOnHost(std::function<void()> task) {
  const runtime::EventPtr done = runtime::Event::createUserEvent();
  const runtime::EventPtr turn = mark();
  turn->onStatus(EventStatus::Complete, [task = std::move(task), turn, done](EventStatus) mutable {
    std::thread([task = std::move(task), turn, done]() mutable {
      std::optional<Error> error;
      if (turn->status() == EventStatus::Complete) // The checker learns that the host knows.
        error = runtime::attempt(task);
      {
        const std::scoped_lock lock(apiMutex()); // It may be the last owner of our objects.
        task = nullptr;
      }
      done->finish(error);
    }).detach();
  });
  waitFor(done);
}

void Stream::synchronise() {
  if (const runtime::EventPtr last = last_)
    context.await([&] {
      queue_.finish();
      last->wait();
    });
}

void Stream::drain() {
  const Unlocked unlocked;
  std::ignore = runtime::attempt([&] { queue_.finish(); });
}

bool Stream::isIdle() const {
  return !last_ || last_->status() >= EventStatus::Complete;
}

void Stream::refuseIfCapturing() const {
  if (point.isActive()) {
    point.capture->isInvalid = true;
    throw Failure{cudaErrorStreamCaptureUnsupported};
  }
}

std::shared_ptr<Stream> createStream(Context& context, unsigned flags) {
  std::erase_if(context.streams,
                [](const auto& stream) { return stream.use_count() == 1 && stream->isIdle(); });
  return context.streams.emplace_back(std::make_shared<Stream>(context, flags));
}

std::shared_ptr<Stream> streamOf(cudaStream_t handle) {
  Context& context = current();
  if (handle == cudaStreamPerThread)
    return threadStream(context);
  if (handle && handle != cudaStreamLegacy)
    return Streams::find(handle);
  if (!context.legacyStream)
    context.legacyStream = createStream(context, cudaStreamDefault);
  return context.legacyStream;
}

void forgetStreams(const Context& context) {
  std::erase_if(Streams::all(),
                [&](const auto& entry) { return &entry.second->context == &context; });
}

Action hostCall(cudaHostFn_t function, void* data) {
  require(function != nullptr);
  return {cudaGraphNodeTypeHost,
          [=](Stream& stream) { stream.runOnHost([=] { function(data); }); }};
}

} // namespace cw::cudart

using namespace cw::cudart;

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return guarded([&] {
    require(stream && flags <= cudaStreamNonBlocking);
    *stream = Streams::add(createStream(current(), flags));
  });
}

cudaError_t cudaStreamCreate(cudaStream_t* stream) {
  return cudaStreamCreateWithFlags(stream, cudaStreamDefault);
}

// A priority is clamped to the device's range, which holds only 0.
cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int /*priority*/) {
  return cudaStreamCreateWithFlags(stream, flags);
}

cudaError_t cudaStreamGetPriority(cudaStream_t stream, int* priority) {
  return guarded([&] {
    streamOf(stream);
    at(priority) = 0;
  });
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return guarded([&] { Streams::remove(stream); });
}

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned* flags) {
  return guarded([&] { at(flags) = streamOf(stream)->flags; });
}

cudaError_t cudaStreamSetAttribute(cudaStream_t stream, cudaStreamAttrID /*attribute*/,
                                   const cudaStreamAttrValue* value) {
  return guarded([&] { require(streamOf(stream) && value); }); // All of them are hints.
}

cudaError_t cudaStreamSynchronize(cudaStream_t handle) {
  return guarded([&] {
    const std::shared_ptr<Stream> stream = streamOf(handle);
    stream->refuseIfCapturing();
    if (stream == stream->context.legacyStream && stream->context.streams.size() > 1)
      stream->mark();
    stream->synchronise();
  });
}

cudaError_t cudaStreamQuery(cudaStream_t handle) {
  return guarded([&] {
    const std::shared_ptr<Stream> stream = streamOf(handle);
    stream->refuseIfCapturing();
    for (const std::shared_ptr<Stream>& other : stream->context.streams)
      if (other == stream || (stream == stream->context.legacyStream && other->flags == 0))
        require(other->isIdle(), cudaErrorNotReady);
    stream->synchronise();
  });
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data) {
  return guarded([&] { streamOf(stream)->submit(hostCall(function, data)); });
}

cudaError_t cudaStreamAddCallback(cudaStream_t handle, cudaStreamCallback_t callback, void* data,
                                  unsigned flags) {
  return guarded([&] {
    require(callback && flags == 0);
    const std::shared_ptr<Stream> stream = streamOf(handle);
    stream->refuseIfCapturing();
    stream->runOnHost([=] { callback(handle, cudaSuccess, data); });
  });
}
