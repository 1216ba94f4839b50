// The passes of lowering. lower.cpp gives their order, and each file opens with its purpose.
#pragma once

#include "pipeline/interval.hpp"
#include "pipeline/lower/graph.hpp"
#include "pipeline/statement.hpp"

namespace cw::pipeline {

/// The factor by which a function's storage is folded in one dimension.
struct Fold {
  std::size_t dimension;
  std::int64_t factor;
};

struct Nest {
  Block body;
  std::size_t regionCount = 0;       ///< The statements at its start, which only settle regions.
  Block query;                       ///< What runs in its place, to answer a bounds query.
  std::map<std::string, Fold> folds; ///< By the `stage` of a Realise.
};

void findMemoKeys(Graph& graph);
void tileExternals(Graph& graph);
void fixRounding(Graph& graph);
void traceAccesses(Graph& graph);
void inlineFunctions(Graph& graph);
void settleLevels(Graph& graph);
void groupPartners(Graph& graph);
void clampIndirections(Graph& graph);
Nest buildLoopNest(const Graph& graph);
void boundStorage(const Graph& graph, Nest& nest);
void fuseStages(const Graph& graph, Block& body);
void dumpFunctions(const Graph& graph, Block& body);
void memoise(const Graph& graph, Block& body);
void skipStages(const Graph& graph, Block& body);
void fillRings(Graph& graph, Block& body);
void forkAsyncStages(const Graph& graph, Block& body);
void traceRegions(const Graph& graph, Nest& nest);
void checkArguments(const Graph& graph, Nest& nest);
void flattenStorage(const Graph& graph, Nest& nest, bool onGpu);
void simplify(Block& body);
void legaliseLoops(Block& body, bool onGpu);
void hoistGuards(Block& body);
void unrollLoops(Block& body);
void partitionLoops(Block& body);
void vectoriseLoops(Block& body);
void outlineKernels(Block& body);
void placeBuffers(const Graph& graph, Block& body);

Statement specialisation(const Expr& condition, Block taken, Block otherwise);
/// Tells the buffer, if it is a query, that `needed` is used of it.
Statement answer(const Parameter& buffer, const Box& needed);
/// A call to one of the functions of codegen/abi.hpp.
Expr runtimeCall(const char* name, Exprs args, Type type = kInt);
/// `result`, with an event of tracing.
Expr traced(halide_trace_event_code_t event, const std::string& function, const Expr& result,
            const Exprs& coordinates, std::int64_t element = 0);

inline bool isGpuLoop(const Statement& s) {
  return s.kind == Kind::For && (s.loop == LoopKind::GpuBlock || s.loop == LoopKind::GpuThread);
}

inline bool isLaunch(const Statement& s) {
  return s.kind == Kind::Launch;
}

inline bool isVectorLoop(const Statement& s) {
  return s.kind == Kind::For && s.loop == LoopKind::Vectorised;
}

/// Whether it is a loop whose iterations run in step, as lanes or in a kernel.
inline bool isLockstep(const Statement& s) {
  return isGpuLoop(s) || isVectorLoop(s);
}

/// The lets and loops between two places in a nest, outermost first.
class Path {
public:
  void enter(const Statement& s);
  /// leave(depth()) undoes what was entered in between.
  [[nodiscard]] std::size_t depth() const { return steps_.size(); }
  void leave(std::size_t depth) { steps_.resize(depth); }

  /// `e` with the path's lets replaced by their values.
  [[nodiscard]] Expr expand(Expr e) const;
  /// The most that `e` can be, in terms of what lies outside the path. May be undefined.
  [[nodiscard]] Expr most(const Expr& e) const;
  /// The same for a size, whose two ends move together.
  [[nodiscard]] Expr largest(const Expr& size) const;

private:
  std::vector<std::pair<std::string, Interval>> steps_;
};

} // namespace cw::pipeline
