// Puts int32 expressions in normal form, and decides their comparisons where the facts allow. Other
// types get little more than constant folding, since LLVM follows.
#pragma once

#include "pipeline/facts.hpp"

namespace cw::pipeline {

class Simplifier {
public:
  Expr operator()(const Expr& e);

  Facts facts;
  /// Variables to replace, by what is already simplified. Call changed() after altering any field.
  std::unordered_map<std::string, Expr> bindings;
  /// Expressions that a variable holds, or whose value is known.
  IdMap<Expr> names;
  void changed() { done_.clear(); }

  /// Adds to `facts` what a simplified condition says, and returns what it would add to `names`.
  std::vector<std::pair<Id, Expr>> assume(const Expr& condition);

  /// Outer terms come first, so that their sum can leave inner loops.
  Expr build(Linear sum);

private:
  Expr named(const Expr& e);
  Expr operation(const Expr& e);
  Expr integerOperation(const Expr& e);
  Expr logic(const Expr& e);
  Expr multiply(const Expr& a, const Expr& b);
  Expr divide(const Expr& a, std::int64_t divisor);
  Expr modulo(const Expr& a, std::int64_t divisor);
  Expr extremum(Op op, const Expr& a, const Expr& b);
  Expr compare(Op op, const Expr& a, const Expr& b);
  Expr room(const Expr& e);

  IdMap<Expr> done_;
};

Expr simplify(const Expr& e);

/// Whether an int32 expression, in any form, is at most `limit` whatever its variables are.
bool isAtMost(const Expr& e, std::int64_t limit);

} // namespace cw::pipeline
