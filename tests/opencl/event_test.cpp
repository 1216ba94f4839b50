// Events, callbacks, ordering and profiling.
#include "fixture.hpp"

#include <algorithm>
#include <array>
#include <future>
#include <thread>

namespace cw::test {
namespace {

ON_EVERY_DEVICE(Events);

cl_int statusOf(cl_event event) {
  return valueOf<cl_int>(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS);
}

/// Receives the status that a callback is given, on whichever thread calls it.
class Listener {
public:
  Listener(cl_event event, cl_int status) {
    const auto callback = [](cl_event, cl_int given, void* data) {
      auto promise = std::move(static_cast<Listener*>(data)->promise_);
      promise.set_value(given);
    };
    check(clSetEventCallback(event, status, callback, this));
  }

  bool called() { return future_.wait_for(std::chrono::seconds(0)) == std::future_status::ready; }
  cl_int status() { return future_.get(); }

private:
  std::promise<cl_int> promise_;
  std::future<cl_int> future_ = promise_.get_future();
};

TEST_P(Events, OutOfOrderACommandPassesOneThatWaitsButNotABarrier) {
  queue = makeQueue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  cl_event gate = create(clCreateUserEvent, context);
  cl_mem buffer = makeBuffer({1, 1});
  const Ints values{2, 3, 4};
  const auto write = [&](std::size_t index, std::size_t value, const cl_event* after) {
    cl_event event = nullptr;
    check(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 4 * index, 4, &values[value], after ? 1 : 0,
                               after, &event));
    return own(event);
  };
  cl_event held = write(0, 0, &gate);
  write(0, 1, &held);
  ASSERT_OK(clEnqueueMarkerWithWaitList(queue, 0, nullptr, nullptr));
  EXPECT_EQ(read(buffer), (Ints{1, 1}));
  ASSERT_OK(clEnqueueBarrierWithWaitList(queue, 0, nullptr, nullptr));
  cl_event last = write(1, 2, nullptr);
  EXPECT_EQ(statusOf(last), CL_QUEUED);
  ASSERT_OK(clSetUserEventStatus(gate, CL_COMPLETE));
  ASSERT_OK(clFinish(queue));
  EXPECT_EQ(read(buffer), (Ints{3, 4}));
}

TEST_P(Events, AUserEventHoldsBackItsQueueButNoOther) {
  cl_event gate = create(clCreateUserEvent, context);
  EXPECT_EQ(statusOf(gate), CL_SUBMITTED);
  cl_mem buffer = makeBuffer({1});
  cl_command_queue held = makeQueue();
  const cl_int value = 2;
  cl_event write = nullptr;
  ASSERT_OK(clEnqueueBarrierWithWaitList(held, 1, &gate, nullptr));
  ASSERT_OK(clEnqueueWriteBuffer(held, buffer, CL_FALSE, 0, 4, &value, 0, nullptr, &write));
  ASSERT_OK(clFlush(held));
  EXPECT_EQ(read(buffer), Ints{1});
  EXPECT_GT(statusOf(own(write)), CL_RUNNING);
  ASSERT_OK(clSetUserEventStatus(gate, CL_COMPLETE));
  ASSERT_OK(clEnqueueWaitForEvents(queue, 1, &write));
  EXPECT_EQ(read(buffer), Ints{2});
  EXPECT_EQ(statusOf(write), CL_COMPLETE);
}

TEST_P(Events, AFailedUserEventCancelsWhatWaitsForIt) {
  cl_event gate = create(clCreateUserEvent, context);
  cl_mem buffer = makeBuffer({1});
  cl_int value = 2;
  cl_event write = nullptr;
  ASSERT_OK(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, 4, &value, 1, &gate, &write));
  Listener listener(own(write), CL_COMPLETE);
  ASSERT_OK(clSetUserEventStatus(gate, -77));
  EXPECT_EQ(statusOf(gate), -77);
  EXPECT_EQ(clWaitForEvents(1, &write), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  EXPECT_LT(statusOf(write), 0);
  EXPECT_LT(listener.status(), 0);
  EXPECT_EQ(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 4, &value, 1, &gate, nullptr),
            CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  EXPECT_EQ(read(buffer), Ints{1});
}

TEST_P(Events, AUserEventIsSetOnce) {
  cl_event user = create(clCreateUserEvent, context);
  cl_event marker = nullptr;
  ASSERT_OK(clEnqueueMarker(queue, &marker));
  EXPECT_EQ(clSetUserEventStatus(own(marker), CL_COMPLETE), CL_INVALID_EVENT);
  EXPECT_EQ(clSetUserEventStatus(user, CL_RUNNING), CL_INVALID_VALUE);
  EXPECT_OK(clSetUserEventStatus(user, CL_COMPLETE));
  EXPECT_EQ(clSetUserEventStatus(user, CL_COMPLETE), CL_INVALID_OPERATION);
}

TEST_P(Events, CallbacksComeAtEachStateEvenAfterRelease) {
  cl_event gate = create(clCreateUserEvent, context);
  cl_event marker = nullptr;
  ASSERT_OK(clEnqueueMarkerWithWaitList(queue, 1, &gate, &marker));
  Listener submitted(marker, CL_SUBMITTED);
  Listener running(marker, CL_RUNNING);
  Listener complete(marker, CL_COMPLETE);
  ASSERT_OK(clReleaseEvent(marker));
  EXPECT_FALSE(complete.called());
  ASSERT_OK(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_EQ(submitted.status(), CL_SUBMITTED);
  EXPECT_EQ(running.status(), CL_RUNNING);
  EXPECT_EQ(complete.status(), CL_COMPLETE);
  EXPECT_EQ(Listener(gate, CL_COMPLETE).status(), CL_COMPLETE);
  EXPECT_EQ(clSetEventCallback(gate, CL_COMPLETE, nullptr, nullptr), CL_INVALID_VALUE);
}

TEST_P(Events, ACallbackMayCallTheApi) {
  cl_event first = create(clCreateUserEvent, context);
  cl_event second = create(clCreateUserEvent, context);
  cl_event marker = nullptr;
  ASSERT_OK(clEnqueueMarkerWithWaitList(queue, 1, &first, &marker));
  ASSERT_OK(clEnqueueMarkerWithWaitList(queue, 1, &second, nullptr));
  const auto open = [](cl_event, cl_int, void* gate) {
    EXPECT_OK(clSetUserEventStatus(static_cast<cl_event>(gate), CL_COMPLETE));
  };
  ASSERT_OK(clSetEventCallback(own(marker), CL_COMPLETE, open, second));
  ASSERT_OK(clSetUserEventStatus(first, CL_COMPLETE));
  EXPECT_OK(clFinish(queue));
}

TEST_P(Events, AReleasedQueueFinishesItsCommands) {
  cl_command_queue brief = clCreateCommandQueue(context, device, 0, nullptr);
  cl_event gate = create(clCreateUserEvent, context);
  cl_mem buffer = makeBuffer({1});
  const cl_int value = 2;
  ASSERT_OK(clEnqueueWriteBuffer(brief, buffer, CL_FALSE, 0, 4, &value, 1, &gate, nullptr));
  cl_event marker = nullptr;
  ASSERT_OK(clEnqueueMarker(brief, &marker));
  Listener listener(marker, CL_COMPLETE);
  ASSERT_OK(clReleaseEvent(marker));
  ASSERT_OK(clReleaseCommandQueue(brief));
  ASSERT_OK(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_EQ(listener.status(), CL_COMPLETE);
  EXPECT_EQ(read(buffer), Ints{2});
}

TEST_P(Events, DescribeTheirCommandAndCompleteWhenPolled) {
  cl_kernel kernel = makeKernel(kAddSource);
  setArguments(kernel, makeBuffer({1}), 1);
  cl_event task = nullptr;
  ASSERT_OK(clEnqueueTask(queue, kernel, 0, nullptr, &task));
  own(task);
  EXPECT_EQ(valueOf<cl_command_type>(clGetEventInfo, task, CL_EVENT_COMMAND_TYPE), CL_COMMAND_TASK);
  EXPECT_EQ(valueOf<cl_command_queue>(clGetEventInfo, task, CL_EVENT_COMMAND_QUEUE), queue);
  EXPECT_EQ(valueOf<cl_context>(clGetEventInfo, task, CL_EVENT_CONTEXT), context);
  ASSERT_OK(clFlush(queue));
  while (statusOf(task) > CL_COMPLETE)
    std::this_thread::yield();
  EXPECT_EQ(statusOf(task), CL_COMPLETE);
  EXPECT_EQ(queryError(clGetEventProfilingInfo, task, CL_PROFILING_COMMAND_END),
            CL_PROFILING_INFO_NOT_AVAILABLE);
}

TEST_P(Events, ProfilesAreInOrder) {
  queue = makeQueue(CL_QUEUE_PROFILING_ENABLE);
  cl_kernel kernel = makeKernel(kAddSource);
  const std::size_t items = 4096;
  setArguments(kernel, makeBuffer(Ints(items)), 1);
  cl_event gate = create(clCreateUserEvent, context);
  cl_event run = nullptr;
  ASSERT_OK(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &items, nullptr, 1, &gate, &run));
  EXPECT_EQ(queryError(clGetEventProfilingInfo, own(run), CL_PROFILING_COMMAND_QUEUED),
            CL_PROFILING_INFO_NOT_AVAILABLE);
  ASSERT_OK(clSetUserEventStatus(gate, CL_COMPLETE));
  ASSERT_OK(clWaitForEvents(1, &run));
  std::array<cl_ulong, 5> times{};
  for (cl_uint i = 0; i < times.size(); ++i)
    times[i] = valueOf<cl_ulong>(clGetEventProfilingInfo, run, CL_PROFILING_COMMAND_QUEUED + i);
  EXPECT_GT(times[0], 0U);
  EXPECT_TRUE(std::ranges::is_sorted(times));
  EXPECT_LT(times[2], times[3]);
  EXPECT_EQ(queryError(clGetEventProfilingInfo, gate, CL_PROFILING_COMMAND_END),
            CL_PROFILING_INFO_NOT_AVAILABLE);
}

TEST_P(Events, RefuseWrongLists) {
  cl_event none = nullptr;
  cl_event user = create(clCreateUserEvent, context);
  EXPECT_EQ(clEnqueueMarkerWithWaitList(queue, 1, nullptr, nullptr), CL_INVALID_EVENT_WAIT_LIST);
  EXPECT_EQ(clEnqueueMarkerWithWaitList(queue, 0, &user, nullptr), CL_INVALID_EVENT_WAIT_LIST);
  EXPECT_EQ(clEnqueueMarkerWithWaitList(queue, 1, &none, nullptr), CL_INVALID_EVENT_WAIT_LIST);
  EXPECT_EQ(clEnqueueWaitForEvents(queue, 1, &none), CL_INVALID_EVENT);
  EXPECT_EQ(clEnqueueWaitForEvents(queue, 0, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(clEnqueueMarker(queue, nullptr), CL_INVALID_VALUE);
  const std::array mixed{user, create(clCreateUserEvent, makeContext({device}))};
  EXPECT_EQ(clWaitForEvents(2, mixed.data()), CL_INVALID_CONTEXT);
}

TEST_P(Events, ThreadsShareAQueueAndAProgram) {
  constexpr int kRounds = 100;
  cl_program program = build("kernel void k(global int* count) { atomic_inc(count); }");
  cl_mem count = makeBuffer({0});
  const auto work = [&] {
    for (int round = 0; round < kRounds; ++round) {
      cl_kernel kernel = clCreateKernel(program, "k", nullptr);
      setArguments(kernel, count);
      cl_event done = nullptr;
      ASSERT_OK(clEnqueueTask(queue, kernel, 0, nullptr, &done));
      ASSERT_OK(clReleaseKernel(kernel));
      ASSERT_OK(round % 2 == 0 ? clWaitForEvents(1, &done) : clFlush(queue));
      ASSERT_OK(clReleaseEvent(done));
    }
  };
  std::array threads{std::thread(work), std::thread(work), std::thread(work), std::thread(work)};
  for (std::thread& thread : threads)
    thread.join();
  EXPECT_EQ(read(count), Ints{4 * kRounds});
}

} // namespace
} // namespace cw::test
