// Instantiating, updating and launching a graph.
#include "api/cuda/module.hpp"
#include "api/cuda/stream.hpp"

#include <algorithm>

namespace cw::cudart {
namespace {

using Conditions = std::map<cudaGraphConditionalHandle, Graph::Condition>;

struct Executable {
  std::vector<cudaGraphNode_t> nodes;
  std::vector<Action> actions;
  Conditions conditions;
  runtime::EventPtr lastLaunch;

  void run(Stream& stream) const {
    if (!conditions.empty())
      stream.runOnHost([conditions = conditions] {
        for (const auto& [handle, condition] : conditions)
          *condition.value = condition.initial.value_or(*condition.value);
      });
    for (const Action& action : actions)
      action.run(stream);
  }
};

using Executables = Handles<cudaGraphExec_t, Executable>;

Executable instantiate(const Graph& graph, Conditions visible);

void runBody(Context& context, const Executable& body) {
  if (guarded([&] {
        const std::shared_ptr<Stream> stream = createStream(context, cudaStreamNonBlocking);
        body.run(*stream);
        stream->synchronise();
      }))
    throw Error(ErrorKind::DeviceFault, "the body of a conditional node failed");
}

/// The host reads the condition when the node's turn comes, and runs a body on a stream of its own.
Action conditional(const Node& node, const Conditions& visible) {
  require(visible.contains(node.conditional.handle));
  std::vector<Executable> bodies;
  bodies.reserve(node.bodies.size());
  for (const std::shared_ptr<Graph>& body : node.bodies)
    bodies.push_back(instantiate(*body, visible));
  const auto choose = [bodies = std::move(bodies), type = node.conditional.type,
                       value = visible.at(node.conditional.handle).value](Context& context) {
    if (type == cudaGraphCondTypeWhile) {
      while (*value != 0)
        runBody(context, bodies.front());
    } else if (const unsigned chosen = type == cudaGraphCondTypeIf ? *value == 0 : *value;
               chosen < bodies.size()) {
      runBody(context, bodies[chosen]);
    }
  };
  return {cudaGraphNodeTypeConditional, [choose](Stream& stream) {
            stream.runOnHost([choose, &context = stream.context] { choose(context); });
          }};
}

Executable instantiate(const Graph& graph, Conditions visible) {
  visible.insert(graph.conditions.begin(), graph.conditions.end());
  Executable executable{.nodes = graph.inOrder(), .conditions = graph.conditions};
  for (cudaGraphNode_t handle : executable.nodes) {
    const Node& node = *Nodes::find(handle);
    executable.actions.push_back(node.bodies.empty() ? node.action : conditional(node, visible));
  }
  return executable;
}

} // namespace

Action snapshot(const Graph& graph) {
  return {cudaGraphNodeTypeGraph,
          [executable = instantiate(graph, {})](Stream& stream) { executable.run(stream); }};
}

} // namespace cw::cudart

using namespace cw::cudart;

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* executable, cudaGraph_t graph,
                                 unsigned long long /*flags*/) {
  return guarded([&] {
    at(executable) = Executables::add(
        std::make_shared<Executable>(instantiate(*Graphs::find(graph, cudaErrorInvalidValue), {})));
  });
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* executable, cudaGraph_t graph,
                                          unsigned long long flags) {
  return cudaGraphInstantiate(executable, graph, flags);
}

cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t handle, cudaGraphNode_t node,
                                             const cudaKernelNodeParams* launch) {
  return guarded([&] {
    Executable& executable = *Executables::find(handle, cudaErrorInvalidValue);
    const std::size_t index = std::ranges::find(executable.nodes, node) - executable.nodes.begin();
    require(index < executable.nodes.size() &&
            executable.actions[index].type == cudaGraphNodeTypeKernel);
    executable.actions[index] = launchAction(at(launch));
  });
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t handle, cudaGraph_t graph,
                                cudaGraphExecUpdateResultInfo* outcome) {
  return guarded([&] {
    Executable& executable = *Executables::find(handle, cudaErrorInvalidValue);
    Executable updated = instantiate(*Graphs::find(graph, cudaErrorInvalidValue), {});
    at(outcome) = {};
    if (updated.nodes.size() != executable.nodes.size())
      outcome->result = cudaGraphExecUpdateErrorTopologyChanged;
    else if (!std::ranges::equal(updated.actions, executable.actions, {}, &Action::type,
                                 &Action::type))
      outcome->result = cudaGraphExecUpdateErrorNodeTypeChanged;
    require(outcome->result == cudaGraphExecUpdateSuccess, cudaErrorGraphExecUpdateFailure);
    executable.actions = std::move(updated.actions);
    executable.conditions = std::move(updated.conditions);
  });
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) {
  return guarded([&] { Executables::remove(executable, cudaErrorInvalidValue); });
}

// Nothing of a graph is kept on the device.
cudaError_t cudaGraphUpload(cudaGraphExec_t executable, cudaStream_t stream) {
  return guarded(
      [&] { require(Executables::find(executable, cudaErrorInvalidValue) && streamOf(stream)); });
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t handle, cudaStream_t stream) {
  return guarded([&] {
    streamOf(stream)->submit(
        {cudaGraphNodeTypeGraph,
         [executable = Executables::find(handle, cudaErrorInvalidValue)](Stream& on) {
           // Its launches never overlap.
           if (executable->lastLaunch)
             on.waitFor(executable->lastLaunch);
           executable->run(on);
           executable->lastLaunch = on.mark();
         }});
  });
}
