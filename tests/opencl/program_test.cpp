// Building, compiling and linking programs, and their binaries.
#include "common/paths.hpp"
#include "fixture.hpp"

#include <array>

namespace cw::test {
namespace {

using Binary = std::vector<unsigned char>;

constexpr const char* kCaller = "int f(void); kernel void k(global int* out) { *out = f(); }";
constexpr const char* kCallee = "int f(void) { return 7; }";

class Programs : public OpenClTest {
protected:
  /// What the program's kernel `k` writes to its only argument.
  cl_int resultOf(cl_program program) {
    cl_kernel kernel = create(clCreateKernel, program, "k");
    cl_mem out = makeBuffer({0});
    setArguments(kernel, out);
    check(launch(kernel, 1));
    return read(out).front();
  }

  static cl_int buildAll(cl_program program, const char* options = nullptr) {
    return clBuildProgram(program, 0, nullptr, options, nullptr, nullptr);
  }

  static cl_int compileAll(cl_program program, const char* options = nullptr) {
    return clCompileProgram(program, 0, nullptr, options, 0, nullptr, nullptr, nullptr, nullptr);
  }

  cl_program compile(const char* source) {
    cl_program program = makeProgram(source);
    check(compileAll(program));
    return program;
  }

  cl_program link(const std::vector<cl_program>& inputs, const char* options = nullptr) {
    return create(clLinkProgram, context, 0, nullptr, options, inputs.size(), inputs.data(),
                  nullptr, nullptr);
  }

  static Binary binaryOf(cl_program program) {
    Binary binary(valueOf<std::size_t>(clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES));
    unsigned char* data = binary.data();
    check(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof data, &data, nullptr));
    return binary;
  }

  cl_program load(const Binary& binary) {
    const unsigned char* data = binary.data();
    const std::size_t size = binary.size();
    return create(clCreateProgramWithBinary, context, 1, &device, &size, &data, nullptr);
  }

