// Programs from SPIR-V, in the forms that OpenCL C compilers give and Clang's own back end does
// not.
#include "fixture.hpp"

#include <gmock/gmock.h>
#include <spirv-tools/libspirv.hpp>

#include <bit>

namespace cw::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

struct Module {
  std::string notes;
  std::string declarations;
  std::string functions;
  /// Of the kernel `k`, if there is one. `%out` is its buffer, and `%out1` the second element.
  std::string body;
};

std::vector<std::uint32_t> assemble(const Module& module) {
  std::string text = R"(
    OpCapability Addresses
    OpCapability Linkage
    OpCapability Kernel
    OpCapability Int64
    OpCapability GenericPointer
    OpCapability ImageBasic
    OpMemoryModel Physical64 OpenCL )";
  if (!module.body.empty())
    text += R"(OpEntryPoint Kernel %k "k" )";
  text += module.notes + R"(
    %void = OpTypeVoid
    %bool = OpTypeBool
    %int = OpTypeInt 32 0
    %float = OpTypeFloat 32
    %global = OpTypePointer CrossWorkgroup %int
    %generic = OpTypePointer Generic %int
    %unary = OpTypeFunction %int %int
    %kernel = OpTypeFunction %void %global
    %c0 = OpConstant %int 0
    %c1 = OpConstant %int 1
    %c2 = OpConstant %int 2
    %c7 = OpConstant %int 7 )";
  text += module.declarations + ' ' + module.functions;
  if (!module.body.empty())
    text += " %k = OpFunction %void None %kernel %out = OpFunctionParameter %global %go = OpLabel "
            "%out1 = OpPtrAccessChain %global %out %c1 " +
            module.body + " OpReturn OpFunctionEnd";
  std::vector<std::uint32_t> words;
  spvtools::SpirvTools tools(SPV_ENV_UNIVERSAL_1_2);
  tools.SetMessageConsumer([](auto, auto, auto, const char* message) { ADD_FAILURE() << message; });
  EXPECT_TRUE(tools.Assemble(text, &words));
  return words;
}

class Spirv : public OpenClTest {
protected:
  cl_program load(const Module& module) {
    const std::vector<std::uint32_t> words = assemble(module);
    return create(clCreateProgramWithIL, context, words.data(), 4 * words.size());
  }

  cl_program built(const Module& module) {
    cl_program program = load(module);
    EXPECT_OK(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr)) << buildLog(program);
    return program;
  }

  cl_program linked(const std::vector<cl_program>& programs) {
    for (cl_program program : programs)
      EXPECT_OK(clCompileProgram(program, 0, nullptr, "-cl-std=CL3.0", 0, nullptr, nullptr, nullptr,
                                 nullptr))
          << buildLog(program);
    return create(clLinkProgram, context, 0, nullptr, "", programs.size(), programs.data(), nullptr,
                  nullptr);
  }

  Ints run(cl_program program, Ints values = {0, 0}) {
    cl_kernel kernel = create(clCreateKernel, program, "k");
    cl_mem out = makeBuffer(std::move(values));
    setArguments(kernel, out);
    check(launch(kernel, 1));
    return read(out);
  }
};
INSTANTIATE_TEST_SUITE_P(, Spirv, testing::ValuesIn(openClDevices()), openClDeviceName);

/// Exports `int scale(int)`, which multiplies by a constant, and `global int offset = 2`.
Module library() {
  return {R"(OpDecorate %scale LinkageAttributes "scale" Export
             OpDecorate %offset LinkageAttributes "offset" Export
             OpDecorate %factor SpecId 3)",
          "%factor = OpSpecConstant %int 10  %offset = OpVariable %global CrossWorkgroup %c2",
          R"(%scale = OpFunction %int None %unary  %x = OpFunctionParameter %int  %top = OpLabel
             %y = OpIMul %int %x %factor  OpReturnValue %y  OpFunctionEnd)"};
}

/// Stores `scale(7)` and `offset`.
Module user() {
  return {R"(OpDecorate %scale LinkageAttributes "scale" Import
             OpDecorate %offset LinkageAttributes "offset" Import)",
          "%offset = OpVariable %global CrossWorkgroup",
          "%scale = OpFunction %int None %unary  %x = OpFunctionParameter %int  OpFunctionEnd",
          R"(%a = OpFunctionCall %int %scale %c7  OpStore %out %a
             %b = OpLoad %int %offset  OpStore %out1 %b)"};
}

TEST_P(Spirv, ModulesLinkWithEachOther) {
  EXPECT_THAT(run(linked({load(user()), load(library())})), ElementsAre(70, 2));
}

