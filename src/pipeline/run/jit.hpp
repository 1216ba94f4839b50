#pragma once

#include "pipeline/codegen/compile.hpp"

namespace cw::cpu {
class LoadedObject;
} // namespace cw::cpu

namespace cw::pipeline {

class MemoCache;

/// A pipeline in this process's memory, from the disk cache if it is there.
class JitPipeline {
public:
  /// `externs` has C functions by name; the program's dynamic symbols supply the rest.
  JitPipeline(const Request& request, const std::map<std::string, void*>& externs);
  ~JitPipeline();
  JitPipeline(const JitPipeline&) = delete;
  JitPipeline& operator=(const JitPipeline&) = delete;

  /// For each of the request's arguments, a halide_buffer_t or the address of a scalar. Any number
  /// of threads may call this. Returns an error code, and sets `error` unless it is 0.
  int run(void** arguments, Halide::JITUserContext& context, const Halide::JITHandlers& handlers,
          unsigned threads, std::string& error) const;

private:
  std::unique_ptr<cpu::LoadedObject> object_;
};

/// The one that all of a process's JIT pipelines share.
MemoCache& memoCache();

/// The most threads that a parallel loop can have.
unsigned poolThreads();

/// How a buffer is moved to and from the selected device.
const halide_device_interface_t* deviceInterface();

/// The processor that CROSSWARP_CPU selects.
const cpu::Target& hostProcessor();

/// The kind of the device that GPU stages run on: "cpu", "vulkan" or "cuda".
std::string selectedDevice();

} // namespace cw::pipeline
