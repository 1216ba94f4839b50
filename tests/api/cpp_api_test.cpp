#include "common/paths.hpp"

#include <crosswarp/crosswarp.hpp>
#include <gmock/gmock.h>

#include <algorithm>
#include <numeric>

namespace crosswarp {
namespace {

using testing::ElementsAre;

auto failsWith(const char* part) {
  return testing::ThrowsMessage<Error>(testing::HasSubstr(part));
}

constexpr const char* kSource = R"(
  typedef struct { int base; float factor; } Line;

  kernel void scale(global float* data, float factor, uchar offset) {
    data[get_global_id(0)] = data[get_global_id(0)] * factor + offset;
  }
  kernel void reverse(global int* data, local int* staged) {
    size_t i = get_global_id(1) * get_global_size(0) + get_global_id(0);
    staged[get_local_id(0)] = data[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    data[i] = staged[get_local_size(0) - 1 - get_local_id(0)];
  }
  kernel void apply(global float4* out, Line line, float4 x) { *out = line.base + line.factor * x; }
)";

struct Line {
  int base;
  float factor;
};

class CppApi : public testing::TestWithParam<Device> {
protected:
  Device device = GetParam();
  Program program{device, kSource};
  Kernel scale = program.kernel("scale");
  Queue queue{device};
  Buffer<float> floats{device, {1, 2, 3, 4}};
};

INSTANTIATE_TEST_SUITE_P(, CppApi, testing::ValuesIn(Device::all()));

TEST(CppDevices, AreFoundByName) {
  EXPECT_EQ(Device(), Device::all().front());
  EXPECT_THAT(Device("cpu").name(), testing::StartsWith("cpu"));
  EXPECT_THAT([] { const Device device("abacus"); }, failsWith("'abacus' is not a device"));
}

TEST_P(CppApi, ConvertsNumbersAndLaunchesOnSlices) {
  queue.launch(scale, 4, floats, 2, 1);
  queue.launch(scale, 2, floats.slice(1, 2), 0.5, 100UL);
  EXPECT_THAT(queue.read(floats), ElementsAre(3, 102.5, 103.5, 9));
}

TEST_P(CppApi, PassesGroupsAndLocalMemory) {
  const Buffer data(device, std::vector{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11});
  queue.launch(program.kernel("reverse"), Grid(6, 2).inGroupsOf(3), data, LocalMemory{12});
  EXPECT_THAT(queue.read(data), ElementsAre(2, 1, 0, 5, 4, 3, 8, 7, 6, 11, 10, 9));
}

TEST_P(CppApi, PassesStructsAndVectors) {
  queue.launch(program.kernel("apply"), 1, floats, Line{10, 0.5}, std::array{2.F, 4.F, 6.F, 8.F});
  EXPECT_THAT(queue.read(floats), ElementsAre(11, 12, 13, 14));
}

TEST_P(CppApi, NamesEachWrongArgument) {
  const auto launch = [&](const char* name, const auto&... arguments) {
    return [=, this] { queue.launch(program.kernel(name), 1, arguments...); };
  };
  const std::array<float, 4> vector{};
  EXPECT_THAT(launch("scale", floats, 2), failsWith("takes 3 arguments, not 2"));
  EXPECT_THAT(launch("scale", floats, 2, 256), failsWith("256, which is out of its range"));
  EXPECT_THAT(launch("scale", floats, 2, -1), failsWith("('offset')"));
  EXPECT_THAT(launch("scale", floats, 2, 1.5), failsWith("a floating-point number"));
  EXPECT_THAT(launch("scale", 1, 2, 3), failsWith("('data')"));
  EXPECT_THAT(launch("scale", floats, floats, 3), failsWith("takes a value, not a buffer"));
  EXPECT_THAT(launch("scale", Buffer<int>(device, 4), 2, 3), failsWith("4-byte integers"));
  EXPECT_THAT(launch("scale", Buffer<double>(device, 4), 2, 3), failsWith("8-byte floats"));
  EXPECT_THAT(launch("apply", floats, vector, vector), failsWith("takes 8 bytes, not 16"));
  EXPECT_THAT(launch("apply", floats.slice(1, 3), Line{}, vector), failsWith("multiple of 16"));
  EXPECT_THAT(queue.read(floats), ElementsAre(1, 2, 3, 4));
}

TEST_P(CppApi, RefusesWrongGroupsAndSizes) {
  const auto inGroupsOf = [&](std::size_t size) {
    return [=, this] { queue.launch(scale, Grid(4).inGroupsOf(size), floats, 1, 1); };
  };
  EXPECT_THAT(inGroupsOf(3), failsWith("do not divide"));
  EXPECT_THAT(inGroupsOf(1 << 20), failsWith("at most"));
  EXPECT_THAT(inGroupsOf((1UL << 32) + 4), failsWith("too large"));
  EXPECT_THAT([&] { Buffer<float>(device, SIZE_MAX / 2); }, failsWith("cannot allocate"));
  EXPECT_THAT([&] { Buffer<float>(device, 1UL << 50); }, failsWith("cannot allocate"));
  EXPECT_THAT([&] { return floats.slice(3, 2); }, failsWith("do not lie inside"));
  EXPECT_THAT([&] { queue.write(floats, std::vector<float>(3)); }, failsWith("4 elements and 3"));
  EXPECT_THAT([&] { queue.copy(floats.slice(0, 2), floats.slice(1, 2)); }, failsWith("overlap"));
}

TEST_P(CppApi, BuffersStartAsZeroAndMayBeEmpty) {
  for (int reuse = 0; reuse < 3; ++reuse) {
    const Buffer<int> fresh(device, 100);
    EXPECT_EQ(queue.read(fresh), std::vector(100, 0));
    queue.fill(fresh, -1).wait();
  }
  const Buffer<float> empty(device, 0);
  queue.fill(empty, 1);
  queue.copy(empty, floats.slice(4, 0));
  queue.launch(scale, 0, empty, 1, 1);
  EXPECT_TRUE(queue.read(empty).empty());
}

TEST_P(CppApi, FillsWithAnElementOfAnySize) {
  using Triple = std::array<short, 3>;
  const Buffer<Triple> triples(device, 13);
  queue.fill(triples.slice(1, 11), {1, 2, 3});
  std::vector<Triple> expected(13);
  std::fill_n(&expected[1], 11, Triple{1, 2, 3});
  EXPECT_EQ(queue.read(triples), expected);
}

TEST_P(CppApi, QueuesWaitForEachOthersEvents) {
  Queue other(device, Profiling::On);
  const Buffer<float> copy(device, 4);
  queue.write(floats, std::vector<float>{5, 6, 7, 8});
  const Event scaled = queue.launch(scale, 4, floats, 2, 0);
  other.waitFor(scaled);
  const Event copied = other.copy(floats, copy);
  EXPECT_THAT(other.read(copy), ElementsAre(10, 12, 14, 16));
  EXPECT_TRUE(scaled.done());
  EXPECT_GE(copied.seconds(), 0);
  EXPECT_THAT([&] { return scaled.seconds(); }, failsWith("Profiling::On"));
}

TEST_P(CppApi, ReportsBuildErrorsWarningsAndUnknownKernels) {
  EXPECT_THAT([&] { Program(device, "kernel void k() {\n  oops;\n}"); }, failsWith(":2:3: error"));
  EXPECT_THAT([&] { Program(device, kSource, "--frobnicate"); }, failsWith("--frobnicate"));
  EXPECT_THAT([&] { return program.kernel("scael"); }, failsWith("scale("));
  EXPECT_THAT(Program(device, "#warning careful\n").log(), testing::HasSubstr("careful"));
}

TEST_P(CppApi, BuildsAFileWithItsHeadersAndOptions) {
  const cw::test::TemporaryFolder folder;
  folder.write("mes noyaux/é.h", "#define BASE 40\r\n");
  const std::string file = folder.write(
      "mes noyaux/k.cl", "#include \"é.h\"\r\nkernel void k(global float* p) { *p = BASE + N; }");
  queue.launch(Program::fromFile(device, file, "-D N=2").kernel("k"), 1, floats);
  EXPECT_EQ(queue.read(floats)[0], 42);
  EXPECT_THAT([&] { Program::fromFile(device, "absent.cl"); }, failsWith("absent.cl"));
}

TEST_P(CppApi, RunsMetalWithFunctionConstantsAndEitherFormOfAReference) {
  const cw::test::TemporaryFolder folder;
  const Program metal = Program::fromFile(device, folder.write("k.metal", R"(
    constant int offset [[function_constant(0)]];
    kernel void scale(device float* data, constant float& factor, uint i [[thread_position_in_grid]]) {
      data[i] = data[i] * factor + offset;
    })"));
  const Kernel kernel = metal.kernel("scale", {{"offset", 10}});
  queue.launch(kernel, 4, floats, 2);
  queue.launch(kernel, 2, floats, Buffer<float>(device, {0.5F}));
  EXPECT_THAT(queue.read(floats), ElementsAre(16, 17, 16, 18));
  EXPECT_THAT([&] { return metal.kernel("scale"); }, failsWith("needs a value for 'offset'"));
  EXPECT_THAT([&] { return metal.kernel("scale", {{"offset", 0.5}}); }, failsWith("'0.5'"));
  EXPECT_THAT([&] { return program.kernel("scale", {{"n", 1}}); }, failsWith("no constant 'n'"));
}

TEST_P(CppApi, RunsAShaderWithAUniformBlockAndASpecialisationConstant) {
  const cw::test::TemporaryFolder folder;
  const Program shader = Program::fromFile(device, folder.write("k.comp", R"(#version 450
    layout(local_size_x = 4) in;
    layout(constant_id = 0) const float extra = 0;
    layout(binding = 0) buffer Data { float data[]; };
    layout(binding = 1) uniform Line { int base; float factor; };
    void main() { uint i = gl_GlobalInvocationID.x; data[i] = base + factor * data[i] + extra; })"));
  queue.launch(shader.kernel("main", {{"extra", 0.5}}), 4, floats, Line{10, 2});
  EXPECT_THAT(queue.read(floats), ElementsAre(12.5, 14.5, 16.5, 18.5));
}

TEST(CppFaults, ReachAQueueThatWaitedForTheCommand) {
  const Device cpu("cpu");
  Queue first(cpu);
  Queue second(cpu);
  second.waitFor(
      first.launch(Program(cpu, "kernel void k() { __builtin_trap(); }").kernel("k"), 1));
  EXPECT_THAT([&] { second.finish(); }, failsWith("trapped"));
  EXPECT_THAT([&] { return first.read(Buffer<int>(cpu, 1)); }, failsWith("trapped"));
  EXPECT_NO_THROW(first.finish());
}

} // namespace
} // namespace crosswarp
