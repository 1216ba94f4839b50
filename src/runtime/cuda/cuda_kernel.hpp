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

  /// Needs a Context::Scope.
  void launch(const LaunchWork& work, Ticket ticket, Address log, StreamHandle stream) const;

private:
  struct Unload {
    const Context* context;
    void operator()(ModuleHandle module) const;
  };

  void allowAllLocalMemory() const;

  Gpu& gpu_;
  ptx::LaunchNeeds needs_;
  std::unique_ptr<OpaqueModule, Unload> module_;
  FunctionHandle function_ = nullptr;
  int staticLocalBytes_ = 0;
};

} // namespace cw::runtime::cuda
