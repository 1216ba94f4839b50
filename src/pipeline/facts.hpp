// What is known of int32 values at a place in a loop nest, and what follows from it.
#pragma once

#include "pipeline/linear.hpp"

#include <limits>

namespace cw::pipeline {

inline constexpr double kUnbounded = std::numeric_limits<double>::infinity();

/// The value is `remainder` more than a multiple of `modulus`, which is 0 for a constant.
struct Alignment {
  std::int64_t modulus = 1;
  std::int64_t remainder = 0;
};

class Facts {
public:
  /// Introduces a variable, inside all earlier ones.
  void declare(const Expr& variable, const Expr& definition = {});
  /// Learns that `sum` <= 0.
  void assume(const Linear& sum);

  /// forget(mark()) drops what was assumed in between.
  [[nodiscard]] std::size_t mark() const { return assumed_.size(); }
  void forget(std::size_t mark);

  /// A bound on `sum`, or kUnbounded. The search stops once it has one that is at most `goal`.
  double upper(const Linear& sum, double goal = -kUnbounded);
  double lower(const Linear& sum) { return -upper(sum.times(-1)); }
  bool isAtMost(const Linear& sum, std::int64_t limit);

  Alignment alignment(const Linear& sum);

  /// Larger for an expression that changes in a loop further in.
  int rank(const Expr& e);

private:
  struct Range {
    double low = -kUnbounded;
    double high = kUnbounded;
  };
  struct Known {
    int rank = 0;
    Expr definition;
    std::vector<Linear> atLeast, atMost;
  };
  struct Search {
    int steps;
    std::vector<std::pair<Id, Linear>> cases; ///< Atoms whose value this branch has settled.
  };

  const Expr& definitionOf(const Expr& atom);
  const Linear::Term& innermost(const Linear& sum);
  Range range(const Expr& atom);
  Range range(const Linear& sum);
  Range rangeOfOperation(const Expr& e);
  Alignment alignment(const Expr& atom);
  double eliminate(Linear sum, double goal, Search& search);
  double eliminateAtom(const Linear& sum, const Linear::Term& term, double goal, Search& search);

  IdMap<Known> known_;
  std::vector<std::pair<Id, bool>> assumed_; ///< Whose list grew, and whether it was `atMost`.
  int declared_ = 0;
  IdMap<Range> ranges_;
  IdMap<Alignment> alignments_;
  IdMap<int> ranks_;
};

} // namespace cw::pipeline
