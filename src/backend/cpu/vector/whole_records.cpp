// Where every field of a record goes through the same operations, as float4's components often do,
// computes on the records as they lie in memory, and so needs no shuffles.
//
//   %x = even elements of %all,  %y = odd ones
//   %a = fmul %x, 2              %b = fmul %y, 3      →      store (fmul %all, <2, 3, 2, 3, ..>)
//   store (interleave %a, %b)
//
// Needs the kernel widened. It rewrites a copy, starting from each store, and keeps the cheaper.
#include "backend/cpu/vector/passes.hpp"
#include "backend/cpu/vector/shuffles.hpp"
#include "ir/pass_runner.hpp"

#include <llvm/Analysis/BlockFrequencyInfo.h>
#include <llvm/Analysis/BranchProbabilityInfo.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <cmath>
#include <map>

namespace cw::cpu::vector {
using namespace llvm;
namespace {

constexpr StringLiteral kTidy = "function(sroa<preserve-cfg>,early-cse,adce)";

Instruction* placeOf(const Use& use) {
  if (const auto* phi = dyn_cast<PHINode>(use.getUser()))
    return phi->getIncomingBlock(use)->getTerminator();
  return cast<Instruction>(use.getUser());
}

/// A phi must have one value for all edges from one block.
void replace(Use& use, Value* value) {
  if (auto* phi = dyn_cast<PHINode>(use.getUser()))
    phi->setIncomingValueForBlock(phi->getIncomingBlock(use), value);
  else
    use.set(value);
}

class Interleaver {
public:
  Interleaver(Function& kernel, unsigned lanes) : kernel_(kernel), lanes_(lanes) {}

  void run() {
    for (Instruction* store :
         SmallVector<Instruction*, 0>(make_pointer_range(instructions(kernel_))))
      if (const Parts fields = fieldsStoredBy(*store, lanes_); !fields.empty())
        store->setOperand(0, recordsOf(fields, *store));
    // Whatever else uses a field takes it from the records, so that it is not computed twice.
    const DominatorTree dominators(kernel_);
    for (const auto& [fields, records] : order_)
      for (const auto& [index, field] : enumerate(fields))
        for (Use* use : to_vector(make_pointer_range(field->uses())))
          if (!taken_.contains(use->getUser()) && dominators.dominates(records, *use)) {
            IRBuilder<> builder(placeOf(*use));
            replace(*use, extractField(builder, records, fields.size(), index));
          }
  }

private:
  /// `fields` interleaved, for `user`.
  Value* recordsOf(const Parts& fields, Instruction& user) {
    if (const auto known = made_.find(fields); known != made_.end())
      return known->second;
    const bool areFree = none_of(
        fields, [&](Value* field) { return taken_.contains(field) || count(fields, field) > 1; });
    if (areFree && arePhis(fields))
      return joinPhis(fields);
    if (areFree && areAlike(fields))
      return joinOperations(fields);
    IRBuilder<> builder(&user);
    if (Value* records = repeatScalars(builder, fields))
      return records;
    if (Value* records = shuffleOneSource(builder, fields))
      return records;
    return interleave(builder, fields);
  }

  static bool arePhis(const Parts& fields) {
    return all_of(fields, [&](const Value* field) {
      return isa<PHINode>(field) &&
             cast<PHINode>(field)->getParent() == cast<PHINode>(fields[0])->getParent();
    });
  }

  Value* remember(const Parts& fields, Value* records) {
    order_.emplace_back(fields, records);
    return made_[fields] = records;
  }

  Value* joinPhis(const Parts& fields) {
    taken_.insert_range(fields);
    auto* first = cast<PHINode>(fields[0]);
    PHINode* records = PHINode::Create(
        FixedVectorType::get(first->getType()->getScalarType(), lanes_ * fields.size()),
        first->getNumIncomingValues(), "", first->getIterator());
    remember(fields, records);
    for (BasicBlock* from : first->blocks()) {
      Parts incoming;
      for (Value* field : fields)
        incoming.push_back(cast<PHINode>(field)->getIncomingValueForBlock(from));
      const int same = records->getBasicBlockIndex(from);
      records->addIncoming(same < 0 ? recordsOf(incoming, *from->getTerminator())
                                    : records->getIncomingValue(same),
                           from);
    }
    return records;
  }

