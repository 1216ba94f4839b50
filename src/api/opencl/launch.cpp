// The commands that run kernels.
#include "api/opencl/command.hpp"
#include "api/opencl/kernel.hpp"

#include <limits>

namespace cw::opencl {
namespace {

/// An index space, as the application gives it. Each of the arrays may be null.
struct Range {
  static constexpr std::size_t kArity = 4;

  cl_uint dimensions;
  const std::size_t* offset;
  const std::size_t* size;
  const std::size_t* group;
};

runtime::LaunchShape shapeOf(const Range& range) {
  require(range.dimensions >= 1 && range.dimensions <= kMaxDimensions, CL_INVALID_WORK_DIMENSION);
  runtime::LaunchShape shape{.dimensions = range.dimensions};
  if (range.group)
    shape.group = {1, 1, 1};
  for (cl_uint i = 0; i < range.dimensions; ++i) {
    shape.size[i] = range.size ? range.size[i] : 0;
    shape.offset[i] = range.offset ? range.offset[i] : 0;
    if (range.group) {
      require(range.group[i] <= std::numeric_limits<std::uint32_t>::max(),
              CL_INVALID_WORK_ITEM_SIZE);
      (*shape.group)[i] = range.group[i];
    }
  }
  return shape;
}

void launch(Queue& queue, const Kernel& kernel, cl_command_type type, runtime::LaunchShape shape,
            const Ordering& ordering) {
  shape.maxThreads = queue.device().computeUnits();
  const runtime::Kernel bound = queue.context().member(kernel).bind(queue.device());
  const Command command(queue, type, ordering);
  command.conclude(queue.core().launch(bound, shape, command.after()));
}

void enqueueRange(Queue& queue, Kernel& kernel, Range range, Ordering ordering) {
  launch(queue, kernel, CL_COMMAND_NDRANGE_KERNEL, shapeOf(range), ordering);
}

void enqueueTask(Queue& queue, Kernel& kernel, Ordering ordering) {
  launch(queue, kernel, CL_COMMAND_TASK, {.group = ir::GroupSize{1, 1, 1}}, ordering);
}

} // namespace

void addLaunchCalls(cl_icd_dispatch& table) {
  table.clEnqueueNDRangeKernel = entry<enqueueRange>;
  table.clEnqueueTask = entry<enqueueTask>;
}

} // namespace cw::opencl
