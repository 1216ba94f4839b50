#include "pipeline/run/jit.hpp"

#include "backend/cpu/call_generated.hpp"
#include "backend/cpu/loaded_object.hpp"
#include "pipeline/codegen/abi.hpp"
#include "pipeline/codegen/memo_cache.hpp"
#include "runtime/cpu/thread_pool.hpp"
#include "runtime/discovery.hpp"
#include "support/disk_cache.hpp"
#include "support/error.hpp"
#include "support/settings.hpp"
#include "support/trace.hpp"

#include <dlfcn.h>

#include <cstdarg>
#include <cstdio>

namespace cw::pipeline {
namespace {

using Halide::JITUserContext;

/// What the user's context refers to while a pipeline runs.
struct Run {
  Halide::JITHandlers handlers;
  unsigned threads;
  std::mutex mutex;
  std::string error; ///< The first.
};

Run& runOf(void* context) {
  return *static_cast<Run*>(static_cast<JITUserContext*>(context)->run);
}

void report(void* context, int code, const char* format, ...) {
  std::va_list arguments;
  va_start(arguments, format);
  if (char* message = nullptr; vasprintf(&message, format, arguments) >= 0) {
    Run& run = runOf(context);
    const std::scoped_lock lock(run.mutex);
    if (code != 0)
      run.error = run.error.empty() ? message : run.error;
    else if (run.handlers.custom_print)
      run.handlers.custom_print(static_cast<JITUserContext*>(context), message);
    else
      std::fputs(message, stdout);
    std::free(message);
  }
  va_end(arguments);
}

void* allocate(JITUserContext* context, std::size_t bytes) {
  const auto custom = runOf(context).handlers.custom_malloc;
  return custom ? custom(context, bytes) : allocateAligned(bytes);
}

void deallocate(JITUserContext* context, void* memory) {
  const auto custom = runOf(context).handlers.custom_free;
  custom ? custom(context, memory) : freeAligned(memory);
}

std::int32_t traceEvent(JITUserContext* context, const halide_trace_event_t* event) {
  if (const auto custom = runOf(context).handlers.custom_trace)
    return custom(context, event);
  printTrace(report, context, *event);
  return 0;
}

int parallelFor(JITUserContext* context, Halide::JITHandlers::Task task, int first, int count,
                std::uint8_t* closure) {
  const Halide::JITHandlers& handlers = runOf(context).handlers;
  if (handlers.custom_do_par_for)
    return handlers.custom_do_par_for(context, task, first, count, closure);
  std::atomic<int> failure = 0;
  const auto body = [&](std::uint64_t from, std::uint64_t to) {
    for (; from < to && failure == 0; ++from) {
      const int index = first + static_cast<int>(from);
      if (const int code = handlers.custom_do_task
                               ? handlers.custom_do_task(context, task, index, closure)
                               : cpu::callGenerated(task, context, index, closure))
        failure = code;
    }
  };
  runtime::cpuThreads().run({.count = static_cast<std::uint64_t>(std::max(count, 0)),
                             .maxThreads = runOf(context).threads,
                             .body = body});
  return failure;
}

int recall(void* /*context*/, const halide_buffer_t* key, int element,
           const halide_buffer_t* values) {
  return memoCache().recall({*key, element, *values});
}

int remember(void* /*context*/, const halide_buffer_t* key, int element,
             const halide_buffer_t* values, int isEvictable, std::uint64_t evictionKey) {
  memoCache().remember({*key, element, *values}, isEvictable != 0, evictionKey);
  return 0;
}

void* findSymbol(const std::string& name) {
  const auto at = [](auto* function) { return reinterpret_cast<void*>(function); };
  static const std::map<std::string, void*> kRuntime{
      {"halide_malloc", at(allocate)},
      {"halide_free", at(deallocate)},
      {"halide_trace", at(traceEvent)},
      {"halide_do_par_for", at(parallelFor)},
      {"crosswarp_report_v1", at(report)},
      {"crosswarp_check_v1", at(+[](void* context, const halide_buffer_t* buffer, int type,
                                    int dimensions, const char* label, int mayBeQuery) {
         return checkBuffer(report, context, buffer, type, dimensions, label, mayBeQuery);
       })},
      {"crosswarp_to_host_v1", at(+[](void* context, halide_buffer_t* buffer, int willWrite) {
         return bringToHost(report, context, buffer, willWrite);
       })},
      {"crosswarp_release_v1", at(releaseBuffer)},
      {"crosswarp_digest_v1",
       at(+[](void* /*context*/, const halide_buffer_t* buffer) { return digestOf(*buffer); })},
      {"crosswarp_recall_v1", at(recall)},
      {"crosswarp_remember_v1", at(remember)},
      {"crosswarp_dump_v1", at(+[](void* context, const char* file, const halide_buffer_t* buffer) {
         return dumpBuffer(report, context, file, *buffer);
       })},
      {"crosswarp_nested", at(+[](void* context, const NestedPipeline* callee, void** arguments) {
         return (*callee)(context, arguments);
       })},
      {"crosswarp_launch_v1", at(+[](void* context, const LaunchV1* launch) {
         return launchV1(report, context, launch);
       })}};
  const auto found = kRuntime.find(name);
  return found != kRuntime.end() ? found->second : dlsym(RTLD_DEFAULT, name.c_str());
}

} // namespace

JitPipeline::JitPipeline(const Request& request, Externs externs) : externs_(std::move(externs)) {
  for (auto& [name, pipeline] : externs_.pipelines)
    externs_.functions[kNestedPrefix + name] = &pipeline;
  std::string key = cat("pipeline ", request.processor.processor, request.processor.features,
                        request.onGpu, fingerprint(request.graph));
  for (const ParameterPtr& argument : request.arguments)
    key += " " + argument->name;
  // A kernel's source may include files that the key does not cover.
  bool isCacheable = true;
  for (const auto& [name, function] : request.graph.functions)
    isCacheable &=
        !function.external || function.external->source.find("#include \"") == std::string::npos;

  std::optional<Bytes> object = isCacheable ? diskCache().get(key) : std::nullopt;
  if (!object) {
    object = compileForJit(request);
    diskCache().put(key, *object);
  }
  const trace::Span span(trace::Chain::Compile, "load", request.graph.outputs[0]);
  std::string missing;
  try {
    object_ =
        std::make_unique<cpu::LoadedObject>(*object, kEntrySymbol, [&](const std::string& name) {
          void* found =
              externs_.functions.contains(name) ? externs_.functions.at(name) : findSymbol(name);
          missing = found || name.starts_with("__") ? missing : name;
          return found;
        });
  } catch (const Error& error) {
    if (missing.empty())
      throw Halide::InternalError(error.what());
    refuse("the function '", missing,
           "' is not among this program's dynamic symbols; declare it extern \"C\" and link with "
           "-rdynamic, or use set_jit_externs");
  }
}

JitPipeline::~JitPipeline() = default;

int JitPipeline::run(void** arguments, JITUserContext& context, const Halide::JITHandlers& handlers,
                     unsigned threads, std::string& error) const {
  const trace::Span span(trace::Chain::Submit, "pipeline");
  Run run{handlers, threads};
  void* outer = std::exchange(context.run, &run);
  const int code = runWithin(&context, arguments);
  context.run = outer;
  if (code != 0)
    error = run.error.empty() ? cat("the pipeline failed with the code ", code) : run.error;
  return code;
}

int JitPipeline::runWithin(void* context, void** arguments) const {
  return cpu::callGenerated(reinterpret_cast<int (*)(void*, void**)>(object_->address()), context,
                            arguments);
}

MemoCache& memoCache() {
  static MemoCache only;
  return only;
}

unsigned poolThreads() {
  return runtime::cpuThreads().threads();
}

const cpu::Target& hostProcessor() {
  try {
    static const cpu::Target kProcessor = cpu::findTarget(settings().cpu);
    return kProcessor;
  } catch (const Error& error) {
    throw Halide::RuntimeError(error.what());
  }
}

std::string selectedDevice() {
  try {
    const std::string& id = runtime::findDevice("").properties().id;
    return id.substr(0, id.find(':'));
  } catch (const Error& error) {
    throw Halide::RuntimeError(error.what());
  }
}

} // namespace cw::pipeline
