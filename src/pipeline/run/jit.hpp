#pragma once

#include "pipeline/codegen/compile.hpp"

namespace cw::cpu {
class LoadedObject;
} // namespace cw::cpu

namespace cw::pipeline {

class MemoCache;

/// Computes another pipeline's external stage. It is given the address of each argument, and so of
/// a pointer for a buffer.
using NestedPipeline = std::function<int(void* context, void** arguments)>;

/// What a pipeline calls by name. The program's dynamic symbols supply the other C functions.
struct Externs {
  std::map<std::string, void*> functions;
  std::map<std::string, NestedPipeline> pipelines;
};

/// A pipeline in this process's memory, from the disk cache if it is there.
class JitPipeline {
public:
  JitPipeline(const Request& request, Externs externs);
  ~JitPipeline();
  JitPipeline(const JitPipeline&) = delete;
  JitPipeline& operator=(const JitPipeline&) = delete;

  /// For each of the request's arguments, a halide_buffer_t or the address of a scalar. Any number
  /// of threads may call this. Returns an error code, and sets `error` unless it is 0.
  int run(void** arguments, Halide::JITUserContext& context, const Halide::JITHandlers& handlers,
          unsigned threads, std::string& error) const;
  /// The same as a part of another's run, whose context, handlers and message it shares.
  int runWithin(void* context, void** arguments) const;

private:
  Externs externs_;
  std::unique_ptr<cpu::LoadedObject> object_;
};

/// The one that all of a process's JIT pipelines share.
MemoCache& memoCache();

/// The most threads that a parallel loop can have.
unsigned poolThreads();

/// The processor that CROSSWARP_CPU selects.
const cpu::Target& hostProcessor();

/// The kind of the device that GPU stages run on: "cpu", "vulkan" or "cuda".
std::string selectedDevice();

} // namespace cw::pipeline
