// Lets a debugger show, at every line of a kernel built with -g, its variables and its ids.
//
//   #dbg_value(%x, "x")      →      store %x, %home          with #dbg_declare(%home, "x")
#include "backend/cpu/passes.hpp"
#include "ir/operations.hpp"

#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/DebugProgramInstruction.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

namespace cw::cpu {
using namespace llvm;
using ir::Op;
namespace {

class VariableExposer {
public:
  explicit VariableExposer(Function& function)
      : function_(function), scope_(function.getSubprogram()),
        debug_(*function.getParent(), false, scope_->getUnit()),
        builder_(&function.getEntryBlock().front()) {
    builder_.SetCurrentDebugLocation({});
  }

  void run() {
    keepInMemory();
    DIType* number = debug_.createBasicType("size_t", 64, dwarf::DW_ATE_unsigned);
    DIType* triple = debug_.createArrayType(
        192, 64, number, debug_.getOrCreateArray(debug_.getOrCreateSubrange(0, 3)));
    for (const auto& [name, op] : {std::pair("global_id", Op::GlobalId),
                                   {"local_id", Op::LocalId},
                                   {"group_id", Op::GroupId}}) {
      AllocaInst* ids = declare(name, triple, ArrayType::get(builder_.getInt64Ty(), 3), {});
      for (unsigned dimension = 0; dimension < 3; ++dimension)
        builder_.CreateStore(
            builder_.CreateZExt(ir::createCall(builder_, op, builder_.getInt32(dimension)),
                                builder_.getInt64Ty()),
            builder_.CreateConstGEP1_32(builder_.getInt64Ty(), ids, dimension));
    }
    // Work-group variables have no fixed address, so they are shown through a pointer.
    for (GlobalVariable& variable : function_.getParent()->globals()) {
      const auto* described =
          dyn_cast_or_null<DIGlobalVariableExpression>(variable.getMetadata(LLVMContext::MD_dbg));
      if (described && variable.getAddressSpace() == static_cast<unsigned>(ir::AddressSpace::Local))
        builder_.CreateStore(&variable, declare(described->getVariable()->getName(),
                                                described->getVariable()->getType(),
                                                variable.getType(), dwarf::DW_OP_deref));
    }
  }

private:
  AllocaInst* declare(StringRef name, DIType* described, Type* type,
                      ArrayRef<std::uint64_t> steps) {
    AllocaInst* home = builder_.CreateAlloca(type);
    debug_.insertDeclare(
        home,
        debug_.createAutoVariable(scope_, name, scope_->getFile(), scope_->getLine(), described),
        debug_.createExpression(steps),
        DILocation::get(function_.getContext(), scope_->getLine(), 0, scope_),
        builder_.GetInsertPoint());
    return home;
  }

  void keepInMemory() {
    SmallVector<DbgVariableRecord*, 0> records;
    for (Instruction& instruction : instructions(function_))
      for (DbgVariableRecord& record : filterDbgVars(instruction.getDbgRecordRange()))
        if (record.isDbgValue() && !record.hasArgList() && !record.isKillLocation() &&
            record.getExpression()->getNumElements() == 0)
          records.push_back(&record);
    DenseMap<DebugVariable, AllocaInst*> homes;
    for (DbgVariableRecord* record : records) {
      Value* value = record->getValue();
      AllocaInst*& home = homes[DebugVariable(record)];
      if (!home) {
        home = new AllocaInst(value->getType(), 0, "", function_.getEntryBlock().begin());
        debug_.insertDeclare(home, record->getVariable(), record->getExpression(),
                             record->getDebugLoc(), std::next(home->getIterator()));
      }
      if (home->getAllocatedType() == value->getType())
        new StoreInst(value, home, record->getMarker()->MarkedInstr->getIterator());
      record->eraseFromParent();
    }
  }

  Function& function_;
  DISubprogram* scope_;
  DIBuilder debug_;
  IRBuilder<> builder_;
};

} // namespace

bool isBuiltForDebugging(const Module& module) {
  return any_of(module.debug_compile_units(), [](const DICompileUnit* unit) {
    return unit->getEmissionKind() == DICompileUnit::FullDebug;
  });
}

void exposeVariables(Module& module) {
  for (Function& function : make_early_inc_range(module))
    if (!function.isDeclaration() && function.getSubprogram())
      VariableExposer(function).run();
  // The first descriptions of work-group variables have no address, and would hide the new ones.
  SmallVector<Metadata*> others;
  for (GlobalVariable& variable : module.globals()) {
    if (variable.getAddressSpace() == static_cast<unsigned>(ir::AddressSpace::Local))
      variable.eraseMetadata(LLVMContext::MD_dbg);
    else if (MDNode* described = variable.getMetadata(LLVMContext::MD_dbg))
      others.push_back(described);
  }
  for (DICompileUnit* unit : module.debug_compile_units())
    unit->replaceGlobalVariables(MDTuple::get(module.getContext(), std::exchange(others, {})));
}

} // namespace cw::cpu
