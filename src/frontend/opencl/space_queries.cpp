// Answers to_global, to_local and to_private by following the pointer back to where it was made.
// No device need then tell the spaces apart by address.
//
//   %p = select i1 %c, ptr (cast %global), ptr (cast %local)      %in = select i1 %c, true, false
//   %g = call @__to_global(ptr %p)                           →    %g = select %in, (cast %p), null
//
// A function that asks about its own parameter is inlined into its callers first.
#include "frontend/opencl/built_ins.hpp"
#include "ir/contract.hpp"
#include "support/error.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace cw::frontend::opencl {
using namespace llvm;
namespace {

constexpr std::array kQueries{"__to_global", "__to_local", "__to_private"};

[[noreturn]] void refuse(const CallInst& query) {
  throw Error(ErrorKind::InvalidSource,
              ir::locationOf(query) +
                  "error: " + query.getCalledOperand()->getName().ltrim('_').str() +
                  " is supported only for a pointer that can be traced to a variable or to a "
                  "pointer to a named address space\n");
}

bool isGenericParameter(const Value* value) {
  const auto* parameter = dyn_cast<Argument>(value);
  return parameter && parameter->getType()->getPointerAddressSpace() == 0 &&
         !parameter->hasByValAttr();
}

CallInst* findQueryOfParameter(Module& module) {
  for (const char* name : kQueries)
    if (Function* function = module.getFunction(name))
      for (CallInst* query : callsOf(*function)) {
        SmallVector<const Value*> origins;
        getUnderlyingObjects(query->getArgOperand(0), origins, nullptr, 0);
        if (any_of(origins, isGenericParameter))
          return query;
      }
  return nullptr;
}

void inlineIntoCallers(const CallInst& query, Function& function) {
  for (CallInst* call : callsOf(function)) {
    InlineFunctionInfo info;
    if (call->getFunction() != &function)
      InlineFunction(*call, info);
  }
  // It is recursive, or another file may call it.
  if (!function.use_empty() || !function.hasLocalLinkage())
    refuse(query);
  function.eraseFromParent();
}

class Tracer {
public:
  explicit Tracer(CallInst& query) : query_(query) {}

  /// Whether `pointer` is in the space that the query asks about.
  Value* isInSpace(Value* pointer) {
    if (Value* known = answers_.lookup(pointer))
      return known;
    Value* answer = trace(pointer);
    return answers_[pointer] = answer;
  }

private:
  Value* trace(Value* pointer) {
    LLVMContext& context = pointer->getContext();
    const unsigned space = pointer->getType()->getPointerAddressSpace();
    const bool isPrivate =
        isa<AllocaInst>(pointer) || (isa<Argument>(pointer) && !isGenericParameter(pointer));
    if (space != 0 || isPrivate || isa<ConstantData>(pointer))
      return ConstantInt::getBool(context, space == query_.getType()->getPointerAddressSpace());
    if (isa<GEPOperator, AddrSpaceCastOperator>(pointer))
      return isInSpace(cast<User>(pointer)->getOperand(0));
    if (auto* select = dyn_cast<SelectInst>(pointer))
      return SelectInst::Create(select->getCondition(), isInSpace(select->getTrueValue()),
                                isInSpace(select->getFalseValue()), "", select->getIterator());
    auto* phi = dyn_cast<PHINode>(pointer);
    if (!phi)
      refuse(query_);
    PHINode* answer = PHINode::Create(Type::getInt1Ty(context), phi->getNumIncomingValues(), "",
                                      phi->getIterator());
    answers_[phi] = answer;
    for (const auto [incoming, block] : zip(phi->incoming_values(), phi->blocks()))
      answer->addIncoming(isInSpace(incoming), block);
    return answer;
  }

  CallInst& query_;
  DenseMap<Value*, Value*> answers_;
};

} // namespace

void lowerSpaceQueries(Module& module) {
  while (CallInst* query = findQueryOfParameter(module))
    inlineIntoCallers(*query, *query->getFunction());

  for (const char* name : kQueries)
    if (Function* function = module.getFunction(name))
      for (CallInst* query : callsOf(*function)) {
        IRBuilder<> builder(query);
        Value* pointer = query->getArgOperand(0);
        Value* inSpace = Tracer(*query).isInSpace(pointer);
        query->replaceAllUsesWith(
            builder.CreateSelect(inSpace, builder.CreateAddrSpaceCast(pointer, query->getType()),
                                 Constant::getNullValue(query->getType())));
        query->eraseFromParent();
      }
}

} // namespace cw::frontend::opencl
