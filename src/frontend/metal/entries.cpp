// Gives a Metal kernel's function an entry that takes only resources, and computes the inputs.
//
//   define @_Z1f(ptr byval(%texture2d) %t, <2 x i32> %position)
//     →   define @f(i64 %t) "cw-kernel" { call @_Z1f({%t}, <global_id(0), global_id(1)>) }
#include "frontend/metal/translate.hpp"
#include "ir/operations.hpp"

#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ReplaceConstant.h>

namespace cw::frontend::metal {
using namespace llvm;
using ir::Op;
namespace {

constexpr unsigned kQuadSize = 4;

Value* query(IRBuilder<>& builder, Op op, unsigned dimension) {
  return builder.CreateTrunc(ir::createCall(builder, op, {builder.getInt32(dimension)}),
                             builder.getInt32Ty());
}

Value* indexInGroup(IRBuilder<>& builder) {
  Value* index = query(builder, Op::LocalId, 2);
  for (const unsigned dimension : {1, 0})
    index =
        builder.CreateNUWAdd(builder.CreateNUWMul(index, query(builder, Op::LocalSize, dimension)),
                             query(builder, Op::LocalId, dimension));
  return index;
}

Value* countParts(IRBuilder<>& builder, Op size, unsigned partSize) {
  Value* total = query(builder, size, 0);
  for (const unsigned dimension : {1, 2})
    total = builder.CreateNUWMul(total, query(builder, size, dimension));
  return builder.CreateUDiv(builder.CreateNUWAdd(total, builder.getInt32(partSize - 1)),
                            builder.getInt32(partSize));
}

Value* componentOf(IRBuilder<>& builder, Input input, unsigned dimension) {
  switch (input) {
  case Input::thread_position_in_grid:
    return query(builder, Op::GlobalId, dimension);
  case Input::thread_position_in_threadgroup:
    return query(builder, Op::LocalId, dimension);
  case Input::threadgroup_position_in_grid:
    return query(builder, Op::GroupId, dimension);
  case Input::threads_per_grid:
  case Input::grid_size:
    return query(builder, Op::GlobalSize, dimension);
  case Input::threads_per_threadgroup:
    return query(builder, Op::LocalSize, dimension);
  case Input::dispatch_threads_per_threadgroup:
    return query(builder, Op::EnqueuedLocalSize, dimension);
  case Input::threadgroups_per_grid:
    return query(builder, Op::GroupCount, dimension);
  case Input::grid_origin:
    return query(builder, Op::GlobalOffset, dimension);
  case Input::thread_index_in_threadgroup:
    return indexInGroup(builder);
  case Input::thread_index_in_simdgroup:
    return builder.CreateAnd(indexInGroup(builder), ir::kSubgroupSize - 1);
  case Input::simdgroup_index_in_threadgroup:
    return builder.CreateUDiv(indexInGroup(builder), builder.getInt32(ir::kSubgroupSize));
  case Input::simdgroups_per_threadgroup:
    return countParts(builder, Op::LocalSize, ir::kSubgroupSize);
  case Input::dispatch_simdgroups_per_threadgroup:
    return countParts(builder, Op::EnqueuedLocalSize, ir::kSubgroupSize);
  case Input::thread_index_in_quadgroup:
    return builder.CreateAnd(indexInGroup(builder), kQuadSize - 1);
  case Input::quadgroup_index_in_threadgroup:
    return builder.CreateUDiv(indexInGroup(builder), builder.getInt32(kQuadSize));
  case Input::quadgroups_per_threadgroup:
    return countParts(builder, Op::LocalSize, kQuadSize);
  case Input::dispatch_quadgroups_per_threadgroup:
    return countParts(builder, Op::EnqueuedLocalSize, kQuadSize);
  case Input::threads_per_simdgroup:
  case Input::thread_execution_width:
    break;
  }
  return builder.getInt32(ir::kSubgroupSize);
}

Value* valueOf(IRBuilder<>& builder, Input input, const ir::DataType& type) {
  const bool isShort = type.scalar == ir::ScalarKind::U16 || type.scalar == ir::ScalarKind::I16;
  Type* element = builder.getIntNTy(isShort ? 16 : 32);
  if (type.count == 1)
    return builder.CreateTrunc(componentOf(builder, input, 0), element);
  Value* vector = Constant::getNullValue(FixedVectorType::get(element, type.count));
  for (unsigned dimension = 0; dimension < type.count; ++dimension)
    vector = builder.CreateInsertElement(
        vector, builder.CreateTrunc(componentOf(builder, input, dimension), element), dimension);
  return vector;
}

} // namespace

void lowerInputVariable(const InputVariable& input) {
  convertUsersOfConstantsToInstructions(input.variable);
  for (Use& use : make_early_inc_range(input.variable->uses()))
    if (auto* user = dyn_cast<Instruction>(use.getUser())) {
      IRBuilder<> builder(&user->getFunction()->front().front());
      Value* copy = builder.CreateAlloca(input.variable->getValueType());
      builder.CreateStore(valueOf(builder, input.input, input.type), copy);
      use = copy;
    }
}

void buildEntry(const Entry& entry, const ir::KernelInfo& info) {
  Function& body = *entry.function;
  Module& module = *body.getParent();
  IRBuilder<> builder(module.getContext());
  SmallVector<Type*> types;
  for (const ir::ArgumentInfo& argument : info.arguments)
    if (argument.space == ir::AddressSpace::Generic)
      types.push_back(builder.getInt64Ty());
    else
      types.push_back(builder.getPtrTy(static_cast<unsigned>(argument.space)));
  if (GlobalValue* namesake = module.getNamedValue(info.name))
    namesake->setName(info.name + ".own");
  Function* kernel = Function::Create(FunctionType::get(builder.getVoidTy(), types, false),
                                      Function::ExternalLinkage, info.name, module);
  kernel->addFnAttr(ir::kKernelAttribute);
  kernel->setConvergent();
  builder.SetInsertPoint(BasicBlock::Create(module.getContext(), "", kernel));
  if (const DISubprogram* lines = body.getSubprogram()) {
    TempDISubprogram copy = lines->clone();
    copy->replaceRetainedNodes({});
    kernel->setSubprogram(MDNode::replaceWithDistinct(std::move(copy)));
    builder.SetCurrentDebugLocation(
        DILocation::get(module.getContext(), lines->getLine(), 0, kernel->getSubprogram()));
  }

  SmallVector<Value*> operands(body.arg_size());
  for (const Argument& parameter : body.args())
    if (parameter.hasByValAttr())
      operands[parameter.getArgNo()] = builder.CreateAlloca(parameter.getParamByValType());
  Argument* next = kernel->arg_begin();
  for (const Feed& feed : entry.feeds) {
    if (feed.isOptional && !feed.input)
      next->addAttr(Attribute::get(module.getContext(), kOptionalAttribute));
    Value* value = feed.input ? valueOf(builder, *feed.input, feed.type) : next++;
    if (Value*& operand = operands[feed.parameter]; operand)
      builder.CreateStore(value,
                          builder.CreateConstGEP1_64(builder.getInt8Ty(), operand, feed.offset));
    else
      operand = value;
  }
  if (Function* initialise = module.getFunction(kInitialise))
    builder.CreateCall(initialise);
  builder.CreateCall(&body, operands)->setAttributes(body.getAttributes());
  builder.CreateRetVoid();
}

} // namespace cw::frontend::metal
