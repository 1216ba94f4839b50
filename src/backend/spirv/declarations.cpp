#include "backend/spirv/declarations.hpp"

#include <llvm/IR/Module.h>

namespace cw::spirv {
using namespace llvm;
using Section = ModuleWriter::Section;
namespace {

/// Of SPV_KHR_maximal_reconvergence, which is newer than the headers.
constexpr std::uint32_t kMaximallyReconverges = 6023;

} // namespace

Declarations::Declarations(const Job& job, ModuleWriter& writer) : job_(job), writer_(writer) {
  for (unsigned dimension = 0; dimension < 3; ++dimension)
    groupSize_.at(dimension) = specialisationConstant(dimension, 1);
  writer.decorate(writer.declare(spv::OpSpecConstantComposite,
                                 writer.declare(spv::OpTypeVector, 0, {wordType(), 3}),
                                 {groupSize_.begin(), groupSize_.end()}),
                  spv::DecorationBuiltIn, {spv::BuiltInWorkgroupSize});
}

Id Declarations::specialisationConstant(std::uint32_t id, std::uint32_t value) {
  const Id constant = writer_.declare(spv::OpSpecConstant, wordType(), {value}, id);
  writer_.decorate(constant, spv::DecorationSpecId, {id});
  return constant;
}

Id Declarations::type(Type* type) {
  if (const Id known = types_.lookup(type))
    return known;
  const unsigned width = type->getScalarSizeInBits();
  Id id = 0;
  if (type->isVoidTy()) {
    id = writer_.declare(spv::OpTypeVoid, 0, {});
  } else if (type == fourWords(type->getContext())) {
    id = writer_.declare(spv::OpTypeVector, 0, {wordType(), 4});
  } else if (type->isIntegerTy(1)) {
    id = writer_.declare(spv::OpTypeBool, 0, {});
  } else if (type->isIntegerTy()) {
    if (width != 32)
      writer_.require(width == 8    ? spv::CapabilityInt8
                      : width == 16 ? spv::CapabilityInt16
                                    : spv::CapabilityInt64);
    id = writer_.declare(spv::OpTypeInt, 0, {width, 0});
  } else if (type->isFloatTy() || (type->isDoubleTy() && job_.target.shaderFloat64)) {
    if (width == 64)
      writer_.require(spv::CapabilityFloat64);
    id = writer_.declare(spv::OpTypeFloat, 0, {width});
  }
  return types_[type] = id;
}

Id Declarations::half() {
  usesHalves_ = true;
  writer_.require(spv::CapabilityFloat16);
  return writer_.declare(spv::OpTypeFloat, 0, {16});
}

Id Declarations::pointer(spv::StorageClass storage, Id pointee) {
  return writer_.declare(spv::OpTypePointer, 0, {storage, pointee});
}

Id Declarations::block(Id member, bool readOnly) {
  const Id id = writer_.declare(spv::OpTypeStruct, 0, {member}, readOnly ? 1 : 0);
  writer_.decorate(id, spv::DecorationBlock);
  writer_.addOnce(Section::Decorations, spv::OpMemberDecorate, {id, 0, spv::DecorationOffset, 0});
  if (readOnly)
    writer_.addOnce(Section::Decorations, spv::OpMemberDecorate,
                    {id, 0, spv::DecorationNonWritable});
  return id;
}

Id Declarations::constant(const Constant& constant) {
  // Any value serves for undef.
  APInt bits(constant.getType()->getScalarSizeInBits(), 0);
  if (const auto* number = dyn_cast<ConstantFP>(&constant))
    bits = number->getValue().bitcastToAPInt();
  else if (!isa<UndefValue>(constant))
    bits = cast<ConstantInt>(constant).getValue();
  const Id id = type(constant.getType());
  if (bits.getBitWidth() == 1)
    return writer_.declare(bits.isOne() ? spv::OpConstantTrue : spv::OpConstantFalse, id, {});
  return writer_.declare(spv::OpConstant, id, literalOf(bits));
}

Id Declarations::word(std::uint32_t value) {
  return writer_.declare(spv::OpConstant, wordType(), {value});
}

Id Declarations::lengthOf(const GlobalVariable& variable, unsigned stride) {
  const std::uint64_t length = variable.getValueType()->getArrayNumElements();
  if (storageOf(variable) != spv::StorageClassWorkgroup || !job_.shader.traits.hasDynamicLocal)
    return word(std::max<std::uint64_t>(length, 1));
  const Id added = writer_.declare(
      spv::OpSpecConstantOp, wordType(),
      {spv::OpUDiv, specialisationConstant(kDynamicLocalBytesId, kLocalGranule), word(stride)});
  return writer_.declare(spv::OpSpecConstantOp, wordType(), {spv::OpIAdd, added, word(length)});
}

std::pair<Id, bool> Declarations::variable(const GlobalVariable& variable) {
  if (const auto known = variables_.find(&variable); known != variables_.end())
    return known->second;
  const spv::StorageClass storage = storageOf(variable);
  Type* element = variable.getValueType()->getArrayElementType();
  const unsigned stride = variable.getDataLayout().getTypeStoreSize(element);
  const bool isView = storage == spv::StorageClassWorkgroup && job_.target.explicitLocalLayout;
  const bool inBlock = isView || storage == spv::StorageClassPushConstant;

  Id contents = writer_.declare(spv::OpTypeArray, 0, {type(element), lengthOf(variable, stride)},
                                inBlock ? 1 : 0);
  if (inBlock) {
    writer_.decorate(contents, spv::DecorationArrayStride, {stride});
    contents = block(contents, /*readOnly=*/false);
  }
  const Id id = writer_.createId();
  writer_.add(storage == spv::StorageClassFunction ? Section::Code : Section::Declarations,
              spv::OpVariable, {pointer(storage, contents), id, storage});
  if (storage != spv::StorageClassFunction)
    interface_.insert(id);
  if (isView) {
    writer_.require("SPV_KHR_workgroup_memory_explicit_layout");
    writer_.require(spv::CapabilityWorkgroupMemoryExplicitLayoutKHR);
    if (stride < 4)
      writer_.require(stride == 1 ? spv::CapabilityWorkgroupMemoryExplicitLayout8BitAccessKHR
                                  : spv::CapabilityWorkgroupMemoryExplicitLayout16BitAccessKHR);
    writer_.decorate(id, spv::DecorationAliased);
  }
  return variables_[&variable] = {id, inBlock};
}

Id Declarations::builtIn(spv::BuiltIn builtIn, bool isVector) {
  if (builtIn == spv::BuiltInSubgroupLocalInvocationId)
    writer_.require(spv::CapabilityGroupNonUniform);
  const Id contents =
      isVector ? writer_.declare(spv::OpTypeVector, 0, {wordType(), 3}) : wordType();
  const Id id = writer_.declare(spv::OpVariable, pointer(spv::StorageClassInput, contents),
                                {spv::StorageClassInput}, builtIn);
  writer_.decorate(id, spv::DecorationBuiltIn, {builtIn});
  interface_.insert(id);
  return id;
}

void Declarations::addFloatModes(Id function) {
  const Target& target = job_.target;
  const auto request = [&](bool possible, spv::Capability capability, spv::ExecutionMode mode,
                           unsigned width) {
    if (!possible)
      return;
    writer_.require(capability);
    writer_.add(Section::ExecutionModes, spv::OpExecutionMode, {function, mode, width});
  };
  request(usesHalves_, spv::CapabilitySignedZeroInfNanPreserve,
          spv::ExecutionModeSignedZeroInfNanPreserve, 16);
  request(usesHalves_, spv::CapabilityRoundingModeRTE, spv::ExecutionModeRoundingModeRTE, 16);
  request(usesHalves_, spv::CapabilityDenormPreserve, spv::ExecutionModeDenormPreserve, 16);
  for (const unsigned width : {32, 64}) {
    if (width == 64 && !types_.contains(Type::getDoubleTy(job_.kernel.getContext())))
      continue;
    request(target.preservesSpecialValues, spv::CapabilitySignedZeroInfNanPreserve,
            spv::ExecutionModeSignedZeroInfNanPreserve, width);
    request(target.roundsToNearest, spv::CapabilityRoundingModeRTE,
            spv::ExecutionModeRoundingModeRTE, width);
    request(width == 32 ? target.preservesFloatSubnormals : target.preservesDoubleSubnormals,
            spv::CapabilityDenormPreserve, spv::ExecutionModeDenormPreserve, width);
  }
}

void Declarations::addEntryPoint(Id function) {
  Words operands = withString({spv::ExecutionModelGLCompute, function}, job_.info.name);
  append_range(operands, interface_);
  writer_.add(Section::EntryPoints, spv::OpEntryPoint, operands);
  addFloatModes(function);
  if (!job_.shader.traits.needsSubgroupsOf32 && !job_.target.limitsLoops)
    return;
  for (const spv::Capability capability :
       {spv::CapabilityGroupNonUniform, spv::CapabilityGroupNonUniformBallot,
        spv::CapabilityGroupNonUniformShuffle})
    writer_.require(capability);
  if (job_.target.maximalReconvergence) {
    writer_.require("SPV_KHR_maximal_reconvergence");
    writer_.add(Section::ExecutionModes, spv::OpExecutionMode, {function, kMaximallyReconverges});
  }
}

Words literalOf(const APInt& bits) {
  const std::uint64_t value = bits.getZExtValue();
  return bits.getBitWidth() == 64 ? Words{Lo_32(value), Hi_32(value)} : Words{Lo_32(value)};
}

} // namespace cw::spirv
