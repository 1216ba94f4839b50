// Building a graph.
#include "api/cuda/memory.hpp"
#include "api/cuda/module.hpp"
#include "api/cuda/stream.hpp"

#include <algorithm>
#include <set>

namespace cw::cudart {
namespace {

std::shared_ptr<Graph> graphOf(cudaGraph_t handle) {
  return Graphs::find(handle, cudaErrorInvalidValue);
}

Node& nodeOf(cudaGraphNode_t handle) {
  return *Nodes::find(handle, cudaErrorInvalidValue);
}

void setAction(Node& node, Action action) {
  std::vector<Bytes> arguments;
  if (action.type == cudaGraphNodeTypeKernel) {
    const Function& function = findFunction(action.launch.func);
    for (std::size_t index = 0; index < function.parameters; ++index)
      arguments.push_back(copyOf({static_cast<std::byte*>(action.launch.kernelParams[index]),
                                  function.kernel.info().arguments[index].size}));
  }
  node.arguments = std::move(arguments);
  node.argumentAddresses.clear();
  for (Bytes& argument : node.arguments)
    node.argumentAddresses.push_back(argument.data());
  node.action = std::move(action);
  node.action.launch.kernelParams = node.argumentAddresses.data();
}

Action fillOf(const cudaMemsetParams& fill) {
  require(fill.elementSize == 1 || fill.elementSize == 2 || fill.elementSize == 4);
  return fillAction({fill.dst, {fill.height > 1 ? fill.pitch : 0}},
                    {fill.width * fill.elementSize, fill.height},
                    std::as_bytes(std::span(&fill.value, 1)).first(fill.elementSize));
}

Action actionOf(cudaGraphNodeParams& parameters) {
  switch (parameters.type) {
  case cudaGraphNodeTypeKernel: {
    const cudaKernelNodeParamsV2& launch = parameters.kernel;
    return launchAction(
        {launch.func, launch.gridDim, launch.blockDim, launch.sharedMemBytes, launch.kernelParams});
  }
  case cudaGraphNodeTypeMemcpy:
    return copyAction(parameters.memcpy.copyParams);
  case cudaGraphNodeTypeMemset:
    return fillOf(parameters.memset);
  case cudaGraphNodeTypeHost:
    return hostCall(parameters.host.fn, parameters.host.userData);
  case cudaGraphNodeTypeGraph:
    return snapshot(*graphOf(parameters.graph.graph));
  case cudaGraphNodeTypeWaitEvent:
    return eventWait(parameters.eventWait.event);
  case cudaGraphNodeTypeEventRecord:
    return eventRecord(parameters.eventRecord.event);
  case cudaGraphNodeTypeMemAlloc:
    return graphAllocation(current(), parameters.alloc.bytesize, parameters.alloc.dptr);
  case cudaGraphNodeTypeMemFree:
    return graphRelease(parameters.free.dptr);
  case cudaGraphNodeTypeConditional: {
    const auto& [handle, type, size, bodies] = parameters.conditional;
    require(size != 0 &&
            (type == cudaGraphCondTypeSwitch || size <= (type == cudaGraphCondTypeIf ? 2 : 1)));
    return {cudaGraphNodeTypeConditional};
  }
  default:
    require(parameters.type == cudaGraphNodeTypeEmpty);
    return {};
  }
}

template <class Make>
cudaError_t addNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                    size_t count, const Make& make) {
  return guarded([&] {
    require(node && (after || count == 0));
    *node = graphOf(graph)->add(make(), {after, count});
  });
}

} // namespace

Graph::~Graph() {
  for (cudaGraphNode_t node : nodes) {
    for (cudaGraph_t body : nodeOf(node).bodyHandles)
      Graphs::all().erase(body);
    Nodes::remove(node);
  }
}

