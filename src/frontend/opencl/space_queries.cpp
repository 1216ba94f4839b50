// to_global, to_local and to_private. Global memory is whatever is neither of the others.
//
//   %l = call @__to_local(ptr %p)      →      %in = call i1 @cw.is_local(ptrtoint %p)
//                                             %l = select %in, (cast %p), null
#include "frontend/opencl/built_ins.hpp"
#include "ir/operations.hpp"

#include <llvm/IR/Module.h>

namespace cw::frontend::opencl {
using namespace llvm;

Value* castIfInSpace(IRBuilderBase& builder, Value* pointer, Type* type) {
  Value* address = builder.CreatePtrToInt(pointer, builder.getInt64Ty());
  const auto ask = [&](ir::Op op) { return ir::createCall(builder, op, address); };
  const auto space = static_cast<ir::AddressSpace>(type->getPointerAddressSpace());
  Value* isInSpace = ask(space == ir::AddressSpace::Local ? ir::Op::IsLocal : ir::Op::IsPrivate);
  if (space == ir::AddressSpace::Global)
    isInSpace = builder.CreateNot(builder.CreateOr(isInSpace, ask(ir::Op::IsLocal)));
  return builder.CreateSelect(isInSpace, builder.CreateAddrSpaceCast(pointer, type),
                              Constant::getNullValue(type));
}

void lowerSpaceQueries(Module& module) {
  for (const char* name : {"__to_global", "__to_local", "__to_private"})
    if (Function* function = module.getFunction(name))
      for (CallInst* query : callsOf(*function)) {
        IRBuilder<> builder(query);
        query->replaceAllUsesWith(
            castIfInSpace(builder, query->getArgOperand(0), query->getType()));
        query->eraseFromParent();
      }
}

} // namespace cw::frontend::opencl
