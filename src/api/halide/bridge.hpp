// Between the language's public classes and the compiler's.
#pragma once

#include "pipeline/codegen/compile.hpp"
#include "pipeline/run/jit.hpp"

#include <crosswarp-halide/halide/func.h>

#include <mutex>

namespace Halide {

namespace core = cw::pipeline;
using core::cat;
using core::Op;
using core::refuse;

namespace Internal {

struct PipelineState {
  std::vector<core::FunctionPtr> outputs;

  std::mutex mutex;
  Target target; ///< Of the last compilation.
  std::uint64_t edits = 0;
  std::string fingerprint;
  std::vector<core::ParameterPtr> inputs;
  std::shared_ptr<const core::JitPipeline> compiled;
};

inline core::Expr lowered(const Expr& e) {
  return e.node();
}

inline Expr raised(const core::Expr& e) {
  return Expr(e.node());
}

core::Exprs lowered(const std::vector<Expr>& list);

/// Throws if it is undefined.
core::Expr operand(const Expr& e);

/// An int32, or undefined if `e` is.
core::Expr index(const Expr& e);

/// `args`, with `_` replaced by as many implicit variables as make `count` in all.
core::Exprs expandImplicit(const std::vector<Expr>& args, std::size_t count);

void writeText(const std::string& file, const std::string& text);

/// Throws, naming the target, if it is another system's or asks for what is not supported.
cw::cpu::Target processorFor(const Target& target);

} // namespace Internal
} // namespace Halide
