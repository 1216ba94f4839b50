#include "tools/array_files.hpp"

#include "runtime/cpu/host.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "tools/npy.hpp"
#include "tools/usage.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

namespace cw::tools {
namespace {

namespace fs = std::filesystem;

std::string extensionOf(const fs::path& file) {
  std::string extension = file.extension();
  std::ranges::transform(extension, extension.begin(),
                         [](unsigned char letter) { return std::tolower(letter); });
  return extension;
}

/// Pictures often bear the other format's extension, so their contents decide.
Array decodePicture(ByteView contents, PixelRequest request) {
  if (isPng(contents))
    return decodePng(contents, request);
  if (isJpeg(contents))
    return decodeJpeg(contents, request);
  throw Error(ErrorKind::InvalidBinary, "it is neither a PNG nor a JPEG picture");
}

} // namespace

bool namesArrayFile(const std::string& file) {
  const std::string extension = extensionOf(file);
  return extension == ".npy" || extension == ".png" || extension == ".jpg" || extension == ".jpeg";
}

Array loadArray(const std::string& file, PixelRequest request) {
  // The file, its elements and the buffer may all be in memory at once.
  const Bytes contents = readFile(file, runtime::host().memoryBytes / 3);
  try {
    if (contents.empty())
      throw Error(ErrorKind::InvalidBinary, "it is empty");
    return extensionOf(file) == ".npy" ? decodeNpy(contents) : decodePicture(contents, request);
  } catch (const Error& error) {
    throw Error(error.kind(), fmt::format("cannot read '{}': {}", file, error.what()));
  }
}

void checkSavable(const std::string& file, const ArrayType& type) {
  const std::string extension = extensionOf(file);
  if (extension != ".npy" && extension != ".png")
    wrongUsage("cannot save '{}': its name must end in .npy or .png", file);
  if (extension == ".png" && !fitsPng(type))
    wrongUsage("cannot save {} as '{}': a PNG holds u8 or u16, shaped "
               "[height,width] or [height,width,channels] with 1 to 4 channels",
               type.text(), file);
  const fs::path folder = fs::path(file).parent_path();
  if (std::error_code ignored; !folder.empty() && !fs::is_directory(folder, ignored))
    throw Error(ErrorKind::Io,
                fmt::format("cannot write '{}': there is no folder '{}'", file, folder.string()));
}

void saveArray(const std::string& file, const ArrayType& type, ByteView elements) {
  writeFileAtomically(file, (extensionOf(file) == ".png" ? encodePng : encodeNpy)(type, elements));
}

} // namespace cw::tools
