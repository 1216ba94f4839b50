// The steps of lowering, in order.
#include "pipeline/lower/lower.hpp"

#include "pipeline/lower/passes.hpp"
#include "support/files.hpp"
#include "support/settings.hpp"
#include "support/trace.hpp"

namespace cw::pipeline {
namespace {

class Lowering {
public:
  explicit Lowering(Graph graph) : graph_(std::move(graph)) {}

  void toLoops() {
    run("memo keys", [&] { findMemoKeys(graph_); });
    run("tile externals", [&] { tileExternals(graph_); });
    run("rounding", [&] { fixRounding(graph_); });
    run("trace accesses", [&] { traceAccesses(graph_); });
    run("inline", [&] { inlineFunctions(graph_); });
    run("levels", [&] { settleLevels(graph_); });
    run("partners", [&] { groupPartners(graph_); });
    run("indirections", [&] { clampIndirections(graph_); });
    run("loop nest", [&] { nest = buildLoopNest(graph_); });
    run("storage bounds", [&] { boundStorage(graph_, nest); });
    run("fuse", [&] { fuseStages(graph_, nest.body); });
    run("dump", [&] { dumpFunctions(graph_, nest.body); });
    run("memoise", [&] { memoise(graph_, nest.body); });
    run("skip", [&] { skipStages(graph_, nest.body); });
    run("rings", [&] { fillRings(graph_, nest.body); });
    run("fork", [&] { forkAsyncStages(graph_, nest.body); });
  }

  void toCode(bool onGpu) {
    Block& body = nest.body;
    run("trace regions", [&] { traceRegions(graph_, nest); });
    run("flatten", [&] { flattenStorage(graph_, nest, onGpu); });
    run("arguments", [&] { checkArguments(graph_, nest); });
    run("simplify", [&] { simplify(body); });
    run("legalise", [&] { legaliseLoops(body, onGpu); });
    run("hoist guards", [&] { hoistGuards(body); });
    run("unroll", [&] { unrollLoops(body); });
    run("simplify", [&] { simplify(body); });
    run("kernels", [&] { outlineKernels(body); });
    run("partition", [&] { partitionLoops(body); });
    run("vectorise", [&] { vectoriseLoops(body); });
    run("simplify", [&] { simplify(body); });
    run("place buffers", [&] { placeBuffers(graph_, body); });
  }

  Nest nest;

private:
  void run(const char* name, const std::function<void()>& pass) {
    {
      const trace::Span span(trace::Chain::Compile, name, graph_.outputs[0]);
      pass();
    }
    if (const std::filesystem::path folder = settings().dump; !folder.empty()) {
      std::filesystem::create_directories(folder);
      writeFileAtomically(folder / cat(graph_.outputs[0], "-", 100 + ++count_, "-", name, ".stmt"),
                          asBytes(textOf(nest.body)));
    }
  }

  Graph graph_;
  int count_ = 0;
};

} // namespace

Block lower(Graph graph, bool onGpu) {
  Lowering lowering(std::move(graph));
  lowering.toLoops();
  lowering.toCode(onGpu);
  return std::move(lowering.nest.body);
}

Block lowerToLoops(Graph graph) {
  Lowering lowering(std::move(graph));
  lowering.toLoops();
  simplify(lowering.nest.body);
  return std::move(lowering.nest.body);
}

} // namespace cw::pipeline
