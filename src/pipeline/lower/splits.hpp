#pragma once

#include "pipeline/lower/passes.hpp"

namespace cw::pipeline {

/// A stage's variables in terms of its loops, each of which counts from 0.
struct Iteration {
  std::vector<std::string> loops; ///< The loops' variables, innermost first.
  Exprs extents;
  Bindings values; ///< Of the Vars and RVars of the definition.
  Exprs guards;    ///< The body runs only where all hold.
};

/// `isGuarded` has the dimensions in which no point outside the region may be computed.
Iteration applySplits(const Function& function, std::size_t stage, const Schedule& schedule,
                      const std::vector<bool>& isGuarded);

/// The store of one point, where the stage's variables have these values, inside its conditions.
Block provide(const Function& function, std::size_t stage, const Schedule& schedule,
              const Bindings& values);

} // namespace cw::pipeline