  Value* joinOperations(const Parts& fields) {
    taken_.insert_range(fields);
    auto* last = cast<Instruction>(*max_element(fields, [](Value* left, Value* right) {
      return cast<Instruction>(left)->comesBefore(cast<Instruction>(right));
    }));
    // A loop may lead back here, so the operation is made before its operands.
    Parts operands;
    for (const Use& operand : last->operands())
      operands.push_back(isKeptOperand(*last, operand.getOperandNo())
                             ? operand.get()
                             : PoisonValue::get(FixedVectorType::get(
                                   operand->getType()->getScalarType(), lanes_ * fields.size())));
    IRBuilder<> builder(last->getNextNode());
    auto* records =
        cast<Instruction>(createWider(builder, fields, lanes_ * fields.size(), operands));
    remember(fields, records);
    for (unsigned index = 0; index < operands.size(); ++index)
      if (!isKeptOperand(*last, index))
        records->setOperand(index, recordsOf(operandsAt(fields, index), *records));
    return records;
  }

  Value* repeatScalars(IRBuilderBase& builder, const Parts& fields) const {
    const Parts scalars(map_range(fields, getSplatValue));
    if (is_contained(scalars, nullptr))
      return nullptr;
    if (all_equal(scalars))
      return builder.CreateVectorSplat(lanes_ * fields.size(), scalars[0]);
    Value* record = PoisonValue::get(FixedVectorType::get(scalars[0]->getType(), fields.size()));
    for (const auto& [index, scalar] : enumerate(scalars))
      record = builder.CreateInsertElement(record, scalar, index);
    SmallVector<int, 0> mask;
    for (unsigned index = 0; index < lanes_ * fields.size(); ++index)
      mask.push_back(static_cast<int>(index % fields.size()));
    return builder.CreateShuffleVector(record, mask);
  }

  Value* shuffleOneSource(IRBuilderBase& builder, const Parts& fields) const {
    Value* source = trace({fields[0], 0}).vector;
    SmallVector<int, 0> mask;
    for (unsigned lane = 0; lane < lanes_; ++lane)
      for (Value* field : fields) {
        const Element element = trace({field, static_cast<int>(lane)});
        if (element.vector != source)
          return nullptr;
        mask.push_back(element.index);
      }
    return ShuffleVectorInst::isIdentityMask(mask, static_cast<int>(elementsOf(source)))
               ? source
               : builder.CreateShuffleVector(source, mask);
  }

  Function& kernel_;
  unsigned lanes_;
  SmallPtrSet<const Value*, 32> taken_; ///< The fields that are now part of records.
  std::map<Parts, Value*> made_;
  std::vector<std::pair<Parts, Value*>> order_;
};

/// The vector instructions that a pack is expected to run.
double costOf(Function& kernel, const Machine& machine) {
  const DominatorTree dominators(kernel);
  const LoopInfo loops(dominators);
  const BranchProbabilityInfo probabilities(kernel, loops);
  const BlockFrequencyInfo frequencies(kernel, probabilities, loops);
  double cost = 0;
  for (const Instruction& instruction : instructions(kernel)) {
    if (!instruction.getType()->isVectorTy() || isa<PHINode>(instruction))
      continue;
    const double bits =
        kernel.getDataLayout().getTypeSizeInBits(instruction.getType()).getFixedValue();
    const bool isOneRegister = isa<InsertElementInst>(instruction) || getSplatValue(&instruction);
    cost += (isOneRegister ? 1 : std::ceil(bits / machine.vectorBits)) *
            static_cast<double>(frequencies.getBlockFreq(instruction.getParent()).getFrequency());
  }
  return cost;
}

} // namespace

void keepRecordsWhole(ir::PassRunner& passes, Function& kernel, unsigned lanes,
                      const Machine& machine) {
  if (none_of(instructions(kernel),
              [&](Instruction& store) { return !fieldsStoredBy(store, lanes).empty(); }))
    return;
  passes.runLlvm("tidy", kTidy);
  ValueToValueMapTy copies;
  Function* trial = CloneFunction(&kernel, copies);
  passes.run("interleave", [&] { Interleaver(*trial, lanes).run(); });
  passes.runLlvm("tidy", kTidy);
  passes.run("choose-layout", [&] {
    if (costOf(*trial, machine) < costOf(kernel, machine)) {
      kernel.deleteBody();
      kernel.splice(kernel.end(), trial);
      for (auto [from, to] : zip(trial->args(), kernel.args()))
        from.replaceAllUsesWith(&to);
    }
    trial->eraseFromParent();
  });
}

} // namespace cw::cpu::vector