TEST_P(Spirv, ModulesLinkWithOpenClC) {
  cl_program definitions = makeProgram("global int offset = 5; int scale(int x) { return -x; }");
  EXPECT_THAT(run(linked({load(user()), definitions})), ElementsAre(-7, 5));

  cl_program caller = makeProgram(R"(
    extern global int offset;
    int scale(int);
    kernel void k(global int* out) { out[0] = scale(4), out[1] = offset; })");
  cl_program callee = load(library());
  const cl_int factor = 3;
  ASSERT_OK(clSetProgramSpecializationConstant(callee, 3, sizeof factor, &factor));
  EXPECT_THAT(run(linked({caller, callee})), ElementsAre(12, 2));
}

TEST_P(Spirv, AnImportThatNothingDefinesIsNamed) {
  cl_program program = load(user());
  EXPECT_EQ(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr), CL_BUILD_PROGRAM_FAILURE);
  EXPECT_THAT(buildLog(program), HasSubstr("scale"));
}

TEST_P(Spirv, AnInitialiserMayHoldAnAddress) {
  EXPECT_THAT(run(built({.declarations = R"(
    %pair = OpTypeStruct %int %global
    %to_pair = OpTypePointer CrossWorkgroup %pair
    %target = OpVariable %global CrossWorkgroup %c7
    %first = OpSpecConstantComposite %pair %c2 %target
    %holder = OpVariable %to_pair CrossWorkgroup %first)",
                         .body = R"(
    %both = OpLoad %pair %holder
    %number = OpCompositeExtract %int %both 0  OpStore %out %number
    %pointer = OpCompositeExtract %global %both 1
    %found = OpLoad %int %pointer  OpStore %out1 %found)"})),
              ElementsAre(2, 7));
}

TEST_P(Spirv, AFlagIsSetAndCleared) {
  const Module module{.body = R"(
    %order = OpLoad %int %out1
    %was = OpAtomicFlagTestAndSet %bool %out %c1 %order
    %is = OpAtomicFlagTestAndSet %bool %out %c1 %c0
    OpAtomicFlagClear %out %c1 %c0
    %a = OpSelect %int %was %c1 %c0  %b = OpSelect %int %is %c2 %c0
    %sum = OpIAdd %int %a %b  OpStore %out1 %sum)"};
  EXPECT_THAT(run(built(module)), ElementsAre(0, 2));
}

TEST_P(Spirv, AnExplicitCastToTheWrongSpaceGivesNull) {
  EXPECT_THAT(run(built({.declarations = "%local = OpTypePointer Workgroup %int", .body = R"(
    %any = OpPtrCastToGeneric %generic %out
    %right = OpGenericCastToPtrExplicit %global %any CrossWorkgroup  OpStore %right %c7
    %wrong = OpGenericCastToPtrExplicit %local %any Workgroup
    %bits = OpConvertPtrToU %int %wrong  OpStore %out1 %bits)"}),
                  {1, 1}),
              ElementsAre(7, 0));
}

TEST_P(Spirv, TheModulusIsExactAndHasTheDivisorsSign) {
  cl_program program = built({.body = R"(
    %a = OpLoad %int %out  %x = OpBitcast %float %a  %b = OpLoad %int %out1  %y = OpBitcast %float %b
    %rest = OpFMod %float %x %y  %bits = OpBitcast %int %rest  OpStore %out %bits)"});
  const auto modulo = [&](float x, float y) {
    return std::bit_cast<float>(run(program, {std::bit_cast<int>(x), std::bit_cast<int>(y)})[0]);
  };
  EXPECT_EQ(modulo(-7, 3), 2);
  EXPECT_EQ(modulo(7, -3), -2);
  EXPECT_EQ(modulo(-6, 3), 0);
  EXPECT_EQ(modulo(0x1p100F, 3), 1);
}

TEST_P(Spirv, AnImageTellsItsFormat) {
  cl_kernel kernel = create(clCreateKernel,
                            built({R"(OpEntryPoint Kernel %f "f")",
                                   R"(%image = OpTypeImage %void 2D 0 0 0 0 Unknown ReadOnly
                                      %signature = OpTypeFunction %void %image %global)",
                                   R"(%f = OpFunction %void None %signature
    %in = OpFunctionParameter %image  %out = OpFunctionParameter %global  %go = OpLabel
    %order = OpImageQueryOrder %int %in  OpStore %out %order
    %out1 = OpPtrAccessChain %global %out %c1
    %format = OpImageQueryFormat %int %in  OpStore %out1 %format
    OpReturn OpFunctionEnd)"}),
                            "f");
  const cl_image_format format{CL_RGBA, CL_FLOAT};
  const cl_image_desc shape{
      .image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 2, .image_height = 2};
  cl_mem image = create(clCreateImage, context, CL_MEM_READ_ONLY, &format, &shape, nullptr);
  cl_mem out = makeBuffer({0, 0});
  setArguments(kernel, image, out);
  ASSERT_OK(launch(kernel, 1));
  EXPECT_THAT(read(out), ElementsAre(5, 14)); // SPIR-V's numbers for RGBA and Float.
}

} // namespace
} // namespace cw::test
