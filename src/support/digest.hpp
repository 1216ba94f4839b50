#pragma once

#include "support/bytes.hpp"

#include <initializer_list>
#include <string>
#include <string_view>

namespace cw {

/// The BLAKE3 hash of `bytes`, as 64 hexadecimal digits.
std::string digest(ByteView bytes);

/// The same for a list of parts. Where one ends and the next begins counts too.
std::string digest(std::initializer_list<std::string_view> parts);

/// Names this build of the core library: it changes whenever the library's contents do.
const std::string& buildId();

} // namespace cw
