#include "fixture.hpp"

namespace cw::test {
namespace {

ON_EVERY_DEVICE(SharedMemory);

struct Node {
  Node* next;
  cl_int value;
};

constexpr const char* kSumList = R"(
    struct Node { global struct Node* next; int value; };
    kernel void k(global struct Node* node) {
      for (global struct Node* other = node->next; other; other = other->next)
        node->value += other->value;
    })";

cl_bitfield sharingOf(cl_device_id device) {
  return valueOf<cl_bitfield>(clGetDeviceInfo, device, CL_DEVICE_SVM_CAPABILITIES);
}

TEST_P(SharedMemory, HoldsPointersIntoOtherAllocations) {
  ASSERT_TRUE(sharingOf(device) & CL_DEVICE_SVM_COARSE_GRAIN_BUFFER);
  auto* nodes = static_cast<Node*>(clSVMAlloc(context, 0, 2 * sizeof(Node), 4096));
  auto* last = static_cast<Node*>(clSVMAlloc(context, 0, sizeof(Node), 0));
  ASSERT_TRUE(nodes && last);
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(nodes) % 4096, 0U);
  const Node end{nullptr, 4};
  ASSERT_OK(clEnqueueSVMMemcpy(queue, CL_FALSE, last, &end, sizeof end, 0, nullptr, nullptr));
  ASSERT_OK(
      clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_WRITE, nodes, 2 * sizeof(Node), 0, nullptr, nullptr));
  nodes[0] = {last, 2};
  nodes[1] = {&nodes[0], 1};
  ASSERT_OK(clEnqueueSVMUnmap(queue, nodes, 0, nullptr, nullptr));
  cl_kernel kernel = makeKernel(kSumList);
  ASSERT_OK(clSetKernelArgSVMPointer(kernel, 0, &nodes[1]));
  ASSERT_OK(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof(void*), &last));
  ASSERT_OK(launch(kernel, 1));
  ASSERT_OK(
      clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_READ, &nodes[1], sizeof(Node), 0, nullptr, nullptr));
  EXPECT_EQ(nodes[1].value, 7);
  clSVMFree(context, nodes);
  clSVMFree(context, last);
}

TEST_P(SharedMemory, IsAnyHostMemoryOnlyWhereThatIsReported) {
  Node last{nullptr, 4};
  Node first{&last, 3};
  Node copy{};
  cl_kernel kernel = makeKernel(kSumList);
  ASSERT_OK(clSetKernelArgSVMPointer(kernel, 0, &first));
  const bool isFine = sharingOf(device) & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM;
  EXPECT_EQ(launch(kernel, 1), isFine ? CL_SUCCESS : CL_INVALID_KERNEL_ARGS);
  ASSERT_OK(clEnqueueSVMMemcpy(queue, CL_TRUE, &copy, &first, sizeof copy, 0, nullptr, nullptr));
  EXPECT_EQ(copy.value, isFine ? 7 : 3);
  void* fine = clSVMAlloc(context, CL_MEM_SVM_FINE_GRAIN_BUFFER, 4, 0);
  EXPECT_EQ(fine != nullptr, isFine);
  clSVMFree(context, fine);
}

TEST_P(SharedMemory, BacksABufferWhoseCallbackFreesIt) {
  auto* values = static_cast<cl_int*>(clSVMAlloc(context, 0, 256, 0));
  const cl_int seven = 7;
  ASSERT_OK(clEnqueueSVMMemFill(queue, values, &seven, sizeof seven, 256, 0, nullptr, nullptr));
  cl_mem buffer = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, 8, values + 32, nullptr);
  EXPECT_EQ(valueOf<std::size_t>(clGetMemObjectInfo, buffer, CL_MEM_OFFSET), 0U);
  EXPECT_EQ(read(buffer), (Ints{7, 7}));
  bool called = false;
  ASSERT_OK(clSetMemObjectDestructorCallback(
      buffer, [](cl_mem, void* flag) { *static_cast<bool*>(flag) = true; }, &called));
  ASSERT_OK(clReleaseMemObject(buffer));
  EXPECT_TRUE(called);
  clSVMFree(context, values);
}

TEST_P(SharedMemory, PassesThroughEveryDeviceOfAContext) {
  const std::vector<cl_device_id> devices = openClDevices();
  context = makeContext(devices);
  auto* value = static_cast<cl_int*>(clSVMAlloc(context, 0, sizeof(cl_int), 0));
  cl_kernel kernel = makeKernel("kernel void k(global int* p) { *p *= 3; }");
  ASSERT_OK(clSetKernelArgSVMPointer(kernel, 0, value));
  cl_int expected = 0;
  for (cl_device_id each : devices) {
    queue = create(clCreateCommandQueue, context, each, 0);
    const cl_map_flags flags = expected == 0 ? CL_MAP_WRITE_INVALIDATE_REGION : CL_MAP_WRITE;
    ASSERT_OK(clEnqueueSVMMap(queue, CL_TRUE, flags, value, sizeof *value, 0, nullptr, nullptr));
    *value = expected == 0 ? 1 : *value + 1;
    ASSERT_OK(clEnqueueSVMUnmap(queue, value, 0, nullptr, nullptr));
    ASSERT_OK(launch(kernel, 1));
    ASSERT_OK(clFinish(queue));
    expected = (expected + 1) * 3;
  }
  ASSERT_OK(
      clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_READ, value, sizeof *value, 0, nullptr, nullptr));
  EXPECT_EQ(*value, expected);
  clSVMFree(context, value);
}

} // namespace
} // namespace cw::test