  cl_int buildInfo(cl_program program, cl_program_build_info name) {
    return valueOf<cl_int>(clGetProgramBuildInfo, program, device, name);
  }
};

INSTANTIATE_TEST_SUITE_P(, Programs, testing::ValuesIn(openClDevices()), openClDeviceName);

TEST_P(Programs, JoinTheirStrings) {
  std::array strings{"kernel void k(global int* out)IGNORED", "{ *out = 3; }"};
  const std::array<std::size_t, 2> lengths{30, 0};
  cl_program program =
      create(clCreateProgramWithSource, context, 2, strings.data(), lengths.data());
  EXPECT_EQ(textOf(clGetProgramInfo, program, CL_PROGRAM_SOURCE),
            "kernel void k(global int* out){ *out = 3; }");
  ASSERT_OK(buildAll(program));
  EXPECT_EQ(resultOf(program), 3);
  strings[1] = nullptr;
  EXPECT_EQ(createError(clCreateProgramWithSource, context, 2, strings.data(), nullptr),
            CL_INVALID_VALUE);
}

TEST_P(Programs, TakeSourceAsEditorsAndArraysHoldIt) {
  const char text[] = "\xEF\xBB\xBF// caf\xC3\xA9\r\nkernel void k(global int* o) { *o = 4; }\r\n";
  const char* source = text;
  const std::size_t withTerminator = sizeof text;
  cl_program program = create(clCreateProgramWithSource, context, 1, &source, &withTerminator);
  ASSERT_OK(buildAll(program, "-Werror"));
  EXPECT_EQ(resultOf(program), 4);
}

TEST_P(Programs, ReportAFailedBuildAndCanBeBuiltAgain) {
  cl_program program = makeProgram("kernel void k(global int* out) {\n  *out = VALUE;\n}");
  EXPECT_EQ(buildInfo(program, CL_PROGRAM_BUILD_STATUS), CL_BUILD_NONE);
  EXPECT_EQ(buildAll(program), CL_BUILD_PROGRAM_FAILURE);
  EXPECT_EQ(buildInfo(program, CL_PROGRAM_BUILD_STATUS), CL_BUILD_ERROR);
  EXPECT_NE(buildLog(program).find(":2:10: error"), std::string::npos) << buildLog(program);
  EXPECT_EQ(createError(clCreateKernel, program, "k"), CL_INVALID_PROGRAM_EXECUTABLE);
  EXPECT_EQ(queryError(clGetProgramInfo, program, CL_PROGRAM_NUM_KERNELS),
            CL_INVALID_PROGRAM_EXECUTABLE);
  EXPECT_EQ(compileAll(program), CL_COMPILE_PROGRAM_FAILURE);

  ASSERT_OK(buildAll(program, "-D VALUE=5"));
  EXPECT_EQ(buildInfo(program, CL_PROGRAM_BUILD_STATUS), CL_BUILD_SUCCESS);
  EXPECT_EQ(textOf(clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_OPTIONS), "-D VALUE=5");
  EXPECT_EQ(buildLog(program), "");
  EXPECT_EQ(resultOf(program), 5);
}

TEST_P(Programs, RefuseAKernelThatIsNotAFunction) {
  for (const char* source :
       {"kernel void k { }", "constant kernel int x = 1, y = 2;", "typedef kernel int T;",
        "typedef kernel void F(void);", "void f(kernel int x) {}", "void f() { kernel int x; }",
        "struct S { kernel int x; };", "void f() { int* kernel; }", "void f(int kernel) {}"}) {
    cl_program program = makeProgram(source);
    EXPECT_EQ(buildAll(program), CL_BUILD_PROGRAM_FAILURE) << source;
    EXPECT_NE(buildLog(program).find(":1:"), std::string::npos) << source;
  }
}

TEST_P(Programs, NameAWrongOption) {
  cl_program program = makeProgram(kCallee);
  EXPECT_EQ(buildAll(program, "-no-such-option"), CL_INVALID_BUILD_OPTIONS);
  EXPECT_NE(buildLog(program).find("-no-such-option"), std::string::npos);
  EXPECT_EQ(compileAll(program, "-no-such-option"), CL_INVALID_COMPILER_OPTIONS);
  ASSERT_OK(compileAll(program));
  for (const char* options : {"-no-such-option", "-enable-link-options"})
    EXPECT_EQ(
        createError(clLinkProgram, context, 0, nullptr, options, 1, &program, nullptr, nullptr),
        CL_INVALID_LINKER_OPTIONS);
}

TEST_P(Programs, AreNotRebuiltUnderTheirKernels) {
  cl_program program = build(kAddSource);
  cl_kernel kernel = clCreateKernel(program, "k", nullptr);
  EXPECT_EQ(buildAll(program), CL_INVALID_OPERATION);
  ASSERT_OK(clReleaseKernel(kernel));
  EXPECT_OK(buildAll(program));
}

TEST_P(Programs, CallBackAfterSuccessAndFailure) {
  const auto count = [](cl_program program, void* built) {
    static_cast<Ints*>(built)->push_back(
        queryError(clGetProgramInfo, program, CL_PROGRAM_NUM_KERNELS));
  };
  Ints seen;
  EXPECT_OK(clBuildProgram(makeProgram(kAddSource), 1, &device, "", count, &seen));
  EXPECT_EQ(clBuildProgram(makeProgram("?"), 1, &device, "", count, &seen),
            CL_BUILD_PROGRAM_FAILURE);
  EXPECT_EQ(seen, (Ints{CL_SUCCESS, CL_INVALID_PROGRAM_EXECUTABLE}));
  EXPECT_EQ(clBuildProgram(makeProgram(""), 0, nullptr, "", nullptr, &seen), CL_INVALID_VALUE);
  EXPECT_EQ(clBuildProgram(makeProgram(""), 1, nullptr, "", nullptr, nullptr), CL_INVALID_VALUE);
}

TEST_P(Programs, ListTheirKernels) {
  cl_program program = build("kernel void b() {} void helper() {} kernel void a() {}");
  EXPECT_EQ(textOf(clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES), "b;a");
  EXPECT_EQ(createError(clCreateKernel, program, "helper"), CL_INVALID_KERNEL_NAME);
  std::array<cl_kernel, 2> kernels{};
  cl_uint count = 0;
  EXPECT_EQ(clCreateKernelsInProgram(program, 1, kernels.data(), nullptr), CL_INVALID_VALUE);
  ASSERT_OK(clCreateKernelsInProgram(program, 2, kernels.data(), &count));
  EXPECT_EQ(count, 2U);
  EXPECT_EQ(textOf(clGetKernelInfo, own(kernels[0]), CL_KERNEL_FUNCTION_NAME), "b");
  EXPECT_EQ(textOf(clGetKernelInfo, own(kernels[1]), CL_KERNEL_FUNCTION_NAME), "a");
}

TEST_P(Programs, CompileWithEmbeddedHeaders) {
  cl_program program =
      makeProgram("#include \"dir/v.h\"\nkernel void k(global int* o) { *o = V; }");
  const std::array headers{makeProgram("#define V 11"), makeProgram("#define V 12")};
  std::array names{"dir/v.h", "dir/v.h"};
  ASSERT_OK(clCompileProgram(program, 0, nullptr, nullptr, 2, headers.data(), names.data(), nullptr,
                             nullptr));
  EXPECT_EQ(createError(clCreateKernel, program, "k"), CL_INVALID_PROGRAM_EXECUTABLE);
  EXPECT_EQ(resultOf(link({program})), 11);
}

TEST_P(Programs, LinkObjectsAndLibrariesFromBinaries) {
  cl_program object = load(binaryOf(compile(kCaller)));
  cl_program library = load(binaryOf(link({compile(kCallee)}, "-create-library")));
  cl_program executable = link({object, library}, "-cl-fast-relaxed-math");
  EXPECT_EQ(buildInfo(object, CL_PROGRAM_BINARY_TYPE), CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT);
  EXPECT_EQ(buildInfo(library, CL_PROGRAM_BINARY_TYPE), CL_PROGRAM_BINARY_TYPE_LIBRARY);
  EXPECT_EQ(buildInfo(executable, CL_PROGRAM_BINARY_TYPE), CL_PROGRAM_BINARY_TYPE_EXECUTABLE);
  EXPECT_EQ(resultOf(executable), 7);
  EXPECT_EQ(compileAll(object), CL_INVALID_OPERATION);
}

TEST_P(Programs, AFailedLinkGivesAProgramWithALog) {
  cl_program object = compile(kCaller);
  cl_int code = CL_SUCCESS;
  cl_program linked =
      clLinkProgram(context, 0, nullptr, nullptr, 1, &object, nullptr, nullptr, &code);
  EXPECT_EQ(code, CL_LINK_PROGRAM_FAILURE);
  ASSERT_NE(linked, nullptr);
  EXPECT_EQ(buildInfo(own(linked), CL_PROGRAM_BUILD_STATUS), CL_BUILD_ERROR);
  EXPECT_NE(buildLog(linked), "");
  EXPECT_EQ(buildAll(linked), CL_INVALID_OPERATION);

  const std::array inputs{object, makeProgram(kCallee)};
  EXPECT_EQ(
      createError(clLinkProgram, context, 0, nullptr, nullptr, 2, inputs.data(), nullptr, nullptr),
      CL_INVALID_OPERATION);
}

TEST_P(Programs, RunFromABinaryOnceBuilt) {
  const char* source = "kernel void k(global int* out) { *out = 8; }";
  for (cl_program original : {build(source), compile(source)}) {
    cl_program program = load(binaryOf(original));
    EXPECT_EQ(createError(clCreateKernel, program, "k"), CL_INVALID_PROGRAM_EXECUTABLE);
    ASSERT_OK(buildAll(program));
    EXPECT_EQ(resultOf(program), 8);
  }
}

// The binary is never made again: a new format adds a file.
TEST_P(Programs, RunABinaryOfTheFirstFormat) {
  const std::string stored = readText(dataPath("opencl/binaries/format-1.bin"));
  Binary binary(stored.begin(), stored.end());
  cl_program program = load(binary);
  ASSERT_OK(buildAll(program));
  cl_kernel kernel = create(clCreateKernel, program, "k");
  EXPECT_EQ(textOf(clGetKernelArgInfo, kernel, 1, CL_KERNEL_ARG_NAME), "line");
  cl_mem data = makeBuffer({1, 4, 9, 16, 0});
  setArguments(kernel, data, std::array{100, 10});
  ASSERT_OK(launch(kernel, 4, 4));
  EXPECT_EQ(read(data), (Ints{140, 130, 120, 110, 4}));

  constexpr std::size_t kVersionOffset = 8;
  binary[kVersionOffset] = 200;
  EXPECT_THROW(load(binary), std::runtime_error);
}

TEST_P(Programs, RefuseDamagedBinaries) {
  const Binary good = binaryOf(build(kAddSource));
  Binary flipped = good;
  flipped[flipped.size() / 2] ^= 1;
  for (const Binary& bad : {flipped, Binary(good.begin(), good.end() - 1), Binary{1}}) {
    const unsigned char* data = bad.data();
    const std::size_t size = bad.size();
    cl_int status = CL_SUCCESS;
    EXPECT_EQ(createError(clCreateProgramWithBinary, context, 1, &device, &size, &data, &status),
              CL_INVALID_BINARY);
    EXPECT_EQ(status, CL_INVALID_BINARY);
  }
}

} // namespace
} // namespace cw::test
