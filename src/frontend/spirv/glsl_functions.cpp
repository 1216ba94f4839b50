// The GLSL.std.450 instructions. Where GLSL allows the error of a GPU's special function unit,
// these are the kernel IR's fast operations.
#include "frontend/spirv/translation.hpp"
#include "ir/math_operations.hpp"

#include <fmt/format.h>
#include <llvm/IR/PatternMatch.h>
#include <spirv/unified1/GLSL.std.450.h>

#include <numbers>

namespace cw::frontend::spirv {
using llvm::Value;
namespace {

const std::map<std::uint32_t, llvm::Intrinsic::ID> kIntrinsics{
    {GLSLstd450Round, llvm::Intrinsic::rint},  {GLSLstd450RoundEven, llvm::Intrinsic::rint},
    {GLSLstd450Trunc, llvm::Intrinsic::trunc}, {GLSLstd450FAbs, llvm::Intrinsic::fabs},
    {GLSLstd450Floor, llvm::Intrinsic::floor}, {GLSLstd450Ceil, llvm::Intrinsic::ceil},
    {GLSLstd450Sqrt, llvm::Intrinsic::sqrt},   {GLSLstd450Fma, llvm::Intrinsic::fmuladd},
    {GLSLstd450FMin, llvm::Intrinsic::minnum}, {GLSLstd450FMax, llvm::Intrinsic::maxnum},
    {GLSLstd450NMin, llvm::Intrinsic::minnum}, {GLSLstd450NMax, llvm::Intrinsic::maxnum},
    {GLSLstd450UMin, llvm::Intrinsic::umin},   {GLSLstd450UMax, llvm::Intrinsic::umax},
    {GLSLstd450SMin, llvm::Intrinsic::smin},   {GLSLstd450SMax, llvm::Intrinsic::smax}};

const std::map<std::uint32_t, const char*> kMaths{
    {GLSLstd450Sin, "sin"},     {GLSLstd450Cos, "cos"},     {GLSLstd450Tan, "tan"},
    {GLSLstd450Asin, "asin"},   {GLSLstd450Acos, "acos"},   {GLSLstd450Atan, "atan"},
    {GLSLstd450Sinh, "sinh"},   {GLSLstd450Cosh, "cosh"},   {GLSLstd450Tanh, "tanh"},
    {GLSLstd450Asinh, "asinh"}, {GLSLstd450Acosh, "acosh"}, {GLSLstd450Atanh, "atanh"},
    {GLSLstd450Atan2, "atan2"}, {GLSLstd450Exp, "exp"},     {GLSLstd450Log, "log"},
    {GLSLstd450Exp2, "exp2"},   {GLSLstd450Log2, "log2"},   {GLSLstd450InverseSqrt, "rsqrt"},
    {GLSLstd450Ldexp, "ldexp"}};

/// The least and the greatest, of floats, unsigned integers and signed ones.
constexpr std::array<std::array<llvm::Intrinsic::ID, 2>, 3> kBounds{
    {{llvm::Intrinsic::minnum, llvm::Intrinsic::maxnum},
     {llvm::Intrinsic::umin, llvm::Intrinsic::umax},
     {llvm::Intrinsic::smin, llvm::Intrinsic::smax}}};

Value* real(const Value* like, double value) {
  return llvm::ConstantFP::get(like->getType(), value);
}

Value* clamp(Translation& t, Value* x, Value* low, Value* high, unsigned kind = 0) {
  return t.b.CreateBinaryIntrinsic(kBounds[kind][0],
                                   t.b.CreateBinaryIntrinsic(kBounds[kind][1], x, low), high);
}

Value* power(Translation& t, Value* x, Value* y) {
  // Drivers multiply these out, and shaders count on it for a negative base.
  for (const int exponent : {1, 2, 3, 4}) {
    if (!match(y, llvm::PatternMatch::m_SpecificFP(exponent)))
      continue;
    Value* product = x;
    for (int more = 1; more < exponent; ++more)
      product = t.b.CreateFMul(product, x);
    return product;
  }
  Value* isZero = t.b.CreateAnd(t.b.CreateFCmpOEQ(x, real(x, 0)), t.b.CreateFCmpOGT(y, real(y, 0)));
  return t.b.CreateSelect(isZero, real(x, 0), maths(t, "powr", {x, y}));
}

Value* length(Translation& t, Value* x) {
  return x->getType()->isVectorTy() ? t.b.CreateUnaryIntrinsic(llvm::Intrinsic::sqrt, dot(t, x, x))
                                    : t.b.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, x);
}

Value* differenceOfProducts(Translation& t, Value* a, Value* b, Value* c, Value* d) {
  Value* first = t.b.CreateFMul(a, b);
  return t.b.CreateFSub(first, t.b.CreateFMul(c, d));
}

/// Of the columns and rows whose bits are set.
Value* determinant(Translation& t, Value* matrix, unsigned columns, unsigned rows) {
  Value* column = t.component(matrix, std::countr_zero(columns));
  Value* sum = nullptr;
  bool subtracts = false;
  for (unsigned rest = rows; rest != 0; rest &= rest - 1, subtracts = !subtracts) {
    Value* term = t.component(column, std::countr_zero(rest));
    if (!std::has_single_bit(rows))
      term = t.b.CreateFMul(term,
                            determinant(t, matrix, columns & (columns - 1), rows ^ (rest & -rest)));
    sum = !sum ? term : subtracts ? t.b.CreateFSub(sum, term) : t.b.CreateFAdd(sum, term);
  }
  return sum;
}

Value* inverse(Translation& t, Value* matrix) {
  const unsigned all = (1U << countOf(matrix->getType())) - 1;
  Value* whole = determinant(t, matrix, all, all);
  Value* reciprocal = t.b.CreateFDiv(real(whole, 1), whole);
  return t.compose(matrix->getType(), [&](unsigned column) {
    return t.compose(matrix->getType()->getArrayElementType(), [&](unsigned row) {
      Value* minor = determinant(t, matrix, all ^ (1U << row), all ^ (1U << column));
      return t.b.CreateFMul((row + column) % 2 == 0 ? minor : t.b.CreateFNeg(minor), reciprocal);
    });
  });
}

Value* refract(Translation& t, Value* incident, Value* normal, Value* eta) {
  Value* cosine = dot(t, normal, incident);
  eta = t.b.CreateFPCast(eta, cosine->getType());
  Value* sine = t.b.CreateFSub(real(eta, 1), t.b.CreateFMul(cosine, cosine));
  Value* k = t.b.CreateFSub(real(eta, 1), t.b.CreateFMul(t.b.CreateFMul(eta, eta), sine));
  Value* root = t.b.CreateUnaryIntrinsic(llvm::Intrinsic::sqrt, k);
  Value* along = scale(t, normal, t.b.CreateFAdd(t.b.CreateFMul(eta, cosine), root));
  Value* bent = t.b.CreateFSub(scale(t, incident, eta), along);
  return t.b.CreateSelect(t.b.CreateFCmpOLT(k, real(k, 0)), real(bent, 0), bent);
}

Value* pack(Translation& t, Value* x, bool isSigned) {
  const unsigned bits = 32 / countOf(x->getType());
  Value* scaled = t.b.CreateFMul(clamp(t, x, real(x, isSigned ? -1 : 0), real(x, 1)),
                                 real(x, (1U << (bits - (isSigned ? 1 : 0))) - 1));
  Value* whole = t.b.CreateFPToSI(t.b.CreateUnaryIntrinsic(llvm::Intrinsic::rint, scaled),
                                  x->getType()->getWithNewType(t.b.getInt32Ty()));
  return t.b.CreateBitCast(t.b.CreateTrunc(whole, whole->getType()->getWithNewBitWidth(bits)),
                           t.b.getInt32Ty());
}

Value* unpack(Translation& t, Value* packed, llvm::Type* type, bool isSigned) {
  const unsigned bits = 32 / countOf(type);
  Value* fields = t.b.CreateBitCast(packed, type->getWithNewType(t.b.getIntNTy(bits)));
  Value* x = isSigned ? t.b.CreateSIToFP(fields, type) : t.b.CreateUIToFP(fields, type);
  t.b.clearFastMathFlags();
  x = t.b.CreateFDiv(x, real(x, (1U << (bits - (isSigned ? 1 : 0))) - 1));
  return isSigned ? t.b.CreateMaxNum(x, real(x, -1)) : x;
}

Value* findBit(Translation& t, std::uint32_t which, Value* x) {
  llvm::Type* type = x->getType();
  const unsigned top = type->getScalarSizeInBits() - 1;
  if (which == GLSLstd450FindILsb)
    return t.b.CreateSelect(t.b.CreateIsNull(x), llvm::Constant::getAllOnesValue(type),
                            t.b.CreateBinaryIntrinsic(llvm::Intrinsic::cttz, x, t.b.getFalse()));
  if (which == GLSLstd450FindSMsb)
    x = t.b.CreateXor(x, t.b.CreateAShr(x, top));
  return t.b.CreateSub(llvm::ConstantInt::get(type, top),
                       t.b.CreateBinaryIntrinsic(llvm::Intrinsic::ctlz, x, t.b.getFalse()));
}

/// modf and frexp, whose second result is a member or is stored.
Value* twoResults(Translation& t, const Inst& inst, llvm::Type* type) {
  Value* x = t.value(inst[4]);
  const bool isModf = inst[3] <= GLSLstd450ModfStruct;
  Value* first = maths(t, isModf ? "modf" : "frexp", x);
  Value* second =
      isModf ? t.b.CreateUnaryIntrinsic(llvm::Intrinsic::trunc, x) : maths(t, "frexp_exponent", x);
  const auto as = [&](llvm::Type* wanted) {
    return isModf ? second : t.b.CreateSExtOrTrunc(second, wanted);
  };
  if (type->isStructTy())
    return t.compose(type, [&](unsigned index) {
      return index == 0 ? first : as(type->getStructElementType(1));
    });
  const Operand& pointer = t.operand(inst[5]);
  t.guarded(pointer.inside, [&] {
    store(t, pointer, as(t.lower(*pointer.target)));
    return nullptr;
  });
  return first;
}

} // namespace

