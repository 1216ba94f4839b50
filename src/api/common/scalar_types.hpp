// How each kind of scalar is named, read and written, listed once.
#pragma once

#include "ir/kernel_info.hpp"

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace cw::api {

struct ScalarType {
  ir::ScalarKind kind;
  std::string_view name;      ///< As in `f32[1024]`.
  std::string_view numpyCode; ///< A .npy header's `descr`, without its byte order.
  std::size_t size;

  /// Returns false unless all of `text` is a number that the type can hold.
  bool (*parse)(std::string_view text, std::byte* element);
  /// Appends the element with enough digits to read it back exactly.
  void (*print)(const std::byte* element, std::string& text);
  /// Stores 0, 1, 2 and so on. Integers wrap.
  void (*fillIota)(std::span<std::byte> elements);
  /// Stores uniform values: from the whole range for integers, and from [0, 1) for floats.
  void (*fillRandom)(std::span<std::byte> elements, std::string_view seed);
};

std::span<const ScalarType> scalarTypes();

const ScalarType& scalarType(ir::ScalarKind kind);

/// The type whose `field` is `value`, or null.
const ScalarType* findScalarType(std::string_view ScalarType::* field, std::string_view value);

/// The parts between commas, without the spaces around them.
std::vector<std::string_view> splitAtCommas(std::string_view text);

/// `3`, `0.5` or `1,2,3,4`: stores exactly as many scalars as `type` and its fields have. Throws
/// ErrorKind::InvalidArgument.
void parseScalars(std::string_view text, const ir::DataType& type, std::span<std::byte> result);

} // namespace cw::api
