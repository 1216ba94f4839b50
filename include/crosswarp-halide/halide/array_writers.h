// Writes a buffer of any type as .npy, .mat, .tiff or .tmp, for halide_image_io.h and for
// Func::debug_to_file. A static library's runtime includes this, so it needs only the C library.
#pragma once

#include "../HalideRuntime.h"

#include <stdio.h>
#include <strings.h>

#include <initializer_list>

namespace Halide::Tools::Internal {

enum class ArrayFormat { None, Npy, Mat, Tiff, Tmp };

inline ArrayFormat arrayFormatOf(const char* file) {
  const char* dot = strrchr(file, '.');
  const auto is = [&](const char* extension) { return dot && strcasecmp(dot, extension) == 0; };
  return is(".npy")                  ? ArrayFormat::Npy
         : is(".mat")                ? ArrayFormat::Mat
         : is(".tiff") || is(".tif") ? ArrayFormat::Tiff
         : is(".tmp")                ? ArrayFormat::Tmp
                                     : ArrayFormat::None;
}

struct ArrayType {
  halide_type_t type;
  uint32_t matClass, matData;
};

/// In the order of the codes of .tmp.
inline constexpr ArrayType kArrayTypes[] = {
    {{halide_type_float, 32}, 7, 7},  {{halide_type_float, 64}, 6, 9},
    {{halide_type_uint, 8}, 9, 2},    {{halide_type_int, 8}, 8, 1},
    {{halide_type_uint, 16}, 11, 4},  {{halide_type_int, 16}, 10, 3},
    {{halide_type_uint, 32}, 13, 6},  {{halide_type_int, 32}, 12, 5},
    {{halide_type_uint, 64}, 15, 13}, {{halide_type_int, 64}, 14, 12}};

constexpr int kMostArrayDimensions = 32;

/// Every format is little-endian, and has the elements with the first dimension varying fastest.
class ArrayWriter {
public:
  ArrayWriter(const halide_buffer_t& buffer, FILE* file) : buffer_(buffer), file_(file) {}

  void npy() {
    const halide_type_t type = buffer_.type;
    char text[128 + (12 * kMostArrayDimensions)];
    int length =
        snprintf(text, sizeof text, "{'descr': '<%c%d', 'fortran_order': False, 'shape': (",
                 type.bits == 1 ? 'b' : "iuf"[type.code], type.bytes());
    for (int d = 0; d < buffer_.dimensions; ++d)
      length += snprintf(text + length, sizeof text - length, "%d,", extent(d));
    const int padded = ((length + 13 + 63) / 64 * 64) - 10;
    fprintf(file_, "\x93NUMPY%c%c%c%c%s%-*s\n", 1, 0, padded & 255, padded >> 8, text,
            padded - length - 1, ")}");
    elements();
  }

  /// One variable of a level 5 MAT-file, which is named after the file.
  void mat(const ArrayType& type, const char* file) {
    constexpr uint32_t kInt8 = 1, kInt32 = 5, kUInt32 = 6, kMatrix = 14, kLongestName = 63;
    const auto padded = [](uint32_t bytes) { return (bytes + 7) / 8 * 8; };
    const char* stem = strrchr(file, '/') ? strrchr(file, '/') + 1 : file;
    const auto isLetter = [](char c) { return (c | 32) >= 'a' && (c | 32) <= 'z'; };
    char name[kLongestName + 1] = {'v'};
    uint32_t length = isLetter(*stem) ? 0 : 1;
    for (; *stem != '.' && length < kLongestName; ++stem)
      name[length++] = isLetter(*stem) || (*stem >= '0' && *stem <= '9') ? *stem : '_';

    const uint32_t count = buffer_.dimensions < 2 ? 2 : buffer_.dimensions;
    fprintf(file_, "%-124s%c%cIM", "MATLAB 5.0 MAT-file, written by Crosswarp", 0, 1);
    words({kMatrix, 40 + padded(4 * count) + padded(length) + padded(bytes())});
    words({kUInt32, 8, type.matClass, 0, kInt32, 4 * count});
    for (uint32_t d = 0; d < padded(4 * count) / 4; ++d)
      words({d < count ? extent(d) : 0});
    words({kInt8, length});
    fwrite(name, 1, padded(length), file_);
    words({type.matData, bytes()});
    elements();
    for (uint32_t at = bytes(); at < padded(bytes()); ++at)
      fputc(0, file_);
  }

