// A shader's parameters are 64-bit chunks: the argument block, and then the launch values that the
// finished code reads. They are push constants if they fit, and otherwise in a buffer.
//
//   %n = launch value GridSize      →      %n = OpLoad %parameters[3]
#include "backend/spirv/passes.hpp"
#include "backend/spirv/rewriter.hpp"
#include "ir/operations.hpp"

#include <llvm/IR/Module.h>

namespace cw::spirv {
using namespace llvm;

/// Push constants cannot be written or freely indexed, so a struct becomes a private variable.
void copyStructArguments(Job& job) {
  Builder builder(&*job.kernel.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  for (auto [argument, described] : zip(job.kernel.args(), job.info.arguments)) {
    if (!argument.hasByValAttr())
      continue;
    AllocaInst* copy =
        Builder(&job.kernel.front().front()).CreateAlloca(argument.getParamByValType());
    copy->setAlignment(std::max(copy->getAlign(), argument.getParamAlign().valueOrOne()));
    argument.replaceAllUsesWith(copy);
    const Align unit = std::min(commonAlignment(copy->getAlign(), described.size), Align(8));
    for (unsigned offset = 0; offset < described.size; offset += unit.value())
      builder.CreateAlignedStore(
          readArgument(builder, builder.getIntNTy(8 * unit.value()), described.offset + offset),
          builder.CreateConstInBoundsGEP1_32(builder.getInt8Ty(), copy, offset), unit);
  }
}

Value* readArgument(Builder& builder, Type* type, unsigned offset) {
  const unsigned end = offset + builder.GetInsertBlock()->getDataLayout().getTypeStoreSize(type);
  Values chunks;
  for (unsigned index = offset / 8; index * 8 < end; ++index)
    chunks.push_back(createArgumentChunk(builder, index));
  return assemble(builder, chunks, type, offset % 8 * 8);
}

void bindParameters(Job& job) {
  std::vector<LaunchValue>& values = job.shader.launchValues;
  const unsigned argumentChunks = divideCeil(job.info.argumentBlockSize, 8);
  SmallVector<std::pair<CallInst*, unsigned>> reads;
  for (CallInst* call : collect<CallInst>(job.kernel)) {
    if (instructionOf(*call) == kReadArgumentChunk) {
      reads.emplace_back(call, ir::constantOperand(*call, 0));
    } else if (instructionOf(*call) == kReadLaunchValue) {
      const auto value = static_cast<LaunchValue>(ir::constantOperand(*call, 0));
      if (!is_contained(values, value))
        values.push_back(value);
      reads.emplace_back(call, argumentChunks + (find(values, value) - values.begin()));
    }
  }
  if (reads.empty())
    return;

  const unsigned chunks = argumentChunks + values.size();
  const bool spills = job.shader.traits.spillsParameters =
      8 * chunks > job.target.pushConstantBytes;
  Type* chunk = Type::getInt64Ty(job.kernel.getContext());
  GlobalVariable* pushed =
      createVariable(*job.kernel.getParent(), "parameters", spv::StorageClassPushConstant, chunk,
                     spills ? 1 : chunks);
  for (const auto& [call, index] : reads) {
    Builder builder(call);
    Value* value = createLoad(builder, chunk, {pushed, builder.getInt32(spills ? 0 : index)});
    if (spills)
      value = createLoad(builder, chunk,
                         {nullptr, builder.CreateAdd(value, builder.getInt64(8ULL * index))},
                         {.mask = kReadOnlyMask, .alignment = 8});
    replace(*call, value);
  }
}

} // namespace cw::spirv
