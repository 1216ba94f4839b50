#include "support/error.hpp"
#include "tools/picture.hpp"

#include <png.h>

#include <array>
#include <csetjmp>
#include <cstring>

namespace cw::tools {
namespace {

/// Deflate cannot shrink anything by more than this.
constexpr std::size_t kBestCompression = 1032;

/// libpng's state, for reading or for writing one picture.
class Codec {
public:
  enum class Direction : std::uint8_t { Read, Write };

  explicit Codec(Direction direction)
      : direction_(direction),
        png_((direction == Direction::Read ? png_create_read_struct : png_create_write_struct)(
            PNG_LIBPNG_VER_STRING, this, onError, onWarning)),
        info_(png_create_info_struct(png_)) {
    if (!info_)
      throw std::bad_alloc();
    png_set_user_limits(png_, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
  }

  ~Codec() {
    if (direction_ == Direction::Read)
      png_destroy_read_struct(&png_, &info_, nullptr);
    else
      png_destroy_write_struct(&png_, &info_);
  }

  Codec(const Codec&) = delete;
  Codec& operator=(const Codec&) = delete;

  /// libpng leaves `calls` by longjmp when it fails, so they must own nothing with a destructor.
  void run(std::invocable<png_structp, png_infop> auto calls) {
    if (setjmp(png_jmpbuf(png_)) != 0)
      throw Error(direction_ == Direction::Read ? ErrorKind::InvalidBinary : ErrorKind::Io, cause_);
    calls(png_, info_);
  }

private:
  static void onError(png_structp png, png_const_charp cause) {
    static_cast<Codec*>(png_get_error_ptr(png))->cause_ = cause;
    png_longjmp(png, 1);
  }

  /// Warnings concern chunks that are not used here, such as colour profiles.
  static void onWarning(png_structp, png_const_charp) {}

  Direction direction_;
  std::string cause_;
  png_structp png_;
  png_infop info_;
};

void readBytes(png_structp png, png_bytep destination, std::size_t count) {
  ByteView& rest = *static_cast<ByteView*>(png_get_io_ptr(png));
  if (rest.size() < count)
    png_error(png, "it is truncated");
  std::memcpy(destination, rest.data(), count);
  rest = rest.subspan(count);
}

void writeBytes(png_structp png, png_bytep source, std::size_t count) {
  Bytes& file = *static_cast<Bytes*>(png_get_io_ptr(png));
  try {
    const ByteView bytes = std::as_bytes(std::span(source, count));
    file.insert(file.end(), bytes.begin(), bytes.end());
    return;
  } catch (const std::bad_alloc&) { // NOLINT(bugprone-empty-catch): a handler may not longjmp.
  }
  png_error(png, "out of memory");
}

} // namespace

bool isPng(ByteView file) {
  return asText(file).starts_with("\x89PNG");
}

Array decodePng(ByteView file, PixelRequest request) {
  Codec codec(Codec::Direction::Read);
  Array picture;
  int passes = 0;
  codec.run([&](png_structp png, png_infop info) {
    png_set_read_fn(png, &file, readBytes);
    png_read_info(png, info);
    const std::uint64_t height = png_get_image_height(png, info);
    checkPictureSize(height, png_get_image_width(png, info));
    if (png_get_rowbytes(png, info) > file.size() * kBestCompression / height)
      png_error(png, "it is truncated");

    png_set_expand(png);
    if (request.sixteenBits)
      png_set_swap(png);
    else
      png_set_scale_16(png);
    if (request.rgba) {
      png_set_gray_to_rgb(png);
      png_set_add_alpha(png, UINT16_MAX, PNG_FILLER_AFTER);
    }
    passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);

    const bool isWide = png_get_bit_depth(png, info) == 16;
    picture.type = {
        &scalarType(isWide ? ir::ScalarKind::U16 : ir::ScalarKind::U8),
        pictureShape(height, png_get_image_width(png, info), png_get_channels(png, info))};
  });

  picture.elements.resize(picture.type.bytes());
  codec.run([&](png_structp png, png_infop info) {
    for (int pass = 0; pass < passes; ++pass)
      for (std::size_t at = 0; at < picture.elements.size(); at += png_get_rowbytes(png, info))
        png_read_row(png, reinterpret_cast<png_bytep>(&picture.elements[at]), nullptr);
    png_read_end(png, nullptr);
  });
  return picture;
}

bool fitsPng(const ArrayType& type) {
  const Shape& shape = type.shape;
  return (type.scalar->kind == ir::ScalarKind::U8 || type.scalar->kind == ir::ScalarKind::U16) &&
         (shape.size() == 2 || (shape.size() == 3 && shape[2] <= 4)) && type.bytes() > 0 &&
         shape[0] <= PNG_UINT_31_MAX && shape[1] <= PNG_UINT_31_MAX;
}

Bytes encodePng(const ArrayType& type, ByteView elements) {
  static constexpr std::array kColourTypes{PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA,
                                           PNG_COLOR_TYPE_RGB, PNG_COLOR_TYPE_RGB_ALPHA};
  const Shape& shape = type.shape;
  Codec codec(Codec::Direction::Write);
  Bytes file;
  codec.run([&](png_structp png, png_infop info) {
    png_set_write_fn(png, &file, writeBytes, [](png_structp) {});
    png_set_IHDR(png, info, shape[1], shape[0], static_cast<int>(8 * type.scalar->size),
                 kColourTypes[shape.size() == 2 ? 0 : shape[2] - 1], PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_write_info(png, info);
    png_set_swap(png);
    for (std::size_t at = 0; at < elements.size(); at += png_get_rowbytes(png, info))
      png_write_row(png, reinterpret_cast<png_const_bytep>(&elements[at]));
    png_write_end(png, nullptr);
  });
  return file;
}

} // namespace cw::tools
