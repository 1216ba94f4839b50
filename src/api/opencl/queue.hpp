#pragma once

#include "api/opencl/context.hpp"
#include "runtime/queue.hpp"

namespace cw::opencl {

class Queue final : public ObjectOf<Queue, cl_command_queue, CL_INVALID_COMMAND_QUEUE> {
public:
  Queue(Context& context, Device& device, cl_command_queue_properties flags,
        Properties<cl_queue_properties> properties = {});

  [[nodiscard]] Context& context() const { return *context_; }
  [[nodiscard]] Device& device() const { return device_; }
  [[nodiscard]] runtime::Queue& core() { return core_; }
  [[nodiscard]] const Properties<cl_queue_properties>& properties() const { return properties_; }

  [[nodiscard]] cl_command_queue_properties flags() const { return flags_; }
  [[nodiscard]] bool profiles() const { return flags_ & CL_QUEUE_PROFILING_ENABLE; }
  void setFlags(cl_command_queue_properties flags);

private:
  Ref<Context> context_;
  Device& device_;
  Properties<cl_queue_properties> properties_;
  std::atomic<cl_command_queue_properties> flags_;
  runtime::Queue core_;
};

} // namespace cw::opencl
