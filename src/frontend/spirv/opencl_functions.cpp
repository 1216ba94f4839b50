// OpenCL.std, and the other instructions that only OpenCL has. Most become calls of OpenCL C's
// built-in functions, which that front end then lowers.
#include "frontend/opencl/built_ins.hpp"
#include "frontend/opencl/image_formats.hpp"
#include "frontend/spirv/translation.hpp"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Module.h>
#include <spirv/unified1/OpenCL.std.h>

namespace cw::frontend::spirv {
using namespace spv;
using llvm::StringRef;
using llvm::Value;
namespace {

/// Runs of instructions, by the number of the first. A name that begins "u_" takes unsigned ones.
constexpr std::array<std::pair<std::uint32_t, StringRef>, 4> kNames{{
    {OpenCLLIB::Acos,
     "acos acosh acospi asin asinh asinpi atan atan2 atanh atanpi atan2pi cbrt ceil copysign cos "
     "cosh "
     "cospi erfc erf exp exp2 exp10 expm1 fabs fdim floor fma fmax fmin fmod fract frexp hypot "
     "ilogb "
     "ldexp lgamma lgamma_r log log2 log10 log1p logb mad maxmag minmag modf u_nan nextafter pow "
     "pown "
     "powr remainder remquo rint rootn round rsqrt sin sincos sinh sinpi sqrt tan tanh tanpi "
     "tgamma "
     "trunc half_cos half_divide half_exp half_exp2 half_exp10 half_log half_log2 half_log10 "
     "half_powr half_recip half_rsqrt half_sin half_sqrt half_tan native_cos native_divide "
     "native_exp native_exp2 native_exp10 native_log native_log2 native_log10 native_powr "
     "native_recip native_rsqrt native_sin native_sqrt native_tan clamp degrees max min mix "
     "radians "
     "step smoothstep sign cross distance length normalize fast_distance fast_length "
     "fast_normalize"},
    {OpenCLLIB::SAbs,
     "abs abs_diff add_sat u_add_sat hadd u_hadd rhadd u_rhadd clamp u_clamp clz ctz mad_hi "
     "u_mad_sat "
     "mad_sat max u_max min u_min mul_hi rotate sub_sat u_sub_sat u_upsample u_upsample popcount "
     "mad24 u_mad24 mul24 u_mul24"},
    {OpenCLLIB::Bitselect, "bitselect select"},
    {OpenCLLIB::UAbs, "u_abs u_abs_diff u_mul_hi u_mad_hi"},
}};

constexpr std::array kRoundings{"_rte", "_rtz", "_rtp", "_rtn"};

StringRef functionNumbered(std::uint32_t number) {
  for (auto [next, names] : kNames)
    for (const StringRef name : llvm::split(names, ' '))
      if (next++ == number)
        return name;
  return {};
}

/// The place of a scalar in lists of char, short, int and long, or of half, float and double.
unsigned rankOf(const llvm::Type* type) {
  return llvm::Log2_32(std::max(type->getScalarSizeInBits(), 8U) / 8);
}

std::string mangle(llvm::Type* type, bool isSigned) {
  const std::string scalar = type->isFPOrFPVectorTy()
                                 ? std::array{"", "Dh", "f", "d"}[rankOf(type)]
                                 : std::string(1, (isSigned ? "csil" : "htjm")[rankOf(type)]);
  return type->isVectorTy() ? fmt::format("Dv{}_{}", countOf(type), scalar) : scalar;
}

Value* callSymbol(Translation& t, const std::string& symbol, llvm::Type* result,
                  llvm::ArrayRef<Value*> arguments) {
  std::vector<llvm::Type*> types(arguments.size());
  std::ranges::transform(arguments, types.begin(), &Value::getType);
  return t.b.CreateCall(
      t.module.getOrInsertFunction(symbol, llvm::FunctionType::get(result, types, false)),
      arguments);
}

/// A pointer is to an int, or else to the result's type.
Value* callBuiltIn(Translation& t, StringRef name, bool isSigned, llvm::Type* result,
                   llvm::ArrayRef<Value*> arguments) {
  std::string symbol = fmt::format("_Z{}{}", name.size(), name.str());
  const bool givesInt = name == "frexp" || name == "remquo" || name == "lgamma_r";
  llvm::Type* last = nullptr;
  for (const Value* argument : arguments) {
    llvm::Type* type = argument->getType();
    if (type->isPointerTy())
      symbol +=
          fmt::format("PU3AS{}{}", type->getPointerAddressSpace(),
                      mangle(givesInt ? result->getWithNewType(t.b.getInt32Ty()) : result, true));
    else
      symbol +=
          std::exchange(last, type) == type && type->isVectorTy() ? "S_" : mangle(type, isSigned);
  }
  return callSymbol(t, symbol, result, arguments);
}

/// vloadn and vstoren, and their forms for halves.
Value* transfer(Translation& t, const Inst& inst, llvm::Type* type) {
  const std::uint32_t which = inst[3];
  const bool loads = !type->isVoidTy();
  Value* data = loads ? nullptr : t.value(inst[4]);
  type = loads ? type : data->getType();
  const bool isHalf = which > OpenCLLIB::Vstoren;
  llvm::Type* element = isHalf ? t.b.getHalfTy() : type->getScalarType();
  const std::uint64_t stride =
      which >= OpenCLLIB::Vloada_halfn ? llvm::PowerOf2Ceil(countOf(type)) : countOf(type);
  Value* first = t.b.CreateMul(t.b.CreateZExt(t.value(inst[loads ? 4 : 5]), t.b.getInt64Ty()),
                               t.b.getInt64(stride));
  const auto place = [&](unsigned index) {
    return t.b.CreateInBoundsGEP(element, t.value(inst[loads ? 5 : 6]),
                                 t.b.CreateAdd(first, t.b.getInt64(index)));
  };
  if (loads)
    return t.compose(type, [&](unsigned index) {
      return t.b.CreateFPExt(t.b.CreateLoad(element, place(index)), type->getScalarType());
    });
  for (unsigned index = 0; index < countOf(type); ++index) {
    Value* value = t.component(data, index);
    const std::string name =
        std::string("vstore_half") + kRoundings[inst.size() > 7 ? inst[7] % 4 : 0];
    if (isHalf)
      callSymbol(
          t,
          fmt::format("_Z{}{}{}mPU9CLgenericDh", name.size(), name, mangle(value->getType(), true)),
          t.b.getVoidTy(),
          {value, t.b.getInt64(0), t.b.CreateAddrSpaceCast(place(index), t.b.getPtrTy())});
    else
      t.b.CreateStore(value, place(index));
  }
  return nullptr;
}

Value* shuffle(Translation& t, llvm::ArrayRef<Value*> arguments, llvm::Type* type) {
  const unsigned width = countOf(arguments[0]->getType());
  const std::size_t sources = width * (arguments.size() - 1);
  return t.compose(type, [&](unsigned index) {
    Value* wanted = t.b.CreateAnd(t.component(arguments.back(), index), sources - 1);
    Value* chosen = t.component(arguments[0], 0);
    for (unsigned source = 1; source < sources; ++source)
      chosen = t.b.CreateSelect(
          t.b.CreateICmpEQ(wanted, llvm::ConstantInt::get(wanted->getType(), source)),
          t.component(arguments[source / width], source % width), chosen);
    return chosen;
  });
}

Value* openClFunction(Translation& t, const Inst& inst, llvm::Type* type) {
  const std::uint32_t which = inst[3];
  if (which >= OpenCLLIB::Vloadn && which <= OpenCLLIB::Vstorea_halfn_r)
    return transfer(t, inst, type);
  std::vector<Value*> arguments;
  for (const Id id : inst.from(4))
    arguments.push_back(t.value(id));
  if (which == OpenCLLIB::Shuffle || which == OpenCLLIB::Shuffle2)
    return shuffle(t, arguments, type);
  if (which == OpenCLLIB::Printf)
    return print(t, arguments);
  if (which == OpenCLLIB::Prefetch)
    return nullptr;
  StringRef name = functionNumbered(which);
  if (name.empty())
    t.refuse(fmt::format("OpenCL.std has no instruction {}", which));
  const bool isSigned = !name.consume_front("u_");
  return callBuiltIn(t, name, isSigned, type, arguments);
}

/// Null for a conversion that neither saturates nor states its rounding.
Value* convert(Translation& t, const Inst& inst, llvm::Type* type) {
  const bool crosses = inst.op == OpSatConvertSToU || inst.op == OpSatConvertUToS;
  const bool saturates = crosses || t.binary.decoration(inst[1], DecorationSaturatedConversion);
  const std::optional<std::uint32_t> rounding =
      t.binary.decoration(inst[1], DecorationFPRoundingMode);
  if (!saturates && !rounding)
    return nullptr;
  const bool isToUnsigned =
      inst.op == OpConvertFToU || inst.op == OpUConvert || inst.op == OpSatConvertSToU;
  const bool isFromUnsigned =
      inst.op == OpConvertUToF || inst.op == OpUConvert || inst.op == OpSatConvertUToS;
  const std::string name = fmt::format(
      "convert_{}{}{}{}", isToUnsigned ? "u" : "",
      (type->isFPOrFPVectorTy() ? std::array{"", "half", "float", "double"}
                                : std::array{"char", "short", "int", "long"})[rankOf(type)],
      saturates ? "_sat" : "", rounding ? kRoundings[*rounding % 4] : "");
  return callBuiltIn(t, name, !isFromUnsigned, type, t.value(inst[2]));
}

Value* collective(Translation& t, const Inst& inst, llvm::Type* type) {
  const std::string scope = t.constant(inst[2]) == ScopeSubgroup ? "sub_group_" : "work_group_";
  if (inst.op == OpGroupAll || inst.op == OpGroupAny)
    return t.b.CreateIsNotNull(callBuiltIn(t, scope + (inst.op == OpGroupAll ? "all" : "any"), true,
                                           t.b.getInt32Ty(),
                                           t.b.CreateZExt(t.value(inst[3]), t.b.getInt32Ty())));
  if (inst.op == OpGroupBroadcast) {
    std::vector<Value*> arguments{t.value(inst[3])};
    for (unsigned index = 0; index < countOf(t.value(inst[4])->getType()); ++index)
      arguments.push_back(t.b.CreateZExtOrTrunc(t.component(t.value(inst[4]), index),
                                                t.b.getIntNTy(scope[0] == 's' ? 32 : 64)));
    return callBuiltIn(t, scope + "broadcast", false, type, arguments);
  }
  const std::string name =
      scope + std::array{"reduce_", "scan_inclusive_", "scan_exclusive_"}[inst[3] % 3] +
      (inst.op <= OpGroupFAdd   ? "add"
       : inst.op <= OpGroupSMin ? "min"
                                : "max");
  return callBuiltIn(t, name, inst.op != OpGroupUMin && inst.op != OpGroupUMax, type,
                     t.value(inst[4]));
}

/// The group's work-items take turns, and waiting is a barrier.
void copyForGroup(Translation& t, const Inst& inst) {
  const Operand& target = t.operand(inst[3]);
  const auto wide = [&](Value* value) { return t.b.CreateZExt(value, t.b.getInt64Ty()); };
  Value* first = wide(localIndex(t));
  Value* step = wide(groupVolume(t));
  Value* count = wide(t.value(inst[5]));
  llvm::BasicBlock* before = t.b.GetInsertBlock();
  const auto block = [&] {
    return llvm::BasicBlock::Create(t.b.getContext(), "", before->getParent());
  };
  const std::array blocks{block(), block(), block()};
  t.b.CreateBr(blocks[0]);
  t.b.SetInsertPoint(blocks[0]);
  llvm::PHINode* index = t.b.CreatePHI(t.b.getInt64Ty(), 2);
  t.b.CreateCondBr(t.b.CreateICmpULT(index, count), blocks[1], blocks[2]);
  t.b.SetInsertPoint(blocks[1]);
  const Type& element = *target.target;
  const auto place = [&](Value* start) {
    const bool isLocal = start->getType()->getPointerAddressSpace() ==
                         static_cast<unsigned>(ir::AddressSpace::Local);
    return t.b.CreateInBoundsGEP(llvm::ArrayType::get(t.b.getInt8Ty(), element.size), start,
                                 isLocal ? index : t.b.CreateMul(index, wide(t.value(inst[6]))));
  };
  const llvm::Align alignment(element.alignment);
  t.b.CreateMemCpy(place(target.value), alignment, place(t.value(inst[4])), alignment,
                   element.size);
  index->addIncoming(first, before);
  index->addIncoming(t.b.CreateAdd(index, step), blocks[1]);
  t.b.CreateBr(blocks[0]);
  t.b.SetInsertPoint(blocks[2]);
}

Value* classify(Translation& t, Op op, Value* x) {
  if (op == OpSignBitSet)
    return t.b.CreateIsNeg(t.b.CreateBitCast(
        x, x->getType()->getWithNewType(t.b.getIntNTy(x->getType()->getScalarSizeInBits()))));
  Value* size = t.b.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, x);
  Value* isFinite = t.b.CreateFCmpOLT(size, llvm::ConstantFP::getInfinity(x->getType()));
  const llvm::APFloat least =
      llvm::APFloat::getSmallestNormalized(x->getType()->getScalarType()->getFltSemantics());
  return op == OpIsFinite
             ? isFinite
             : t.b.CreateAnd(isFinite,
                             t.b.CreateFCmpOGE(size, llvm::ConstantFP::get(x->getType(), least)));
}

/// SPIR-V numbers orders and types from 0, in OpenCL's sequence.
Value* imageFormat(Translation& t, const Inst& inst) {
  const bool isOrder = inst.op == OpImageQueryOrder;
  const StringRef name = isOrder ? "get_image_channel_order" : "get_image_channel_data_type";
  Value* code = callSymbol(t, fmt::format("_Z{}{}14ocl_image2d_ro", name.size(), name.str()),
                           t.b.getInt32Ty(), t.value(inst[2]));
  return t.b.CreateSub(code, t.b.getInt32(isOrder ? 0x10B0 : 0x10D0)); // CL_R, CL_SNORM_INT8
}

/// Exact. OpFMod's result has the divisor's sign.
Value* remainder(Translation& t, Op op, Value* x, Value* y) {
  Value* rest = maths(t, "fmod", {x, y});
  if (op == OpFRem)
    return rest;
  Value* withSign = t.b.CreateCopySign(rest, y);
  return t.b.CreateSelect(t.b.CreateFCmpONE(withSign, rest), t.b.CreateFAdd(rest, y), withSign);
}

/// The result of an instruction that needs no more than a line, or null.
Value* compute(Translation& t, const Inst& inst) {
  const auto type = [&] { return t.lower(t.type(inst[0])); };
  switch (inst.op) {
  case OpFRem:
  case OpFMod:
    return remainder(t, inst.op, t.value(inst[2]), t.value(inst[3]));
  case OpImageQueryFormat:
  case OpImageQueryOrder:
    return imageFormat(t, inst);
  case OpConstantSampler:
    return t.b.getInt64(opencl::samplerOf(inst[3] != 0, inst[2], inst[4] != 0).handle());
  case OpGenericCastToPtrExplicit:
    return opencl::castIfInSpace(t.b, t.value(inst[2]), type());
  case OpGenericPtrMemSemantics: // A fence on both spaces serves any pointer.
    return t.b.getInt32(MemorySemanticsWorkgroupMemoryMask |
                        MemorySemanticsCrossWorkgroupMemoryMask);
  case OpSizeOf:
    return t.b.getInt32(t.pointerAt(inst[2]).target->size);
  case OpPtrDiff:
    return t.b.CreateSExtOrTrunc(
        t.b.CreatePtrDiff(llvm::ArrayType::get(t.b.getInt8Ty(), t.pointerAt(inst[2]).target->size),
                          t.value(inst[2]), t.value(inst[3])),
        type());
  default:
    return nullptr;
  }
}

} // namespace

