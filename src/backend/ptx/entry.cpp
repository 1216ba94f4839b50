// Gives a kernel the parameters that launch.hpp describes, and tells the driver its group size, so
// that registers are shared out for that many threads.
//
//   @k(ptr addrspace(3) %scratch, i32 %n)
//     →   ptx_kernel @cw_k(i32 %offset, i32 %n, [18 x i64] %grid) "nvvm.reqntid"="64,1,1"
//         %scratch = getelementptr i8, ptr addrspace(3) @__cw_dynamic_local, i32 %offset
#include "backend/ptx/compiler.hpp"
#include "backend/ptx/launch.hpp"
#include "backend/ptx/passes.hpp"
#include "backend/ptx/rewriting.hpp"
#include "ir/retype_kernel.hpp"

#include <fmt/ranges.h>
#include <llvm/IR/IRBuilder.h>

namespace cw::ptx {
using namespace llvm;
namespace {

GlobalVariable* dynamicLocalMemory(Module& module) {
  constexpr StringLiteral kName = "__cw_dynamic_local";
  if (GlobalVariable* known = module.getNamedGlobal(kName))
    return known;
  auto* memory = new GlobalVariable(module, ArrayType::get(Type::getInt8Ty(module.getContext()), 0),
                                    false, GlobalValue::ExternalLinkage, nullptr, kName, nullptr,
                                    GlobalValue::NotThreadLocal,
                                    static_cast<unsigned>(ir::AddressSpace::Local));
  memory->setAlignment(Align(ir::kLocalAlignment));
  return memory;
}

/// PTX limits the size of work-group variables, but not that of the memory that is sized at launch.
/// If they are too large this moves them there, and returns how much of it they take.
std::uint32_t moveLargeVariables(Module& module) {
  const DataLayout& layout = module.getDataLayout();
  SmallVector<std::pair<GlobalVariable*, std::uint64_t>> variables;
  for (GlobalVariable& variable : module.globals())
    if (variable.getAddressSpace() == static_cast<unsigned>(ir::AddressSpace::Local))
      variables.emplace_back(&variable, 0);
  sort(variables, [&](const auto& a, const auto& b) {
    return layout.getPreferredAlign(a.first) > layout.getPreferredAlign(b.first);
  });
  std::uint64_t size = 0;
  for (auto& [variable, offset] : variables) {
    offset = alignTo(size, layout.getPreferredAlign(variable));
    size = offset + layout.getTypeAllocSize(variable->getValueType());
  }
  if (size + kReservedLocalBytes <= kPlainLocalBytes)
    return 0;
  IRBuilder<> builder(module.getContext());
  for (const auto& [variable, offset] : variables) {
    variable->replaceAllUsesWith(
        builder.CreatePtrAdd(dynamicLocalMemory(module), builder.getInt64(offset)));
    variable->eraseFromParent();
  }
  return alignTo(size, ir::kLocalAlignment);
}

void setLaunchBounds(Function& entry, const ir::KernelInfo& info, const ir::LaunchFacts& facts) {
  if (facts.groupSize)
    entry.addFnAttr("nvvm.reqntid", fmt::to_string(fmt::join(*facts.groupSize, ",")));
  else // A ragged group may be smaller than the size that the source requires.
    entry.addFnAttr("nvvm.maxntid",
                    fmt::to_string(fmt::join(
                        info.requiredGroupSize.value_or(ir::GroupSize{kMaxGroupSize, 1, 1}), ",")));
}

} // namespace

Function& buildEntry(Function& kernel, const ir::KernelInfo& info, const ir::LaunchFacts& facts,
                     LaunchNeeds& needs) {
  Module& module = *kernel.getParent();
  needs.variableBytes = moveLargeVariables(module);
  IRBuilder<> builder(module.getContext());
  SmallVector<Type*> parameters;
  for (auto [argument, described] : zip(kernel.args(), info.arguments))
    parameters.push_back(described.kind == ir::ArgumentKind::Local ? builder.getInt32Ty()
                                                                   : argument.getType());
  parameters.push_back(
      ArrayType::get(builder.getInt64Ty(), sizeof(GridParameter) / sizeof(std::uint64_t)));

  const std::string name = entryName(info);
  reserveName(module, name);
  Function* entry = ir::retypeKernel(kernel, parameters);
  entry->setName(name);
  entry->setCallingConv(CallingConv::PTX_Kernel);
  setLaunchBounds(*entry, info, facts);

  builder.SetInsertPoint(entry->getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  for (auto [argument, parameter, described] : zip(kernel.args(), entry->args(), info.arguments)) {
    if (described.kind == ir::ArgumentKind::Local) {
      // The mask changes nothing, but shows the alignment that vector accesses need.
      Value* offset = builder.CreateAnd(&parameter, ~(ir::kLocalAlignment - 1));
      offset = builder.CreateNUWAdd(offset, builder.getInt32(needs.variableBytes));
      argument.replaceAllUsesWith(builder.CreatePtrAdd(
          dynamicLocalMemory(module), builder.CreateZExt(offset, builder.getInt64Ty())));
    } else {
      AttrBuilder attributes(module.getContext(), argument.getAttributes());
      parameter.addAttrs(attributes);
      argument.replaceAllUsesWith(&parameter);
    }
  }
  kernel.eraseFromParent();
  return *entry;
}

} // namespace cw::ptx
