// Reads and writes PNG, JPEG, PGM, PPM, .npy, .mat and .tmp files, and writes TIFF, by their
// extension. Link with Halide::ImageIO, or with libpng and libjpeg; HALIDE_NO_PNG and
// HALIDE_NO_JPEG leave one out.
#pragma once

#include "halide/array_readers.h"
#include "halide/picture_files.h"

// Programs written for Halide count on these.
#include <cmath>
#include <cstdarg>
#include <functional>
#include <limits>
#include <map>
#include <set>

namespace Halide::Tools {

namespace Internal {

/// White is the largest unsigned integer, or 1.0. A signed integer is treated as its bits.
template <class T>
constexpr double kWhite =
    std::is_integral_v<T> ? static_cast<double>(std::numeric_limits<T>::max()) : 1;

/// Calls `action` with a zero of the type that a buffer's elements are converted as.
template <class Action>
void withType(halide_type_t type, Action action) {
  type.code = type.code == halide_type_int ? static_cast<uint8_t>(halide_type_uint) : type.code;
  const auto among = [&](auto... zero) {
    return ((type == halide_type_of<decltype(zero)>() && (action(zero), true)) || ...);
  };
  if (!among(bool(), uint8_t(), uint16_t(), uint32_t(), uint64_t(), float(), double()))
    throw std::invalid_argument("an image of this type cannot be converted");
}

template <class To, class From>
To convert(From value) {
  const double level = static_cast<double>(value) / kWhite<From>;
  if constexpr (std::is_integral_v<To>)
    return level >= 1  ? std::numeric_limits<To>::max()
           : level > 0 ? static_cast<To>(static_cast<uint64_t>((level * kWhite<To>)+0.5))
                       : To();
  else
    return static_cast<To>(level);
}

inline Runtime::Buffer<> converted(const Runtime::Buffer<>& image, halide_type_t type) {
  if (image.type() == type)
    return image;
  const Runtime::Buffer<> dense = image.copy();
  const halide_buffer_t& source = *dense.raw_buffer();
  Runtime::Buffer<> result(type, nullptr, source.dimensions, source.dim);
  result.allocate();
  withType(source.type, [&](auto from) {
    withType(type, [&](auto to) {
      const auto* given = reinterpret_cast<const decltype(from)*>(source.host);
      auto* made = static_cast<decltype(to)*>(result.data());
      for (size_t i = 0, count = source.number_of_elements(); i < count; ++i)
        made[i] = convert<decltype(to)>(given[i]);
    });
  });
  return result;
}

inline bool isArrayFile(const std::string& file) {
  return arrayFormatOf(file.c_str()) != ArrayFormat::None;
}

inline Runtime::Buffer<> readImage(const std::string& file) {
  return isArrayFile(file) ? ArrayReader(file).read() : readPicture(file);
}

inline void writeImage(const Runtime::Buffer<>& image, const std::string& file) {
  if (!isArrayFile(file))
    writePicture(image, file);
  else if (const char* problem = writeArray(*image.raw_buffer(), file.c_str()))
    throw std::runtime_error("'" + file + "' " + problem);
}

} // namespace Internal

/// Converts to any Buffer of the file's own type. These throw std::runtime_error on failure.
class load_image {
public:
  explicit load_image(const std::string& file) : image_(Internal::readImage(file)) {}
  template <class Image, class = typename Image::ElemType>
  operator Image() const {
    return Image(image_);
  }

protected:
  Runtime::Buffer<> image_;
};

class load_and_convert_image : load_image {
public:
  using load_image::load_image;
  template <class Image, class = typename Image::ElemType>
  operator Image() const {
    return Image(Image::has_static_halide_type
                     ? Internal::converted(image_, Image::static_halide_type())
                     : image_);
  }
};

template <class Image>
void save_image(const Image& image, const std::string& file) {
  image.copy_to_host();
  Internal::writeImage(Runtime::Buffer<>(*image.raw_buffer()), file);
}

/// These say what went wrong, and return false.
template <class Image>
bool load(const std::string& file, Image* image) try {
  *image = load_image(file).operator Image();
  return true;
} catch (const std::exception& error) {
  return std::fprintf(stderr, "%s\n", error.what()), false;
}
template <class Image>
bool save(const Image& image, const std::string& file) try {
  save_image(image, file);
  return true;
} catch (const std::exception& error) {
  return std::fprintf(stderr, "%s\n", error.what()), false;
}

struct ImageTypeConversion {
  template <class Image>
  static Runtime::Buffer<> convert_image(const Image& image, halide_type_t type) {
    image.copy_to_host();
    return Internal::converted(Runtime::Buffer<>(*image.raw_buffer()), type).copy();
  }
  template <class To, class Image>
  static Runtime::Buffer<To> convert_image(const Image& image) {
    return convert_image(image, halide_type_of<To>());
  }
};

/// Keeps as many bits as the format can hold.
template <class Image>
void convert_and_save_image(const Image& image, const std::string& file) {
  image.copy_to_host();
  const Runtime::Buffer<> view(*image.raw_buffer());
  if (Internal::isArrayFile(file))
    return Internal::writeImage(view, file);
  const bool isNarrow = view.type().bits <= 8 || Internal::formatOf(file) == Internal::Format::Jpeg;
  Internal::writePicture(Internal::converted(view, {halide_type_uint, isNarrow ? 8 : 16}), file);
}

} // namespace Halide::Tools
