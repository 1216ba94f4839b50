#include "tools/array.hpp"

#include <fmt/format.h>

#include <limits>

namespace cw::tools {

std::uint64_t ArrayType::bytes() const {
  std::uint64_t product = scalar->size;
  for (const std::uint64_t extent : shape)
    if (__builtin_mul_overflow(product, extent, &product))
      product = std::numeric_limits<std::uint64_t>::max();
  return product;
}

std::string ArrayType::text() const {
  return fmt::format("{}[{}]", scalar->name, fmt::join(shape, ","));
}

std::optional<Shape> parseShape(std::string_view text) {
  const ScalarType& extentType = scalarType(ir::ScalarKind::U64);
  Shape shape;
  for (const std::string_view part : api::splitAtCommas(text))
    if (!extentType.parse(part, reinterpret_cast<std::byte*>(&shape.emplace_back())))
      return std::nullopt;
  return shape;
}

void printArray(const ArrayType& type, ByteView elements, std::FILE* stream) {
  constexpr std::size_t kChunk = 1 << 16;
  const std::size_t size = type.scalar->size;
  const std::size_t rowBytes = type.shape.empty() ? size : size * type.shape.back();
  std::string text;
  for (std::size_t end = size; end <= elements.size(); end += size) {
    type.scalar->print(&elements[end - size], text);
    text += end % rowBytes == 0 ? '\n' : ' ';
    if (text.size() >= kChunk || end == elements.size()) {
      std::fwrite(text.data(), 1, text.size(), stream);
      text.clear();
    }
  }
}

} // namespace cw::tools
