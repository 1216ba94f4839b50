// Variables that the shader owns: private, work-group and built-in ones.
#include "frontend/spirv/translation.hpp"
#include "ir/kernel_info.hpp"

#include <fmt/format.h>
#include <llvm/IR/Module.h>

namespace cw::frontend::spirv {
using namespace spv;
using llvm::Value;
namespace {

/// Variables up to this size start as zero, which costs nothing once they are in registers. Shaders
/// that were only ever run on GPUs often count on it.
constexpr std::uint64_t kZeroedBytes = 64;
/// Lets a GPU load a vec4 at once.
constexpr std::uint64_t kGlobalAlignment = 16;

/// Bytes, in elements of the right size for the checker to name.
llvm::Type* storageOf(Translation& t, const Type& type) {
  const Type* element = &type;
  while (element->kind == Kind::Array)
    element = element->element;
  const std::uint64_t size =
      element->size != 0 && type.size % element->size == 0 ? element->size : 1;
  return llvm::ArrayType::get(llvm::StructType::get(llvm::ArrayType::get(t.b.getInt8Ty(), size)),
                              type.size / size);
}

llvm::GlobalVariable* global(Translation& t, llvm::Constant* contents, ir::AddressSpace space,
                             const Type& type, const std::string& name) {
  auto* variable = new llvm::GlobalVariable(
      t.module, contents->getType(), space == ir::AddressSpace::Constant,
      llvm::GlobalValue::InternalLinkage, contents, "shader." + name, nullptr,
      llvm::GlobalValue::NotThreadLocal, static_cast<unsigned>(space));
  variable->setAlignment(llvm::Align(std::max<std::uint64_t>(kGlobalAlignment, type.alignment)));
  return variable;
}

Value* table(Translation& t, Id contents, const Type& type, const std::string& name) {
  return global(t, contentsOf(t, t.value(contents), type), ir::AddressSpace::Constant, type, name);
}

/// Blocks in work-group memory all start at one address.
Value* sharedBlocks(Translation& t) {
  constexpr llvm::StringLiteral kName = "blocks";
  if (Value* made = t.module.getNamedGlobal(("shader." + kName).str()))
    return made;
  Type all;
  for (const Inst& inst : t.binary.declarations())
    if (inst.op == OpVariable && inst[2] == StorageClassWorkgroup &&
        t.type(inst[0]).element->isBlock)
      all.size = std::max(all.size, t.type(inst[0]).element->size);
  return global(t, llvm::UndefValue::get(storageOf(t, all)), ir::AddressSpace::Local, all,
                kName.str());
}

Value* query(Translation& t, ir::Op op, unsigned dimension) {
  return t.call(op, t.b.getInt32(dimension));
}

Value* laneMask(Translation& t, BuiltIn which, llvm::Type* type) {
  Value* own = t.b.CreateShl(t.b.getInt32(1), laneId(t));
  Value* below = t.b.CreateSub(own, t.b.getInt32(1));
  Value* upTo = t.b.CreateOr(below, own);
  const std::array masks{own, t.b.CreateNot(below), t.b.CreateNot(upTo), upTo, below};
  return t.compose(type, [&](unsigned index) {
    return t.b.CreateZExt(index == 0 ? masks[which - BuiltInSubgroupEqMask] : t.b.getInt32(0),
                          type->getScalarType());
  });
}

Value* globalIndex(Translation& t) {
  Value* index = t.b.getInt64(0);
  for (const unsigned dimension : {2, 1, 0}) {
    Value* own = t.b.CreateSub(query(t, ir::Op::GlobalId, dimension),
                               query(t, ir::Op::GlobalOffset, dimension));
    index = t.b.CreateAdd(t.b.CreateMul(index, query(t, ir::Op::GlobalSize, dimension)), own);
  }
  return index;
}

/// OpenCL's, which all of a module's kernels share.
Value* programVariable(Translation& t, const Inst& inst, const Type& type) {
  const Linkage* linkage = linkageOf(t, inst[1]);
  const std::string name =
      linkage ? linkage->name : fmt::format("shader.{}.{}", t.binary.nameOf(inst[1]), inst[1]);
  if (Value* made = t.module.getNamedGlobal(name))
    return made;
  llvm::GlobalVariable* made =
      global(t,
             inst.size() > 3
                 ? contentsOf(t, t.value(inst[3]), type)
                 : llvm::Constant::getNullValue(llvm::ArrayType::get(t.b.getInt8Ty(), type.size)),
             inst[2] == StorageClassUniformConstant ? ir::AddressSpace::Constant
                                                    : ir::AddressSpace::Global,
             type, "");
  made->setName(name);
  if (linkage)
    made->setLinkage(lower(*linkage));
  if (linkage && linkage->type == LinkageTypeImport)
    made->setInitializer(nullptr);
  return made;
}

/// `type` with the alignment that the variable `id` asks for.
Type alignedFor(Translation& t, Id id, Type type) {
  const std::uint32_t asked = t.binary.decoration(id, DecorationAlignment).value_or(1);
  if (llvm::isPowerOf2_32(asked))
    type.alignment = std::max(type.alignment, asked);
  return type;
}

Value* scalarBuiltIn(Translation& t, BuiltIn which, unsigned dimension) {
  static const std::map<BuiltIn, ir::Op> kQueries{
      {BuiltInGlobalInvocationId, ir::Op::GlobalId},
      {BuiltInLocalInvocationId, ir::Op::LocalId},
      {BuiltInWorkgroupId, ir::Op::GroupId},
      {BuiltInNumWorkgroups, ir::Op::GroupCount},
      {BuiltInWorkgroupSize, ir::Op::LocalSize},
      {BuiltInEnqueuedWorkgroupSize, ir::Op::EnqueuedLocalSize},
      {BuiltInGlobalSize, ir::Op::GlobalSize},
      {BuiltInGlobalOffset, ir::Op::GlobalOffset}};
  if (const auto found = kQueries.find(which); found != kQueries.end() && dimension < 3)
    return query(t, found->second, dimension);
  Value* width = t.b.getInt32(ir::kSubgroupSize);
  switch (which) {
  case BuiltInLocalInvocationIndex:
    return localIndex(t);
  case BuiltInWorkDim:
    return t.call(ir::Op::WorkDimensions);
  case BuiltInGlobalLinearId:
    return globalIndex(t);
  case BuiltInSubgroupSize: // In OpenCL the last one may be smaller.
    return !t.isKernel
               ? width
               : t.b.CreateBinaryIntrinsic(
                     llvm::Intrinsic::umin, width,
                     t.b.CreateSub(groupVolume(t), t.b.CreateSub(localIndex(t), laneId(t))));
  case BuiltInSubgroupMaxSize:
    return width;
  case BuiltInSubgroupLocalInvocationId:
    return laneId(t);
  case BuiltInSubgroupId:
    return t.b.CreateUDiv(localIndex(t), width);
  case BuiltInNumSubgroups:
  case BuiltInNumEnqueuedSubgroups:
    return t.b.CreateUDiv(
        t.b.CreateAdd(groupVolume(t, which == BuiltInNumSubgroups ? ir::Op::LocalSize
                                                                  : ir::Op::EnqueuedLocalSize),
                      t.b.getInt32(ir::kSubgroupSize - 1)),
        width);
  case BuiltInDeviceIndex:
    return t.b.getInt32(0);
  default:
    t.refuse(fmt::format("the built-in variable {} is not supported", static_cast<int>(which)));
  }
}

} // namespace

Value* groupVolume(Translation& t, ir::Op size) {
  return t.b.CreateMul(t.b.CreateMul(query(t, size, 0), query(t, size, 1)), query(t, size, 2));
}

Value* localIndex(Translation& t) {
  Value* index = query(t, ir::Op::LocalId, 2);
  for (const unsigned dimension : {1, 0})
    index = t.b.CreateNSWAdd(t.b.CreateNSWMul(index, query(t, ir::Op::LocalSize, dimension)),
                             query(t, ir::Op::LocalId, dimension));
  return index;
}

Value* laneId(Translation& t) {
  return t.b.CreateAnd(localIndex(t), ir::kSubgroupSize - 1);
}

Value* builtIn(Translation& t, BuiltIn which, llvm::Type* type) {
  if (!type->isIntOrIntVectorTy())
    t.refuse(fmt::format("the built-in variable {} is not supported", static_cast<int>(which)));
  if (which >= BuiltInSubgroupEqMask && which <= BuiltInSubgroupLtMask)
    return laneMask(t, which, type);
  return t.compose(type, [&](unsigned dimension) {
    return t.b.CreateZExtOrTrunc(scalarBuiltIn(t, which, dimension), type->getScalarType());
  });
}

Operand makeVariable(Translation& t, const Inst& inst) {
  const Type& type = *t.type(inst[0]).element;
  const std::string name = t.binary.nameOf(inst[1]);
  Operand made{
      .type = &t.type(inst[0]), .target = &type, .isCoherent = t.binary.isCoherent(inst[1])};
  const Type stored = alignedFor(t, inst[1], type);
  // Older OpenCL compilers give built-in variables other storage classes.
  const auto which = t.binary.decoration(inst[1], DecorationBuiltIn);
  switch (which && t.isKernel ? StorageClassInput : inst[2]) {
  case StorageClassInput: {
    if (!which)
      t.refuse(fmt::format("a compute shader cannot have the input '{}'", name));
    made.value = t.allocate(type);
    made.isCoherent = false;
    store(t, made, builtIn(t, static_cast<BuiltIn>(*which), t.lower(type)));
    return made;
  }
  case StorageClassWorkgroup:
    made.value = type.isBlock ? sharedBlocks(t)
                              : global(t, llvm::UndefValue::get(storageOf(t, type)),
                                       ir::AddressSpace::Local, stored, name);
    return made;
  case StorageClassPrivate:
  case StorageClassFunction:
    // Compilers copy a constant array to a variable in order to index it.
    if (const Id contents = t.binary.onlyValueOf(inst[1]);
        contents != 0 && type.kind == Kind::Array && !t.isKernel) {
      made.value = table(t, contents, type, name);
      return made;
    }
    made.value = t.allocate(stored, name);
    made.isCoherent = false;
    if (inst.size() > 3)
      store(t, made, t.value(inst[3]));
    else if (type.size <= kZeroedBytes && type.size != 0)
      store(t, made, llvm::Constant::getNullValue(t.lower(type)));
    return made;
  default:
    if (!t.isKernel)
      return makeResource(t, inst);
    made.value = programVariable(t, inst, stored);
    return made;
  }
}

} // namespace cw::frontend::spirv
