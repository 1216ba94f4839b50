// Writes addresses that lie a constant apart as one base and offsets, and gives each access the
// alignment that its address is known to have. Equal loads are then seen to be equal, and
// neighbouring ones can be merged.
//
//   %p = gep %in, (y + 1) * 64 + x               %p = gep %in, (y + 1) * 64 + x
//   %q = gep %in, y * 64 + (x + 1)        →      %q = gep %p, -63
#include "ir/loop_analyses.hpp"
#include "ir/specialise.hpp"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/IRBuilder.h>

#include <map>

namespace cw::ir {
using namespace llvm;
namespace {

/// A sum of terms with whole factors. The term null is 1.
using Sum = std::map<const SCEV*, std::int64_t>;

class Splitter {
public:
  explicit Splitter(ScalarEvolution& evolution) : evolution_(evolution) {}

  /// Adds `factor` times `value`, taken as a signed number.
  void add(Sum& sum, const SCEV* value, std::int64_t factor) const {
    const auto* operation = dyn_cast<SCEVCommutativeExpr>(value);
    const auto* cast = dyn_cast<SCEVIntegralCastExpr>(value);
    if (const auto* constant = dyn_cast<SCEVConstant>(value);
        constant && isSmall(constant, factor)) {
      sum[nullptr] += factor * constant->getAPInt().getSExtValue();
    } else if (isa<SCEVSignExtendExpr>(value) ||
               (isa<SCEVZeroExtendExpr>(value) &&
                evolution_.isKnownNonNegative(cast->getOperand()))) {
      add(sum, cast->getOperand(), factor);
    } else if (isa<SCEVAddExpr>(value) && isExact(*operation)) {
      for (const SCEV* term : operation->operands())
        add(sum, term, factor);
    } else if (isa<SCEVMulExpr>(value) && operation->getNumOperands() == 2 &&
               isSmall(operation->getOperand(0), factor) && isExact(*operation)) {
      add(sum, operation->getOperand(1),
          factor * llvm::cast<SCEVConstant>(operation->getOperand(0))->getAPInt().getSExtValue());
    } else {
      sum[value] += factor;
    }
  }

private:
  static bool isSmall(const SCEV* value, std::int64_t factor) {
    const auto* constant = dyn_cast<SCEVConstant>(value);
    return constant && constant->getAPInt().isSignedIntN(32) && isInt<24>(factor);
  }

  /// Whether it wraps only as an address does.
  [[nodiscard]] bool isExact(const SCEVCommutativeExpr& operation) const {
    const unsigned width = evolution_.getTypeSizeInBits(operation.getType());
    if (width >= 64 || operation.hasNoSignedWrap())
      return true;
    const bool adds = isa<SCEVAddExpr>(operation);
    ConstantRange range(APInt(128, adds ? 0 : 1));
    for (const SCEV* operand : operation.operands()) {
      const ConstantRange own = evolution_.getSignedRange(operand).signExtend(128);
      range = adds ? range.add(own) : range.multiply(own);
    }
    return range.getMinSignedBits() <= width;
  }

  ScalarEvolution& evolution_;
};

} // namespace

void shareAddresses(Function& kernel) {
  LoopAnalyses analyses(kernel);
  const Splitter splitter(analyses.evolution);
  struct Base {
    Instruction* access;
    Value* pointer;
    std::int64_t offset;
  };
  std::map<Sum, SmallVector<Base, 1>> bases;
  for (const DomTreeNode* node : depth_first(analyses.dominators.getRootNode()))
    for (Instruction& access : *node->getBlock()) {
      Value* pointer = getLoadStorePointerOperand(&access);
      if (!pointer)
        continue;
      Sum sum;
      splitter.add(sum, analyses.evolution.getSCEV(pointer), 1);
      const std::int64_t offset = std::exchange(sum[nullptr], 0);
      std::erase_if(sum, [](const auto& term) { return term.second == 0; });

      unsigned zeros = countr_zero<std::uint64_t>(offset | 16);
      for (const auto& [term, factor] : sum)
        zeros = std::min(zeros, countr_zero<std::uint64_t>(factor) +
                                    analyses.evolution.getMinTrailingZeros(term));
      setLoadStoreAlignment(&access, std::max(getLoadStoreAlignment(&access), Align(1U << zeros)));

      SmallVector<Base, 1>& known = bases[sum];
      // An address that was accessed is not poison.
      const auto* base = find_if(known, [&](const Base& earlier) {
        return analyses.dominators.dominates(earlier.access, &access);
      });
      if (base == known.end()) {
        known.push_back({&access, pointer, offset});
        continue;
      }
      IRBuilder<> builder(&access);
      access.setOperand(
          isa<StoreInst>(access) ? 1 : 0,
          builder.CreatePtrAdd(base->pointer, builder.getInt64(offset - base->offset)));
    }
}

} // namespace cw::ir
