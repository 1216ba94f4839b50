// Buffers, and the commands that move their contents.
#include "fixture.hpp"

#include <algorithm>
#include <array>
#include <future>
#include <random>

namespace cw::test {
namespace {

ON_EVERY_DEVICE(Buffers);
ON_EVERY_DEVICE(Mappings);
ON_EVERY_DEVICE(Transfers);

using Sizes = std::array<std::size_t, 3>;

TEST_P(Buffers, RefuseWrongFlagsSizesAndPointers) {
  cl_int host = 0;
  const auto error = [&](cl_mem_flags flags, std::size_t size, void* pointer) {
    return createError(clCreateBuffer, context, flags, size, pointer);
  };
  const auto largest = valueOf<cl_ulong>(clGetDeviceInfo, device, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  EXPECT_EQ(error(CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, 4, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(error(CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS, 4, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(error(CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR, 4, &host), CL_INVALID_VALUE);
  EXPECT_EQ(error(CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR, 4, &host), CL_INVALID_VALUE);
  EXPECT_EQ(error(1 << 20, 4, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(error(0, 0, nullptr), CL_INVALID_BUFFER_SIZE);
  EXPECT_EQ(error(0, largest + 1, nullptr), CL_INVALID_BUFFER_SIZE);
  EXPECT_EQ(error(0, 4, &host), CL_INVALID_HOST_PTR);
  EXPECT_EQ(error(CL_MEM_COPY_HOST_PTR, 4, nullptr), CL_INVALID_HOST_PTR);
  const cl_mem_properties unknown[] = {0x7777, 1, 0};
  EXPECT_EQ(createError(clCreateBufferWithProperties, context, unknown, 0, 4, nullptr),
            CL_INVALID_PROPERTY);
}

TEST_P(Buffers, BeginAsZerosOnTheCpu) {
  if (valueOf<cl_device_type>(clGetDeviceInfo, device, CL_DEVICE_TYPE) != CL_DEVICE_TYPE_CPU)
    GTEST_SKIP() << "a GPU reuses memory as it is";
  Ints used(256, 7);
  ASSERT_OK(clReleaseMemObject(
      clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, 1024, used.data(), nullptr)));
  EXPECT_EQ(read(create(clCreateBuffer, context, 0, 1024, nullptr)), Ints(256));
}

TEST_P(Buffers, HonourHostAccessFlags) {
  cl_int value = 0;
  cl_mem readOnly = makeBuffer({7}, CL_MEM_HOST_READ_ONLY);
  cl_mem writeOnly = makeBuffer({7}, CL_MEM_HOST_WRITE_ONLY);
  EXPECT_EQ(read(readOnly), Ints{7});
  EXPECT_EQ(clEnqueueWriteBuffer(queue, readOnly, CL_TRUE, 0, 4, &value, 0, nullptr, nullptr),
            CL_INVALID_OPERATION);
  EXPECT_EQ(clEnqueueReadBuffer(queue, writeOnly, CL_TRUE, 0, 4, &value, 0, nullptr, nullptr),
            CL_INVALID_OPERATION);
  EXPECT_EQ(createError(clEnqueueMapBuffer, queue, writeOnly, CL_TRUE, CL_MAP_READ, 0, 4, 0,
                        nullptr, nullptr),
            CL_INVALID_OPERATION);
}

TEST_P(Buffers, SubBuffersAliasTheirParentAndInheritItsFlags) {
  cl_mem parent = makeBuffer(Ints(96), CL_MEM_READ_WRITE | CL_MEM_HOST_READ_ONLY);
  cl_mem middle = makeSubBuffer(parent, 128, 128);
  EXPECT_EQ(valueOf<cl_mem_flags>(clGetMemObjectInfo, middle, CL_MEM_FLAGS),
            CL_MEM_READ_WRITE | CL_MEM_HOST_READ_ONLY | CL_MEM_COPY_HOST_PTR);
  EXPECT_EQ(valueOf<cl_mem>(clGetMemObjectInfo, middle, CL_MEM_ASSOCIATED_MEMOBJECT), parent);
  EXPECT_EQ(valueOf<std::size_t>(clGetMemObjectInfo, middle, CL_MEM_OFFSET), 128U);
  cl_kernel kernel = makeKernel(kAddSource);
  setArguments(kernel, middle, 9);
  ASSERT_OK(launch(kernel, 32));
  Ints expected(96);
  std::fill_n(expected.begin() + 32, 32, 9);
  EXPECT_EQ(read(parent), expected);
}

TEST_P(Buffers, RefuseWrongSubBuffers) {
  cl_mem parent = makeBuffer(Ints(64), CL_MEM_READ_ONLY | CL_MEM_HOST_NO_ACCESS);
  const auto error = [](cl_mem from, cl_mem_flags flags, cl_buffer_region region) {
    return createError(clCreateSubBuffer, from, flags, CL_BUFFER_CREATE_TYPE_REGION, &region);
  };
  EXPECT_EQ(error(parent, CL_MEM_READ_WRITE, {0, 4}), CL_INVALID_VALUE);
  EXPECT_EQ(error(parent, CL_MEM_HOST_READ_ONLY, {0, 4}), CL_INVALID_VALUE);
  EXPECT_EQ(error(parent, CL_MEM_ALLOC_HOST_PTR, {0, 4}), CL_INVALID_VALUE);
  EXPECT_EQ(error(parent, 0, {128, 129}), CL_INVALID_VALUE);
  EXPECT_EQ(error(parent, 0, {128, SIZE_MAX}), CL_INVALID_VALUE);
  EXPECT_EQ(error(parent, 0, {0, 0}), CL_INVALID_BUFFER_SIZE);
  EXPECT_EQ(error(parent, 0, {4, 4}), CL_MISALIGNED_SUB_BUFFER_OFFSET);
  EXPECT_EQ(error(makeSubBuffer(parent, 0, 8), 0, {0, 4}), CL_INVALID_MEM_OBJECT);
}

TEST_P(Buffers, AreDestroyedOnlyAfterTheirLastCommand) {
  static constexpr auto kSignal = [](cl_mem, void* data) {
    static_cast<std::promise<void>*>(data)->set_value();
  };
  std::promise<void> destroyed;
  const std::future<void> done = destroyed.get_future();
  cl_int host = 42;
  cl_int result = 0;
  cl_mem buffer = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, 4, &host, nullptr);
  cl_event gate = create(clCreateUserEvent, context);
  ASSERT_OK(clSetMemObjectDestructorCallback(buffer, kSignal, &destroyed));
  ASSERT_OK(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, 4, &result, 1, &gate, nullptr));
  ASSERT_OK(clReleaseMemObject(buffer));
  EXPECT_EQ(done.wait_for(std::chrono::seconds(0)), std::future_status::timeout);
  ASSERT_OK(clSetUserEventStatus(gate, CL_COMPLETE));
  ASSERT_OK(clFinish(queue));
  EXPECT_EQ(result, 42);
  EXPECT_EQ(done.wait_for(std::chrono::seconds(30)), std::future_status::ready);
}

TEST_P(Mappings, CarryDataBothWays) {
  for (const cl_mem_flags flags : {CL_MEM_READ_WRITE, CL_MEM_ALLOC_HOST_PTR}) {
    cl_mem buffer = makeBuffer(iota(4), flags);
    auto* mapped = static_cast<cl_int*>(clEnqueueMapBuffer(
        queue, buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 4, 8, 0, nullptr, nullptr, nullptr));
    ASSERT_NE(mapped, nullptr);
    EXPECT_EQ(valueOf<cl_uint>(clGetMemObjectInfo, buffer, CL_MEM_MAP_COUNT), 1U);
    std::swap(mapped[0], mapped[1]);
    EXPECT_EQ(clEnqueueUnmapMemObject(queue, buffer, mapped + 1, 0, nullptr, nullptr),
              CL_INVALID_VALUE);
    ASSERT_OK(clEnqueueUnmapMemObject(queue, buffer, mapped, 0, nullptr, nullptr));
    EXPECT_EQ(clEnqueueUnmapMemObject(queue, buffer, mapped, 0, nullptr, nullptr),
              CL_INVALID_VALUE);
    EXPECT_EQ(read(buffer), (Ints{0, 2, 1, 3}));
  }
}

TEST_P(Mappings, UseTheHostsMemoryAtAnyAlignment) {
  cl_kernel kernel = makeKernel(R"(
    typedef struct { int16 values; } Row;
    kernel void k(global int16* v) {
      v[get_global_id(0)] += 1;
      Row row = ((global Row*)v)[get_global_id(0)];
      row.values += 2;
      ((global Row*)v)[get_global_id(0)] = row;
    })");
  for (const std::size_t skip : {0, 1}) {
    alignas(128) std::array<cl_int, 65> memory{};
    cl_int* host = memory.data() + skip;
    std::iota(host, host + 64, 0);
    cl_mem buffer = create(clCreateBuffer, context, CL_MEM_USE_HOST_PTR, 256, host);
    cl_mem upper = makeSubBuffer(buffer, 128, 128);
    EXPECT_EQ(valueOf<void*>(clGetMemObjectInfo, upper, CL_MEM_HOST_PTR), host + 32);
    setArguments(kernel, buffer);
    ASSERT_OK(launch(kernel, 4));
    void* mapped = clEnqueueMapBuffer(queue, upper, CL_TRUE, CL_MAP_READ, 4, 124, 0, nullptr,
                                      nullptr, nullptr);
    EXPECT_EQ(mapped, host + 33);
    EXPECT_EQ(Ints(host + 33, host + 64), iota(31, 36));
    ASSERT_OK(clEnqueueUnmapMemObject(queue, upper, mapped, 0, nullptr, nullptr));
    ASSERT_OK(clFinish(queue));
  }
}

TEST_P(Mappings, RefuseWrongRangesAndFlags) {
  cl_mem buffer = makeBuffer(iota(4));
  const auto error = [&](cl_map_flags flags, std::size_t offset, std::size_t size) {
    return createError(clEnqueueMapBuffer, queue, buffer, CL_TRUE, flags, offset, size, 0, nullptr,
                       nullptr);
  };
  EXPECT_EQ(error(CL_MAP_READ, 0, 0), CL_INVALID_VALUE);
  EXPECT_EQ(error(CL_MAP_READ, 8, 9), CL_INVALID_VALUE);
  EXPECT_EQ(error(CL_MAP_READ | CL_MAP_WRITE_INVALIDATE_REGION, 0, 4), CL_INVALID_VALUE);
  EXPECT_EQ(error(8, 0, 4), CL_INVALID_VALUE);
  EXPECT_EQ(valueOf<cl_uint>(clGetMemObjectInfo, buffer, CL_MEM_MAP_COUNT), 0U);
}

TEST_P(Transfers, WriteCopyAndReadRanges) {
  cl_mem from = makeBuffer(Ints(4));
  cl_mem to = makeBuffer(Ints(4, -1));
  const Ints values{5, 6};
  ASSERT_OK(clEnqueueWriteBuffer(queue, from, CL_FALSE, 8, 8, values.data(), 0, nullptr, nullptr));
  ASSERT_OK(clEnqueueCopyBuffer(queue, from, to, 4, 0, 12, 0, nullptr, nullptr));
  EXPECT_EQ(read(to), (Ints{0, 5, 6, -1}));
}

TEST_P(Transfers, RefuseRangesOutOfBoundsOrOverlapping) {
  cl_mem buffer = makeBuffer(Ints(64));
  cl_int value = 0;
  const auto copy = [&](cl_mem from, cl_mem to, std::size_t source, std::size_t target) {
    return clEnqueueCopyBuffer(queue, from, to, source, target, 8, 0, nullptr, nullptr);
  };
  EXPECT_EQ(clEnqueueReadBuffer(queue, buffer, CL_TRUE, SIZE_MAX, 4, &value, 0, nullptr, nullptr),
            CL_INVALID_VALUE);
  EXPECT_EQ(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 4, nullptr, 0, nullptr, nullptr),
            CL_INVALID_VALUE);
  EXPECT_EQ(copy(buffer, buffer, 0, 249), CL_INVALID_VALUE);
  EXPECT_EQ(copy(buffer, buffer, 0, 7), CL_MEM_COPY_OVERLAP);
  EXPECT_OK(copy(buffer, buffer, 0, 8));
  EXPECT_EQ(copy(buffer, makeSubBuffer(buffer, 128, 64), 132, 0), CL_MEM_COPY_OVERLAP);
}

TEST_P(Transfers, FillWithEveryPatternSize) {
  for (std::size_t size = 1; size <= 128; size *= 2) {
    Ints pattern = iota(32, 0x01020304);
    Ints expected(128);
    for (std::size_t at = size; at < 3 * size; at += size)
      std::memcpy(reinterpret_cast<char*>(expected.data()) + at, pattern.data(), size);
    cl_mem buffer = makeBuffer(Ints(128));
    ASSERT_OK(clEnqueueFillBuffer(queue, buffer, pattern.data(), size, size, 2 * size, 0, nullptr,
                                  nullptr));
    std::ranges::fill(pattern, 0); // The call has taken a copy.
    EXPECT_EQ(read(buffer), expected) << size;
  }
}

TEST_P(Transfers, RefuseWrongFills) {
  const Ints pattern(64);
  cl_mem buffer = makeBuffer(Ints(192));
  for (const auto [bytes, offset, size] :
       {Sizes{0, 0, 4}, {3, 0, 6}, {256, 0, 256}, {4, 2, 4}, {4, 0, 6}, {4, 768, 4}})
    EXPECT_EQ(clEnqueueFillBuffer(queue, buffer, pattern.data(), bytes, offset, size, 0, nullptr,
                                  nullptr),
              CL_INVALID_VALUE);
}

/// A place for a box in 1,024 bytes.
struct Placement {
  Sizes origin;
  std::size_t row;
  std::size_t slice;

  Placement(std::mt19937& random, const Sizes& region)
      : origin{random() % 12, random() % 3, random() % 2}, row(region[0] + random() % 6),
        slice(row * (region[1] + random() % 3)) {}

  [[nodiscard]] std::vector<std::size_t> offsets(const Sizes& region) const {
    std::vector<std::size_t> all;
    for (std::size_t z = 0; z < region[2]; ++z)
      for (std::size_t y = 0; y < region[1]; ++y)
        for (std::size_t x = 0; x < region[0]; ++x)
          all.push_back((origin[2] + z) * slice + (origin[1] + y) * row + origin[0] + x);
    return all;
  }
};

Sizes randomRegion(std::mt19937& random) {
  return {1 + random() % 8, 1 + random() % 4, 1 + random() % 3};
}

Ints copiedOnHost(const Ints& source, const Placement& from, Ints target, const Placement& to,
                  const Sizes& region) {
  const auto targets = to.offsets(region);
  for (std::size_t i = 0; const std::size_t offset : from.offsets(region))
    reinterpret_cast<char*>(target.data())[targets[i++]] =
        reinterpret_cast<const char*>(source.data())[offset];
  return target;
}

TEST_P(Transfers, MoveRectanglesAsAHostLoopDoes) {
  std::mt19937 random(1);
  Ints source(256);
  std::ranges::generate(source, std::ref(random));
  cl_mem from = makeBuffer(source);
  for (int round = 0; round < 40; ++round) {
    const Sizes region = randomRegion(random);
    const Placement a(random, region);
    const Placement b(random, region);
    const Ints expected = copiedOnHost(source, a, Ints(256), b, region);
    cl_mem copied = makeBuffer(Ints(256));
    cl_mem written = makeBuffer(Ints(256));
    Ints readBack(256);
    ASSERT_OK(clEnqueueCopyBufferRect(queue, from, copied, a.origin.data(), b.origin.data(),
                                      region.data(), a.row, a.slice, b.row, b.slice, 0, nullptr,
                                      nullptr));
    ASSERT_OK(clEnqueueWriteBufferRect(queue, written, CL_FALSE, b.origin.data(), a.origin.data(),
                                       region.data(), b.row, b.slice, a.row, a.slice, source.data(),
                                       0, nullptr, nullptr));
    ASSERT_OK(clEnqueueReadBufferRect(queue, from, CL_TRUE, a.origin.data(), b.origin.data(),
                                      region.data(), a.row, a.slice, b.row, b.slice,
                                      readBack.data(), 0, nullptr, nullptr));
    ASSERT_EQ(readBack, expected);
    ASSERT_EQ(read(copied), expected);
    ASSERT_EQ(read(written), expected);
  }
}

TEST_P(Transfers, RefuseRectanglesThatShareAByteAndNoOthers) {
  std::mt19937 random(2);
  cl_mem buffer = makeBuffer(Ints(256));
  for (int round = 0; round < 300; ++round) {
    const Sizes region = randomRegion(random);
    const Placement from(random, region);
    Placement to = from;
    to.origin = Placement(random, region).origin;
    const auto sources = from.offsets(region);
    const auto targets = to.offsets(region);
    const bool overlap = std::ranges::find_first_of(sources, targets) != sources.end();
    ASSERT_EQ(clEnqueueCopyBufferRect(queue, buffer, buffer, from.origin.data(), to.origin.data(),
                                      region.data(), from.row, from.slice, to.row, to.slice, 0,
                                      nullptr, nullptr),
              overlap ? CL_MEM_COPY_OVERLAP : CL_SUCCESS);
  }
}

TEST_P(Transfers, RefuseWrongRectangles) {
  cl_mem buffer = makeBuffer(Ints(16));
  Ints host(16);
  const auto readRect = [&](Sizes origin, Sizes region, std::size_t row, std::size_t slice) {
    return clEnqueueReadBufferRect(queue, buffer, CL_TRUE, origin.data(), Sizes{}.data(),
                                   region.data(), row, slice, 0, 0, host.data(), 0, nullptr,
                                   nullptr);
  };
  EXPECT_OK(readRect({}, {4, 4, 4}, 0, 0));
  EXPECT_EQ(readRect({1, 0, 0}, {4, 4, 4}, 0, 0), CL_INVALID_VALUE);
  EXPECT_EQ(readRect({}, {4, 0, 1}, 0, 0), CL_INVALID_VALUE);
  EXPECT_EQ(readRect({}, {4, 2, 1}, 3, 0), CL_INVALID_VALUE);
  EXPECT_EQ(readRect({}, {4, 2, 2}, 4, 4), CL_INVALID_VALUE);
  EXPECT_EQ(readRect({}, {4, 2, 2}, 4, 9), CL_INVALID_VALUE);
  EXPECT_EQ(readRect({0, std::size_t{1} << 62, 0}, {4, 1, 1}, 4, 0), CL_INVALID_VALUE);
}

TEST_P(Transfers, MigrationKeepsContents) {
  cl_mem buffer = makeBuffer(iota(8));
  for (const cl_mem_migration_flags flags : {0, CL_MIGRATE_MEM_OBJECT_HOST, 0})
    ASSERT_OK(clEnqueueMigrateMemObjects(queue, 1, &buffer, flags, 0, nullptr, nullptr));
  EXPECT_EQ(read(buffer), iota(8));
  EXPECT_EQ(clEnqueueMigrateMemObjects(queue, 1, &buffer, 4, 0, nullptr, nullptr),
            CL_INVALID_VALUE);
}

} // namespace
} // namespace cw::test
