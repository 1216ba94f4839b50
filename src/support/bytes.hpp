#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

namespace cw {

using Bytes = std::vector<std::byte>;
using ByteView = std::span<const std::byte>;

inline ByteView asBytes(std::string_view text) {
  return std::as_bytes(std::span(text));
}

inline std::string_view asText(ByteView bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

inline Bytes copyOf(ByteView bytes) {
  return {bytes.begin(), bytes.end()};
}

} // namespace cw
