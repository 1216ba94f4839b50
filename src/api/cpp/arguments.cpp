// Checks each argument of a launch against its parameter, and converts numbers.
#include "api/cpp/state.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace crosswarp::detail {
namespace {

using cw::ir::ArgumentKind;
using cw::ir::DataType;
using cw::ir::ScalarKind;

/// Whether a buffer of `element` may be seen as one of `wanted`. Scalars also make up vectors, a
/// half is held in an integer, and a struct's fields are the caller's business.
bool suits(const ElementType& element, const DataType& wanted) {
  if (!element.isInteger && !element.isFloat)
    return wanted.kind != DataType::Kind::Struct || element.size == 1 ||
           element.size == wanted.size;
  if (wanted.kind != DataType::Kind::Numbers)
    return true;
  using enum ScalarKind;
  switch (wanted.scalar) {
  case F32:
    return element.isFloat && element.size == 4;
  case F64:
    return element.isFloat && element.size == 8;
  case F16:
  case BF16:
    return element.size == 2;
  case I64:
  case U64:
    return element.isInteger && element.size == 8;
  case I32:
  case U32:
    return element.isInteger && element.size == 4;
  case I16:
  case U16:
    return element.isInteger && element.size == 2;
  default:
    return element.size == 1;
  }
}

class Setter {
public:
  Setter(cw::runtime::Kernel& kernel, std::size_t index)
      : kernel_(kernel), index_(index), parameter_(kernel.info().arguments[index]) {}

  void operator()(LocalMemory memory) const { kernel_.setLocal(index_, memory.bytes); }
  void operator()(cw::ByteView bytes) const {
    if (parameter_.kind != ArgumentKind::Buffer || !cw::api::takesNumbers(parameter_))
      kernel_.setValue(index_, bytes);
    else if (bytes.size() == parameter_.type.size && !parameter_.written)
      kernel_.setBuffer(index_, cw::runtime::Buffer(bytes.size(), {.contents = bytes.data()}));
    else
      reject(fmt::format("a value of {} bytes", bytes.size()));
  }

  void operator()(const UntypedBuffer& buffer) const {
    const auto& [core, element] = Access::state(buffer);
    kernel_.setBuffer(index_, core);
    if (!suits(element, parameter_.type))
      reject(fmt::format("a buffer of {}-byte {}", element.size,
                         element.isFloat     ? "floats"
                         : element.isInteger ? "integers"
                                             : "structs"));
    if (core.offset() % parameter_.type.alignment != 0)
      reject(fmt::format("a slice at byte {}, which is not a multiple of {}", core.offset(),
                         parameter_.type.alignment));
  }

  template <class Number>
    requires std::is_arithmetic_v<Number>
  void operator()(Number number) const {
    const DataType& type = parameter_.type;
    if (!cw::api::takesNumbers(parameter_) || type.kind != DataType::Kind::Numbers ||
        type.count != 1)
      reject("one number");
    using enum ScalarKind;
    // clang-format off
    switch (type.scalar) {
    case Bool: set<std::uint8_t>(number);  break;
    case I8:   set<std::int8_t>(number);   break;
    case U8:   set<std::uint8_t>(number);  break;
    case I16:  set<std::int16_t>(number);  break;
    case U16:  set<std::uint16_t>(number); break;
    case I32:  set<std::int32_t>(number);  break;
    case U32:  set<std::uint32_t>(number); break;
    case I64:  set<std::int64_t>(number);  break;
    case U64:  set<std::uint64_t>(number); break;
    case F32:  set<float>(number);         break;
    case F64:  set<double>(number);        break;
    case F16:
    case BF16: reject("a number: pass its two bytes in a struct");
    }
    // clang-format on
  }

private:
  template <class To, class Number>
  void set(Number number) const {
    if constexpr (std::is_integral_v<To> && !std::is_integral_v<Number>) {
      reject("a floating-point number");
    } else {
      if constexpr (std::is_integral_v<To>)
        if (!std::in_range<To>(number))
          reject(fmt::format("{}, which is out of its range", number));
      const auto value = static_cast<To>(number);
      (*this)(cw::ByteView(std::as_bytes(std::span(&value, 1))));
    }
  }

  [[noreturn]] void reject(std::string_view given) const {
    kernel_.rejectArgument(index_,
                           fmt::format("is {}, but was given {}", parameter_.typeName, given));
  }

  cw::runtime::Kernel& kernel_;
  std::size_t index_;
  const cw::ir::ArgumentInfo& parameter_;
};

/// A Metal kernel takes `constant T&` by value, unless a launch gives it a buffer for one.
cw::runtime::Kernel formFor(const KernelState& kernel, std::span<const Argument> arguments) {
  const cw::ir::KernelInfo& info = kernel.core.info();
  for (std::size_t index = 0; index < std::min(arguments.size(), info.arguments.size()); ++index)
    if (info.arguments[index].kind == ArgumentKind::Value && info.arguments[index].isConst &&
        std::holds_alternative<UntypedBuffer>(Access::value(arguments[index])))
      return kernel.program.kernel(info.name, kernel.constants, cw::api::References::AsBuffers);
  return kernel.core;
}

} // namespace

cw::runtime::Kernel bind(const Kernel& kernel, std::span<const Argument> arguments) {
  cw::runtime::Kernel bound = formFor(Access::state(kernel), arguments);
  const cw::ir::KernelInfo& info = bound.info();
  if (arguments.size() != info.arguments.size())
    throw Error(fmt::format("kernel '{}' takes {} argument{}, not {}\n  {}", info.name,
                            info.arguments.size(), info.arguments.size() == 1 ? "" : "s",
                            arguments.size(), info.signature));
  for (std::size_t index = 0; index < arguments.size(); ++index)
    std::visit(Setter(bound, index), Access::value(arguments[index]));
  return bound;
}

} // namespace crosswarp::detail
