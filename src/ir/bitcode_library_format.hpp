// The layout of an embedded device library. It is written and read by one build, so it has no
// version: a Header, its Symbols in order of name, and then the bytes to which they point.
#pragma once

#include <cstdint>

namespace cw::ir::library_format {

/// Bytes counted from the start of the library.
struct Range {
  std::uint32_t offset;
  std::uint32_t size;
};

struct Symbol {
  Range name;
  Range piece; ///< A bitcode module that defines this symbol and a few of its neighbours.
};

struct Header {
  std::uint32_t symbolCount;
};

} // namespace cw::ir::library_format
