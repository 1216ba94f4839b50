#include "check.cuh"

#include <atomic>
#include <thread>

__global__ void step(int* cell, int factor, int term) { *cell = *cell * factor + term; }

CASE(errors) {
  int* memory = nullptr;
  CHECK(cudaMalloc(&memory, size_t(1) << 60) == cudaErrorMemoryAllocation);
  CHECK(cudaPeekAtLastError() == cudaErrorMemoryAllocation);
  CHECK(cudaGetLastError() == cudaErrorMemoryAllocation && cudaGetLastError() == cudaSuccess);
  OK(cudaMalloc(&memory, 16));
  int host[8];
  CHECK(cudaMemcpy(host, memory, sizeof host, cudaMemcpyDeviceToHost) == cudaErrorInvalidValue);
  CHECK(cudaFree(memory + 1) == cudaErrorInvalidValue);
  CHECK(cudaSetDevice(99) == cudaErrorInvalidDevice);
  cudaGetLastError();
  step<<<1, 2048>>>(memory, 1, 1);
  CHECK(cudaGetLastError() != cudaSuccess);
  OK(cudaFree(memory));
  OK(cudaFree(nullptr));
  CHECK(std::strcmp(cudaGetErrorName(cudaErrorNotReady), "cudaErrorNotReady") == 0);
  OK(cudaDeviceReset());
  CHECK(run<int>(4, [] __device__(int i) { return i; })[3] == 3);
}

CASE(boxes) {
  cudaPitchedPtr volume;
  OK(cudaMalloc3D(&volume, make_cudaExtent(10, 6, 4)));
  OK(cudaMemset3D(volume, 9, make_cudaExtent(10, 6, 4)));
  OK(cudaMemset2D(volume.ptr, volume.pitch, 7, 2, 3));
  char small[2][2][3] = {{{1, 2, 3}, {4, 5, 6}}, {{11, 12, 13}, {14, 15, 16}}}, all[24][10];
  cudaMemcpy3DParms copy = {};
  copy.srcPtr = make_cudaPitchedPtr(small, 3, 3, 2);
  copy.dstPtr = volume;
  copy.dstPos = make_cudaPos(5, 1, 2);
  copy.extent = make_cudaExtent(3, 2, 2);
  copy.kind = cudaMemcpyHostToDevice;
  OK(cudaMemcpy3D(&copy));
  OK(cudaMemcpy2D(all, 10, volume.ptr, volume.pitch, 10, 24, cudaMemcpyDefault));
  for (int z = 0; z < 4; ++z)
    for (int y = 0; y < 6; ++y)
      for (int x = 0; x < 10; ++x)
        CHECK(all[z * 6 + y][x] == (z >= 2 && y >= 1 && y < 3 && x >= 5 && x < 8
                                        ? small[z - 2][y - 1][x - 5]
                                    : z == 0 && y < 3 && x < 2 ? 7 : 9));
}

CASE(hostMemory) {
  int *pinned = nullptr, *mapped = nullptr, *pooled = nullptr;
  OK(cudaHostAlloc(&pinned, 8, cudaHostAllocMapped));
  OK(cudaHostGetDevicePointer(&mapped, pinned, 0));
  *pinned = 5;
  step<<<1, 1>>>(mapped, 2, 1);
  OK(cudaMallocAsync(&pooled, 4, 0));
  OK(cudaMemcpyAsync(pooled, pinned, 4, cudaMemcpyHostToDevice));
  step<<<1, 1>>>(pooled, 3, 0);
  OK(cudaMemcpyAsync(pinned + 1, pooled, 4, cudaMemcpyDeviceToHost));
  OK(cudaFreeAsync(pooled, 0));
  finish();
  CHECK(pinned[0] == 11 && pinned[1] == 33);
  cudaPointerAttributes attributes;
  OK(cudaPointerGetAttributes(&attributes, pinned + 1));
  CHECK(attributes.type == cudaMemoryTypeHost);
}

struct Link {
  Link* next;
  int value;
};

CASE(managedLists) {
  Link* head = nullptr;
  for (int value = 1; value <= 3; ++value) {
    Link* link = managed<Link>(value == 2 ? 3 << 20 : 1);
    *link = {head, value};
    head = link;
  }
  Link* last = *run<Link*>(1, [=] __device__(int) {
    Link* link = head;
    for (; link->next; link = link->next)
      link->next->value += 10 * link->value;
    return link;
  });
  CHECK(last == head->next->next && last->value == 321);
}

CASE(clocks) {
  const long long* cycles = run<long long>(1, [] __device__(int) {
    const long long start = clock64();
    long long passed = 0;
    for (int round = 0; round < 50000 && passed < 1000; ++round)
      passed = clock64() - start;
    return passed;
  });
  CHECK(*cycles >= 1000 && *cycles < 1LL << 40);
}

void waitUntilOpen(void* gate) {
  while (!static_cast<std::atomic<bool>*>(gate)->load())
    std::this_thread::yield();
}

