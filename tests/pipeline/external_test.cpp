#include "pipeline/helpers.hpp"

/// output(x) = input(x + shift)
extern "C" HALIDE_EXPORT_SYMBOL int shiftedCopy(halide_buffer_t* input, int shift,
                                                halide_buffer_t* output) {
  if (input->is_bounds_query()) {
    input->dim[0] = {output->dim[0].min + shift, output->dim[0].extent, 1};
    return 0;
  }
  const Halide::Runtime::Buffer<int> from(*input);
  Halide::Runtime::Buffer<int>(*output).fill([&](int x) { return from(x + shift); });
  return shift == 13;
}

/// output(x) = 1000 * its extent + x, for extents that are multiples of 4.
extern "C" HALIDE_EXPORT_SYMBOL int inFours(halide_buffer_t* output) {
  const int extent = output->dim[0].extent;
  if (output->is_bounds_query())
    output->dim[0].extent = (extent + 3) / 4 * 4;
  else
    Halide::Runtime::Buffer<int>(*output).fill([&](int x) { return (1000 * extent) + x; });
  return 0;
}

/// output(x) = the input's extent. For one point it asks for more than for many.
extern "C" HALIDE_EXPORT_SYMBOL int greedy(halide_buffer_t* input, halide_buffer_t* output) {
  if (input->is_bounds_query())
    input->dim[0] = {0, output->dim[0].extent == 1 ? 1000 : 5, 1};
  else
    Halide::Runtime::Buffer<int>(*output).fill(input->dim[0].extent);
  return 0;
}

/// Takes both buffers to be dense.
extern "C" HALIDE_EXPORT_SYMBOL int denseCopy(halide_buffer_t* input, halide_buffer_t* output) {
  if (!input->is_bounds_query())
    std::memcpy(output->host, input->host, output->size_in_bytes());
  return 0;
}

namespace cw::test {
using namespace Halide;
namespace {

TEST(External, AsksACFunctionWhatItNeeds) {
  const Var x;
  Func square;
  Func shifted;
  Func result;
  Param<int> shift("shift", 100);
  square(x) = x * x;
  shifted.define_extern("shiftedCopy", {square, shift}, Int(32), 1);
  result(x) = shifted(x - 1) + shifted(x + 1);
  result.vectorize(x, 4);
  EXPECT_TRUE(holds<int>(result.realize({9}), [](int i, int) {
    return ((i + 99) * (i + 99)) + ((i + 101) * (i + 101));
  }));
  shifted.compute_at(result, x);
  square.compute_at(result, x);
  result.parallel(x);
  EXPECT_EQ(Buffer<int>(result.realize({9}))(8), (107 * 107) + (109 * 109));
  shift.set(13);
  EXPECT_TRUE(contains(refusal<RuntimeError>([&] { result.realize({9}); }),
                       "'shiftedCopy' failed to compute"));

  Func missing;
  missing.define_extern("noSuchStage", {}, Int(32), 1);
  EXPECT_TRUE(contains(refusal([&] { missing.realize({1}); }), "-rdynamic"));
}

TEST(External, MayComputeMoreThanIsNeededOrBeTiled) {
  const Var x;
  const Var xi;
  Func source;
  Func result;
  source.define_extern("inFours", {}, Int(32), {x});
  result(x) = source(x);
  EXPECT_TRUE(holds<int>(result.realize({18}), [](int i, int) { return 20000 + i; }));
  source.split(x, x, xi, 6).parallel(x);
  EXPECT_TRUE(holds<int>(result.realize({18}), [](int i, int) { return 8000 + i; }));
}

TEST(External, IsGivenRowsWithNoPadding) {
  const Var x;
  const Var y;
  Func copy;
  copy.define_extern("denseCopy", {lambda(x, y, x + (100 * y))}, Int(32), 2);
  EXPECT_TRUE(holds<int>(copy.realize({21, 3}), [](int i, int j) { return i + (100 * j); }));
}

TEST(External, IsGivenNoMoreInALoopThanItAskedForOutside) {
  const Var x;
  Func stage;
  Func result;
  stage.define_extern("greedy", {lambda(x, x)}, Int(32), 1);
  result(x) = stage(x);
  stage.compute_at(result, x);
  EXPECT_TRUE(holds<int>(result.realize({3}), [](int, int) { return 5; }));
}

TEST(External, MayBeAnotherPipeline) {
  const Var x;
  const ImageParam source(Int(32), 1);
  const Param<int> gap;
  Buffer<int> bias(1);
  Func inner;
  inner(x) = source(x + gap) - source(x) + bias.fill(7)(0);
  Func stage;
  stage.define_extern("difference", {lambda(x, x * x), 3}, Int(32), 1);
  Func result = lambda(x, stage(x));
  stage.compute_at(result, x);
  result.parallel(x).set_jit_externs({{"difference", inner}});
  EXPECT_TRUE(holds<int>(result.realize({9}), [](int i, int) { return (6 * i) + 16; }));
  inner(x) *= 2;
  EXPECT_TRUE(holds<int>(result.realize({9}), [](int i, int) { return (12 * i) + 32; }));

  result.set_jit_externs({{"difference", lambda(x, x)}});
  EXPECT_TRUE(contains(refusal([&] { result.realize({9}); }), "which takes (a buffer of int32)"));
}

TEST_F(OnGpu, TakesAKernelAsTheCommandLineDoes) {
  const Kernel metal{.file = "a.metal",
                     .source = R"(constant int step [[function_constant(0)]];
       kernel void ramp(constant int& start, device int* out, uint i [[thread_position_in_grid]]) {
         out[i] = start + step * i;
       })",
                     .constants = {{"step", "3"}}};
  const Kernel cuda{"a.cu", "times<5>",
                    R"(template <int N> __global__ void times(int* in, int* out) {
         int i = blockIdx.x * blockDim.x + threadIdx.x;
         out[i] = N * in[i];
       })"};
  Func ramp;
  Func scaled;
  ramp.define_kernel(metal, {100}, Int(32), {8});
  scaled.define_kernel(cuda, {{ramp, {8}}}, Int(32), {8});
  EXPECT_TRUE(holds<int>(scaled.realize({8}, target_), [](int i, int) { return 500 + (15 * i); }));

