// Moves records in slices of 16 bytes. A slice goes straight to or from its place in a
// register, and what is left to shuffle stays within 16 bytes. Taking whole registers apart costs
// several times as much, since most shuffles cannot cross that line.
//
//   %all = load <64 x float>, ptr %p          %row0 = concat (load <4 x float>, ptr %p), ..
//   %x = elements 0, 8, 16 .. of %all    →    %x, %y, %z, %w = transpose %row0 .. %row3
//
// Needs the kernel widened, and runs after keepRecordsWhole has taken what needs no shuffle.
#include "backend/cpu/vector/access_groups.hpp"
#include "backend/cpu/vector/passes.hpp"
#include "backend/cpu/vector/shuffles.hpp"
#include "backend/cpu/vector/widen_memory.hpp"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include <map>

namespace cw::cpu::vector {
using namespace llvm;
namespace {

/// From this many fields, slices win on every processor.
constexpr unsigned kLongRecord = 8;

using FieldReads = std::multimap<unsigned, Instruction*>;

/// Adds the fields that are taken from `part` of `records`. Fails if it has any other use.
bool findReads(Instruction& records, Instruction& part, unsigned lanes, FieldReads& reads) {
  if (elementsOf(&part) > lanes)
    return all_of(part.users(), [&](User* user) {
      return isa<ShuffleVectorInst>(user) && isa<PoisonValue>(user->getOperand(1)) &&
             findReads(records, *cast<Instruction>(user), lanes, reads);
    });
  const int fields = static_cast<int>(elementsOf(&records) / lanes);
  const int field = trace({&part, 0}).index;
  reads.emplace(field, &part);
  return elementsOf(&part) == lanes && all_of(seq(static_cast<int>(lanes)), [&](int lane) {
           const Element element = trace({&part, lane});
           return element.vector == &records && element.index == (lane * fields) + field;
         });
}

/// Whether `access` is a load that is sure to read its first `count` elements.
bool readsFirst(const Instruction& access, unsigned count) {
  const auto* call = dyn_cast<IntrinsicInst>(&access);
  if (!call || call->getIntrinsicID() != Intrinsic::masked_load)
    return isa<LoadInst>(access);
  const auto* mask = dyn_cast<Constant>(call->getArgOperand(1));
  return mask && all_of(seq(count), [&](unsigned index) {
           return mask->getAggregateElement(index)->isOneValue();
         });
}

/// The records of one load or store.
class Slicer {
public:
  Slicer(Instruction& access, Value* start, const Value& records, unsigned lanes)
      : builder_(&access), access_(access), start_(start),
        element_(records.getType()->getScalarType()), lanes_(lanes),
        fields_(elementsOf(&records) / lanes),
        side_(kRunBytes / access.getDataLayout().getTypeStoreSize(element_)) {}

  [[nodiscard]] bool isWorthwhile(const Machine& machine) const {
    return side_ >= 2 && lanes_ >= side_ && fields_ >= side_ &&
           (fields_ >= kLongRecord || !machine.splitsShortRecords);
  }

  /// Nothing after the last field that is read may be touched.
  void load(const FieldReads& reads) {
    const unsigned end = reads.rbegin()->first + 1;
    if (end < side_ || !readsFirst(access_, ((lanes_ - 1) * fields_) + end))
      return;
    Parts columns;
    unsigned first = 0;
    for (const auto& [field, read] : reads) {
      if (field >= first + columns.size()) {
        first = std::min(field, end - side_);
        columns = loadSlices(first);
      }
      read->replaceAllUsesWith(columns[field - first]);
    }
  }

  /// The last slice may overlap the one before.
  void store(ArrayRef<Value*> fields) {
    std::map<unsigned, Parts> rowsFrom;
    for (unsigned next = 0; next < fields_; next += side_) {
      const unsigned first = std::min(next, fields_ - side_);
      rowsFrom[first] = transposeSquares(builder_, Parts(fields.slice(first, side_)));
    }
    for (unsigned lane = 0; lane < lanes_; ++lane)
      for (const auto& [first, rows] : rowsFrom) {
        Value* slice = builder_.CreateShuffleVector(
            rows[lane % side_], createSequentialMask(lane / side_ * side_, side_, 0));
        copyAliasScopes(*builder_.CreateAlignedStore(slice, addressOf(lane, first), Align(1)),
                        access_);
      }
    access_.eraseFromParent();
  }

private:
  Value* addressOf(unsigned lane, unsigned field) {
    return builder_.CreateConstGEP1_32(element_, start_, (lane * fields_) + field);
  }

  Parts loadSlices(unsigned first) {
    Parts rows;
    for (unsigned row = 0; row < side_; ++row) {
      Parts slices;
      for (unsigned lane = row; lane < lanes_; lane += side_) {
        LoadInst* slice = builder_.CreateAlignedLoad(FixedVectorType::get(element_, side_),
                                                     addressOf(lane, first), Align(1));
        copyAliasScopes(*slice, access_);
        slices.push_back(slice);
      }
      rows.push_back(slices.size() == 1 ? slices[0] : concatenateVectors(builder_, slices));
    }
    return transposeSquares(builder_, rows);
  }

  IRBuilder<> builder_;
  Instruction& access_;
  Value* start_;
  Type* element_;
  unsigned lanes_;
  unsigned fields_;
  unsigned side_; ///< The fields in a slice.
};

} // namespace

void sliceRecords(Function& kernel, unsigned lanes, const Machine& machine) {
  for (Instruction& access : make_early_inc_range(instructions(kernel))) {
    if (auto* store = dyn_cast<StoreInst>(&access)) {
      const Parts fields = fieldsStoredBy(*store, lanes);
      if (fields.empty())
        continue;
      Slicer slicer(access, store->getPointerOperand(), *store->getValueOperand(), lanes);
      if (slicer.isWorthwhile(machine))
        slicer.store(fields);
    } else if (readsFirst(access, 1) && elementsOf(&access) > lanes &&
               elementsOf(&access) % lanes == 0) {
      Slicer slicer(access, access.getOperand(0), access, lanes);
      if (FieldReads reads;
          slicer.isWorthwhile(machine) && findReads(access, access, lanes, reads) && !reads.empty())
        slicer.load(reads);
    }
  }
}

} // namespace cw::cpu::vector
