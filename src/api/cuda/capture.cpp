// Stream capture.
#include "api/cuda/stream.hpp"

#include <algorithm>
#include <set>

namespace cw::cudart {
namespace {

void begin(cudaStream_t handle, const std::shared_ptr<Graph>& graph,
           std::span<const cudaGraphNode_t> after) {
  static unsigned long long lastId = 0;
  const std::shared_ptr<Stream> stream = streamOf(handle);
  require(stream != stream->context.legacyStream, cudaErrorStreamCaptureUnsupported);
  require(!stream->point.isActive(), cudaErrorIllegalState);
  stream->point = {std::make_shared<Capture>(graph, stream.get(), ++lastId),
                   {after.begin(), after.end()}};
}

/// Whether all that the other streams of its capture did comes before where `origin` stands.
bool isJoined(const Stream& origin) {
  std::set<cudaGraphNode_t> reached;
  std::vector<cudaGraphNode_t> pending = origin.point.after;
  while (!pending.empty()) {
    cudaGraphNode_t node = pending.back();
    pending.pop_back();
    if (reached.insert(node).second)
      std::ranges::copy(Nodes::find(node)->after, std::back_inserter(pending));
  }
  return std::ranges::all_of(origin.context.streams, [&](const auto& stream) {
    return stream->point.capture != origin.point.capture ||
           std::ranges::all_of(stream->point.after,
                               [&](auto* node) { return reached.contains(node); });
  });
}

} // namespace
} // namespace cw::cudart

using namespace cw::cudart;

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode /*mode*/) {
  return guarded([&] { begin(stream, std::make_shared<Graph>(), {}); });
}

cudaError_t cudaStreamBeginCaptureToGraph(cudaStream_t stream, cudaGraph_t graph,
                                          const cudaGraphNode_t* after,
                                          const cudaGraphEdgeData* /*edges*/, size_t count,
                                          cudaStreamCaptureMode /*mode*/) {
  return guarded(
      [&] { begin(stream, Graphs::find(graph, cudaErrorInvalidValue), {after, count}); });
}

cudaError_t cudaStreamEndCapture(cudaStream_t handle, cudaGraph_t* graph) {
  return guarded([&] {
    const std::shared_ptr<Stream> stream = streamOf(handle);
    give(graph, nullptr);
    require(stream->point.isActive(), cudaErrorIllegalState);
    Capture& capture = *stream->point.capture;
    require(capture.origin == stream.get(), cudaErrorStreamCaptureUnmatched);
    capture.hasEnded = true;
    const std::shared_ptr<Graph> captured = std::move(capture.graph);
    require(!capture.isInvalid, cudaErrorStreamCaptureInvalidated);
    require(isJoined(*stream), cudaErrorStreamCaptureUnjoined);
    if (graph)
      *graph = Graphs::add(captured);
  });
}

cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, cudaStreamCaptureStatus* status,
                                     unsigned long long* id, cudaGraph_t* graph,
                                     const cudaGraphNode_t** after, const cudaGraphEdgeData** edges,
                                     size_t* count) {
  return guarded([&] {
    const CapturePoint& point = streamOf(stream)->point;
    at(status) = cudaStreamCaptureStatusNone;
    if (!point.isActive())
      return;
    *status = point.capture->isInvalid ? cudaStreamCaptureStatusInvalidated
                                       : cudaStreamCaptureStatusActive;
    give(id, point.capture->id);
    if (graph)
      *graph = Graphs::add(point.capture->graph);
    give(after, point.after.data());
    give(edges, nullptr);
    give(count, point.after.size());
  });
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
  return cudaStreamGetCaptureInfo(stream, status);
}

cudaError_t cudaStreamUpdateCaptureDependencies(cudaStream_t stream, cudaGraphNode_t* after,
                                                const cudaGraphEdgeData* /*edges*/, size_t count,
                                                unsigned flags) {
  return guarded([&] {
    CapturePoint& point = streamOf(stream)->point;
    require(point.isActive(), cudaErrorIllegalState);
    std::vector<cudaGraphNode_t> nodes(after, after + count);
    if (flags == cudaStreamAddCaptureDependencies)
      std::ranges::copy(point.after, std::back_inserter(nodes));
    point.after = std::move(nodes);
  });
}
