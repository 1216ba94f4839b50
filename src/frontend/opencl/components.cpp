// Splits a built-in on vectors into calls of its scalar overload. Every back end puts work-items in
// its lanes, so this loses nothing, and the library needs one body where it would need six.
//
//   clamp(float2 v, float low, float high)   →   (float2)(clamp(v.x, low, high), clamp(v.y, ...))
//
// The library defines the built-ins whose components are not independent, so they never come here.
#include "frontend/opencl/built_ins.hpp"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Module.h>

namespace cw::frontend::opencl {
using namespace llvm;
namespace {

/// A conversion has the width in its name: convert_int4_sat.
std::string scalarNameOf(StringRef name) {
  std::string scalar = name.str();
  if (name.starts_with("convert_"))
    std::erase_if(scalar, isDigit);
  // On vectors it tests the highest bit, and on scalars all of them.
  return name == "select" ? "__select_component" : scalar;
}

/// These give an int that is 1 for true on scalars, and all ones on vectors.
bool isComparison(StringRef name) {
  return name.starts_with("is") || name == "signbit";
}

Value* componentOf(const BuiltInCall& site, unsigned operand, unsigned component) {
  const Parameter& parameter = site.signature.parameters[operand];
  if (parameter.width == 1)
    return site.operand(operand);
  if (parameter.pointer.empty())
    return site.builder.CreateExtractElement(site.operand(operand), component);
  Type* element =
      parameter.scalar == "i" ? site.builder.getInt32Ty() : site.call.getType()->getScalarType();
  return site.builder.CreateConstInBoundsGEP1_64(element, site.operand(operand), component);
}

} // namespace

Value* lowerPerComponent(const BuiltInCall& site) {
  const auto* type = dyn_cast<FixedVectorType>(site.call.getType());
  const auto& parameters = site.signature.parameters;
  // Images, samplers and events are mangled by name.
  const auto isNumber = [](const Parameter& parameter) { return parameter.scalar.size() <= 2; };
  const auto isVector = [](const Parameter& parameter) { return parameter.width > 1; };
  if (!type || !all_of(parameters, isNumber) || none_of(parameters, isVector))
    return nullptr;

  IRBuilderBase& builder = site.builder;
  const bool compares = isComparison(site.signature.name);
  Type* scalarType = compares ? builder.getInt32Ty() : type->getElementType();
  const std::string symbol = site.signature.scalarSymbol(scalarNameOf(site.signature.name));
  Value* result = PoisonValue::get(site.call.getType());
  for (unsigned component = 0; component < type->getNumElements(); ++component) {
    SmallVector<Value*> operands;
    for (unsigned operand = 0; operand < site.call.arg_size(); ++operand)
      operands.push_back(componentOf(site, operand, component));
    const auto types = map_to_vector(operands, [](Value* value) { return value->getType(); });
    const FunctionCallee scalar = site.call.getModule()->getOrInsertFunction(
        symbol, FunctionType::get(scalarType, types, false));
    Value* value = builder.CreateCall(scalar, operands);
    if (compares)
      value = builder.CreateSExt(builder.CreateIsNotNull(value), type->getElementType());
    result = builder.CreateInsertElement(result, value, component);
  }
  return result;
}

} // namespace cw::frontend::opencl
