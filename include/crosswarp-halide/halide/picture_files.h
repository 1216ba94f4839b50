// The file formats of halide_image_io.h.
#pragma once

#include "../HalideBuffer.h"

#include <cctype>
#include <csetjmp>
#include <cstdio>
#include <string>

#ifndef HALIDE_NO_PNG
#include <png.h>
#endif
#ifndef HALIDE_NO_JPEG
#include <jpeglib.h>
#endif

namespace Halide::Tools::Internal {

enum class Format { Png, Jpeg, Pnm };

inline Format formatOf(const std::string& file) {
  std::string extension = file.substr(file.rfind('.') + 1);
  for (char& c : extension)
    c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
#ifndef HALIDE_NO_PNG
  if (extension == "png")
    return Format::Png;
#endif
#ifndef HALIDE_NO_JPEG
  if (extension == "jpg" || extension == "jpeg")
    return Format::Jpeg;
#endif
  if (extension == "pgm" || extension == "ppm")
    return Format::Pnm;
  throw std::runtime_error("'" + file + "' is not in an image format that this program has");
}

/// As every format stores it: interleaved and big-endian.
struct Pixels {
  int width = 0, height = 0, channels = 0, bytes = 0;
  std::vector<uint8_t> data;

  size_t rowBytes() const { return static_cast<size_t>(width) * channels * bytes; }
  uint8_t* row(int y) { return data.data() + y * rowBytes(); }
  bool allocate() {
    if (width <= 0 || height <= 0 || rowBytes() > INT32_MAX / static_cast<size_t>(height))
      return false;
    data.resize(rowBytes() * height);
    return true;
  }

  /// Calls `action(sample, element)` for each, where the element is a planar image's.
  template <class Action>
  void pair(const Runtime::Buffer<>& image, Action action) {
    const ptrdiff_t plane = channels > 1 ? image.stride(2) : 0, step = image.stride(0),
                    line = image.stride(1);
    uint8_t* sample = data.data();
    for (int y = 0; y < height; ++y)
      for (int x = 0; x < width; ++x)
        for (int c = 0; c < channels; ++c, sample += bytes)
          action(sample, image.raw_buffer()->host + (x * step + y * line + c * plane) * bytes);
  }
};

// libpng and libjpeg fail by longjmp, so the functions that call them own nothing that is made
// later.
#ifndef HALIDE_NO_PNG
inline bool readPng(FILE* file, Pixels& pixels) {
  png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr,
                                           [](png_structp, png_const_charp) {});
  png_infop info = png_create_info_struct(png);
  volatile bool isRead = false;
  if (setjmp(png_jmpbuf(png)) == 0) {
    png_init_io(png, file);
    png_read_info(png, info);
    png_set_expand(png);
    const int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    pixels = {static_cast<int>(png_get_image_width(png, info)),
              static_cast<int>(png_get_image_height(png, info)),
              png_get_channels(png, info),
              png_get_bit_depth(png, info) / 8,
              {}};
    if (!pixels.allocate())
      png_error(png, "the image is too large");
    for (int pass = 0; pass < passes; ++pass)
      for (int y = 0; y < pixels.height; ++y)
        png_read_row(png, pixels.row(y), nullptr);
    isRead = true;
  }
  png_destroy_read_struct(&png, &info, nullptr);
  return isRead;
}

inline bool writePng(FILE* file, Pixels& pixels) {
  const int kinds[] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA, PNG_COLOR_TYPE_RGB,
                       PNG_COLOR_TYPE_RGBA};
  png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
  png_infop info = png_create_info_struct(png);
  volatile bool isWritten = false;
  if (setjmp(png_jmpbuf(png)) == 0) {
    png_init_io(png, file);
    png_set_compression_level(png, 3);
    png_set_IHDR(png, info, pixels.width, pixels.height, pixels.bytes * 8,
                 kinds[pixels.channels - 1], PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT,
                 PNG_FILTER_TYPE_DEFAULT);
    png_write_info(png, info);
    for (int y = 0; y < pixels.height; ++y)
      png_write_row(png, pixels.row(y));
    png_write_end(png, nullptr);
    isWritten = true;
  }
  png_destroy_write_struct(&png, &info);
  return isWritten;
}
#endif

#ifndef HALIDE_NO_JPEG
template <class Codec, class Work>
bool withJpeg(Work work) {
  Codec codec{};
  jpeg_error_mgr errors{};
  std::jmp_buf escape;
  codec.err = jpeg_std_error(&errors);
  codec.client_data = &escape;
  errors.error_exit = [](j_common_ptr failed) {
    std::longjmp(*static_cast<std::jmp_buf*>(failed->client_data), 1);
  };
  volatile bool isDone = false;
  if (setjmp(escape) == 0)
    isDone = work(codec) && errors.num_warnings == 0;
  jpeg_destroy(reinterpret_cast<j_common_ptr>(&codec));
  return isDone;
}

