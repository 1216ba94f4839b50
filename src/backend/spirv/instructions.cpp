#include "backend/spirv/instructions.hpp"

#include "support/error.hpp"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>

namespace cw::spirv {
using namespace llvm;
namespace {

constexpr StringLiteral kPrefix = "spirv.";

/// Added to a storage class, this gives an address space that the kernel IR does not use.
constexpr unsigned kFirstStorageSpace = 100;

enum class Effects : std::uint8_t { None, Reads, Any };

Value* createCall(Builder& builder, spv::Op op, Effects effects, Type* result,
                  ArrayRef<Value*> operands) {
  const auto types = to_vector(map_range(operands, [](Value* value) { return value->getType(); }));
  FunctionType* type = FunctionType::get(result, types, false);
  std::string name;
  raw_string_ostream(name) << kPrefix << static_cast<unsigned>(op) << '.' << *type;
  CallInst* call = builder.CreateCall(
      builder.GetInsertBlock()->getModule()->getOrInsertFunction(name, type), operands);
  call->setDoesNotThrow();
  call->addFnAttr(Attribute::WillReturn);
  call->addFnAttr(Attribute::NoMerge);
  if (effects == Effects::None)
    call->setDoesNotAccessMemory();
  else if (effects == Effects::Reads)
    call->setOnlyReadsMemory();
  else
    call->setConvergent();
  return call;
}

Values operandsOf(Builder& builder, Place place) {
  Value* null = ConstantPointerNull::get(builder.getPtrTy());
  return {place.variable ? place.variable : null, place.index};
}

Values operandsOf(Builder& builder, Place place, MemoryAccess access) {
  Values operands = operandsOf(builder, place);
  operands.append({builder.getInt32(access.mask), builder.getInt32(access.alignment),
                   builder.getInt32(access.scope)});
  return operands;
}

} // namespace

GlobalVariable* createVariable(Module& module, const Twine& name, spv::StorageClass storage,
                               Type* element, std::uint64_t length) {
  return new GlobalVariable(module, ArrayType::get(element, length), false,
                            GlobalValue::ExternalLinkage, nullptr, name, nullptr,
                            GlobalValue::NotThreadLocal, kFirstStorageSpace + storage);
}

spv::StorageClass storageOf(const GlobalVariable& variable) {
  return static_cast<spv::StorageClass>(variable.getAddressSpace() - kFirstStorageSpace);
}

StructType* fourWords(LLVMContext& context) {
  Type* word = Type::getInt32Ty(context);
  return StructType::get(word, word, word, word);
}

Value* createInstruction(Builder& builder, spv::Op op, Type* result, ArrayRef<Value*> operands) {
  const bool pure = op == spv::OpBitCount || op == spv::OpBitReverse;
  return createCall(builder, op, pure ? Effects::None : Effects::Any, result, operands);
}

Value* createGlsl(Builder& builder, GLSLstd450 op, ArrayRef<Value*> operands) {
  Values all{builder.getInt32(op)};
  append_range(all, operands);
  return createCall(builder, spv::OpExtInst, Effects::None, operands.front()->getType(), all);
}

Value* createHalfOperation(Builder& builder, spv::Op op, Type* result, ArrayRef<Value*> operands) {
  Values all{builder.getInt32(op)};
  append_range(all, operands);
  return createCall(builder, kHalfOperation, Effects::None, result, all);
}

Value* createAtomic(Builder& builder, spv::Op op, Type* result, Place place,
                    ArrayRef<Value*> operands) {
  Values all = operandsOf(builder, place);
  append_range(all, operands);
  return createCall(builder, op, Effects::Any, result, all);
}

Value* createLoad(Builder& builder, Type* type, Place place, MemoryAccess access) {
  Effects effects = access.mask & spv::MemoryAccessVolatileMask ? Effects::Any : Effects::Reads;
  if (place.variable && storageOf(*place.variable) == spv::StorageClassPushConstant)
    effects = Effects::None;
  return createCall(builder, spv::OpLoad, effects, type, operandsOf(builder, place, access));
}

void createStore(Builder& builder, ArrayRef<Value*> values, Place place, MemoryAccess access) {
  Values operands = operandsOf(builder, place, access);
  append_range(operands, values);
  createCall(builder, spv::OpStore, Effects::Any, builder.getVoidTy(), operands);
}

Value* createBuiltIn(Builder& builder, spv::BuiltIn builtIn, unsigned component) {
  return createCall(builder, kReadBuiltIn, Effects::None, builder.getInt32Ty(),
                    {builder.getInt32(builtIn), builder.getInt32(component)});
}

Value* createArgumentChunk(Builder& builder, unsigned index) {
  return createCall(builder, kReadArgumentChunk, Effects::None, builder.getInt64Ty(),
                    builder.getInt32(index));
}

Value* createLaunchValue(Builder& builder, LaunchValue value) {
  return createCall(builder, kReadLaunchValue, Effects::None, builder.getInt64Ty(),
                    builder.getInt32(static_cast<std::uint32_t>(value)));
}

Value* createOpaqueZero(Builder& builder, Type* type) {
  return builder.CreateBitCast(builder.CreateTrunc(createLaunchValue(builder, LaunchValue::Zero),
                                                   builder.getIntNTy(type->getScalarSizeInBits())),
                               type);
}

std::optional<spv::Op> instructionOf(const Value& value) {
  const auto* call = dyn_cast<CallInst>(&value);
  StringRef name = call ? call->getCalledOperand()->getName() : "";
  unsigned op = 0;
  if (!name.consume_front(kPrefix) || name.consumeInteger(10, op))
    return std::nullopt;
  return static_cast<spv::Op>(op);
}

void refuse(const Instruction& instruction, const Twine& what) {
  std::string where;
  // Optimisation leaves some instructions without a line, and then a neighbour's is the best guess.
  for (const Instruction* near = &instruction; near; near = near->getNextNode()) {
    if (const DILocation* location = near->getDebugLoc(); location && location->getLine() != 0) {
      where = (location->getFilename() + ":" + Twine(location->getLine()) + ": ").str();
      break;
    }
  }
  throw Error(ErrorKind::Unsupported, (where + what + " is not supported").str());
}

void replace(Instruction& instruction, Value* replacement) {
  if (!instruction.use_empty())
    instruction.replaceAllUsesWith(replacement);
  instruction.eraseFromParent();
}

} // namespace cw::spirv
