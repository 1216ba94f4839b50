// Makes and recognises the shuffles between records and one vector for each of their fields.
#pragma once

#include "backend/cpu/vector/elementwise.hpp"

namespace cw::cpu::vector {

/// a0 b0 a1 b1 .. from a0 a1 .. and b0 b1 ..
llvm::Value* interleave(llvm::IRBuilderBase& builder, llvm::ArrayRef<llvm::Value*> fields);

/// The reverse, for one of `fields` fields.
llvm::Value* extractField(llvm::IRBuilderBase& builder, llvm::Value* records, unsigned fields,
                          unsigned field);

/// Transposes each square of as many elements as there are `rows`.
Parts transposeSquares(llvm::IRBuilderBase& builder, Parts rows);

struct Element {
  llvm::Value* vector;
  int index;
};

/// Follows `element` back through shuffles, but not past a vector of `stop` elements.
Element trace(Element element, unsigned stop = 0);

/// The fields that `store` interleaves, if it is such a store.
Parts fieldsStoredBy(llvm::Instruction& store, unsigned lanes);

} // namespace cw::cpu::vector