Value* maths(Translation& t, llvm::StringRef name, llvm::ArrayRef<Value*> operands) {
  llvm::Type* type = operands[0]->getType();
  const bool isDouble = type->getScalarType()->isDoubleTy();
  std::optional<ir::MathOperation> operation = ir::findMathOperation(name, isDouble, !isDouble);
  llvm::Function* function =
      ir::declare(t.module, operation ? *operation : *ir::findMathOperation(name, isDouble));
  if (operands.size() != function->arg_size())
    t.refuse(fmt::format("invalid SPIR-V: {} has the wrong number of operands", name.str()));
  if (function->getReturnType()->isIntegerTy())
    type = type->getWithNewType(function->getReturnType());
  const auto cast = [&](Value* value, llvm::Type* to) {
    return to->isIntegerTy() ? t.b.CreateSExtOrTrunc(value, to) : t.b.CreateFPCast(value, to);
  };
  return t.compose(type, [&](unsigned index) {
    std::vector<Value*> scalars;
    for (Value* operand : operands)
      scalars.push_back(
          cast(t.component(operand, index), function->getArg(scalars.size())->getType()));
    return cast(t.b.CreateCall(function, scalars), type->getScalarType());
  });
}

Value* glslFunction(Translation& t, const Inst& inst) {
  const std::uint32_t which = inst[3];
  std::vector<Value*> all;
  for (const Id id : inst.from(4))
    all.push_back(t.value(id));
  llvm::Type* type = t.lower(t.type(inst[0]));
  if (const auto found = kIntrinsics.find(which); found != kIntrinsics.end())
    return t.b.CreateIntrinsic(type, found->second, all);
  if (const auto found = kMaths.find(which); found != kMaths.end())
    return maths(t, found->second, all);

  llvm::IRBuilder<>& b = t.b;
  all.resize(3);
  const auto [x, y, z] = std::tuple(all[0], all[1], all[2]);
  switch (which) {
  case GLSLstd450SAbs:
    return b.CreateBinaryIntrinsic(llvm::Intrinsic::abs, x, b.getFalse());
  case GLSLstd450FSign:
    return b.CreateSelect(b.CreateFCmpONE(x, real(x, 0)), b.CreateCopySign(real(x, 1), x), x);
  case GLSLstd450SSign:
    return clamp(t, x, llvm::Constant::getAllOnesValue(type), llvm::ConstantInt::get(type, 1), 2);
  case GLSLstd450Fract:
    return b.CreateFSub(x, b.CreateUnaryIntrinsic(llvm::Intrinsic::floor, x));
  case GLSLstd450Radians:
    return b.CreateFMul(x, real(x, std::numbers::pi / 180));
  case GLSLstd450Degrees:
    return b.CreateFMul(x, real(x, 180 / std::numbers::pi));
  case GLSLstd450Pow:
    return power(t, x, y);
  case GLSLstd450Determinant:
    return determinant(t, x, (1U << countOf(x->getType())) - 1, (1U << countOf(x->getType())) - 1);
  case GLSLstd450MatrixInverse:
    return inverse(t, x);
  case GLSLstd450Modf:
  case GLSLstd450ModfStruct:
  case GLSLstd450Frexp:
  case GLSLstd450FrexpStruct:
    return twoResults(t, inst, type);
  case GLSLstd450FClamp:
  case GLSLstd450UClamp:
  case GLSLstd450SClamp:
  case GLSLstd450NClamp:
    return clamp(t, x, y, z, which == GLSLstd450NClamp ? 0 : which - GLSLstd450FClamp);
  case GLSLstd450FMix: {
    Value* first = b.CreateFMul(x, b.CreateFSub(real(z, 1), z));
    return b.CreateFAdd(b.CreateFMul(y, z), first);
  }
  case GLSLstd450Step:
    return b.CreateSelect(b.CreateFCmpOLT(y, x), real(x, 0), real(x, 1));
  case GLSLstd450SmoothStep: {
    Value* from = b.CreateFSub(z, x);
    Value* s = clamp(t, b.CreateFDiv(from, b.CreateFSub(y, x)), real(x, 0), real(x, 1));
    Value* square = b.CreateFMul(s, s);
    return b.CreateFMul(square, b.CreateFSub(real(s, 3), b.CreateFMul(real(s, 2), s)));
  }
  case GLSLstd450PackSnorm4x8:
  case GLSLstd450PackUnorm4x8:
  case GLSLstd450PackSnorm2x16:
  case GLSLstd450PackUnorm2x16:
    return pack(t, x, which == GLSLstd450PackSnorm4x8 || which == GLSLstd450PackSnorm2x16);
  case GLSLstd450UnpackSnorm4x8:
  case GLSLstd450UnpackUnorm4x8:
  case GLSLstd450UnpackSnorm2x16:
  case GLSLstd450UnpackUnorm2x16:
    return unpack(t, x, type,
                  which == GLSLstd450UnpackSnorm4x8 || which == GLSLstd450UnpackSnorm2x16);
  case GLSLstd450PackHalf2x16:
    return b.CreateBitCast(b.CreateFPTrunc(x, x->getType()->getWithNewType(b.getHalfTy())), type);
  case GLSLstd450UnpackHalf2x16:
    return b.CreateFPExt(b.CreateBitCast(x, type->getWithNewType(b.getHalfTy())), type);
  case GLSLstd450PackDouble2x32:
  case GLSLstd450UnpackDouble2x32:
    return b.CreateBitCast(x, type);
  case GLSLstd450Length:
    return length(t, x);
  case GLSLstd450Distance:
    return length(t, b.CreateFSub(x, y));
  case GLSLstd450Cross:
    return t.compose(type, [&](unsigned index) {
      const auto at = [&](Value* vector, unsigned ahead) {
        return t.component(vector, (index + ahead) % 3);
      };
      return differenceOfProducts(t, at(x, 1), at(y, 2), at(x, 2), at(y, 1));
    });
  case GLSLstd450Normalize:
    return scale(t, x, maths(t, "rsqrt", dot(t, x, x)));
  case GLSLstd450FaceForward: {
    Value* facing = dot(t, z, y);
    return b.CreateSelect(b.CreateFCmpOLT(facing, real(facing, 0)), x, b.CreateFNeg(x));
  }
  case GLSLstd450Reflect: {
    Value* along = dot(t, y, x);
    return b.CreateFSub(x, scale(t, y, b.CreateFAdd(along, along)));
  }
  case GLSLstd450Refract:
    return refract(t, x, y, z);
  case GLSLstd450FindILsb:
  case GLSLstd450FindSMsb:
  case GLSLstd450FindUMsb:
    return b.CreateSExtOrTrunc(findBit(t, which, x), type);
  default:
    t.refuse(fmt::format("instruction {} of GLSL.std.450 is not for compute shaders", which));
  }
}

/// They are numbered from 1: the least of three in each kind of number, the greatest, the middle.
Value* trinaryFunction(Translation& t, const Inst& inst) {
  const auto [least, greatest] = kBounds[(inst[3] - 1) % 3];
  const auto pick = [&](llvm::Intrinsic::ID bound, Value* x, Value* y) {
    return t.b.CreateBinaryIntrinsic(bound, x, y);
  };
  Value* low = pick(least, t.value(inst[4]), t.value(inst[5]));
  Value* high = pick(greatest, t.value(inst[4]), t.value(inst[5]));
  Value* last = t.value(inst[6]);
  if (inst[3] <= 6)
    return inst[3] <= 3 ? pick(least, low, last) : pick(greatest, high, last);
  return pick(greatest, low, pick(least, high, last));
}

} // namespace cw::frontend::spirv
