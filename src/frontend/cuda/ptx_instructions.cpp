// What the common PTX instructions do, in kernel IR.
#include "frontend/cuda/ptx_statement.hpp"
#include "ir/math_operations.hpp"
#include "ir/operations.hpp"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/Module.h>

namespace cw::frontend::cuda {
using namespace llvm;
using ir::Op;
namespace {

/// It lasts from one `asm` to the next, within a function.
Value* carryFlag(IRBuilder<>& builder) {
  BasicBlock& entry = builder.GetInsertBlock()->getParent()->getEntryBlock();
  if (!entry.front().hasMetadata("cw.carry"))
    IRBuilder<>(&entry.front())
        .CreateAlloca(builder.getInt1Ty())
        ->setMetadata("cw.carry", MDNode::get(builder.getContext(), {}));
  return &entry.front();
}

Value* addWithCarry(PtxStatement& s, Value* a, Value* b, bool subtracts) {
  IRBuilder<>& builder = s.builder;
  const auto step = [&](Value* x, Value* y) {
    return subtracts ? builder.CreateSub(x, y) : builder.CreateAdd(x, y);
  };
  Value* first = step(a, b);
  Value* carry = s.opcode.ends_with("c")
                     ? builder.CreateLoad(builder.getInt1Ty(), carryFlag(builder))
                     : static_cast<Value*>(builder.getFalse());
  Value* result = step(first, builder.CreateZExt(carry, a->getType()));
  if (s.takes("cc")) {
    const auto wrapped = subtracts ? CmpInst::ICMP_UGT : CmpInst::ICMP_ULT;
    builder.CreateStore(builder.CreateOr(builder.CreateICmp(wrapped, first, a),
                                         builder.CreateICmp(wrapped, result, first)),
                        carryFlag(builder));
  }
  return result;
}

Value* multiply(PtxStatement& s) {
  if (s.takes("lo"))
    return s.builder.CreateMul(s.read(1), s.read(2));
  Type* wide = s.type->getExtendedType();
  Value* product = s.builder.CreateMul(s.builder.CreateIntCast(s.read(1), wide, s.isSigned),
                                       s.builder.CreateIntCast(s.read(2), wide, s.isSigned));
  if (s.takes("hi"))
    return s.builder.CreateTrunc(s.builder.CreateLShr(product, s.type->getIntegerBitWidth()),
                                 s.type);
  s.ignores({"wide"});
  return product;
}

/// PTX clamps the distance of a shift.
Value* shift(IRBuilder<>& builder, Instruction::BinaryOps opcode, Value* value, Value* distance) {
  Type* type = value->getType();
  Value* last = builder.getInt32(type->getIntegerBitWidth() - 1);
  Value* clamped = builder.CreateBinaryIntrinsic(Intrinsic::umin, distance, last);
  Value* shifted = builder.CreateBinOp(opcode, value, builder.CreateZExtOrTrunc(clamped, type));
  return opcode == Instruction::AShr ? shifted
                                     : builder.CreateSelect(builder.CreateICmpUGT(distance, last),
                                                            Constant::getNullValue(type), shifted);
}

Value* bitField(PtxStatement& s) {
  IRBuilder<>& b = s.builder;
  const unsigned first = s.opcode == "bfe" ? 2 : 3;
  Value* start = b.CreateAnd(s.read(first, b.getInt32Ty()), 255);
  Value* length = b.CreateAnd(s.read(first + 1, b.getInt32Ty()), 255);
  Value* mask = b.CreateNot(shift(b, Instruction::Shl, Constant::getAllOnesValue(s.type), length));
  if (s.opcode == "bfi")
    return b.CreateOr(shift(b, Instruction::Shl, b.CreateAnd(s.read(1), mask), start),
                      b.CreateAnd(s.read(2), b.CreateNot(shift(b, Instruction::Shl, mask, start))));
  Value* field = b.CreateAnd(
      shift(b, s.isSigned ? Instruction::AShr : Instruction::LShr, s.read(1), start), mask);
  Value* negative = b.CreateICmpUGT(field, b.CreateLShr(mask, 1));
  return s.isSigned ? b.CreateSelect(negative, b.CreateOr(field, b.CreateNot(mask)), field) : field;
}

Value* byteOf(IRBuilder<>& builder, Value* word, unsigned index, bool isSigned) {
  Value* byte = builder.CreateTrunc(builder.CreateLShr(word, 8 * index), builder.getInt8Ty());
  return builder.CreateIntCast(byte, builder.getInt32Ty(), isSigned);
}

Value* permute(PtxStatement& s) {
  IRBuilder<>& b = s.builder;
  Value* result = b.getInt32(0);
  for (unsigned index = 0; index < 4; ++index) {
    Value* selector = b.CreateLShr(s.read(3), 4 * index);
    Value* word = b.CreateSelect(b.CreateIsNull(b.CreateAnd(selector, 4)), s.read(1), s.read(2));
    Value* byte = byteOf(b, b.CreateLShr(word, b.CreateShl(b.CreateAnd(selector, 3), 3)), 0, true);
    byte = b.CreateAnd(b.CreateAShr(byte, b.CreateAnd(selector, 8)), 255);
    result = b.CreateOr(result, b.CreateShl(byte, 8 * index));
  }
  return result;
}

Value* sumOverBytes(PtxStatement& s) {
  IRBuilder<>& b = s.builder;
  const bool isDot = s.opcode == "dp4a";
  if (s.types.size() < 2 || (!isDot && !s.takes("add")))
    throw Untranslatable();
  Value* sum = s.read(3);
  for (unsigned index = 0; index < 4; ++index) {
    Value* x = byteOf(b, s.read(1), index, s.types.end()[-2].front() == 's');
    Value* y = byteOf(b, s.read(2), index, s.isSigned);
    sum = b.CreateAdd(
        sum, isDot ? b.CreateMul(x, y)
                   : b.CreateBinaryIntrinsic(Intrinsic::abs, b.CreateSub(x, y), b.getFalse()));
  }
  return sum;
}

Value* truthTable(PtxStatement& s) {
  IRBuilder<>& b = s.builder;
  Value* result = b.getInt32(0);
  for (unsigned row = 0; row < 8; ++row) {
    Value* term = b.CreateNeg(b.CreateAnd(b.CreateLShr(s.read(4), row), 1));
    for (unsigned input = 1; input <= 3; ++input)
      term =
          b.CreateAnd(term, (row >> (3 - input)) & 1 ? s.read(input) : b.CreateNot(s.read(input)));
    result = b.CreateOr(result, term);
  }
  return result;
}

Value* integerResult(PtxStatement& s) {
  IRBuilder<>& b = s.builder;
  const auto is = [&](auto... names) { return ((s.opcode == names) || ...); };
  if (is("add", "addc", "sub", "subc"))
    return addWithCarry(s, s.read(1), s.read(2), is("sub", "subc"));
  if (is("mul", "mad", "madc")) {
    Value* product = multiply(s);
    return is("mul") ? product : addWithCarry(s, product, s.read(3, product->getType()), false);
  }
  if (is("and", "or", "xor"))
    return b.CreateBinOp(is("and")  ? Instruction::And
                         : is("or") ? Instruction::Or
                                    : Instruction::Xor,
                         s.read(1), s.read(2));
  if (is("not", "neg"))
    return is("not") ? b.CreateNot(s.read(1)) : b.CreateNeg(s.read(1));
  if (is("shl", "shr"))
    return shift(b,
                 is("shl")    ? Instruction::Shl
                 : s.isSigned ? Instruction::AShr
                              : Instruction::LShr,
                 s.read(1), s.read(2, b.getInt32Ty()));
  if (is("shf") && s.takes("wrap"))
    return b.CreateIntrinsic(s.takes("l") || !s.takes("r") ? Intrinsic::fshl : Intrinsic::fshr,
                             s.type, {s.read(2), s.read(1), s.read(3)});
  if (is("min"))
    return b.CreateBinaryIntrinsic(s.isSigned ? Intrinsic::smin : Intrinsic::umin, s.read(1),
                                   s.read(2));
  if (is("max"))
    return b.CreateBinaryIntrinsic(s.isSigned ? Intrinsic::smax : Intrinsic::umax, s.read(1),
                                   s.read(2));
  if (is("abs", "clz"))
    return b.CreateBinaryIntrinsic(is("abs") ? Intrinsic::abs : Intrinsic::ctlz, s.read(1),
                                   b.getFalse());
  if (is("popc", "brev"))
    return b.CreateUnaryIntrinsic(is("popc") ? Intrinsic::ctpop : Intrinsic::bitreverse, s.read(1));
  if (is("bfind") && !s.isSigned)
    return b.CreateSub(ConstantInt::get(s.type, s.type->getIntegerBitWidth() - 1),
                       b.CreateBinaryIntrinsic(Intrinsic::ctlz, s.read(1), b.getFalse()));
  if (is("activemask"))
    return ir::createCall(b, Op::SubgroupActiveMask);
  if (is("bfe", "bfi"))
    return bitField(s);
  if (!s.type->isIntegerTy(32))
    return nullptr;
  if (is("dp4a", "vabsdiff4"))
    return sumOverBytes(s);
  return is("prmt") ? permute(s) : is("lop3") ? truthTable(s) : nullptr;
}

Value* realResult(PtxStatement& s) {
  IRBuilder<>& b = s.builder;
  const bool approximate = s.takes("approx") || s.takes("full");
  if (approximate)
    s.ignores({"ftz"});
  s.ignores({"rn"});
  const auto opcode = StringSwitch<std::optional<Instruction::BinaryOps>>(s.opcode)
                          .Case("add", Instruction::FAdd)
                          .Case("sub", Instruction::FSub)
                          .Case("mul", Instruction::FMul)
                          .Case("div", Instruction::FDiv)
                          .Default(std::nullopt);
  if (opcode)
    return b.CreateBinOp(*opcode, s.read(1), s.read(2));
  if (s.opcode == "fma" || s.opcode == "mad")
    return b.CreateIntrinsic(Intrinsic::fma, s.type, {s.read(1), s.read(2), s.read(3)});
  if (s.opcode == "min" || s.opcode == "max")
    return b.CreateBinaryIntrinsic(s.opcode == "min" ? Intrinsic::minnum : Intrinsic::maxnum,
                                   s.read(1), s.read(2));
  if (s.opcode == "sqrt" || s.opcode == "abs")
    return b.CreateUnaryIntrinsic(s.opcode == "abs" ? Intrinsic::fabs : Intrinsic::sqrt, s.read(1));
  if (s.opcode == "rcp")
    return b.CreateFDiv(ConstantFP::get(s.type, 1), s.read(1));
  const StringRef name = s.opcode == "ex2" ? "exp2" : s.opcode == "lg2" ? "log2" : s.opcode;
  const auto operation = ir::findMathOperation(name, s.type->isDoubleTy());
  if (!approximate || !operation || operation->signature != "xx")
    return nullptr;
  return b.CreateCall(ir::declare(*b.GetInsertBlock()->getModule(), *operation), s.read(1));
}

void move(PtxStatement& s) {
  IRBuilder<>& b = s.builder;
  const SmallVector<StringRef> targets = s.parts(0);
  const SmallVector<StringRef> sources = s.parts(1);
  const unsigned bits = s.type->getPrimitiveSizeInBits();
  if (!isPowerOf2_64(sources.size()) || !isPowerOf2_64(targets.size()) ||
      sources.size() * targets.size() > bits / 8)
    throw Untranslatable();
  if (sources.size() * targets.size() == 1)
    return s.write(targets[0], s.read(1));
  Value* whole = b.getIntN(bits, 0);
  for (const auto& [index, name] : enumerate(sources)) {
    Value* part = s.readRegister(name, b.getIntNTy(bits / sources.size()));
    whole = b.CreateOr(
        whole, b.CreateShl(b.CreateZExt(part, whole->getType()), index * bits / sources.size()));
  }
  for (const auto& [index, name] : enumerate(targets))
    s.write(name, b.CreateTrunc(b.CreateLShr(whole, index * bits / targets.size()),
                                b.getIntNTy(bits / targets.size())));
}

void access(PtxStatement& s) {
  const bool loads = s.opcode != "st";
  // All these pass the first-level cache, so programs use them to see other blocks' writes.
  const bool isVolatile = s.takes("volatile") || s.takes("cv") || s.takes("cg");
  s.ignores({"global", "weak", "nc", "ca", "cs", "lu", "wb", "wt", "L1", "L2", "v2", "v4"});
  Value* address = s.address(loads ? 1 : 0);
  for (const auto& [index, name] : enumerate(s.parts(loads ? 0 : 1))) {
    Value* place = s.builder.CreateConstGEP1_32(s.type, address, index);
    if (loads)
      s.write(name, s.builder.CreateLoad(s.type, place, isVolatile));
    else
      s.builder.CreateStore(s.readRegister(name, s.type), place, isVolatile);
  }
}

void control(PtxStatement& s) {
  const auto call = [&](Op op, auto first, ir::Scope scope) {
    ir::createCall(s.builder, op,
                   {s.builder.getInt32(static_cast<unsigned>(first)),
                    s.builder.getInt32(static_cast<unsigned>(scope)),
                    s.builder.getInt32(ir::kLocalSpaceBit | ir::kGlobalSpaceBit)});
  };
  if (s.opcode == "trap") {
    s.builder.CreateIntrinsic(Intrinsic::trap, {});
  } else if (s.opcode == "membar" || s.opcode == "fence") {
    s.ignores({"cta", "gl", "gpu", "sys", "sc", "acq_rel"});
    call(Op::Fence, ir::MemoryOrder::Sequential, ir::Scope::System);
  } else if (s.opcode.starts_with("bar") && s.takes("sync") && s.operands.size() == 1) {
    s.ignores({"cta", "aligned"});
    call(Op::Barrier, ir::Scope::Group, ir::Scope::Group);
  } else if (s.opcode == "prefetch") {
    s.ignores({"global", "L1", "L2"});
  } else {
    throw Untranslatable();
  }
}

} // namespace

void translate(PtxStatement& statement) {
  if (!statement.type)
    return control(statement);
  if (statement.opcode == "mov")
    return move(statement);
  if (is_contained({"ld", "ldu", "st"}, statement.opcode))
    return access(statement);
  Value* result = statement.type->isIntegerTy() ? integerResult(statement) : realResult(statement);
  if (!result || statement.operands.empty() || statement.operands[0].contains('.'))
    throw Untranslatable();
  statement.write(statement.operands[0], result);
}

} // namespace cw::frontend::cuda
