#include "runtime/cuda/burst.hpp"

#include <algorithm>

namespace cw::runtime::cuda {
namespace {

/// A program that takes longer between launches would gain little.
constexpr std::chrono::microseconds kLongestPause{25};
constexpr std::uint64_t kLaunchesBeforeHolding = 8;
/// Building the graph takes as long as about this many launches.
constexpr std::uint64_t kLaunchesBeforeBuilding = 48;
constexpr std::size_t kMostKernels = 64;

} // namespace

Burst::~Burst() {
  const Context::Scope scope(context_);
  if (executable_)
    context_.driver.graphExecDestroy(executable_);
  if (graph_)
    context_.driver.graphDestroy(graph_);
}

bool Burst::hold(Work& work) {
  const CudaKernel* kernel = kernelOf(work);
  if (!kernel || hasFailed_)
    return false;
  if (Clock::now() - returned_ > kLongestPause || kernels_.size() == kMostKernels)
    end();
  const bool repeats = !kernels_.empty() && kernels_.back() == kernel;
  const bool isKnown = std::erase(kernels_, kernel) != 0;
  kernels_.push_back(kernel);

  // A wait for one launch of a batch is a wait for all. One that communicates might wait for the
  // host.
  const auto& launch = std::get<LaunchWork>(work.action);
  if (++length_ <= (executable_ ? kLaunchesBeforeHolding : kLaunchesBeforeBuilding) || !isKnown ||
      (launch.info->communicates && !repeats) || work.timed || kernel->usesLog() ||
      !ptx::isOnePart(launch.grid))
    return false;
  held_.push_back(&work);
  return true;
}

void Burst::noteLaunched(const Work& work) {
  if (!gpu_.hasBuiltGraph && ptx::isOnePart(std::get<LaunchWork>(work.action).grid))
    hasFailed_ = attempt([&] { buildGraph(work); }).has_value();
}

void Burst::end() {
  length_ = 0;
  kernels_.clear();
}

void Burst::release(StreamHandle stream) {
  if (isFull())
    hasFailed_ = attempt([&] { launchGraph(stream); }).has_value();
  if (!isFull() || hasFailed_)
    for (Work* work : held_)
      work->error = attempt([&] { kernelOf(*work)->launch(*work, 0, stream); });
  held_.clear();
}

void Burst::buildGraph(const Work& model) {
  gpu_.hasBuiltGraph = true;
  const CudaKernel& kernel = *kernelOf(model);
  first_ = kernel.module();
  const Driver& driver = context_.driver;
  driver.check(driver.graphCreate(&graph_, 0), "create a graph");
  for (std::size_t index = 0; index < kBatchSize; ++index) {
    const NodeHandle* previous = index == 0 ? nullptr : &nodes_[index - 1].handle;
    kernel.forEachCall(model, 0, [&](const KernelCall& call) {
      return driver.graphAddKernelNode(&nodes_[index].handle, graph_, previous, previous ? 1 : 0,
                                       &call);
    });
  }
  driver.check(driver.graphInstantiate(&executable_, graph_, 0), "instantiate a graph");
}

/// Setting a node leaves the graph's earlier launches as they were.
void Burst::launchGraph(StreamHandle stream) {
  const Driver& driver = context_.driver;
  if (!executable_)
    buildGraph(*held_.front());
  for (std::size_t index = 0; index < kBatchSize; ++index) {
    const CudaKernel& kernel = *kernelOf(*held_[index]);
    Node& node = nodes_[index];
    kernel.forEachCall(*held_[index], 0, [&](const KernelCall& call) {
      return driver.graphExecKernelNodeSetParams(executable_, node.handle, &call);
    });
    node.module = kernel.module();
  }
  driver.check(driver.graphLaunch(executable_, stream), "launch a graph");
}

} // namespace cw::runtime::cuda
