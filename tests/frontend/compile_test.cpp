// Options, diagnostics, includes, linking and the cache. Nothing here needs a device.
#include "common/errors.hpp"
#include "common/paths.hpp"
#include "frontend/frontend.hpp"

#include <gmock/gmock.h>

#include <algorithm>

namespace cw::test {
namespace {

using frontend::Source;
using ir::ProgramKind;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

frontend::Compiled compile(const std::string& text, std::string_view options = {},
                           ProgramKind kind = ProgramKind::Executable) {
  return frontend::compile(
      {.text = text, .name = "a.cl", .options = frontend::splitOptions(options)}, kind);
}

std::string diagnosticsOf(const std::string& text, std::string_view options = {}) {
  return errorOf(ErrorKind::InvalidSource, [&] { compile(text, options); });
}

/// Tests name their one kernel by a macro, and read here what it expanded to.
std::string kernelOf(const Source& source) {
  return frontend::compile(source).program->kernels.at(0).name;
}

TEST(Options, AreSplitAsAShellWould) {
  EXPECT_THAT(frontend::splitOptions(" -D A=\"1 + 2\"\t-I'my dir' -DS=\\\"a\\n\\\" a\\ b \"\"\n"),
              ElementsAre("-D", "A=1 + 2", "-Imy dir", "-DS=\"a\\n\"", "a b", ""));
  EXPECT_THAT(errorOf(ErrorKind::InvalidArgument, [] { frontend::splitOptions("-D'x"); }),
              HasSubstr("not closed"));
}

TEST(Options, AWrongOneIsNamed) {
  for (const char* option : {"-cl-bogus", "-cl-std=CL9.9", "-I", "-load"})
    EXPECT_THAT(errorOf(ErrorKind::InvalidArgument, [&] { compile("", option); }),
                HasSubstr(option));
}

TEST(Options, SetMacros) {
  for (const auto& [options, condition] :
       {std::pair{"", "__OPENCL_C_VERSION__ == 120 && cl_khr_fp64 && __ENDIAN_LITTLE__"},
        {"", "!defined __NVPTX__ && __IMAGE_SUPPORT__ && cl_khr_fp16"},
        {"-cl-std=CL3.0", "__OPENCL_C_VERSION__ == 300 && __opencl_c_int64 && __opencl_c_fp64"},
        {"-cl-fast-relaxed-math -cl-mad-enable -cl-denorms-are-zero", "__FAST_RELAXED_MATH__"},
        {"-DA -D B=2 -DC -U C", "A == 1 && B == 2 && !defined C"}})
    EXPECT_EQ(kernelOf({.text = std::string("#if ") + condition + "\nkernel void yes() {}\n#endif",
                        .options = frontend::splitOptions(options)}),
              "yes");
}

TEST(Options, RelaxedMathsUsesTheFastOperations) {
  const std::string text = "kernel void f(global float* p) { *p = exp(*p); }";
  EXPECT_THAT(ir::printProgram(*compile(text).program), HasSubstr("cw.math.exp.f32"));
  EXPECT_THAT(ir::printProgram(*compile(text, "-cl-fast-relaxed-math").program),
              HasSubstr("cw.math.fast.exp.f32"));
}

TEST(Options, ControlWarnings) {
  const std::string text = "kernel void f(global int* p) { global float* q = p; *q = 1; }";
  EXPECT_THAT(compile(text).log, HasSubstr("a.cl:1:46: warning: incompatible pointer types"));
  EXPECT_THAT(compile(text).log, HasSubstr("warning")) << "from the cache";
  EXPECT_EQ(compile(text, "-w").log, "");
  EXPECT_THAT(diagnosticsOf(text, "-Werror"), HasSubstr("error: incompatible pointer types"));
}

TEST(Diagnostics, HaveThePlaceAndTheSourceLine) {
  EXPECT_EQ(diagnosticsOf("kernel void f() {\n  int x = y;\n}"),
            "a.cl:2:11: error: use of undeclared identifier 'y'\n"
            "    2 |   int x = y;\n"
            "      |           ^\n");
  EXPECT_EQ(diagnosticsOf("void g(void);\r\nkernel void f() {\r\n  g();\r\n}"),
            "a.cl:3:3: error: undefined reference to function 'g'\n"
            "    3 |   g();\n"
            "      |   ^\n");
}

TEST(Diagnostics, SayWhatIsNotSupported) {
  for (const auto& [text, message] :
       {std::pair{"kernel void f(read_only pipe int p, global int* x) { read_pipe(p, x); }",
                  "not supported"},
        {"kernel void f(constant char* format) { printf(format, 1); }", "string literal"},
        {"kernel void f() { printf(\"%v4hld\", (int2)1); }", "width"},
        {"kernel void f() { __asm__(\"exit;\"); }", "inline assembly"}})
    EXPECT_THAT(diagnosticsOf(text, "-cl-std=CL2.0"), HasSubstr(message));
}

TEST(Source, MayBeVeryDeep) {
  std::string sum = "kernel void f(global int* p) { int x = *p; *p = x";
  for (int term = 0; term < 60'000; ++term)
    sum += "+x";
  EXPECT_EQ(compile(sum + "; }").log, "");
  EXPECT_THAT(diagnosticsOf("constant int x = " + std::string(100'000, '(')),
              HasSubstr("nesting level exceeded"));
}

TEST(Source, MayDefineWhatABuiltInIsCalled) {
  const std::string text = ir::printProgram(
      *compile("float exp(float x) { return 3; } inline int twice(int x) { return 2 * x; }\n"
               "kernel void f(global float* p) { *p = twice(exp(*p)); }")
           .program);
  EXPECT_THAT(text, AllOf(HasSubstr("ret float 3.0"), Not(HasSubstr("cw.math"))));
}

TEST(Source, DescribesItsKernels) {
  const auto program = compile(R"(
    typedef struct { char tag; float3 at; } Body;
    kernel __attribute__((reqd_work_group_size(8, 2, 1), vec_type_hint(uint4)))
    void f(global const float4* restrict in, global volatile unsigned int* out, local short* tile,
           constant int* table, Body body) { *out = in->x; })")
                           .program;
  const ir::KernelInfo& kernel = program->kernels.at(0);
  EXPECT_EQ(kernel.signature, "f(global const float4* in, global uint* out, local short* tile, "
                              "constant int* table, Body body)");
  EXPECT_EQ(kernel.attributes, "reqd_work_group_size(8,2,1) vec_type_hint(uint4)");
  EXPECT_EQ(kernel.requiredGroupSize, (ir::GroupSize{8, 2, 1}));
  const auto& arguments = kernel.arguments;
  EXPECT_TRUE(arguments[0].isRestrict && arguments[0].read && !arguments[0].written);
  EXPECT_EQ(arguments[0].type.count, 4U);
  EXPECT_TRUE(arguments[1].isVolatile && arguments[1].written);
  EXPECT_EQ(arguments[2].kind, ir::ArgumentKind::Local);
  EXPECT_EQ(arguments[3].space, ir::AddressSpace::Constant);
  EXPECT_EQ(arguments[4].size, 32U);
  EXPECT_EQ(arguments[4].type.fields.at(1).offset, 16U);
}

TEST(Includes, AreFoundInMemoryThenBesideTheSourceThenOnThePath) {
  const TemporaryFolder folder;
  Source source{.text = "\xEF\xBB\xBF#include \"name.h\"\r\nkernel void NAME() {}\r\n",
                .name = folder.path() + "/café au lait/a.cl",
                .options = {"-I", folder.path() + "/my headers"}};
  EXPECT_THAT(errorOf(ErrorKind::InvalidSource, [&] { kernelOf(source); }),
              HasSubstr("'name.h' file not found"));
  // Each step must also invalidate what the one before left in the cache.
  folder.write("my headers/name.h", "\xEF\xBB\xBF#define NAME first\r\n");
  EXPECT_EQ(kernelOf(source), "first");
  folder.write("my headers/name.h", "\xEF\xBB\xBF#define NAME other\r\n");
  EXPECT_EQ(kernelOf(source), "other");
  folder.write("café au lait/name.h", "#define NAME beside");
  EXPECT_EQ(kernelOf(source), "beside");
  source.headers["name.h"] = "#define NAME memory";
  EXPECT_EQ(kernelOf(source), "memory");
}

TEST(Includes, InMemoryMayLieInFoldersAndIncludeEachOther) {
  EXPECT_EQ(kernelOf({.text = "#include <lib/a.h>\nkernel void NAME() {}",
                      .headers = {{"lib/a.h", "#include \"b.h\""}, {"lib/b.h", "#define NAME b"}}}),
            "b");
}

TEST(Linking, ResolvesFunctionsKernelsAndConstantsThroughALibrary) {
  const auto object = [](const char* text) {
    return compile(text, "", ProgramKind::Object).program;
  };
  const auto user = object(R"(
    extern constant int table[]; int twice(int); kernel void fill(global int*);
    static int own() { return 1; }
    kernel void use(global int* p) { fill(p); *p = twice(table[*p]) + own(); })");
  const auto library = frontend::link(
      std::array{
          object("static int own() { return 2; } int twice(int x) { return own() * x; }"),
          object("constant int table[] = {4, 5}; kernel void fill(global int* p) { *p = 1; }")},
      ProgramKind::Library);
  const auto linked = frontend::link(std::array{user, library}, ProgramKind::Executable);
  ASSERT_EQ(linked->kernels.size(), 2U);
  EXPECT_FALSE(linked->findKernel("use")->arguments[0].escapes);

  const auto errorOfLinking = [](const std::vector<std::shared_ptr<const ir::Program>>& inputs) {
    return errorOf(ErrorKind::InvalidSource,
                   [&] { frontend::link(inputs, ProgramKind::Executable); });
  };
  EXPECT_THAT(errorOfLinking({user}), AllOf(HasSubstr("function 'twice'"), HasSubstr("'table'")));
  EXPECT_THAT(errorOfLinking({library, library}), HasSubstr("multiply defined"));
  EXPECT_THAT(
      errorOfLinking({user, library, object("void own() {} int twice(int x) { return x; }")}),
      HasSubstr("'twice'"));
}

std::size_t cacheEntries() {
  const std::filesystem::recursive_directory_iterator files(std::getenv("CROSSWARP_CACHE_DIR"));
  return std::ranges::count_if(files, [](const auto& entry) { return entry.is_regular_file(); });
}

TEST(Cache, KeepsEachResultOnceUnlessItReadsTheClock) {
  compile("kernel void opensTheCache() {}");
  const std::size_t before = cacheEntries();
  const ir::Program first = *compile("kernel void cached() {}").program;
  EXPECT_EQ(ir::serialise(*compile("kernel void cached() {}").program), ir::serialise(first));
  EXPECT_EQ(cacheEntries(), before + 1);
  compile("kernel void f() { printf(__TIME__); }");
  EXPECT_EQ(cacheEntries(), before + 1);
}

} // namespace
} // namespace cw::test
