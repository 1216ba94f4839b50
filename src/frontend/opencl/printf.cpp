// Lowers printf to cw.printf, which takes a plain C format and a block of ints, longs, doubles and
// pointers.
//
//   printf("%5v2hhd|%s", c2, "x")   →   cw.printf("%5hhd,%5hhd|%s", &{int, int, pointer})
//
// Each argument is converted to what its specifier reads, so a mismatch cannot shift the others.
#include "frontend/opencl/built_ins.hpp"
#include "ir/contract.hpp"
#include "ir/operations.hpp"
#include "support/error.hpp"

#include <fmt/format.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Module.h>

namespace cw::frontend::opencl {
using namespace llvm;
namespace {

/// %[flags, width and precision][vN][length]conversion
struct Specifier {
  StringRef layout;
  unsigned width = 1;
  StringRef length;
  char conversion = 0;

  [[nodiscard]] bool isFloat() const { return StringRef("aAeEfFgG").contains(conversion); }
  [[nodiscard]] bool isInteger() const { return StringRef("diouxXc").contains(conversion); }
  [[nodiscard]] bool isPointer() const { return conversion == 's' || conversion == 'p'; }
};

StringRef takeAny(StringRef& rest, StringRef characters) {
  const StringRef taken = rest.take_front(rest.find_first_not_of(characters));
  rest = rest.drop_front(taken.size());
  return taken;
}

Specifier takeSpecifier(StringRef& rest) {
  Specifier specifier{takeAny(rest, "-+ #.*0123456789")};
  if (rest.consume_front("v") && rest.consumeInteger(10, specifier.width))
    specifier.width = 0;
  specifier.length = takeAny(rest, "hlzjt");
  specifier.conversion = rest.empty() ? '\0' : rest.front();
  rest = rest.substr(1);
  return specifier;
}

class Translator {
public:
  Translator(CallInst& call, IRBuilderBase& builder) : call_(call), builder_(builder) {}

  Value* emit(Value* formatOperand) {
    StringRef rest;
    if (!getConstantStringInfo(formatOperand, rest))
      refuse("the format must be a string literal");
    while (!rest.empty()) {
      const StringRef text = rest.take_front(rest.find('%'));
      format_ += text;
      rest = rest.drop_front(text.size());
      if (rest.consume_front("%%"))
        format_ += "%%";
      else if (rest.consume_front("%"))
        translate(takeSpecifier(rest));
    }
    Value* format = builder_.CreateGlobalString(format_, "format",
                                                static_cast<unsigned>(ir::AddressSpace::Constant));
    return ir::createCall(builder_, ir::Op::Printf, {generic(format), pack()});
  }

private:
  [[noreturn]] void refuse(StringRef problem) const {
    throw Error(ErrorKind::InvalidSource,
                fmt::format("{}error: printf: {}\n", ir::locationOf(call_), problem.str()));
  }

  Value* generic(Value* pointer) {
    return builder_.CreatePointerBitCastOrAddrSpaceCast(pointer, builder_.getPtrTy());
  }

  void translate(const Specifier& specifier) {
    if (specifier.layout.contains('*'))
      refuse("OpenCL C has no '*' for a width or a precision");
    if (!specifier.isFloat() && !specifier.isInteger() && !specifier.isPointer())
      refuse("the format has an unknown conversion");
    if (next_ == call_.arg_size())
      refuse("the format needs more arguments");
    Value* argument = call_.getArgOperand(next_++);
    const auto* vector = dyn_cast<FixedVectorType>(argument->getType());
    if (specifier.width != (vector ? vector->getNumElements() : 1))
      refuse(fmt::format("argument {} does not have the width that the format gives", next_));

    for (unsigned index = 0; index < specifier.width; ++index) {
      Value* value = vector ? builder_.CreateExtractElement(argument, index) : argument;
      values_.push_back(convert(value, specifier));
      StringRef length = values_.back()->getType()->isIntegerTy(64) ? "l" : "";
      if (specifier.isInteger() && (specifier.length == "h" || specifier.length == "hh"))
        length = specifier.length;
      format_ += (Twine(index ? ",%" : "%") + specifier.layout + length).str();
      format_ += specifier.conversion;
    }
  }

  Value* convert(Value* value, const Specifier& specifier) {
    Type* type = value->getType();
    if (specifier.isPointer() && type->isPointerTy())
      return generic(value);
    if (specifier.isFloat() && type->isFloatingPointTy())
      return builder_.CreateFPExt(value, builder_.getDoubleTy());
    if (specifier.conversion == 'p' && type->isIntegerTy())
      return builder_.CreateIntToPtr(value, builder_.getPtrTy());
    if (specifier.isInteger() && type->isPointerTy())
      value = builder_.CreatePtrToInt(value, builder_.getInt64Ty());
    // C leaves a mismatch undefined, and Clang has warned of it.
    if (!specifier.isInteger() || !value->getType()->isIntegerTy())
      return mismatch(specifier);
    return builder_.CreateIntCast(value, integerFor(specifier),
                                  StringRef("di").contains(specifier.conversion));
  }

  Type* integerFor(const Specifier& specifier) {
    const bool isLong = !specifier.length.empty() && !specifier.length.starts_with("h") &&
                        specifier.conversion != 'c';
    return builder_.getIntNTy(isLong ? 64 : 32);
  }

  Value* mismatch(const Specifier& specifier) {
    if (specifier.isPointer())
      refuse(fmt::format("argument {} is not a pointer", next_));
    return Constant::getNullValue(specifier.isFloat() ? builder_.getDoubleTy()
                                                      : integerFor(specifier));
  }

  Value* pack() {
    if (values_.empty())
      return ConstantPointerNull::get(builder_.getPtrTy());
    StructType* type = StructType::get(
        call_.getContext(), map_to_vector(values_, [](Value* value) { return value->getType(); }));
    auto* block = new AllocaInst(type, 0, "", call_.getFunction()->getEntryBlock().begin());
    for (const auto [index, value] : enumerate(values_))
      builder_.CreateStore(value, builder_.CreateStructGEP(type, block, index));
    return block;
  }

  CallInst& call_;
  IRBuilderBase& builder_;
  unsigned next_ = 1;
  std::string format_;
  SmallVector<Value*> values_;
};

} // namespace

Value* lowerPrintf(CallInst& call, IRBuilderBase& builder) {
  if (call.arg_size() == 0 || !call.getType()->isIntegerTy(32))
    return nullptr;
  return Translator(call, builder).emit(call.getArgOperand(0));
}

} // namespace cw::frontend::opencl