cudaGraphNode_t Graph::add(Action action, std::span<const cudaGraphNode_t> after) {
  for (cudaGraphNode_t earlier : after)
    require(nodeOf(earlier).graph == this);
  auto node = std::make_shared<Node>(Node{.graph = this, .after = {after.begin(), after.end()}});
  setAction(*node, std::move(action));
  return nodes.emplace_back(Nodes::add(node));
}

std::vector<cudaGraphNode_t> Graph::inOrder() const {
  std::vector<cudaGraphNode_t> ordered;
  std::set<cudaGraphNode_t> placed;
  while (ordered.size() < nodes.size()) {
    const std::size_t before = ordered.size();
    for (cudaGraphNode_t node : nodes)
      if (std::ranges::all_of(nodeOf(node).after,
                              [&](auto* each) { return placed.contains(each); }) &&
          placed.insert(node).second)
        ordered.push_back(node);
    require(ordered.size() > before);
  }
  return ordered;
}

} // namespace cw::cudart

using namespace cw::cudart;

cudaError_t cudaGraphCreate(cudaGraph_t* graph, unsigned flags) {
  return guarded([&] {
    require(graph && flags == 0);
    *graph = Graphs::add(std::make_shared<Graph>());
  });
}

cudaError_t cudaGraphClone(cudaGraph_t* clone, cudaGraph_t graph) {
  return guarded([&] {
    const std::shared_ptr<Graph> original = graphOf(graph);
    require(original->conditions.empty(), cudaErrorNotSupported);
    const auto copy = std::make_shared<Graph>();
    std::map<cudaGraphNode_t, cudaGraphNode_t> twins;
    for (cudaGraphNode_t node : original->nodes)
      twins[node] = copy->add(nodeOf(node).action, {});
    for (const auto& [node, twin] : twins)
      for (cudaGraphNode_t earlier : nodeOf(node).after)
        nodeOf(twin).after.push_back(twins.at(earlier));
    at(clone) = Graphs::add(copy);
  });
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  return guarded([&] { Graphs::remove(graph, cudaErrorInvalidValue); });
}

cudaError_t cudaGraphAddNode(cudaGraphNode_t* handle, cudaGraph_t graph,
                             const cudaGraphNode_t* after, const cudaGraphEdgeData* /*edges*/,
                             size_t count, cudaGraphNodeParams* parameters) {
  const cudaError_t error =
      addNode(handle, graph, after, count, [&] { return actionOf(at(parameters)); });
  if (error || parameters->type != cudaGraphNodeTypeConditional)
    return error;
  return guarded([&] {
    Node& node = nodeOf(*handle);
    node.conditional = parameters->conditional;
    for (unsigned body = 0; body < node.conditional.size; ++body)
      node.bodyHandles.push_back(Graphs::add(node.bodies.emplace_back(std::make_shared<Graph>())));
    parameters->conditional.phGraph_out = node.bodyHandles.data();
  });
}

cudaError_t cudaGraphAddEmptyNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                  const cudaGraphNode_t* after, size_t count) {
  return addNode(node, graph, after, count, [] { return Action(); });
}

cudaError_t cudaGraphAddKernelNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                   const cudaGraphNode_t* after, size_t count,
                                   const cudaKernelNodeParams* launch) {
  return addNode(node, graph, after, count, [&] { return launchAction(at(launch)); });
}

cudaError_t cudaGraphAddMemcpyNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                   const cudaGraphNode_t* after, size_t count,
                                   const cudaMemcpy3DParms* copy) {
  return addNode(node, graph, after, count, [&] { return copyAction(at(copy)); });
}

cudaError_t cudaGraphAddMemcpyNode1D(cudaGraphNode_t* node, cudaGraph_t graph,
                                     const cudaGraphNode_t* after, size_t count, void* to,
                                     const void* from, size_t bytes, cudaMemcpyKind kind) {
  return addNode(node, graph, after, count,
                 [&] { return copyAction({to}, {from}, {bytes}, kind); });
}

cudaError_t cudaGraphAddMemsetNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                   const cudaGraphNode_t* after, size_t count,
                                   const cudaMemsetParams* fill) {
  return addNode(node, graph, after, count, [&] { return fillOf(at(fill)); });
}

cudaError_t cudaGraphAddHostNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                 const cudaGraphNode_t* after, size_t count,
                                 const cudaHostNodeParams* call) {
  return addNode(node, graph, after, count,
                 [&] { return hostCall(at(call).fn, at(call).userData); });
}

cudaError_t cudaGraphAddChildGraphNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                       const cudaGraphNode_t* after, size_t count,
                                       cudaGraph_t child) {
  return addNode(node, graph, after, count, [&] { return snapshot(*graphOf(child)); });
}

cudaError_t cudaGraphAddEventRecordNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                        const cudaGraphNode_t* after, size_t count,
                                        cudaEvent_t event) {
  return addNode(node, graph, after, count, [&] { return eventRecord(event); });
}

cudaError_t cudaGraphAddEventWaitNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                      const cudaGraphNode_t* after, size_t count,
                                      cudaEvent_t event) {
  return addNode(node, graph, after, count, [&] { return eventWait(event); });
}

cudaError_t cudaGraphAddMemAllocNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                     const cudaGraphNode_t* after, size_t count,
                                     cudaMemAllocNodeParams* allocation) {
  return addNode(node, graph, after, count, [&] {
    return graphAllocation(current(), at(allocation).bytesize, at(allocation).dptr);
  });
}

cudaError_t cudaGraphAddMemFreeNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                    const cudaGraphNode_t* after, size_t count, void* pointer) {
  return addNode(node, graph, after, count, [&] { return graphRelease(pointer); });
}

cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                     const cudaGraphNode_t* to, const cudaGraphEdgeData* /*edges*/,
                                     size_t count) {
  return guarded([&] {
    const Graph* owner = graphOf(graph).get();
    for (std::size_t edge = 0; edge < count; ++edge) {
      require(from && to && nodeOf(from[edge]).graph == owner && nodeOf(to[edge]).graph == owner);
      nodeOf(to[edge]).after.push_back(from[edge]);
    }
  });
}

cudaError_t cudaGraphConditionalHandleCreate(cudaGraphConditionalHandle* handle, cudaGraph_t graph,
                                             unsigned initial, unsigned flags) {
  return guarded([&] {
    Context& context = current();
    const cw::runtime::Buffer buffer(
        sizeof initial, {.device = &context.device, .sharing = cw::runtime::Sharing::Pinned});
    Graph::Condition& condition =
        graphOf(graph)->conditions[at(handle) = buffer.address(context.device)];
    condition.value = {reinterpret_cast<unsigned*>(buffer.hostPointer(context.device)),
                       [buffer](unsigned*) {}};
    *condition.value = initial;
    if (flags & cudaGraphCondAssignDefault)
      condition.initial = initial;
  });
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
  return guarded([&] {
    const std::vector<cudaGraphNode_t>& all = graphOf(graph)->nodes;
    for (std::size_t index = 0; nodes && index < at(count); ++index)
      nodes[index] = index < all.size() ? all[index] : nullptr;
    at(count) = nodes ? std::min(*count, all.size()) : all.size();
  });
}

cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node, cudaGraphNodeType* type) {
  return guarded([&] { at(type) = nodeOf(node).action.type; });
}

cudaError_t cudaGraphKernelNodeGetParams(cudaGraphNode_t node, cudaKernelNodeParams* launch) {
  return guarded([&] {
    require(nodeOf(node).action.type == cudaGraphNodeTypeKernel);
    at(launch) = nodeOf(node).action.launch;
  });
}

cudaError_t cudaGraphKernelNodeSetParams(cudaGraphNode_t node, const cudaKernelNodeParams* launch) {
  return guarded([&] {
    require(nodeOf(node).action.type == cudaGraphNodeTypeKernel);
    setAction(nodeOf(node), launchAction(at(launch)));
  });
}