  /// One page. Each channel is a strip; of four dimensions, the third is the image's depth.
  void tiff() {
    constexpr uint32_t kShort = 3, kLong = 4, kTags = 13, kLists = 8 + 2 + (12 * kTags) + 4;
    const bool isDeep = buffer_.dimensions == 4 || extent(2) > 4;
    const uint32_t channels = extent(isDeep ? 3 : 2), plane = bytes() / (channels ? channels : 1);
    const uint32_t start = kLists + (12 * channels);
    const uint32_t bits = buffer_.type.bytes() * 8;
    const uint32_t kind = buffer_.type.code == halide_type_uint  ? 1
                          : buffer_.type.code == halide_type_int ? 2
                                                                 : 3;
    const auto tag = [&](uint32_t id, uint32_t type, uint32_t count, uint32_t value) {
      words({id | (type << 16), count, value});
    };
    // A list that fits in four bytes stands in its tag.
    const auto shorts = [&](uint32_t id, uint32_t value, uint32_t list) {
      tag(id, kShort, channels, channels > 2 ? list : value * (channels == 2 ? 0x10001 : 1));
    };
    fwrite("II*\0\x08\0\0\0\x0d", 1, 10, file_);
    tag(256, kLong, 1, extent(0));
    tag(257, kLong, 1, extent(1));
    shorts(258, bits, kLists + (8 * channels));
    tag(259, kShort, 1, 1);                     // Not compressed.
    tag(262, kShort, 1, channels >= 3 ? 2 : 1); // RGB, or grey.
    tag(273, kLong, channels, channels > 1 ? kLists : start);
    tag(277, kShort, 1, channels);
    tag(278, kLong, 1, extent(1));
    tag(279, kLong, channels, channels > 1 ? kLists + (4 * channels) : plane);
    tag(284, kShort, 1, channels > 1 ? 2 : 1); // Planar.
    tag(296, kShort, 1, 1);                    // Pixels have no size.
    shorts(339, kind, kLists + (10 * channels));
    tag(32997, kLong, 1, isDeep ? extent(2) : 1);
    words({0});
    for (uint32_t c = 0; c < 2 * channels; ++c)
      words({c < channels ? start + (c * plane) : plane});
    for (uint32_t c = 0; c < 2 * channels; ++c)
      fwrite(c < channels ? &bits : &kind, 2, 1, file_);
    elements();
  }

  void tmp(const ArrayType& type) {
    words({extent(0), extent(1), extent(2), extent(3), static_cast<uint32_t>(&type - kArrayTypes)});
    elements();
  }

private:
  uint32_t extent(uint32_t d) const {
    return static_cast<int>(d) < buffer_.dimensions ? buffer_.dim[d].extent : 1;
  }
  uint32_t bytes() const { return buffer_.number_of_elements() * buffer_.type.bytes(); }
  void words(std::initializer_list<uint32_t> list) { fwrite(list.begin(), 4, list.size(), file_); }

  void elements() { elements(buffer_.host, buffer_.dimensions - 1); }
  void elements(const uint8_t* first, int d) {
    const ptrdiff_t size = buffer_.type.bytes();
    if (d < 0 || (d == 0 && buffer_.dim[0].stride == 1)) {
      fwrite(first, size, d < 0 ? 1 : extent(0), file_);
      return;
    }
    for (ptrdiff_t i = 0; i < buffer_.dim[d].extent; ++i)
      elements(first + (i * buffer_.dim[d].stride * size), d - 1);
  }

  const halide_buffer_t& buffer_;
  FILE* file_;
};

/// Any other extension gives the format of .tmp. Returns null, or else what is wrong with the file.
inline const char* writeArray(const halide_buffer_t& buffer, const char* file) {
  const ArrayFormat format = arrayFormatOf(file);
  const halide_type_t stored(static_cast<halide_type_code_t>(buffer.type.code),
                             buffer.type.bytes() * 8);
  const ArrayType* type = nullptr;
  for (const ArrayType& each : kArrayTypes)
    type = each.type == stored ? &each : type;
  const bool takesHalves = format == ArrayFormat::Npy || format == ArrayFormat::Tiff;
  if (!type && !(takesHalves && stored.code == halide_type_float))
    return "cannot hold elements of this type";
  const bool takesMany = format == ArrayFormat::Npy || format == ArrayFormat::Mat;
  if (buffer.dimensions > (takesMany ? kMostArrayDimensions : 4))
    return "cannot hold so many dimensions";
  const bool hasSizes = format == ArrayFormat::Mat || format == ArrayFormat::Tiff;
  if (hasSizes && buffer.number_of_elements() * stored.bytes() > INT32_MAX)
    return "cannot hold more than 2 GiB";

  FILE* stream = fopen(file, "wb");
  if (!stream)
    return "cannot be opened for writing";
  ArrayWriter writer(buffer, stream);
  format == ArrayFormat::Npy    ? writer.npy()
  : format == ArrayFormat::Mat  ? writer.mat(*type, file)
  : format == ArrayFormat::Tiff ? writer.tiff()
                                : writer.tmp(*type);
  const bool hasFailed = ferror(stream) != 0;
  return fclose(stream) != 0 || hasFailed ? "cannot be written" : nullptr;
}

} // namespace Halide::Tools::Internal
