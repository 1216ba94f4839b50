#include "frontend/opencl/signature.hpp"

#include <llvm/ADT/StringExtras.h>

namespace cw::frontend::opencl {
using namespace llvm;
namespace {

/// Takes a name that follows its length. Empty if there is none.
StringRef takeName(StringRef& rest) {
  std::size_t length = 0;
  if (rest.consumeInteger(10, length) || length > rest.size())
    return {};
  const StringRef name = rest.take_front(length);
  rest = rest.drop_front(length);
  return name;
}

StringRef takePointer(StringRef& rest) {
  const StringRef start = rest;
  if (rest.consume_front("P"))
    while (rest.consume_front("V") || rest.consume_front("K") ||
           (rest.consume_front("U") && !takeName(rest).empty())) {
    }
  return start.drop_back(rest.size());
}

StringRef takeScalar(StringRef& rest) {
  const StringRef start = rest;
  if (!rest.empty() && isLower(rest.front()))
    rest = rest.drop_front();
  else if (!rest.consume_front("Dh") && takeName(rest).empty())
    return {};
  return start.drop_back(rest.size());
}

} // namespace

bool Parameter::isSigned() const {
  return scalar.size() == 1 && StringRef("acsil").contains(scalar);
}

std::string Signature::scalarSymbol(StringRef scalarName) const {
  std::string symbol = "_Z" + utostr(scalarName.size()) + scalarName.str();
  for (const Parameter& parameter : parameters)
    symbol += (parameter.pointer + parameter.scalar).str();
  return symbol;
}

std::optional<Signature> parseSignature(StringRef symbol) {
  if (!symbol.consume_front("_Z"))
    return std::nullopt;
  Signature signature{takeName(symbol)};
  while (!symbol.empty()) {
    Parameter parameter{takePointer(symbol)};
    if (symbol.consume_front("S")) {
      // A built-in repeats only the type of the parameter before.
      if (signature.parameters.empty())
        return std::nullopt;
      parameter.scalar = signature.parameters.back().scalar;
      parameter.width = signature.parameters.back().width;
      symbol = symbol.split('_').second;
    } else {
      if (symbol.consume_front("Dv") &&
          (symbol.consumeInteger(10, parameter.width) || !symbol.consume_front("_")))
        return std::nullopt;
      parameter.scalar = takeScalar(symbol);
    }
    if (parameter.scalar.empty())
      return std::nullopt;
    signature.parameters.push_back(parameter);
  }
  return signature;
}

} // namespace cw::frontend::opencl
