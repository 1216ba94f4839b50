// A file is the magic string, two bytes of version, the header's length, the header and then the
// elements. The header is a Python literal:
//
//   {'descr': '<f4', 'fortran_order': False, 'shape': (480, 640), }
#include "tools/npy.hpp"

#include "support/error.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

namespace cw::tools {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr std::size_t kHeaderAlignment = 64;
constexpr std::string_view kQuotes = "'\"";

[[noreturn]] void reject(const std::string& cause) {
  throw Error(ErrorKind::InvalidBinary, cause);
}

[[noreturn]] void rejectEntry(std::string_view key) {
  reject(fmt::format("its header has no valid '{}'", key));
}

/// Removes the header from the front of `rest`.
std::string_view takeHeader(std::string_view& rest) {
  const auto take = [&](std::size_t count) {
    if (rest.size() < count)
      reject("it is truncated: it ends within its header");
    return std::exchange(rest, rest.substr(count)).substr(0, count);
  };
  if (!kMagic.starts_with(rest.substr(0, kMagic.size())))
    reject(rest.starts_with("PK") ? "it is a .npz archive; save one array with numpy.save"
                                  : "it is not a .npy file");
  take(kMagic.size());
  const unsigned version = static_cast<std::uint8_t>(take(2)[0]);
  if (version < 1 || version > 3)
    reject(fmt::format("it has version {} of the .npy format, and only 1 to 3 are known", version));
  const std::string_view lengthBytes = take(version == 1 ? 2 : 4);
  std::uint32_t length = 0;
  std::memcpy(&length, lengthBytes.data(), lengthBytes.size());
  return take(length);
}

/// The header from the start of the value of `key`.
std::string_view entry(std::string_view header, std::string_view key) {
  const std::size_t colon = header.find(':', header.find(key));
  const std::size_t value = header.find_first_not_of(": ", colon);
  if (value == std::string_view::npos)
    rejectEntry(key);
  return header.substr(value);
}

std::string_view readDescr(std::string_view header) {
  const std::string_view value = entry(header, "descr");
  if (value.starts_with('['))
    reject("it holds a structured array; save its bytes, with .view(numpy.uint8)");
  const std::size_t end = value.find_first_of(kQuotes, 1);
  if (value.find_first_of(kQuotes) != 0 || end == std::string_view::npos)
    rejectEntry("descr");
  return value.substr(1, end - 1);
}

bool readFortranOrder(std::string_view header) {
  const std::string_view value = entry(header, "fortran_order");
  if (!value.starts_with("True") && !value.starts_with("False"))
    rejectEntry("fortran_order");
  return value.starts_with("True");
}

Shape readShape(std::string_view header) {
  const std::string_view value = entry(header, "shape");
  const std::size_t end = value.find(')');
  if (!value.starts_with('(') || end == std::string_view::npos)
    rejectEntry("shape");
  std::string extents(value.substr(1, end - 1));
  std::erase(extents, 'L'); // Python 2 wrote long integers so.
  extents.resize(extents.find_last_not_of(", ") + 1);
  const std::optional<Shape> shape = extents.empty() ? Shape() : parseShape(extents);
  if (!shape)
    rejectEntry("shape");
  return *shape;
}

Bytes fromFortranOrder(const ArrayType& type, ByteView source) {
  const std::size_t size = type.scalar->size;
  const Shape& shape = type.shape;
  Shape strides(shape.size(), size);
  for (std::size_t axis = 1; axis < shape.size(); ++axis)
    strides[axis] = strides[axis - 1] * shape[axis - 1];

  Bytes result(source.size());
  Shape index(shape.size());
  std::size_t from = 0;
  for (std::size_t to = 0; to < result.size(); to += size) {
    std::memcpy(&result[to], &source[from], size);
    for (std::size_t axis = shape.size(); axis-- > 0;) {
      from += strides[axis];
      if (++index[axis] < shape[axis])
        break;
      from -= strides[axis] * std::exchange(index[axis], 0);
    }
  }
  return result;
}

} // namespace

Array decodeNpy(ByteView file) {
  std::string_view rest = asText(file);
  const std::string_view header = takeHeader(rest);
  const std::string_view descr = readDescr(header);
  const std::string_view code = descr.substr(descr.find_first_of("<>|=") == 0 ? 1 : 0);
  const ArrayType type{findScalarType(&ScalarType::numpyCode, code), readShape(header)};
  if (!type.scalar)
    reject(
        fmt::format("its dtype '{}' is not bool, an integer or a float of up to 64 bits", descr));
  if (rest.size() < type.bytes())
    reject(fmt::format("it is truncated: {} needs {} bytes, and {} follow the header", type.text(),
                       type.bytes(), rest.size()));

  const ByteView stored = asBytes(rest).first(type.bytes());
  Bytes elements = readFortranOrder(header) ? fromFortranOrder(type, stored) : copyOf(stored);
  if (descr.starts_with('>'))
    for (std::size_t offset = 0; offset < elements.size(); offset += type.scalar->size)
      std::ranges::reverse(std::span(elements).subspan(offset, type.scalar->size));
  return {type, std::move(elements)};
}

Bytes encodeNpy(const ArrayType& type, ByteView elements) {
  std::string header = fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}{}), }}",
                                   type.scalar->size == 1 ? '|' : '<', type.scalar->numpyCode,
                                   fmt::join(type.shape, ", "), type.shape.size() == 1 ? "," : "");
  // Version 1, which every reader knows, unless the header's length does not fit it.
  const bool isShort = header.size() + kHeaderAlignment <= UINT16_MAX;
  std::string start = fmt::format("{}{:c}{:c}", kMagic, isShort ? 1 : 2, 0);
  const std::size_t lengthBytes = isShort ? 2 : 4;
  header.append(-(start.size() + lengthBytes + header.size() + 1) % kHeaderAlignment, ' ');
  header += '\n';
  const std::size_t length = header.size();
  start.append(reinterpret_cast<const char*>(&length), lengthBytes);

  Bytes file = copyOf(asBytes(start + header));
  file.insert(file.end(), elements.begin(), elements.end());
  return file;
}

} // namespace cw::tools
