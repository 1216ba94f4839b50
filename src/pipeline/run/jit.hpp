#pragma once

#include "pipeline/codegen/compile.hpp"

namespace cw::cpu {
class LoadedObject;
} // namespace cw::cpu

namespace cw::pipeline {

/// A pipeline in this process's memory, from the disk cache if it is there.
class JitPipeline {
public:
  explicit JitPipeline(const Request& request);
  ~JitPipeline();
  JitPipeline(const JitPipeline&) = delete;
  JitPipeline& operator=(const JitPipeline&) = delete;

  /// For each of the request's arguments, a halide_buffer_t or the address of a scalar. Any number
  /// of threads may call this. Throws Halide::RuntimeError.
  void run(void** arguments) const;

private:
  std::unique_ptr<cpu::LoadedObject> object_;
};

/// The processor that CROSSWARP_CPU selects.
const cpu::Target& hostProcessor();

/// The kind of the device that GPU stages run on: "cpu", "vulkan" or "cuda".
std::string selectedDevice();

} // namespace cw::pipeline
