// A graph is a set of actions. Launching it submits them to a stream, each after those it needs.
#pragma once

#include "api/cuda/context.hpp"

namespace cw::cudart {

/// Something that a stream can do, with its arguments checked and copied.
struct Action {
  cudaGraphNodeType type = cudaGraphNodeTypeEmpty;
  std::function<void(Stream&)> run = [](Stream&) {};
  cudaKernelNodeParams launch{}; ///< Of a kernel. Its kernelParams are the caller's.
};

struct Node;

class Graph {
public:
  Graph() = default;
  ~Graph();
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;

  cudaGraphNode_t add(Action action, std::span<const cudaGraphNode_t> after);

  /// Its nodes, each after those that it depends on. Throws if there is a cycle.
  [[nodiscard]] std::vector<cudaGraphNode_t> inOrder() const;

  struct Condition {
    std::shared_ptr<unsigned> value; ///< In pinned memory.
    std::optional<unsigned> initial;
  };

  std::vector<cudaGraphNode_t> nodes;
  std::map<cudaGraphConditionalHandle, Condition> conditions;
};

struct Node {
  const Graph* graph;
  Action action;
  std::vector<cudaGraphNode_t> after;

  // Of a conditional node.
  cudaConditionalNodeParams conditional{};
  std::vector<cudaGraph_t> bodyHandles;
  std::vector<std::shared_ptr<Graph>> bodies;

  // Of a kernel node: the copies that action.launch points to.
  std::vector<Bytes> arguments;
  std::vector<void*> argumentAddresses;
};

using Graphs = Handles<cudaGraph_t, Graph>;
using Nodes = Handles<cudaGraphNode_t, Node>;

/// What `graph` does now, as one action that later changes do not reach.
Action snapshot(const Graph& graph);

} // namespace cw::cudart
