// Reads and writes PNG, JPEG, PGM and PPM files, by their extension. Link with Halide::ImageIO, or
// with libpng and libjpeg; HALIDE_NO_PNG and HALIDE_NO_JPEG leave one out.
#pragma once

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

/// Calls `action` with a zero of the buffer's type.
template <class Action>
void withType(halide_type_t type, Action action) {
  const auto among = [&](auto... zero) {
    return ((type == halide_type_of<decltype(zero)>() && (action(zero), true)) || ...);
  };
  if (!among(uint8_t(), uint16_t(), uint32_t(), int8_t(), int16_t(), int32_t(), float(), double()))
    throw std::invalid_argument("an image of this type cannot be converted");
}

/// White is the largest unsigned integer, or 1.0. A signed integer is treated as its bits.
template <class To, class From>
To convert(From value) {
  if constexpr (std::is_integral_v<From> && std::is_signed_v<From>) {
    return convert<To>(static_cast<std::make_unsigned_t<From>>(value));
  } else if constexpr (std::is_integral_v<To> && std::is_signed_v<To>) {
    return static_cast<To>(convert<std::make_unsigned_t<To>>(value));
  } else {
    const double white = std::is_integral_v<From> ? std::numeric_limits<From>::max() : 1;
    const double level = value / white;
    if constexpr (std::is_integral_v<To>)
      return static_cast<To>(
          (level > 0 ? std::min(level, 1.0) : 0) * std::numeric_limits<To>::max() + 0.5);
    else
      return static_cast<To>(level);
  }
}

inline Runtime::Buffer<> converted(const Runtime::Buffer<>& image, halide_type_t type) {
  if (image.type() == type)
    return image;
  Runtime::Buffer<> result;
  withType(image.type(), [&](auto from) {
    withType(type, [&](auto to) {
      const auto source = image.as<const decltype(from)>();
      auto target = Runtime::Buffer<decltype(to)>::make_with_shape_of(source);
      target.for_each_value([](auto& a, auto b) { a = convert<decltype(to)>(b); }, source);
      result = target;
    });
  });
  return result;
}

} // namespace Internal

/// Converts to any Buffer of the file's own type. These throw std::runtime_error on failure.
class load_image {
public:
  explicit load_image(const std::string& file) : image_(Internal::readPicture(file)) {}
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
  Internal::writePicture(Runtime::Buffer<>(*image.raw_buffer()), file);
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
  const bool isNarrow = view.type().bits == 8 || Internal::formatOf(file) == Internal::Format::Jpeg;
  Internal::writePicture(Internal::converted(view, {halide_type_uint, isNarrow ? 8 : 16}), file);
}

} // namespace Halide::Tools
