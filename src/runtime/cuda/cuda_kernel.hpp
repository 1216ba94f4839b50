// A variant of a kernel, from its PTX to its launch.
#pragma once

#include "backend/ptx/compiler.hpp"
#include "runtime/cuda/gpu.hpp"
#include "runtime/stream.hpp"

namespace cw::runtime::cuda {

/// Has the driver compile `variant` for this GPU. The result is its LaunchNeeds and then its code.
Bytes assemble(Gpu& gpu, const ir::KernelInfo& kernel, const ptx::Variant& variant);

class CudaKernel final : public LoadedKernel {
public:
  CudaKernel(Gpu& gpu, const ir::KernelInfo& kernel, ByteView assembled);

  [[nodiscard]] bool usesLog() const { return needs_.usesLog; }

  /// The largest group for which the GPU has enough registers.
  [[nodiscard]] std::uint32_t mostThreads() const;

  /// Keeps the code loaded.
  [[nodiscard]] const std::shared_ptr<OpaqueModule>& module() const { return module_; }

  /// Gives `issue` each call of the driver that the launch takes. Needs a Context::Scope.
  void forEachCall(const Work& work, Address log,
                   const std::function<Result(const KernelCall&)>& issue) const;

  /// The same, straight to a stream.
  void launch(const Work& work, Address log, StreamHandle stream) const;

private:
  struct Unload {
    const Context* context;
    void operator()(ModuleHandle module) const;
  };

  void allowAllLocalMemory() const;

  Gpu& gpu_;
  ptx::LaunchNeeds needs_;
  std::shared_ptr<OpaqueModule> module_;
  FunctionHandle function_ = nullptr;
  int staticLocalBytes_ = 0;
};

/// Null unless `work` is a launch.
inline const CudaKernel* kernelOf(const Work& work) {
  const auto* launch = std::get_if<LaunchWork>(&work.action);
  return launch ? static_cast<const CudaKernel*>(launch->kernel) : nullptr;
}

} // namespace cw::runtime::cuda
