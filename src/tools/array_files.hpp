// Arrays in files, whose extension says the format.
#pragma once

#include "tools/picture.hpp"

#include <string>

namespace cw::tools {

/// Whether `file` ends in .npy, .png, .jpg or .jpeg, in either case.
bool namesArrayFile(const std::string& file);

/// Throws an Error that names the file and the cause.
Array loadArray(const std::string& file, PixelRequest request);

/// Throws if the format of `file` cannot hold `type`, or its folder is missing. A long run should
/// not end in either.
void checkSavable(const std::string& file, const ArrayType& type);

/// Writes the whole file, or leaves it as it was. Needs checkSavable to have passed.
void saveArray(const std::string& file, const ArrayType& type, ByteView elements);

} // namespace cw::tools
