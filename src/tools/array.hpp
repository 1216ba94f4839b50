#pragma once

#include "api/common/scalar_types.hpp"
#include "support/bytes.hpp"

#include <cstdint>
#include <cstdio>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cw::tools {

using api::findScalarType;
using api::ScalarType;
using api::scalarType;

using Shape = std::vector<std::uint64_t>;

/// The type and shape of scalars that lie in C order.
struct ArrayType {
  const ScalarType* scalar = nullptr;
  Shape shape;

  /// The largest number if the product does not fit, which no file or device can satisfy.
  [[nodiscard]] std::uint64_t bytes() const;

  /// As on the command line: "u8[480,640,4]".
  [[nodiscard]] std::string text() const;
};

struct Array {
  ArrayType type;
  Bytes elements;
};

/// Whole numbers with commas between them, or nothing if `text` is anything else.
std::optional<Shape> parseShape(std::string_view text);

/// Writes each row of the last dimension on a line of its own.
void printArray(const ArrayType& type, ByteView elements, std::FILE* stream);

} // namespace cw::tools
