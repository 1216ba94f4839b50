#include "ir/math_operations.hpp"
#include "ir/operations.hpp"
#include "pipeline/codegen/emitter.hpp"
#include "support/error.hpp"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/Module.h>

namespace cw::pipeline {
using namespace llvm;

llvm::Type* Emitter::typeOf(Type type) {
  if (type.is_handle())
    return builder_.getPtrTy();
  if (type.is_float())
    return type.bits() == 16   ? builder_.getHalfTy()
           : type.bits() == 32 ? builder_.getFloatTy()
                               : builder_.getDoubleTy();
  return builder_.getIntNTy(type.bits());
}

unsigned Emitter::lanesOf(const Value* a) {
  const auto* vector = dyn_cast<FixedVectorType>(a->getType());
  return vector ? vector->getNumElements() : 0;
}

Value* Emitter::widened(Value* a, unsigned lanes) {
  return lanes == lanesOf(a) ? a : builder_.CreateVectorSplat(lanes, a);
}

Value* Emitter::concatenate(ArrayRef<Value*> parts) {
  return parts.size() == 1 ? parts[0] : concatenateVectors(builder_, parts);
}

Value* Emitter::convert(Value* a, Type from, Type to) {
  const auto like = [&](Type type) { return a->getType()->getWithNewType(typeOf(type)); };
  Value* zero = Constant::getNullValue(a->getType());
  if (to.is_bool())
    return from.is_float() ? builder_.CreateFCmpUNE(a, zero) : builder_.CreateICmpNE(a, zero);
  if (from.is_float() && to.is_float())
    return builder_.CreateFPCast(a, like(to));
  if (from.is_float() && to.is_uint() && to.bits() >= 32)
    return builder_.CreateFreeze(builder_.CreateFPToUI(a, like(to)));
  if (from.is_float())
    return builder_.CreateTrunc(
        builder_.CreateFreeze(builder_.CreateFPToSI(a, like(to.bits() == 64 ? kLong : kInt))),
        like(to));
  if (!to.is_float())
    return builder_.CreateIntCast(a, like(to), from.is_int());
  return from.is_int() ? builder_.CreateSIToFP(a, like(to)) : builder_.CreateUIToFP(a, like(to));
}

Value* Emitter::divide(const Expr& e, Value* a, Value* b) {
  const auto number = [&](std::int64_t n) { return ConstantInt::getSigned(a->getType(), n); };
  const bool wantsQuotient = e->op == Op::Div;
  const std::int64_t divisor = asInteger(e[1]).value_or(0);
  if (divisor > 0 && isPowerOf2_64(divisor)) {
    if (!wantsQuotient)
      return builder_.CreateAnd(a, divisor - 1);
    return e->type.is_int() ? builder_.CreateAShr(a, Log2_64(divisor))
                            : builder_.CreateLShr(a, Log2_64(divisor));
  }
  // Rounding down is unsigned division, with a negative numerator's bits flipped before and after.
  const auto signOf = [&](Value* x) {
    return e->type.is_int() ? builder_.CreateAShr(x, e->type.bits() - 1) : number(0);
  };
  const auto negateBy = [&](Value* x, Value* sign) {
    return builder_.CreateSub(builder_.CreateXor(x, sign), sign);
  };
  Value* isZero = builder_.CreateICmpEQ(b, number(0));
  Value* size =
      builder_.CreateSelect(isZero, ConstantInt::get(a->getType(), 1), negateBy(b, signOf(b)));
  Value* floor =
      builder_.CreateXor(builder_.CreateUDiv(builder_.CreateXor(a, signOf(a)), size), signOf(a));
  if (!wantsQuotient)
    return builder_.CreateSub(a, builder_.CreateMul(floor, size));
  return builder_.CreateSelect(isZero, number(0), negateBy(floor, signOf(b)));
}

Value* Emitter::arithmetic(const Expr& e, Value* a, Value* b) {
  const bool isFloat = e[0]->type.is_float();
  const bool isSigned = e[0]->type.is_int();
  const auto choose = [&](auto ifFloat, auto ifSigned, auto ifUnsigned) {
    return isFloat ? ifFloat : isSigned ? ifSigned : ifUnsigned;
  };
  const auto distance = [&] { return builder_.CreateAnd(b, e->type.bits() - 1); };
  switch (e->op) {
  case Op::Add:
    return builder_.CreateBinOp(isFloat ? Instruction::FAdd : Instruction::Add, a, b);
  case Op::Sub:
    return builder_.CreateBinOp(isFloat ? Instruction::FSub : Instruction::Sub, a, b);
  case Op::Mul:
    return builder_.CreateBinOp(isFloat ? Instruction::FMul : Instruction::Mul, a, b);
  case Op::Div:
  case Op::Mod:
    return isFloat ? builder_.CreateFDiv(a, b) : divide(e, a, b);
  case Op::Min:
    if (isFloat)
      return builder_.CreateSelect(builder_.CreateFCmpOLT(a, b), a, b);
    return builder_.CreateBinaryIntrinsic(isSigned ? Intrinsic::smin : Intrinsic::umin, a, b);
  case Op::Max:
    if (isFloat)
      return builder_.CreateSelect(builder_.CreateFCmpOGT(a, b), a, b);
    return builder_.CreateBinaryIntrinsic(isSigned ? Intrinsic::smax : Intrinsic::umax, a, b);
  case Op::Eq:
    return builder_.CreateCmp(isFloat ? CmpInst::FCMP_OEQ : CmpInst::ICMP_EQ, a, b);
  case Op::Lt:
    return builder_.CreateCmp(choose(CmpInst::FCMP_OLT, CmpInst::ICMP_SLT, CmpInst::ICMP_ULT), a,
                              b);
  case Op::Le:
    return builder_.CreateCmp(choose(CmpInst::FCMP_OLE, CmpInst::ICMP_SLE, CmpInst::ICMP_ULE), a,
                              b);
  case Op::And:
    return builder_.CreateAnd(a, b);
  case Op::Or:
    return builder_.CreateOr(a, b);
  case Op::Xor:
    return builder_.CreateXor(a, b);
  case Op::Shl:
    return builder_.CreateShl(a, distance());
  case Op::Shr:
    return builder_.CreateBinOp(isSigned ? Instruction::AShr : Instruction::LShr, a, distance());
  default:
    internalError("lowering left " + textOf(e));
  }
}

Value* Emitter::math(const Expr& e, ArrayRef<Value*> operands) {
  static const std::map<std::string, Intrinsic::ID> kIntrinsics{
      {"floor", Intrinsic::floor},    {"ceil", Intrinsic::ceil}, {"rint", Intrinsic::rint},
      {"trunc", Intrinsic::trunc},    {"sqrt", Intrinsic::sqrt}, {"fabs", Intrinsic::fabs},
      {"popcount", Intrinsic::ctpop}, {"clz", Intrinsic::ctlz},  {"ctz", Intrinsic::cttz},
      {"abs", Intrinsic::abs}};
  Value* first = operands[0];
  if (const auto found = kIntrinsics.find(e->name); found != kIntrinsics.end())
    return e->name == "clz" || e->name == "ctz" || e->name == "abs"
               ? builder_.CreateBinaryIntrinsic(found->second, first, builder_.getFalse())
               : builder_.CreateUnaryIntrinsic(found->second, first);

  StringRef name = e->name;
  const bool isFast = name.consume_front("fast_");
  Module& module = *function_.getParent();
  llvm::Function* scalar =
      ir::declare(module, *ir::findMathOperation(name, e->type.bits() == 64, isFast));
  if (lanesOf(first) == 0)
    return builder_.CreateCall(scalar, operands);
  const std::vector<llvm::Type*> types(operands.size(), first->getType());
  auto* vector = cast<llvm::Function>(
      module
          .getOrInsertFunction(
              cat(kVectorPrefix.str(), lanesOf(first), ".", scalar->getName().str()),
              FunctionType::get(first->getType(), types, false))
          .getCallee());
  if (vector->empty()) { // One lane at a time, until defineVectorMaths finds better.
    IRBuilder<> inner(BasicBlock::Create(module.getContext(), "", vector));
    Value* result = PoisonValue::get(first->getType());
    for (unsigned lane = 0; lane < lanesOf(first); ++lane) {
      std::vector<Value*> elements;
      for (Argument& argument : vector->args())
        elements.push_back(inner.CreateExtractElement(&argument, lane));
      result = inner.CreateInsertElement(result, inner.CreateCall(scalar, elements), lane);
    }
    inner.CreateRet(result);
    vector->setLinkage(GlobalValue::InternalLinkage);
    vector->setDoesNotAccessMemory();
    vector->setWillReturn();
  }
  return builder_.CreateCall(vector, operands);
}

Value* Emitter::reduce(const Expr& e, Value* lanes) {
  const Expr step = make(static_cast<Op>(e->value), e->type, {e[0], e[0]});
  Value* odd = nullptr;
  for (unsigned count = lanesOf(lanes); count > 1; count /= 2) {
    if (Value* last = count % 2 != 0 ? builder_.CreateExtractElement(lanes, count - 1) : nullptr)
      odd = odd ? arithmetic(step, odd, last) : last;
    const auto half = [&](unsigned first) {
      return builder_.CreateShuffleVector(lanes, createSequentialMask(first, count / 2, 0));
    };
    lanes = arithmetic(step, half(0), half(count / 2));
  }
  Value* total = builder_.CreateExtractElement(lanes, std::uint64_t{0});
  return odd ? arithmetic(step, total, odd) : total;
}

Value* Emitter::operation(const Expr& e) {
  switch (e->op) {
  case Op::Const:
    if (e->type.is_handle())
      return ConstantExpr::getIntToPtr(builder_.getInt64(e->value), builder_.getPtrTy());
    return e->type.is_float() ? ConstantFP::get(typeOf(e->type), asNumber(e))
                              : ConstantInt::get(typeOf(e->type), e->value, e->type.is_int());
  case Op::Text: {
    GlobalVariable* words = builder_.CreateGlobalString(e->name);
    words->setAlignment(Align(alignof(void*))); // A program may keep flags in a handle's low bits.
    return words;
  }
  case Op::Var:
    if (const auto found = variables_.find(e->name); found != variables_.end())
      return found->second;
    refuse("the pipeline uses '", e->name, "', which is not one of its arguments");
  case Op::Load:
    return load(e);
  case Op::Print:
  case Op::Require:
    return effect(e);
  case Op::Context:
    return function_.getArg(0);
  case Op::Prefetch:
    if (!isKernel_)
      builder_.CreateIntrinsic(Intrinsic::prefetch, builder_.getPtrTy(),
                               {address(e[0], e[0][0]), builder_.getInt32(0), builder_.getInt32(3),
                                builder_.getInt32(1)});
    return builder_.getInt32(0);
  case Op::Descriptor:
    return buffers_.at(e->name).descriptor;
  case Op::Query:
    return query(e);
  case Op::Field:
    return dimensionWord(value(e[0]), e->value);
  case Op::GroupId:
    return builder_.CreateTrunc(
        ir::createCall(builder_, ir::Op::GroupId, {builder_.getInt32(e->value)}),
        builder_.getInt32Ty());
  case Op::ThreadId:
    return ir::createCall(builder_, ir::Op::LocalId, {builder_.getInt32(0)});
  default:
    break;
  }

  std::vector<Value*> in;
  auto lanes = static_cast<unsigned>(e->op == Op::Ramp || e->op == Op::Interleave ? e->value : 0);
  for (const Expr& arg : e->args)
    lanes = std::max(lanes, lanesOf(in.emplace_back(value(arg))));
  for (Value*& operand : in)
    operand = widened(operand, lanes);
  switch (e->op) {
  case Op::Cast:
    return convert(in[0], e[0]->type, e->type);
  case Op::Reinterpret:
    return builder_.CreateBitOrPointerCast(in[0],
                                           in[0]->getType()->getWithNewType(typeOf(e->type)));
  case Op::Not:
    return builder_.CreateNot(in[0]);
  case Op::Likely:
    return in[0];
  case Op::Select:
    return builder_.CreateSelect(value(e[0]), in[1], in[2]);
  case Op::MulAdd:
    return builder_.CreateIntrinsic(in[0]->getType(), Intrinsic::fmuladd, in);
  case Op::Math:
    return math(e, in);
  case Op::Ramp:
    return builder_.CreateAdd(
        in[0], builder_.CreateMul(in[1], builder_.CreateStepVector(in[0]->getType())));
  case Op::Interleave:
    return builder_.CreateShuffleVector(concatenate(in), createInterleaveMask(lanes, in.size()));
  case Op::Reduce:
    return reduce(e, in[0]);
  case Op::Trace:
    return trace(e, in);
  case Op::Extern:
    return callExternal(e, in);
  default:
    return arithmetic(e, in.front(), in.back());
  }
}

Value* Emitter::value(const Expr& e) {
  if (const auto found = values_.find(e->id); found != values_.end())
    return found->second;
  Value* result = operation(e);
  return values_[e->id] = result;
}

} // namespace cw::pipeline
