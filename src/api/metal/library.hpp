#pragma once

#include "api/metal/device.hpp"
#include "frontend/metal/metal.hpp"

namespace cw::metal {

struct Function final : MTL::Function {
  Function(MTL::Device* device, std::shared_ptr<const ir::Program> library,
           const ir::KernelInfo& info)
      : library(std::move(library)), info(info), kernelName(stringOf(info.name)) {
    device_ = device;
  }

  std::shared_ptr<const ir::Program> library;
  const ir::KernelInfo& info;
  NS::SharedPtr<NS::String> kernelName;
  std::optional<std::map<std::uint32_t, Bytes>> constants; ///< If the host gave any.
};
CW_OWN(Function, Function)

class Pipeline final : public MTL::ComputePipelineState {
public:
  /// `mostThreads` is 0 for no limit of the host's.
  Pipeline(Device& device, Function& function, std::uint64_t mostThreads);

  /// With no argument set. `values` are those that the host has as bytes.
  runtime::Kernel kernel(const std::set<std::string>& values);

  [[nodiscard]] const ir::KernelInfo& info() const { return *info_; }
  [[nodiscard]] std::uint64_t mostThreads() const { return mostThreads_; }

private:
  NS::SharedPtr<Function> function_;
  std::mutex mutex_;
  std::map<std::set<std::string>, runtime::Kernel> kernels_;
  const ir::KernelInfo* info_ = nullptr;
  std::uint64_t mostThreads_ = 0;
};
CW_OWN(ComputePipelineState, Pipeline)

} // namespace cw::metal
