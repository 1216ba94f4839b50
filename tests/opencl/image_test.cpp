#include "fixture.hpp"

#include <array>

namespace cw::test {
namespace {

ON_EVERY_DEVICE(Images);

using Triple = std::array<std::size_t, 3>;
constexpr cl_image_format kInteger{CL_R, CL_SIGNED_INT32};

TEST_P(Images, AreSampledWithConstantAndArgumentSamplers) {
  std::array<cl_uchar, 8> texels{0, 0, 0, 255, 0, 51, 255, 255};
  const cl_image_format format{CL_BGRA, CL_UNORM_INT8};
  cl_mem image = create(clCreateImage2D, context, CL_MEM_COPY_HOST_PTR, &format, 2, 1, 0, &texels);
  cl_sampler sampler =
      clCreateSampler(context, CL_TRUE, CL_ADDRESS_REPEAT, CL_FILTER_LINEAR, nullptr);
  cl_kernel kernel = makeKernel(R"(
    constant sampler_t border = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
    int4 percent(float4 colour) { return convert_int4_rte(100 * colour); }
    kernel void k(global int4* out, image2d_t image, sampler_t given) {
      out[0] = percent(read_imagef(image, (int2)(1, 0)));
      out[1] = percent(read_imagef(image, border, (int2)(2, 0)));
      out[2] = percent(read_imagef(image, given, (float2)(1, 0.5f)));
      out[3] = (int4)(get_image_dim(image), get_image_channel_order(image),
                      get_image_channel_data_type(image));
    })");
  cl_mem out = makeBuffer(Ints(16));
  setArguments(kernel, out, image, sampler);
  ASSERT_OK(launch(kernel, 1));
  EXPECT_EQ(read(out),
            (Ints{100, 20, 0, 100, 0, 0, 0, 0, 50, 10, 0, 100, 2, 1, CL_BGRA, CL_UNORM_INT8}));
  EXPECT_EQ(clSetKernelArg(kernel, 0, sizeof(cl_mem), &image), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(clSetKernelArg(kernel, 1, sizeof(cl_mem), &out), CL_INVALID_MEM_OBJECT);
  EXPECT_OK(clReleaseSampler(sampler));
}

TEST_P(Images, ShareABuffersMemory) {
  cl_mem buffer = makeBuffer(iota(8));
  cl_image_desc description{CL_MEM_OBJECT_IMAGE2D, 3, 2, 1, 1, 16};
  description.buffer = buffer;
  cl_mem image = create(clCreateImage, context, 0, &kInteger, &description, nullptr);
  cl_kernel kernel = makeKernel(R"(
    kernel void k(read_write image2d_t image) {
      const int2 at = (int2)(get_global_id(0), 1);
      write_imagei(image, at, -read_imagei(image, at));
    })",
                                "-cl-std=CL3.0");
  setArguments(kernel, image);
  ASSERT_OK(launch(kernel, 3));
  EXPECT_EQ(read(buffer), (Ints{0, 1, 2, 3, -4, -5, -6, 7}));
}

TEST_P(Images, ALineOfABufferNeedsNoRoomForItsPitch) {
  const cl_image_format format{CL_R, CL_SIGNED_INT32};
  cl_image_desc line{
      .image_type = CL_MEM_OBJECT_IMAGE1D_BUFFER, .image_width = 3, .image_row_pitch = 64};
  line.buffer = makeBuffer({1, 2, 3});
  cl_mem image = create(clCreateImage, context, 0, &format, &line, nullptr);
  EXPECT_EQ(valueOf<std::size_t>(clGetImageInfo, image, CL_IMAGE_ROW_PITCH), 12U);
  line.image_width = 4;
  EXPECT_EQ(createError(clCreateImage, context, 0, &format, &line, nullptr), CL_INVALID_IMAGE_SIZE);
}

TEST_P(Images, FillCopyAndMapTheLayersOfAnArray) {
  Ints texels = iota(6);
  const cl_image_desc description{CL_MEM_OBJECT_IMAGE1D_ARRAY, 3, 0, 0, 2};
  cl_mem image =
      create(clCreateImage, context, CL_MEM_COPY_HOST_PTR, &kInteger, &description, texels.data());
  const Triple zero{};
  const Triple second{1, 0, 0};
  const Triple column{1, 2, 1};
  const Triple whole{3, 2, 1};
  const Ints colour{9, 0, 0, 0};
  ASSERT_OK(clEnqueueFillImage(queue, image, colour.data(), second.data(), column.data(), 0,
                               nullptr, nullptr));
  cl_mem out = makeBuffer(Ints(6));
  ASSERT_OK(clEnqueueCopyImageToBuffer(queue, image, out, zero.data(), whole.data(), 0, 0, nullptr,
                                       nullptr));
  EXPECT_EQ(read(out), (Ints{0, 9, 2, 3, 9, 5}));
  EXPECT_EQ(clEnqueueCopyImageToBuffer(queue, image, out, second.data(), whole.data(), 0, 0,
                                       nullptr, nullptr),
            CL_INVALID_VALUE);

  std::size_t row = 0;
  std::size_t layer = 0;
  auto* mapped = static_cast<cl_int*>(clEnqueueMapImage(queue, image, CL_TRUE, CL_MAP_READ,
                                                        zero.data(), column.data(), &row, &layer, 0,
                                                        nullptr, nullptr, nullptr));
  ASSERT_NE(mapped, nullptr);
  EXPECT_EQ(mapped[layer / sizeof(cl_int)], 3);
  EXPECT_OK(clEnqueueUnmapMemObject(queue, image, mapped, 0, nullptr, nullptr));
}

TEST_P(Images, RefuseWrongFormatsAndSizes) {
  const auto errorOf = [&](cl_image_format format, std::size_t width) {
    return createError(clCreateImage2D, context, 0, &format, width, 1, 0, nullptr);
  };
  EXPECT_EQ(errorOf({CL_RGB, CL_FLOAT}, 1), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  EXPECT_EQ(errorOf({CL_Rx, CL_FLOAT}, 1), CL_IMAGE_FORMAT_NOT_SUPPORTED);
  EXPECT_EQ(errorOf(kInteger, 0), CL_INVALID_IMAGE_SIZE);
  EXPECT_EQ(errorOf(kInteger, SIZE_MAX), CL_INVALID_IMAGE_SIZE);
}

} // namespace
} // namespace cw::test
