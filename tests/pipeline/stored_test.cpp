// A library that was compiled by the first release must run with every later one.
//
// stored/version-1.o computes what project/generator.cpp does. It came, with its runtime, from
//   scale.generator -g scale -f storedV1 -n version-1 -e object -o . target=x86-64-linux-cuda
//   autoscheduler=Crosswarp
// and its path to the core was then cut down to the file's name.
#include "pipeline/helpers.hpp"

extern "C" int storedV1(halide_buffer_t* input, int8_t offset, halide_buffer_t* output);
extern "C" const halide_filter_metadata_t* storedV1_metadata(); // NOLINT(*-identifier-naming)

namespace cw::test {
namespace {

TEST_F(OnGpu, RunsALibraryOfVersion1) {
#ifndef __x86_64__
  GTEST_SKIP() << "the object holds x86-64 code";
#else
  const Halide::Buffer<uint8_t> input = noise(40, 30);
  const Halide::Buffer<int> output(40, 30);
  ASSERT_EQ(halide_copy_to_device(nullptr, input.raw_buffer(), halide_cuda_device_interface()), 0);
  ASSERT_EQ(storedV1(input.raw_buffer(), -5, output.raw_buffer()), 0);
  EXPECT_TRUE(output.device_dirty());
  EXPECT_TRUE(holds(output, [&](int x, int y) { return (input(x, y) * 2) - 5 + (x % 2 * 1000); }));
  EXPECT_EQ(storedV1_metadata()->arguments[1].scalar_max->u.i8, 9);
#endif
}

/// A program has these classes' layouts and numbers compiled in, and passes them to the library.
TEST(Stored, ProgramsKeepTheirLayouts) {
  using namespace Halide;
  EXPECT_EQ((std::array{sizeof(halide_buffer_t), sizeof(halide_filter_argument_t),
                        sizeof(halide_trace_event_t), sizeof(Runtime::Buffer<>), sizeof(Target),
                        sizeof(Func), sizeof(RDom), sizeof(VarOrRVar), sizeof(ImageParam),
                        sizeof(Argument), sizeof(Kernel), sizeof(JITExtern), sizeof(JITUserContext),
                        sizeof(Module), sizeof(Internal::GeneratorBase),
                        sizeof(Internal::ImageInput), sizeof(Internal::AnyOutput)}),
            (std::array<std::size_t, 17>{56, 64, 56, 96, 48, 64, 240, 48, 32, 64, 192, 24, 64, 144,
                                         336, 136, 144}));
  EXPECT_EQ((std::array<int, 3>{Target::CUDA, Target::NoNEON, Target::EGL}),
            (std::array{26, 53, 86}));
}

} // namespace
} // namespace cw::test
