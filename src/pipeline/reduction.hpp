// Recognises updates whose iterations can be regrouped.
#pragma once

#include "pipeline/function.hpp"

namespace cw::pipeline {

/// A value of the form `self op operand`, where op is associative and commutative.
struct Reduction {
  Op op;
  Expr operand;
};
/// `self` is a Call or a Load.
std::optional<Reduction> reductionOf(const Expr& e, const Expr& self);

/// An update as an associative operation on the function's old values and some operands. Each list
/// has an entry for each element of the tuple.
struct Combiner {
  Exprs operands;
  Exprs identities;
  Exprs results; ///< In terms of variables that combine() replaces.
  bool isCommutative = true;
  bool needsAnOperand = false; ///< The identities would win a tie.

  [[nodiscard]] Exprs combine(const Exprs& old, const Exprs& fresh) const;
};
std::optional<Combiner> combinerOf(const Function& function, const Definition& stage);

/// Whether the update is a reduction whose iterations can run in any order.
bool commutes(const Function& function, const Definition& stage);

} // namespace cw::pipeline