inline bool readJpeg(FILE* file, Pixels& pixels) {
  return withJpeg<jpeg_decompress_struct>([&](jpeg_decompress_struct& codec) {
    jpeg_create_decompress(&codec);
    jpeg_stdio_src(&codec, file);
    jpeg_read_header(&codec, TRUE);
    jpeg_start_decompress(&codec);
    pixels = {static_cast<int>(codec.output_width),
              static_cast<int>(codec.output_height),
              codec.output_components,
              1,
              {}};
    if (!pixels.allocate())
      return false;
    for (int y = 0; y < pixels.height; ++y) {
      JSAMPROW row = pixels.row(y);
      jpeg_read_scanlines(&codec, &row, 1);
    }
    return true;
  });
}

inline bool writeJpeg(FILE* file, Pixels& pixels) {
  return pixels.bytes == 1 && withJpeg<jpeg_compress_struct>([&](jpeg_compress_struct& codec) {
           jpeg_create_compress(&codec);
           jpeg_stdio_dest(&codec, file);
           codec.image_width = pixels.width;
           codec.image_height = pixels.height;
           codec.input_components = pixels.channels;
           codec.in_color_space = pixels.channels == 1 ? JCS_GRAYSCALE : JCS_RGB;
           jpeg_set_defaults(&codec);
           jpeg_set_quality(&codec, 99, TRUE);
           jpeg_start_compress(&codec, TRUE);
           for (int y = 0; y < pixels.height; ++y) {
             JSAMPROW row = pixels.row(y);
             jpeg_write_scanlines(&codec, &row, 1);
           }
           jpeg_finish_compress(&codec);
           return true;
         });
}
#endif

inline bool readPnm(FILE* file, Pixels& pixels) {
  const auto number = [&] {
    int value = 0;
    for (char hash = 0; std::fscanf(file, " %9d", &value) != 1;)
      if (std::fscanf(file, "%c%*[^\n]", &hash) != 1 || hash != '#')
        return 0;
    return value;
  };
  const int kind = std::fgetc(file) == 'P' ? std::fgetc(file) : 0;
  pixels = {number(), number(), kind == '6' ? 3 : 1, number() > 255 ? 2 : 1, {}};
  return (kind == '5' || kind == '6') && std::isspace(std::fgetc(file)) && pixels.allocate() &&
         std::fread(pixels.data.data(), pixels.data.size(), 1, file) == 1;
}

inline bool writePnm(FILE* file, Pixels& pixels) {
  return pixels.channels % 2 == 1 &&
         std::fprintf(file, "P%d\n%d %d\n%d\n", pixels.channels == 1 ? 5 : 6, pixels.width,
                      pixels.height, pixels.bytes == 1 ? 255 : 65535) > 0 &&
         std::fwrite(pixels.data.data(), pixels.data.size(), 1, file) == 1;
}

inline void transfer(const std::string& name, bool reads, Pixels& pixels) {
  bool (*work)(FILE*, Pixels&) = reads ? readPnm : writePnm;
  [[maybe_unused]] const Format format = formatOf(name);
#ifndef HALIDE_NO_PNG
  work = format != Format::Png ? work : reads ? readPng : writePng;
#endif
#ifndef HALIDE_NO_JPEG
  work = format != Format::Jpeg ? work : reads ? readJpeg : writeJpeg;
#endif
  const std::unique_ptr<FILE, void (*)(FILE*)> file(std::fopen(name.c_str(), reads ? "rb" : "wb"),
                                                    [](FILE* f) { std::fclose(f); });
  if (!file || !work(file.get(), pixels) || (!reads && std::fflush(file.get()) != 0))
    throw std::runtime_error(std::string(reads ? "cannot read" : "cannot write") + " the image '" +
                             name + "'");
}

inline Runtime::Buffer<> readPicture(const std::string& file) {
  Pixels pixels;
  transfer(file, true, pixels);
  std::vector<int> sizes{pixels.width, pixels.height, pixels.channels};
  sizes.resize(pixels.channels > 1 ? 3 : 2);
  Runtime::Buffer<> image(halide_type_t(halide_type_uint, pixels.bytes * 8), sizes);
  pixels.pair(image, [&](const uint8_t* sample, uint8_t* element) {
    std::reverse_copy(sample, sample + pixels.bytes, element);
  });
  return image;
}

inline void writePicture(const Runtime::Buffer<>& image, const std::string& file) {
  const halide_type_t type = image.type();
  Pixels pixels{image.width(), image.height(), image.channels(), type.bytes(), {}};
  if (type.code != halide_type_uint || (type.bits != 8 && type.bits != 16) ||
      image.dimensions() < 2 || image.dimensions() > 3 || pixels.channels < 1 ||
      pixels.channels > 4 || !pixels.allocate())
    throw std::runtime_error(
        "'" + file +
        "' can hold only uint8 or uint16, in up to four channels; see convert_and_save_image");
  pixels.pair(image, [&](uint8_t* sample, const uint8_t* element) {
    std::reverse_copy(element, element + pixels.bytes, sample);
  });
  transfer(file, false, pixels);
}

} // namespace Halide::Tools::Internal