CASE(streams) {
  int *cell = managed<int>(1), *other = managed<int>(1);
  step<<<1, 1>>>(cell, 0, 1);
  finish();
  cudaStream_t blocking, free;
  cudaEvent_t start, end;
  OK(cudaStreamCreate(&blocking));
  OK(cudaStreamCreateWithFlags(&free, cudaStreamNonBlocking));
  OK(cudaEventCreate(&start));
  OK(cudaEventCreate(&end));
  std::atomic<bool> gate{false};
  OK(cudaEventRecord(start, blocking));
  OK(cudaLaunchHostFunc(blocking, waitUntilOpen, &gate));
  step<<<1, 1, 0, blocking>>>(cell, 10, 2);
  step<<<1, 1>>>(cell, 10, 3); // The legacy stream follows a blocking one, which follows it.
  step<<<1, 1, 0, blocking>>>(cell, 10, 4);
  OK(cudaEventRecord(end, blocking));
  step<<<1, 1, 0, free>>>(other, 0, 8);
  OK(cudaStreamSynchronize(free));
  float milliseconds = -1;
  CHECK(cudaStreamQuery(blocking) == cudaErrorNotReady && cudaEventQuery(end) == cudaErrorNotReady);
  CHECK(cudaEventElapsedTime(&milliseconds, start, end) == cudaErrorNotReady);
  cudaGetLastError();
  OK(cudaStreamWaitEvent(free, end));
  step<<<1, 1, 0, free>>>(cell, 10, 5);
  OK(cudaStreamDestroy(blocking));
  gate = true;
  OK(cudaStreamSynchronize(free));
  OK(cudaEventElapsedTime(&milliseconds, start, end));
  CHECK(*cell == 12345 && *other == 8 && milliseconds >= 0);
}

CASE(threads) {
  int* cells = managed<int>(4);
  std::vector<std::thread> threads;
  for (int i = 0; i < 4; ++i)
    threads.emplace_back([=] {
      for (int round = 0; round < 100; ++round)
        step<<<1, 1, 0, cudaStreamPerThread>>>(cells + i, 1, i);
      OK(cudaStreamSynchronize(cudaStreamPerThread));
    });
  for (std::thread& thread : threads)
    thread.join();
  CHECK(cells[1] == 100 && cells[3] == 300);
}

CASE(capture) {
  int* cell = managed<int>(1);
  cudaStream_t main, side;
  cudaEvent_t event;
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  OK(cudaStreamCreate(&main));
  OK(cudaStreamCreate(&side));
  OK(cudaEventCreate(&event));
  OK(cudaStreamBeginCapture(main, cudaStreamCaptureModeGlobal));
  step<<<1, 1, 0, main>>>(cell, 10, 1);
  OK(cudaEventRecord(event, main));
  OK(cudaStreamWaitEvent(side, event));
  step<<<1, 1, 0, side>>>(cell, 10, 2);
  OK(cudaEventRecord(event, side));
  OK(cudaStreamWaitEvent(main, event));
  OK(cudaStreamEndCapture(main, &graph));
  OK(cudaGraphInstantiate(&executable, graph, 0));
  OK(cudaGraphDestroy(graph));
  CHECK(*cell == 0);
  OK(cudaGraphLaunch(executable, main));
  OK(cudaGraphLaunch(executable, side));
  finish();
  CHECK(*cell == 1212);

  OK(cudaStreamBeginCapture(main, cudaStreamCaptureModeGlobal));
  CHECK(cudaStreamSynchronize(main) == cudaErrorStreamCaptureUnsupported);
  CHECK(cudaStreamEndCapture(main, &graph) == cudaErrorStreamCaptureInvalidated);
}

__global__ void countTo5(int* cell, cudaGraphConditionalHandle again) {
  cudaGraphSetConditional(again, ++*cell < 5);
}

CASE(conditionalNodes) {
  int* cell = managed<int>(1);
  cudaGraph_t graph;
  cudaGraphNode_t node;
  cudaGraphExec_t executable;
  cudaGraphNodeParams loop = {cudaGraphNodeTypeConditional};
  OK(cudaGraphCreate(&graph, 0));
  OK(cudaGraphConditionalHandleCreate(&loop.conditional.handle, graph, 1,
      cudaGraphCondAssignDefault));
  loop.conditional.type = cudaGraphCondTypeWhile;
  loop.conditional.size = 1;
  OK(cudaGraphAddNode(&node, graph, nullptr, nullptr, 0, &loop));
  void* arguments[] = {&cell, &loop.conditional.handle};
  const cudaKernelNodeParams launch = {(void*)countTo5, 1, 1, 0, arguments};
  OK(cudaGraphAddKernelNode(&node, loop.conditional.phGraph_out[0], nullptr, 0, &launch));
  OK(cudaGraphInstantiate(&executable, graph, 0));
  OK(cudaGraphLaunch(executable, 0));
  OK(cudaGraphLaunch(executable, 0));
  finish();
  CHECK(*cell == 6);
}
