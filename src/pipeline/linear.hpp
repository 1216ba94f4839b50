// An int32 expression as a sum of multiples of atoms. The language lets the compiler assume that
// int32 arithmetic does not overflow, so this is its normal form.
#pragma once

#include "pipeline/expr.hpp"

namespace cw::pipeline {

struct Linear {
  struct Term {
    Expr atom;
    std::int64_t factor;
  };
  std::vector<Term> terms; ///< In the order of their atoms' ids. No factor is 0.
  std::int64_t constant = 0;

  Linear() = default;
  explicit Linear(const Expr& e) { add(e, 1); }

  Linear& add(const Expr& e, std::int64_t factor);
  Linear& add(const Linear& other, std::int64_t factor);
  [[nodiscard]] Linear times(std::int64_t factor) const { return Linear().add(*this, factor); }
  [[nodiscard]] std::int64_t factorOf(const Expr& atom) const;

  /// The sum, in the order of `terms`.
  [[nodiscard]] Expr expr() const;
};

/// `e` as base + factor * variable, if the base is free of the variable.
struct Affine {
  Expr base;
  std::int64_t factor;
};
std::optional<Affine> affineIn(const Expr& e, const std::string& variable);

/// These round towards minus infinity. The divisor is positive.
inline std::int64_t floorMod(std::int64_t a, std::int64_t b) {
  return ((a % b) + b) % b;
}
inline std::int64_t floorDiv(std::int64_t a, std::int64_t b) {
  return (a - floorMod(a, b)) / b;
}

} // namespace cw::pipeline
