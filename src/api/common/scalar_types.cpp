#include "api/common/scalar_types.hpp"

#include "support/error.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <concepts>
#include <cstring>
#include <limits>
#include <optional>
#include <random>

namespace cw::api {
namespace {

/// The upper half of a float.
class BFloat16 {
public:
  BFloat16() = default;

  explicit BFloat16(double value) {
    const auto wide = std::bit_cast<std::uint32_t>(static_cast<float>(value));
    const std::uint32_t toNearestEven = 0x7FFF + (wide >> 16 & 1);
    bits_ = (std::isnan(value) ? wide : wide + toNearestEven) >> 16;
  }

  explicit operator float() const { return std::bit_cast<float>(std::uint32_t{bits_} << 16); }

private:
  std::uint16_t bits_ = 0;
};

/// The standard type in which a floating-point `T` is read and printed.
template <typename T>
using Wide = std::conditional_t<std::same_as<T, double>, double, float>;

template <typename T>
constexpr int kSignificantBits = std::numeric_limits<T>::digits;
template <>
constexpr int kSignificantBits<_Float16> = 11;
template <>
constexpr int kSignificantBits<BFloat16> = 8;

template <typename T, typename... Format>
std::optional<T> parseWhole(std::string_view text, Format... format) {
  T value{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value, format...);
  return error == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

template <typename T>
std::optional<T> parseNumber(std::string_view text) {
  if constexpr (std::same_as<T, bool>) {
    if (text == "1" || text == "true")
      return true;
    return text == "0" || text == "false" ? std::optional(false) : std::nullopt;
  } else if constexpr (std::integral<T>) {
    return text.starts_with("0x") ? parseWhole<T>(text.substr(2), 16) : parseWhole<T>(text);
  } else {
    if (text.ends_with('f') && text.find('.') != std::string_view::npos)
      text.remove_suffix(1); // 0.5f, as in the source.
    const auto wide = parseWhole<Wide<T>>(text);
    if (!wide || std::isinf(static_cast<Wide<T>>(static_cast<T>(*wide))) != std::isinf(*wide))
      return std::nullopt;
    return static_cast<T>(*wide);
  }
}

template <typename T>
bool parse(std::string_view text, std::byte* element) {
  if (text.starts_with('+') && !text.starts_with("+-"))
    text.remove_prefix(1);
  const std::optional<T> value = parseNumber<T>(text);
  if (value)
    std::memcpy(element, &*value, sizeof(T));
  return value.has_value();
}

template <typename T>
void print(const std::byte* element, std::string& text) {
  // A kernel may leave any byte in a bool.
  std::conditional_t<std::same_as<T, bool>, std::uint8_t, T> value;
  std::memcpy(&value, element, sizeof(T));
  if constexpr (std::integral<T>)
    text += fmt::format_int(+value).c_str();
  else
    fmt::format_to(std::back_inserter(text), "{}", static_cast<Wide<T>>(value));
}

template <typename T>
void generate(std::span<std::byte> elements, std::invocable auto next) {
  for (std::size_t offset = 0; offset < elements.size(); offset += sizeof(T)) {
    const auto value = static_cast<T>(next());
    std::memcpy(&elements[offset], &value, sizeof(T));
  }
}

template <typename T>
void fillIota(std::span<std::byte> elements) {
  std::conditional_t<std::integral<T>, std::uint64_t, double> index = 0;
  generate<T>(elements, [&] { return index++; });
}

/// The standard fixes what the engine gives, but not what its distributions do. Going without them
/// keeps the values the same on every machine.
template <typename T>
void fillRandom(std::span<std::byte> elements, std::string_view seed) {
  std::seed_seq sequence(seed.begin(), seed.end());
  std::mt19937_64 engine(sequence);
  generate<T>(elements, [&] {
    if constexpr (std::same_as<T, bool>)
      return engine() & 1;
    else if constexpr (std::integral<T>)
      return engine();
    else
      return static_cast<double>(engine() >> (64 - kSignificantBits<T>)) /
             static_cast<double>(std::uint64_t{1} << kSignificantBits<T>);
  });
}

template <typename T>
constexpr ScalarType describe(ir::ScalarKind kind, std::string_view name,
                              std::string_view numpyCode) {
  return {kind, name, numpyCode, sizeof(T), parse<T>, print<T>, fillIota<T>, fillRandom<T>};
}

using enum ir::ScalarKind;

constexpr std::array kScalarTypes{
    describe<bool>(Bool, "bool", "b1"),        describe<std::int8_t>(I8, "i8", "i1"),
    describe<std::uint8_t>(U8, "u8", "u1"),    describe<std::int16_t>(I16, "i16", "i2"),
    describe<std::uint16_t>(U16, "u16", "u2"), describe<std::int32_t>(I32, "i32", "i4"),
    describe<std::uint32_t>(U32, "u32", "u4"), describe<std::int64_t>(I64, "i64", "i8"),
    describe<std::uint64_t>(U64, "u64", "u8"), describe<_Float16>(F16, "f16", "f2"),
    describe<BFloat16>(BF16, "bf16", "V2"), // NumPy has none; this is how ml_dtypes saves it.
    describe<float>(F32, "f32", "f4"),         describe<double>(F64, "f64", "f8"),
};

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  return text.substr(0, text.find_last_not_of(' ') + 1);
}

/// The type and the offset of each number in it.
void listNumbers(const ir::DataType& type, std::uint64_t offset,
                 std::vector<std::pair<const ScalarType*, std::uint64_t>>& places) {
  const ScalarType& scalar = scalarType(type.scalar);
  for (std::uint64_t index = 0; type.kind == ir::DataType::Kind::Numbers && index < type.count;
       ++index)
    places.emplace_back(&scalar, offset + (index * scalar.size));
  for (const ir::Field& field : type.fields)
    listNumbers(field.type, offset + field.offset, places);
}

} // namespace

std::span<const ScalarType> scalarTypes() {
  return kScalarTypes;
}

const ScalarType& scalarType(ir::ScalarKind kind) {
  return *std::ranges::find(kScalarTypes, kind, &ScalarType::kind);
}

const ScalarType* findScalarType(std::string_view ScalarType::* field, std::string_view value) {
  const auto* found = std::ranges::find(kScalarTypes, value, field);
  return found == kScalarTypes.end() ? nullptr : found;
}

std::vector<std::string_view> splitAtCommas(std::string_view text) {
  std::vector<std::string_view> parts;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(',', start), text.size());
    parts.push_back(trimmed(text.substr(start, end - start)));
    start = end + 1;
  }
  return parts;
}

void parseScalars(std::string_view text, const ir::DataType& type, std::span<std::byte> result) {
  std::vector<std::pair<const ScalarType*, std::uint64_t>> places;
  listNumbers(type, 0, places);
  const std::vector<std::string_view> numbers = splitAtCommas(text);
  if (numbers.size() != places.size())
    throw Error(ErrorKind::InvalidArgument,
                fmt::format("'{}' is not {}", text,
                            places.size() == 1 ? "one number"
                                               : fmt::format("{} numbers with commas between them",
                                                             places.size())));
  for (std::size_t index = 0; index < numbers.size(); ++index)
    if (const auto [scalar, offset] = places[index];
        !scalar->parse(numbers[index], &result[offset]))
      throw Error(ErrorKind::InvalidArgument, fmt::format("'{}' is not a number that {} can hold",
                                                          numbers[index], scalar->name));
}

} // namespace cw::api
