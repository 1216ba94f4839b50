#include "backend/cpu/vector/shuffles.hpp"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicInst.h>

namespace cw::cpu::vector {
using namespace llvm;

Value* interleave(IRBuilderBase& builder, ArrayRef<Value*> fields) {
  const unsigned lanes = elementsOf(fields[0]);
  if (fields.size() == 1)
    return fields[0];
  if (fields.size() % 2 != 0)
    return builder.CreateShuffleVector(concatenateVectors(builder, fields),
                                       createInterleaveMask(lanes, fields.size()));
  std::array<Parts, 2> halves;
  for (const auto& [index, field] : enumerate(fields))
    halves[index % 2].push_back(field);
  Value* even = interleave(builder, halves[0]);
  return builder.CreateShuffleVector(even, interleave(builder, halves[1]),
                                     createInterleaveMask(lanes * fields.size() / 2, 2));
}

// Halving again and again lets the fields share their shuffles.
Value* extractField(IRBuilderBase& builder, Value* records, unsigned fields, unsigned field) {
  if (fields == 1)
    return records;
  const unsigned factor = fields % 2 == 0 ? 2 : fields;
  Value* part = builder.CreateShuffleVector(
      records, createStrideMask(field % factor, factor, elementsOf(records) / factor));
  return extractField(builder, part, fields / factor, field / factor);
}

Parts transposeSquares(IRBuilderBase& builder, Parts rows) {
  const unsigned lanes = elementsOf(rows[0]);
  const unsigned side = rows.size();
  for (unsigned done = 1; done < side; done *= 2) {
    Parts next;
    for (unsigned row = 0; row < side; ++row) {
      SmallVector<int> zip;
      for (unsigned lane = 0; lane < lanes; ++lane)
        zip.push_back((lane / side * side) + (row % 2 * side / 2) + (lane % side / 2) +
                      (lane % 2 * lanes));
      next.push_back(builder.CreateShuffleVector(rows[row / 2], rows[(row + side) / 2], zip));
    }
    rows = next;
  }
  return rows;
}

Element trace(Element element, unsigned stop) {
  while (auto* shuffle = dyn_cast<ShuffleVectorInst>(element.vector)) {
    const int index = shuffle->getMaskValue(element.index);
    if (elementsOf(shuffle) == stop || index < 0)
      break;
    const int width = static_cast<int>(elementsOf(shuffle->getOperand(0)));
    element = {shuffle->getOperand(index / width), index % width};
  }
  return element;
}

Parts fieldsStoredBy(Instruction& store, unsigned lanes) {
  const auto* call = dyn_cast<IntrinsicInst>(&store);
  if (call ? call->getIntrinsicID() != Intrinsic::masked_store : !isa<StoreInst>(store))
    return {};
  Value* records = store.getOperand(0);
  if (!isa<ShuffleVectorInst>(records) || elementsOf(records) < 2 * lanes ||
      elementsOf(records) % lanes != 0)
    return {};
  Parts fields(elementsOf(records) / lanes);
  for (unsigned index = 0; index < elementsOf(records); ++index) {
    const Element element = trace({records, static_cast<int>(index)}, lanes);
    Value*& field = fields[index % fields.size()];
    if (elementsOf(element.vector) != lanes ||
        element.index * fields.size() != alignDown(index, fields.size()) ||
        (field && field != element.vector))
      return {};
    field = element.vector;
  }
  return fields;
}

} // namespace cw::cpu::vector
