#include "support/error.hpp"
#include "tools/picture.hpp"

#include <turbojpeg.h>

#include <memory>

namespace cw::tools {

bool isJpeg(ByteView file) {
  return asText(file).starts_with("\xFF\xD8");
}

Array decodeJpeg(ByteView file, PixelRequest request) {
  const std::unique_ptr<void, int (*)(tjhandle)> decoder(tjInitDecompress(), tjDestroy);
  if (!decoder)
    throw std::bad_alloc();
  const auto check = [&](int status) {
    if (status != 0)
      throw Error(ErrorKind::InvalidBinary, tjGetErrorStr2(decoder.get()));
  };

  const auto* bytes = reinterpret_cast<const unsigned char*>(file.data());
  int width = 0;
  int height = 0;
  int subsampling = 0;
  int colours = 0;
  check(tjDecompressHeader3(decoder.get(), bytes, file.size(), &width, &height, &subsampling,
                            &colours));
  if (width <= 0 || height <= 0)
    throw Error(ErrorKind::InvalidBinary, "it holds no picture");
  checkPictureSize(height, width);
  if (colours == TJCS_CMYK || colours == TJCS_YCCK)
    throw Error(ErrorKind::InvalidBinary, "it is a CMYK picture; save it as RGB");

  const TJPF format = request.rgba ? TJPF_RGBA : colours == TJCS_GRAY ? TJPF_GRAY : TJPF_RGB;
  const ArrayType type{&scalarType(ir::ScalarKind::U8),
                       pictureShape(height, width, tjPixelSize[format])};
  Bytes pixels(type.bytes());
  // To libjpeg a truncated file is only worth a warning, and it makes up the rest.
  check(tjDecompress2(decoder.get(), bytes, file.size(),
                      reinterpret_cast<unsigned char*>(pixels.data()), width, 0, height, format,
                      TJFLAG_STOPONWARNING | TJFLAG_ACCURATEDCT | TJFLAG_LIMITSCANS));
  return {type, std::move(pixels)};
}

} // namespace cw::tools