  Func wrong;
  wrong.define_kernel({metal.file, "ramp", metal.source}, {100}, Int(32), {8});
  EXPECT_TRUE(contains(refusal([&] { wrong.realize({8}, target_); }), "needs a value for 'step'"));
}

TEST_F(OnGpu, RunsAKernelAsAStage) {
  const Kernel kernel{"turn.cl", "turn", R"(
      kernel void turn(global const float* in, float gain, global float* out) {
        size_t x = get_global_id(0), y = get_global_id(1);
        out[y * get_global_size(0) + x] = gain * in[x * get_global_size(1) + y];
      })"};
  const Var x;
  const Var y;
  const Var xi;
  const Var yi;
  Func ramp;
  Func turned;
  Func result;
  ramp(x, y) = x + (100.0F * y);
  turned.define_kernel(kernel, {{ramp, {10, 20}}, 2.0F}, Float(32), {20, 10});
  result(x, y) = turned(x, y) + 1;
  ramp.compute_root().gpu_tile(x, y, xi, yi, 8, 8);
  result.gpu_tile(x, y, xi, yi, 8, 8);
  EXPECT_TRUE(holds<float>(result.realize({20, 10}, target_),
                           [](int i, int j) { return (2 * (j + (100 * i))) + 1; }));

  Func wrong;
  wrong.define_kernel(kernel, {{ramp, {10, 20}}, 2}, Float(32), {20, 10});
  EXPECT_TRUE(
      contains(refusal([&] { wrong.realize({20, 10}, target_); }), "gives int32 as 'gain'"));
}

TEST_F(OnGpu, RunsStagesInEachLanguage) {
  const std::vector<Kernel> kernels{
      {"a.cu", "twice", R"(extern "C" __global__ void twice(const int* in, int* out) {
         int i = blockIdx.x * blockDim.x + threadIdx.x;
         out[i] = 2 * in[i];
       })"},
      {"a.metal", "twice", R"(kernel void twice(const device int* in, device int* out,
                                    uint i [[thread_position_in_grid]]) { out[i] = 2 * in[i]; })"},
      {"a.comp", "main", R"(#version 430
       layout(local_size_x = 8) in;
       layout(binding = 0) buffer In { int given[]; };
       layout(binding = 1) buffer Out { int made[]; };
       void main() {
         uint i = gl_GlobalInvocationID.x;
         made[i] = given[i] * given.length() / 8;
       })"}};
  const Var x;
  Func last = lambda(x, x);
  for (const Kernel& kernel : kernels) {
    Func next;
    next.define_kernel(kernel, {{last, {16}}}, Int(32), {16});
    last = next;
  }
  EXPECT_TRUE(holds<int>(last.realize({16}, target_), [](int i, int) { return 8 * i; }));
}

} // namespace
} // namespace cw::test
