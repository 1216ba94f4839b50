// Without mask registers, LLVM keeps a vector of flags as bytes wherever it crosses a block, and a
// loop then packs and unpacks its masks in every iteration. This holds them as wide as the values
// that they come from and choose between. It runs last, as the optimiser would undo it.
//
//   %m = phi <16 x i1>                          %m = phi <16 x i32>
//   %next = and %m, %below               →      %next = and %m, (sext %below)
//   %y = select %next, %a, %b                   %y = select (%next < 0), %a, %b
#include "backend/cpu/passes.hpp"

#include <llvm/ADT/EquivalenceClasses.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>

namespace cw::cpu {
using namespace llvm;
using namespace PatternMatch;
namespace {

bool isMask(const Value* value) {
  const auto* type = dyn_cast<FixedVectorType>(value->getType());
  return type && type->getElementType()->isIntegerTy(1) && isPowerOf2_32(type->getNumElements());
}

bool combinesMasks(const Value* value) {
  const auto* instruction = dyn_cast<Instruction>(value);
  return instruction && isMask(value) &&
         (isa<PHINode, SelectInst, FreezeInst>(value) || instruction->isBitwiseLogicOp());
}

/// Masks that are made from each other. They all get one width.
struct Web {
  int wideVotes = 0;
  bool crossesBlocks = false;

  void vote(const Type* type) { wideVotes += type->getScalarSizeInBits() >= 32 ? 1 : -1; }
};

class MaskWidener {
public:
  MaskWidener(Function& function, unsigned vectorBits)
      : builder_(function.getContext()), vectorBits_(vectorBits) {
    SmallVector<Instruction*, 0> masks;
    EquivalenceClasses<const Value*> classes;
    for (BasicBlock* block : ReversePostOrderTraversal(&function))
      for (Instruction& instruction : *block) {
        if (!isMask(&instruction))
          continue;
        masks.push_back(&instruction);
        classes.insert(&instruction);
        if (combinesMasks(&instruction))
          for (const Value* operand : instruction.operand_values())
            if (isa<Instruction>(operand) && isMask(operand))
              classes.unionSets(&instruction, operand);
      }
    DenseMap<const Value*, Web> webs;
    for (const Instruction* mask : masks)
      survey(*mask, webs[classes.getLeaderValue(mask)]);
    for (Instruction* mask : masks)
      if (const Web& web = webs[classes.getLeaderValue(mask)];
          web.crossesBlocks && web.wideVotes > 0)
        chosen_.push_back(mask);
  }

  void run() {
    for (Instruction* mask : chosen_)
      wide_[mask] = build(*mask);
    for (Instruction* mask : chosen_)
      if (auto* phi = dyn_cast<PHINode>(mask))
        for (const auto [value, block] : zip(phi->incoming_values(), phi->blocks())) {
          builder_.SetInsertPoint(block->getTerminator());
          cast<PHINode>(wide_[phi])->addIncoming(wideOf(value), block);
        }
    for (Instruction* mask : chosen_)
      for (Use& use : make_early_inc_range(mask->uses()))
        if (!combinesMasks(use.getUser()) && use.getUser() != wide_[mask])
          serve(use);
    for (Instruction* mask : chosen_)
      if (combinesMasks(mask)) {
        mask->replaceAllUsesWith(PoisonValue::get(mask->getType()));
        mask->eraseFromParent();
      }
  }

private:
  static void survey(const Instruction& mask, Web& web) {
    if (isa<CmpInst>(mask))
      web.vote(mask.getOperand(0)->getType());
    for (const User* user : mask.users()) {
      web.crossesBlocks |= cast<Instruction>(user)->getParent() != mask.getParent();
      if (isa<SelectInst>(user) && !isMask(user))
        web.vote(user->getType());
    }
  }

  Type* wideType(const Value* mask) { return mask->getType()->getWithNewBitWidth(32); }

  Value* wideOf(Value* mask) {
    Value* known = wide_.lookup(mask);
    return known ? known : builder_.CreateSExt(mask, wideType(mask));
  }

  Value* build(Instruction& mask) {
    builder_.SetInsertPoint(&mask);
    Value* a = nullptr;
    Value* b = nullptr;
    if (auto* phi = dyn_cast<PHINode>(&mask))
      return builder_.CreatePHI(wideType(phi), phi->getNumIncomingValues());
    if (isa<FreezeInst>(mask))
      return builder_.CreateFreeze(wideOf(mask.getOperand(0)));
    if (match(&mask, m_LogicalAnd(m_Value(a), m_Value(b))))
      return builder_.CreateAnd(wideOf(a), wideOf(b));
    if (match(&mask, m_LogicalOr(m_Value(a), m_Value(b))))
      return builder_.CreateOr(wideOf(a), wideOf(b));
    if (match(&mask, m_Xor(m_Value(a), m_Value(b))))
      return builder_.CreateXor(wideOf(a), wideOf(b));
    if (Value* choice = nullptr; match(&mask, m_Select(m_Value(choice), m_Value(a), m_Value(b))))
      return builder_.CreateSelect(isMask(choice) ? builder_.CreateIsNeg(wideOf(choice)) : choice,
                                   wideOf(a), wideOf(b));
    builder_.SetInsertPoint(mask.getNextNode());
    return builder_.CreateSExt(&mask, wideType(&mask));
  }

  void serve(Use& use) {
    auto* user = cast<Instruction>(use.getUser());
    Value* wide = wide_[use.get()];
    if (isa<BitCastInst>(user))
      for (User* test : make_early_inc_range(user->users()))
        shortenTest(*cast<Instruction>(test), wide);
    if (!combinesMasks(use.get()) && cast<Instruction>(use.get())->getParent() == user->getParent())
      return;
    builder_.SetInsertPoint(user);
    use.set(builder_.CreateIsNeg(wide));
  }

  /// A test for any lane, or for all, needs only one register's signs.
  void shortenTest(Instruction& test, Value* wide) {
    auto* comparison = dyn_cast<ICmpInst>(&test);
    if (!comparison || !comparison->isEquality() || test.getType()->isVectorTy())
      return;
    const bool asksForAll = match(test.getOperand(1), m_AllOnes());
    if (!asksForAll && !match(test.getOperand(1), m_Zero()))
      return;
    builder_.SetInsertPoint(&test);
    unsigned lanes = cast<FixedVectorType>(wide->getType())->getNumElements();
    while (lanes * 32 > vectorBits_) {
      lanes /= 2;
      Value* low = builder_.CreateShuffleVector(wide, createSequentialMask(0, lanes, 0));
      Value* high = builder_.CreateShuffleVector(wide, createSequentialMask(lanes, lanes, 0));
      wide = builder_.CreateBinOp(asksForAll ? Instruction::And : Instruction::Or, low, high);
    }
    Type* bits = builder_.getIntNTy(lanes);
    test.setOperand(0, builder_.CreateBitCast(builder_.CreateIsNeg(wide), bits));
    test.setOperand(1, ConstantInt::getSigned(bits, asksForAll ? -1 : 0));
  }

  IRBuilder<> builder_;
  unsigned vectorBits_;
  SmallVector<Instruction*, 0> chosen_; ///< Each after its operands, but for phis.
  DenseMap<const Value*, Value*> wide_;
};

} // namespace

void widenMasks(Module& module, const Target& target) {
  if (target.hasMaskRegisters)
    return;
  for (Function& function : module)
    if (!function.isDeclaration())
      MaskWidener(function, target.vectorBits).run();
}

} // namespace cw::cpu
