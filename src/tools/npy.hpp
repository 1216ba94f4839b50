// NumPy's .npy format: versions 1 to 3, for arrays of plain numbers.
#pragma once

#include "tools/array.hpp"

namespace cw::tools {

/// Gives the elements in C order and little-endian, however the file holds them. Throws
/// ErrorKind::InvalidBinary with the cause.
Array decodeNpy(ByteView file);

Bytes encodeNpy(const ArrayType& type, ByteView elements);

} // namespace cw::tools
