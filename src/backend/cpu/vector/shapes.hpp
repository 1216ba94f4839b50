// How each value differs between the lanes of a pack, and where their paths part and meet.
#pragma once

#include "ir/block_order.hpp"

#include <llvm/ADT/DenseSet.h>

namespace cw::cpu::vector {

/// Speaks only of the lanes that are active where the value is defined.
struct Shape {
  enum class Kind : std::uint8_t {
    Unknown, ///< Not yet analysed.
    Affine,  ///< Lane l holds base + l * stride, in wrapping arithmetic.
    Likely,  ///< The same in most packs, as for a clamped index. Code must check before it relies.
    Varying,
  };

  Kind kind = Kind::Unknown;
  std::int64_t stride = 0;

  static Shape uniform() { return {Kind::Affine, 0}; }
  static Shape varying() { return {Kind::Varying, 0}; }
  [[nodiscard]] bool isUniform() const { return *this == uniform(); }
  [[nodiscard]] bool isAffine() const { return kind == Kind::Affine; }
  [[nodiscard]] bool hasStride() const { return kind == Kind::Affine || kind == Kind::Likely; }
  bool operator==(const Shape&) const = default;
};

/// Needs a function with normalised control flow, which must not change meanwhile.
class Shapes {
public:
  /// Compares the lanes of one pack.
  Shapes(llvm::Function& kernel, unsigned lanes);
  /// Compares the packs of one group, after widening. Values are only uniform or varying.
  explicit Shapes(llvm::Function& kernel);

  [[nodiscard]] Shape of(const llvm::Value* value) const;
  [[nodiscard]] const ir::BlockOrder& order() const { return order_; }

  /// The shape of an instruction whose base is the same operation on its operands' bases.
  [[nodiscard]] std::optional<Shape> linearShape(const llvm::Instruction& instruction) const;

  /// Whether an extension needs no check that its operand does not wrap between the lanes.
  [[nodiscard]] bool extendsExactly(const llvm::Instruction& extension) const;

  [[nodiscard]] bool diverges(const llvm::BasicBlock* block) const {
    return diverging_.contains(block);
  }
  /// Whether lanes may arrive by different edges, or in different iterations of the loop before it.
  [[nodiscard]] bool isJoin(const llvm::BasicBlock* block) const { return joins_.contains(block); }
  [[nodiscard]] bool isDivergent(const llvm::Loop& loop) const {
    return isJoin(order_.exitOf(loop));
  }
  /// Whether some lanes may be elsewhere while the block runs.
  [[nodiscard]] bool isPartial(const llvm::BasicBlock* block) const;

private:
  void solve();
  void findJoins(llvm::BasicBlock& branching);
  [[nodiscard]] Shape infer(const llvm::Instruction& instruction) const;
  [[nodiscard]] std::optional<Shape> sourceShape(const llvm::Instruction& instruction) const;
  [[nodiscard]] Shape guess(const llvm::Instruction& instruction) const;
  [[nodiscard]] bool ascends(const llvm::Value* value, unsigned depth) const;

  ir::BlockOrder order_;
  unsigned lanes_ = 0; ///< Zero when packs are compared.
  llvm::DenseMap<const llvm::Value*, Shape> shapes_;
  llvm::DenseSet<const llvm::BasicBlock*> diverging_;
  llvm::DenseSet<const llvm::BasicBlock*> joins_;
  llvm::DenseSet<const llvm::BasicBlock*> partial_;
};

/// Whether `value` is cw.local_id(0).
bool isLaneId(const llvm::Value& value);
/// Whether `value` is a call of kOffsetFunction.
bool isNarrowOffset(const llvm::Value& value);
bool isPrefetch(const llvm::Value& value);
/// The pointer operand of a load, a store or an atomic operation, or null.
llvm::Use* addressOf(llvm::Instruction& instruction);

} // namespace cw::cpu::vector