Value* print(Translation& t, llvm::ArrayRef<Value*> arguments) {
  auto* type = llvm::FunctionType::get(t.b.getInt32Ty(), true);
  llvm::CallInst* call = t.b.CreateCall(type, llvm::PoisonValue::get(t.b.getPtrTy()), arguments);
  Value* result = opencl::lowerPrintf(*call, t.b);
  call->eraseFromParent();
  return result;
}

bool translateOpenCl(Translation& t, const Inst& inst) {
  const auto type = [&] { return t.lower(t.type(inst[0])); };
  Value* result = nullptr;
  if (inst.op == OpExtInst && t.binary.nameOf(inst[2]) == "OpenCL.std") {
    result = openClFunction(t, inst, type());
    if (type()->isVoidTy())
      return true;
  } else if ((inst.op >= OpConvertFToU && inst.op <= OpFConvert) || inst.op == OpSatConvertSToU ||
             inst.op == OpSatConvertUToS) {
    result = convert(t, inst, type());
  } else if (inst.op >= OpGroupAll && inst.op <= OpGroupSMax) {
    result = collective(t, inst, type());
  } else if (inst.op >= OpIsFinite && inst.op <= OpSignBitSet) {
    result = classify(t, inst.op, t.value(inst[2]));
  } else if (inst.op == OpGroupAsyncCopy) {
    copyForGroup(t, inst);
    result = t.value(inst[7]);
  } else if (inst.op == OpGroupWaitEvents) {
    Value* group = t.b.getInt32(static_cast<unsigned>(ir::Scope::Group));
    return t.call(ir::Op::Barrier,
                  {group, group, t.b.getInt32(ir::kLocalSpaceBit | ir::kGlobalSpaceBit)});
  } else {
    result = compute(t, inst);
  }
  if (result)
    t.define(inst, result);
  return result != nullptr;
}

} // namespace cw::frontend::spirv
