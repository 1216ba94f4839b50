// Reads .npy, .mat and .tmp files, for halide_image_io.h.
#pragma once

#include "../HalideBuffer.h"
#include "array_writers.h"

#include <fstream>
#include <sstream>
#include <string>

namespace Halide::Tools::Internal {

class ArrayReader {
public:
  explicit ArrayReader(const std::string& file)
      : name_(file), file_(file, std::ios::binary | std::ios::ate) {
    require(file_.is_open(), "cannot be opened");
    left_ = static_cast<size_t>(file_.tellg());
    file_.seekg(0);
  }

  Runtime::Buffer<> read() {
    const ArrayFormat format = arrayFormatOf(name_.c_str());
    require(format != ArrayFormat::Tiff, "is a TIFF file, which can only be written");
    return format == ArrayFormat::Npy ? npy() : format == ArrayFormat::Mat ? mat() : tmp();
  }

private:
  /// As in Halide, the shape's first number is the extent that varies fastest.
  Runtime::Buffer<> npy() {
    const std::string start = text(8);
    require(start.compare(0, 6, "\x93NUMPY") == 0, "is not a NumPy file");
    const std::string header = text(number(start[6] == 1 ? 2 : 4));
    const auto between = [&](const char* key, char open, char close) {
      const size_t at = header.find(key);
      const size_t first = at == header.npos ? at : header.find(open, at + strlen(key));
      const size_t last = first == header.npos ? first : header.find(close, first + 1);
      require(last != header.npos, "has a damaged header");
      return header.substr(first + 1, last - first - 1);
    };
    const std::string code = between("'descr'", '\'', '\'');
    halide_type_t type = code == "<f2" ? halide_type_t(halide_type_float, 16) : halide_type_t();
    const auto is = [&](char kind, int bytes) {
      return code.size() == 3 && code[1] == kind && code[2] == '0' + bytes &&
             (code[0] != '>' || bytes == 1);
    };
    type = is('b', 1) ? halide_type_of<bool>() : type;
    for (const ArrayType& each : kArrayTypes)
      type = is("iuf"[each.type.code], each.type.bytes()) ? each.type : type;
    require(type.bits != 0, "does not hold little-endian real numbers");

    std::vector<int> sizes;
    std::istringstream shape(between("'shape'", '(', ')'));
    for (char comma = 0; !(shape >> std::ws).eof(); shape >> comma)
      require(static_cast<bool>(shape >> sizes.emplace_back()), "has a damaged header");
    return elements(type, sizes);
  }

  /// The first variable of a level 5 MAT-file.
  Runtime::Buffer<> mat() {
    constexpr uint32_t kMatrix = 14, kComplex = 0x800;
    require(text(128).substr(126) == "IM", "is not a little-endian MAT-file");
    require(number(4) == kMatrix, "does not start with an uncompressed matrix; save it with -v6");
    text(12);
    const uint32_t flags = number(8);
    std::vector<int> sizes;
    const uint32_t count = tag().second / 4;
    while (sizes.size() < count)
      sizes.push_back(static_cast<int>(number(4)));
    align();
    text(tag().second); // Its name.
    align();

    const uint32_t data = tag().first;
    const ArrayType* stored = nullptr;
    const ArrayType* meant = nullptr;
    for (const ArrayType& each : kArrayTypes) {
      stored = each.matData == data ? &each : stored;
      meant = each.matClass == (flags & 255) ? &each : meant;
    }
    require(stored && meant && !(flags & kComplex), "does not hold real numbers");
    if (stored == meant)
      return elements(stored->type, sizes);
    // MATLAB stores doubles that are whole numbers in the least type that holds them.
    require(meant->type == halide_type_of<double>() && stored->type.code != halide_type_float,
            "stores its numbers in another type than their own");
    const Runtime::Buffer<> narrow = elements(stored->type, sizes);
    Runtime::Buffer<double> wide(sizes);
    const int bytes = stored->type.bytes(), spare = 64 - stored->type.bits;
    for (size_t i = 0; i < narrow.number_of_elements(); ++i) {
      uint64_t bits = 0;
      memcpy(&bits, narrow.raw_buffer()->host + (i * bytes), bytes);
      wide.data()[i] = stored->type.code == halide_type_uint
                           ? static_cast<double>(bits)
                           : static_cast<double>(static_cast<int64_t>(bits << spare) >> spare);
    }
    return wide;
  }

  Runtime::Buffer<> tmp() {
    std::vector<int> sizes(4);
    for (int& size : sizes)
      size = static_cast<int>(number(4));
    const uint32_t code = number(4);
    require(code < std::size(kArrayTypes), "has a damaged header");
    return elements(kArrayTypes[code].type, sizes);
  }

  /// A MAT-file's type and size in bytes, which share one word if the size is at most 4.
  std::pair<uint32_t, uint32_t> tag() {
    const uint32_t first = number(4);
    return {first & 0xFFFF, first >> 16 != 0 ? first >> 16 : number(4)};
  }
  void align() { text(-static_cast<size_t>(file_.tellg()) % 8); }

  Runtime::Buffer<> elements(halide_type_t type, const std::vector<int>& sizes) {
    double bytes = type.bytes();
    for (const int size : sizes)
      require(size >= 0, "has a damaged header"), bytes *= size;
    require(bytes <= static_cast<double>(left_), "ends too soon");
    Runtime::Buffer<> buffer(type, sizes);
    take(buffer.data(), buffer.size_in_bytes());
    return buffer;
  }

  /// The low four bytes of a number of up to eight.
  uint32_t number(size_t bytes) {
    uint64_t value = 0;
    return take(&value, bytes), static_cast<uint32_t>(value);
  }
  std::string text(size_t bytes) {
    std::string words(std::min(bytes, left_), '\0');
    return take(words.data(), bytes), words;
  }
  void take(void* to, size_t bytes) {
    require(bytes <= left_ &&
                file_.read(static_cast<char*>(to), static_cast<std::streamsize>(bytes)),
            "ends too soon");
    left_ -= bytes;
  }
  void require(bool holds, const char* problem) const {
    if (!holds)
      throw std::runtime_error("'" + name_ + "' " + problem);
  }

  std::string name_;
  std::ifstream file_;
  size_t left_ = 0;
};

} // namespace Halide::Tools::Internal
