#include "tools/values.hpp"

#include "tools/array_files.hpp"
#include "tools/usage.hpp"

#include <algorithm>

namespace cw::tools {
namespace {

using Kind = ir::DataType::Kind;

/// `HEAD[SHAPE]TAIL`
struct Shaped {
  std::string_view head;
  Shape shape;
  std::string_view tail;
};

std::optional<Shaped> parseShaped(std::string_view value) {
  const std::size_t open = value.find('[');
  const std::size_t close = value.find(']', open);
  if (close == std::string_view::npos)
    return std::nullopt;
  const std::optional<Shape> shape = parseShape(value.substr(open + 1, close - open - 1));
  if (!shape)
    return std::nullopt;
  return Shaped{value.substr(0, open), *shape, value.substr(close + 1)};
}

std::string scalarNames() {
  std::vector<std::string_view> names;
  for (const ScalarType& type : api::scalarTypes())
    names.push_back(type.name);
  return fmt::format("{}", fmt::join(names, ", "));
}

/// The scalar to suggest for a buffer of `element`.
std::string_view suggestedScalar(const ir::DataType& element) {
  return element.kind == Kind::Numbers ? scalarType(element.scalar).name : "u8";
}

ArrayValue generatedArray(const std::string& value, const ir::DataType& element,
                          const std::string& seed) {
  const std::optional<Shaped> parts = parseShaped(value);
  if (!parts || parts->head == "local")
    wrongUsage("'{}' is not a buffer; give one such as {}[1024], or a .npy, .png or .jpg file",
               value, suggestedScalar(element));
  const ScalarType* scalar = findScalarType(&ScalarType::name, parts->head);
  if (!scalar)
    wrongUsage("'{}' in '{}' is not one of {}", parts->head, value, scalarNames());

  const ArrayType type{scalar, parts->shape};
  if (parts->tail.empty())
    return {type, [](std::span<std::byte> to) { std::ranges::fill(to, std::byte{0}); }};
  if (parts->tail == ":iota")
    return {type, scalar->fillIota};
  if (parts->tail == ":rand")
    return {type, [scalar, seed](std::span<std::byte> to) { scalar->fillRandom(to, seed); }};
  wrongUsage("'{}' in '{}' is neither :iota nor :rand", parts->tail, value);
}

ArrayValue storedArray(const std::string& file, const ir::DataType& element) {
  const bool isNumbers = element.kind == Kind::Numbers;
  Array array =
      loadArray(file, {.rgba = isNumbers && element.size == 4 * scalarType(element.scalar).size,
                       .sixteenBits = isNumbers && element.scalar == ir::ScalarKind::U16});
  return {array.type, [elements = std::move(array.elements)](std::span<std::byte> to) {
            std::ranges::copy(elements, to.begin());
          }};
}

/// Whether scalars of `kind` may stand for `element`. Bytes stand for anything but other numbers.
bool accepts(const ir::DataType& element, ir::ScalarKind kind) {
  const bool isByte = kind == ir::ScalarKind::U8;
  if (element.kind == Kind::Numbers)
    return kind == element.scalar || (isByte && element.scalar == ir::ScalarKind::Bool);
  return element.kind != Kind::Struct || isByte ||
         std::ranges::any_of(element.fields,
                             [&](const ir::Field& field) { return accepts(field.type, kind); });
}

void checkElements(const std::string& value, const ArrayType& type, const ir::DataType& element) {
  const std::string subject = namesArrayFile(value)
                                  ? fmt::format("'{}', which holds {},", value, type.text())
                                  : type.text();
  if (!accepts(element, type.scalar->kind)) {
    if (element.kind == Kind::Struct)
      wrongUsage("{} is neither u8 nor the type of one of its fields", subject);
    wrongUsage("{} is not a buffer of {}", subject, suggestedScalar(element));
  }
  if (element.kind == Kind::Numbers && element.count == 3 &&
      element.size == 4 * type.scalar->size && type.shape.size() > 1 && type.shape.back() == 3)
    wrongUsage("{} has rows of 3, and a vector of 3 takes the room of 4; pad each row", subject);
  if (element.size > 0 && type.bytes() != UINT64_MAX && type.bytes() % element.size != 0)
    wrongUsage("{} has {} bytes, which is not a whole number of elements of {}", subject,
               type.bytes(), element.size);
}

} // namespace

bool isPaddedArray(const ir::DataType& type) {
  return !type.fields.empty() && type.fields[0].name == "0" &&
         (type.fields[0].type.kind == Kind::Numbers || isPaddedArray(type.fields[0].type));
}

void parseNumbers(std::string_view value, const ir::DataType& type, std::span<std::byte> result) {
  if (type.kind == Kind::Struct && !isPaddedArray(type))
    wrongUsage("'{}' is not a struct; give each field, as in NAME.FIELD=VALUE", value);
  if (type.kind != Kind::Numbers && type.kind != Kind::Struct)
    wrongUsage("numbers cannot stand for that; give the whole argument's bytes, as in u8[N] or a "
               ".npy file");
  if (looksLikeArray(std::string(value)))
    wrongUsage("'{}' is not a number", value);
  api::parseScalars(value, type, result);
}

std::uint64_t parseLocal(std::string_view value) {
  const std::optional<Shaped> parts = parseShaped(value);
  if (!parts || parts->head != "local" || parts->shape.size() != 1 || parts->shape[0] == 0 ||
      !parts->tail.empty())
    wrongUsage("'{}' is not work-group memory; give its bytes, as in local[4096]", value);
  return parts->shape[0];
}

bool looksLikeArray(const std::string& value) {
  return namesArrayFile(value) || value.find('[') != std::string::npos;
}

ArrayValue parseArray(const std::string& value, const ir::DataType& element,
                      const std::string& seed) {
  ArrayValue array =
      namesArrayFile(value) ? storedArray(value, element) : generatedArray(value, element, seed);
  checkElements(value, array.type, element);
  return array;
}

} // namespace cw::tools
