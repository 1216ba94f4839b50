// PNG and JPEG pictures as arrays: [height,width] for grey, else [height,width,channels]. Samples
// are as the file stores them: no gamma, colour profile or orientation is applied.
#pragma once

#include "support/error.hpp"
#include "tools/array.hpp"

namespace cw::tools {

/// What the kernel wants of a picture. By default it gets the file's own channels, as u8.
struct PixelRequest {
  bool rgba = false;        ///< Four channels, whatever the file has.
  bool sixteenBits = false; ///< Samples of 16 bits stay u16.
};

// These throw ErrorKind::InvalidBinary with the cause.
Array decodePng(ByteView file, PixelRequest request);
Array decodeJpeg(ByteView file, PixelRequest request);

bool isPng(ByteView file);
bool isJpeg(ByteView file);

/// Whether `type` is u8 or u16, with one to four channels.
bool fitsPng(const ArrayType& type);

Bytes encodePng(const ArrayType& type, ByteView elements);

/// A small file can claim any size, so this comes before the memory is taken.
inline void checkPictureSize(std::uint64_t height, std::uint64_t width) {
  constexpr std::uint64_t kMaxPixels = std::uint64_t{1} << 28;
  if (height * width > kMaxPixels)
    throw Error(ErrorKind::InvalidBinary,
                "it is " + std::to_string(width) + " by " + std::to_string(height) +
                    " pixels, and the limit is " + std::to_string(kMaxPixels) + " in all");
}

/// A picture's shape, which has no third dimension if there is one channel.
inline Shape pictureShape(std::uint64_t height, std::uint64_t width, std::uint64_t channels) {
  return channels == 1 ? Shape{height, width} : Shape{height, width, channels};
}

} // namespace cw::tools
