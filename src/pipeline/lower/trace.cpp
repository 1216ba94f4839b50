// Adds the events of tracing: to loads and stores in the definitions, and later around the storage
// and the computation of each traced function.
#include "pipeline/lower/passes.hpp"
#include "pipeline/lower/regions.hpp"

namespace cw::pipeline {
namespace {

Statement event(halide_trace_event_code_t code, const std::string& function, const Exprs& region) {
  return evaluate(traced(code, function, 0, region));
}

void traceBlock(const Graph& graph, Block& block) {
  Block out;
  Block ends;
  for (Statement& s : block) {
    traceBlock(graph, s.body);
    traceBlock(graph, s.otherwise);
    if ((s.kind != Kind::Realise && s.kind != Kind::Produce) || !graph[s.name].tracesRealisations) {
      out.push_back(std::move(s));
    } else if (s.kind == Kind::Realise) {
      append(out, {s, event(halide_trace_begin_realization, s.name, s.exprs)});
      ends.insert(ends.begin(), event(halide_trace_end_realization, s.name, s.exprs));
    } else {
      Exprs region;
      for (const Interval& range : namedRegion(graph[s.name], 0))
        region.insert(region.end(), {range.min, range.extent()});
      append(out, {event(halide_trace_produce, s.name, region), s,
                   event(halide_trace_end_produce, s.name, region)});
      if (graph.isOutput(s.name))
        continue;
      out.push_back(event(halide_trace_consume, s.name, region));
      ends.insert(ends.begin(), event(halide_trace_end_consume, s.name, region));
    }
  }
  append(out, std::move(ends));
  block = std::move(out);
}

} // namespace

Expr traced(halide_trace_event_code_t event, const std::string& function, const Expr& result,
            const Exprs& coordinates, std::int64_t element) {
  Exprs args = coordinates;
  args.insert(args.begin(), result);
  return make(Op::Trace, result->type, std::move(args), event + (256 * element), function);
}

void traceAccesses(Graph& graph) {
  for (const auto& [name, function] : graph.functions)
    graph.tracesPipeline |=
        function.tracesLoads || function.tracesStores || function.tracesRealisations;
  if (!graph.tracesPipeline)
    return;
  for (auto& [name, function] : graph.functions)
    for (Definition& stage : function.stages)
      forEachExpr(stage, [&](Expr& e) {
        e = rewrite(e, [&](const Expr& node) {
          const bool isTraced = node->op == Op::Call && graph[node->name].tracesLoads;
          return isTraced ? traced(halide_trace_load, node->name, node, node->args, node->value)
                          : node;
        });
      });
}

void traceRegions(const Graph& graph, Nest& nest) {
  if (!graph.tracesPipeline)
    return;
  traceBlock(graph, nest.body);
  nest.body.insert(nest.body.begin(), event(halide_trace_begin_pipeline, graph.outputs[0], {}));
  nest.body.push_back(event(halide_trace_end_pipeline, graph.outputs[0], {}));
}

} // namespace cw::pipeline
