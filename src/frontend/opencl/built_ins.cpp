// Replaces calls of built-ins by operations of the kernel IR and by code from devlib/opencl.
//
//   %r = call <2 x float> @degrees(<2 x float> %v)   →   %x = fmul float %v.x, 57.29578
//                                                        %y = fmul float %v.y, 57.29578
//
// The library is inlined, so that each access has the line of its call and the analysis of one
// kernel's pointers does not meet another's. It calls built-ins too, hence the rounds.
#include "frontend/opencl/built_ins.hpp"

#include "ir/bitcode_library.hpp"
#include "ir/contract.hpp"
#include "support/error.hpp"

#include <fmt/format.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>

extern "C" const unsigned char kOpenClLibraryBytes[];

namespace cw::frontend::opencl {
using namespace llvm;
namespace {

constexpr ir::BitcodeLibrary kLibrary(kOpenClLibraryBytes);

/// In the largest group of any device.
constexpr unsigned kMostSubgroups = 4096 / ir::kSubgroupSize;

class Lowering {
public:
  Lowering(Module& module, const std::set<std::string>& declared)
      : module_(module), declared_(declared) {
    for (Function& function : module) {
      // The library must not call the user's own overload of a built-in.
      if (function.hasLocalLinkage() && function.getName().starts_with("_Z"))
        function.setName(function.getName().str() + ".own");
      if (!function.isDeclaration() ||
          !(declared.contains(function.getName().str()) || kLibrary.defines(function.getName())))
        users_.insert(&function);
    }
  }

  void run() {
    do
      lowerCalls();
    while (inlineLibrary());
    defineCollectiveSlots();
    reportUnsupported();
  }

private:
  /// Splitting a call into components declares a function, which this loop meets in its turn.
  void lowerCalls() {
    for (Function& function : module_) {
      const bool isPrintf = function.getName() == "printf";
      if (!function.isDeclaration() || (users_.contains(&function) && !isPrintf) ||
          kLibrary.defines(function.getName()))
        continue;
      const std::optional<Signature> signature = parseSignature(function.getName());
      if (!signature && !isPrintf)
        continue;
      for (CallInst* call : callsOf(function)) {
        IRBuilder<> builder(call);
        builder.setDefaultFPMathTag(call->getMetadata(LLVMContext::MD_fpmath));
        if (isa<FPMathOperator>(call))
          builder.setFastMathFlags(call->getFastMathFlags());
        if (Value* result =
                isPrintf ? lowerPrintf(*call, builder) : lowerCall({*call, *signature, builder})) {
          if (!call->use_empty())
            call->replaceAllUsesWith(result);
          call->eraseFromParent();
          changed_ = true;
        }
      }
    }
  }

  static Value* lowerCall(const BuiltInCall& site) {
    for (const auto family : {lowerWorkItemFunction, lowerSynchronisation, lowerAtomic,
                              lowerImageFunction, lowerPerComponent, lowerMaths})
      if (Value* result = family(site))
        return result;
    return nullptr;
  }

  /// Returns whether another round is needed.
  bool inlineLibrary() {
    eraseUnused();
    kLibrary.linkInto(module_);
    for (Function& function : module_)
      if (!function.isDeclaration() && !users_.contains(&function))
        for (CallInst* call : callsOf(function)) {
          InlineFunctionInfo info;
          changed_ |= InlineFunction(*call, info).isSuccess();
        }
    eraseUnused();
    return std::exchange(changed_, false);
  }

  void eraseUnused() {
    for (Function& function : make_early_inc_range(module_))
      if (function.use_empty() && (function.isDeclaration() || !users_.contains(&function))) {
        users_.erase(&function);
        function.eraseFromParent();
      }
  }

  /// OpenCL C cannot declare the memory that devlib/opencl/collectives.cl works in.
  void defineCollectiveSlots() {
    Function* function = module_.getFunction("__collective_slots");
    if (!function)
      return;
    Type* type = ArrayType::get(Type::getInt64Ty(module_.getContext()), kMostSubgroups);
    auto* slots = new GlobalVariable(module_, type, false, GlobalValue::InternalLinkage,
                                     UndefValue::get(type), "collective.slots", nullptr,
                                     GlobalValue::NotThreadLocal,
                                     static_cast<unsigned>(ir::AddressSpace::Local));
    for (CallInst* call : callsOf(*function)) {
      call->replaceAllUsesWith(slots);
      call->eraseFromParent();
    }
    function->eraseFromParent();
  }

  void reportUnsupported() {
    std::string problems;
    for (Function& function : module_) {
      if (!function.isDeclaration() || !declared_.contains(function.getName().str()))
        continue;
      const std::optional<Signature> signature = parseSignature(function.getName());
      const StringRef name = signature ? signature->name : function.getName().ltrim('_');
      const auto calls = callsOf(function);
      for (const CallInst* call : reverse(calls))
        problems += fmt::format("{}error: this built-in function is not supported ('{}')\n",
                                ir::locationOf(*call), name.str());
    }
    if (!problems.empty())
      throw Error(ErrorKind::InvalidSource, problems);
  }

  Module& module_;
  const std::set<std::string>& declared_;
  SmallPtrSet<const Function*, 32> users_; ///< The functions that the user wrote or declared.
  bool changed_ = false;
};

} // namespace

SmallVector<CallInst*> callsOf(Function& function) {
  SmallVector<CallInst*> calls;
  for (User* user : function.users())
    if (auto* call = dyn_cast<CallInst>(user); call && call->getCalledFunction() == &function)
      calls.push_back(call);
  return calls;
}

void lowerBuiltIns(Module& module, const std::set<std::string>& declared) {
  lowerSamplerConstants(module);
  Lowering(module, declared).run();
}

} // namespace cw::frontend::opencl
