// What has an effect outside the pipeline: messages, traces and calls to C functions.
#include "ir/operations.hpp"
#include "pipeline/codegen/compile.hpp"
#include "pipeline/codegen/emitter.hpp"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/Module.h>

namespace cw::pipeline {
using namespace llvm;

void Emitter::report(int code, ArrayRef<Expr> parts) {
  std::string format;
  std::vector<Value*> arguments;
  for (const Expr& part : parts) {
    const Type type = part->type;
    if (part->op == Op::Text) {
      for (const char c : part->name)
        format.append(c == '%' ? 2 : 1, c);
    } else if (type.is_bool() && !isKernel_) {
      format += "%s";
      arguments.push_back(builder_.CreateSelect(value(part), builder_.CreateGlobalString("true"),
                                                builder_.CreateGlobalString("false")));
    } else if (type.is_handle()) {
      format += "%p";
      arguments.push_back(value(part));
    } else {
      format += type == Halide::Float(64) ? "%e"
                : type.is_float()         ? "%f"
                : type.is_int()           ? "%ld"
                                          : "%lu";
      arguments.push_back(convert(value(part), type, type.with_bits(64)));
    }
  }
  Value* words = builder_.CreateGlobalString(format);
  if (isKernel_) {
    ir::createCall(builder_, ir::Op::Printf, {words, pack(arguments)});
    return;
  }
  arguments.insert(arguments.begin(), {function_.getArg(0), builder_.getInt32(code), words});
  llvm::Type* pointer = builder_.getPtrTy();
  auto* type =
      FunctionType::get(builder_.getVoidTy(), {pointer, builder_.getInt32Ty(), pointer}, true);
  builder_.CreateCall(unit_.host.getOrInsertFunction("crosswarp_report_v1", type), arguments);
}

Value* Emitter::effect(const Expr& e) {
  Value* result = value(e[0]);
  const ArrayRef<Expr> parts = ArrayRef(e->args).drop_front(2);
  if (e->op == Op::Print) {
    when(value(e[1]), [&] { report(0, parts); });
  } else {
    failUnless(value(e[1]), [&] {
      report(halide_error_code_requirement_failed, parts);
      return builder_.getInt32(halide_error_code_requirement_failed);
    });
  }
  return result;
}

Value* Emitter::callExternal(const Expr& e, ArrayRef<Value*> operands) {
  if (isKernel_)
    refuse("a GPU kernel cannot call the C function '", e->name, "'");
  if (e->value == kNested) {
    Value* callee =
        unit_.host.getOrInsertFunction(kNestedPrefix + e->name, builder_.getVoidTy()).getCallee();
    Value* arguments = pack(map_to_vector(operands, [&](Value* each) { return spill(each); }));
    return callRuntime("crosswarp_nested", builder_.getInt32Ty(), {callee, arguments});
  }
  std::vector<llvm::Type*> types;
  for (const Value* operand : operands)
    types.push_back(operand->getType());
  CallInst* call = builder_.CreateCall(
      unit_.host.getOrInsertFunction(e->name, FunctionType::get(typeOf(e->type), types, false)),
      operands);
  for (unsigned i = 0; i < operands.size(); ++i)
    if (e[i]->type.is_int_or_uint() && e[i]->type.bits() < 32)
      call->addParamAttr(i, e[i]->type.is_int() ? Attribute::SExt : Attribute::ZExt);
  if (!hasEffect(e)) { // It can then leave a loop.
    call->setDoesNotAccessMemory();
    call->setDoesNotThrow();
    call->addFnAttr(Attribute::WillReturn);
  }
  return call;
}

Value* Emitter::trace(const Expr& e, ArrayRef<Value*> operands) {
  if (isKernel_)
    refuse("'", e->name, "' cannot be traced in a GPU kernel; use print()");
  const int lanes = static_cast<int>(std::max(lanesOf(operands[0]), 1U));
  const int count = lanes * static_cast<int>(operands.size() - 1);
  Value* coordinates = local(builder_.getInt32Ty(), count + 1);
  for (const auto [i, each] : enumerate(operands.drop_front()))
    builder_.CreateAlignedStore(
        each, builder_.CreateConstGEP1_64(builder_.getInt32Ty(), coordinates, i * lanes), Align(4));
  Value* stored = builder_.CreateZExtOrBitCast(
      operands[0], operands[0]->getType()->getWithNewType(storedTypeOf(e->type)));
  const std::array<Value*, 9> fields{builder_.CreateGlobalString(e->name),
                                     spill(stored),
                                     coordinates,
                                     Constant::getNullValue(builder_.getPtrTy()),
                                     builder_.getInt32(std::bit_cast<std::uint32_t>(
                                         halide_type_t(e->type.code(), e->type.bits(), lanes))),
                                     builder_.getInt32(e->value % 256),
                                     builder_.getInt32(0),
                                     builder_.getInt32(e->value / 256),
                                     builder_.getInt32(count)};
  auto* type =
      StructType::get(builder_.getContext(), map_to_vector(fields, std::mem_fn(&Value::getType)));
  Value* event = local(type);
  for (const auto [i, field] : enumerate(fields))
    builder_.CreateStore(field, builder_.CreateStructGEP(type, event, i));
  callRuntime("halide_trace", builder_.getInt32Ty(), {event});
  return operands[0];
}

} // namespace cw::pipeline
