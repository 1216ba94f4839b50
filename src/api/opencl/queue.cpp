#include "api/opencl/queue.hpp"

#include "api/opencl/command.hpp"

namespace cw::opencl {
namespace {

/// `unsupported` are the flags that the call knows, besides those that we have.
void validateFlags(cl_command_queue_properties flags, cl_bitfield unsupported = 0) {
  require((flags & ~(kSupportedQueueFlags | unsupported)) == 0, CL_INVALID_VALUE);
  require((flags & ~kSupportedQueueFlags) == 0, CL_INVALID_QUEUE_PROPERTIES);
}

cl_command_queue createQueue(Context& context, Device& device, cl_command_queue_properties flags) {
  indexOf(context.devices(), device);
  validateFlags(flags);
  return make<Queue>(context, device, flags)->share();
}

cl_command_queue createQueueWithProperties(Context& context, Device& device,
                                           const cl_queue_properties* list) {
  indexOf(context.devices(), device);
  Properties<cl_queue_properties> properties(list, {CL_QUEUE_PROPERTIES, CL_QUEUE_SIZE},
                                             CL_INVALID_VALUE);
  const cl_command_queue_properties flags = properties.find(CL_QUEUE_PROPERTIES).value_or(0);
  validateFlags(flags, CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT);
  require(!properties.find(CL_QUEUE_SIZE), CL_INVALID_VALUE); // Only a device's queue has one.
  return make<Queue>(context, device, flags, std::move(properties))->share();
}

void setQueueProperty(Queue& queue, cl_command_queue_properties flags, cl_bool enable,
                      cl_command_queue_properties* previous) {
  validateFlags(flags);
  if (previous)
    *previous = queue.flags();
  queue.setFlags(enable ? queue.flags() | flags : queue.flags() & ~flags);
}

Answer getQueueInfo(Queue& queue, cl_command_queue_info name) {
  // clang-format off
  switch (name) {
  case CL_QUEUE_CONTEXT:          return queue.context().handle();
  case CL_QUEUE_DEVICE:           return queue.device().handle();
  case CL_QUEUE_REFERENCE_COUNT:  return queue.referenceCount();
  case CL_QUEUE_PROPERTIES:       return queue.flags();
  case CL_QUEUE_PROPERTIES_ARRAY: return Answer::array(queue.properties().list());
  case CL_QUEUE_DEVICE_DEFAULT:   return cl_command_queue{};
  case CL_QUEUE_SIZE:             fail(CL_INVALID_COMMAND_QUEUE);
  }
  // clang-format on
  fail(CL_INVALID_VALUE);
}

void flush(Queue& queue) {
  queue.core().flush();
}

void releaseQueue(Queue& queue) {
  flush(queue);
  queue.release();
}

void finish(Queue& queue) {
  const Ref<Queue> alive = queue; // A callback may release it meanwhile.
  try {
    queue.core().finish();
  } catch (const Error& error) {
    queue.context().report(error);
    fail(CL_OUT_OF_RESOURCES);
  }
}

template <cl_command_type kType>
void enqueueWait(Queue& queue, Ordering ordering) {
  const Command command(queue, kType, ordering);
  command.conclude(kType == CL_COMMAND_BARRIER ? queue.core().barrier(command.after())
                                               : queue.core().marker(command.after()));
}

void enqueueMarker(Queue& queue, cl_event* event) {
  require(event, CL_INVALID_VALUE);
  enqueueWait<CL_COMMAND_MARKER>(queue, {0, nullptr, event});
}

void enqueueBarrier(Queue& queue) {
  enqueueWait<CL_COMMAND_BARRIER>(queue, {});
}

void enqueueWaitForEvents(Queue& queue, Array<cl_event> events) {
  queue.core().barrier(coreEvents(queue.context(), events.nonEmptyItems(), CL_INVALID_EVENT));
}

} // namespace

Queue::Queue(Context& context, Device& device, cl_command_queue_properties flags,
             Properties<cl_queue_properties> properties)
    : context_(context), device_(device), properties_(std::move(properties)), core_(device.core()) {
  setFlags(flags);
  // OpenCL programs expect the cost and the errors of starting a GPU here, not at their first
  // command.
  if (!device.core().usesHostMemory())
    core_.marker();
}

void Queue::setFlags(cl_command_queue_properties flags) {
  flags_ = flags;
  core_.setProfiling(profiles());
  core_.setOutOfOrder(flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
}

void addQueueCalls(cl_icd_dispatch& table) {
  table.clCreateCommandQueue = entry<createQueue>;
  table.clCreateCommandQueueWithProperties = entry<createQueueWithProperties>;
  table.clSetCommandQueueProperty = entry<setQueueProperty>;
  table.clRetainCommandQueue = entry<retain<Queue>>;
  table.clReleaseCommandQueue = entry<releaseQueue>;
  table.clGetCommandQueueInfo = entry<getQueueInfo>;
  table.clFlush = entry<flush>;
  table.clFinish = entry<finish>;
  table.clEnqueueMarkerWithWaitList = entry<enqueueWait<CL_COMMAND_MARKER>>;
  table.clEnqueueBarrierWithWaitList = entry<enqueueWait<CL_COMMAND_BARRIER>>;
  table.clEnqueueMarker = entry<enqueueMarker>;
  table.clEnqueueBarrier = entry<enqueueBarrier>;
  table.clEnqueueWaitForEvents = entry<enqueueWaitForEvents>;
}

} // namespace cw::opencl
