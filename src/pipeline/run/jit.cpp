#include "pipeline/run/jit.hpp"

#include "backend/cpu/loaded_object.hpp"
#include "pipeline/codegen/abi.hpp"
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

/// The context of one run.
struct Run {
  std::mutex mutex;
  std::string error; ///< The first.
};

void report(void* context, int code, const char* format, ...) {
  std::va_list arguments;
  va_start(arguments, format);
  char* message = nullptr;
  if (code == 0) {
    std::vprintf(format, arguments);
  } else if (vasprintf(&message, format, arguments) >= 0) {
    Run& run = *static_cast<Run*>(context);
    const std::scoped_lock lock(run.mutex);
    if (run.error.empty())
      run.error = message;
    std::free(message);
  }
  va_end(arguments);
}

int parallelFor(void* context, halide_task_t task, int first, int count, std::uint8_t* closure) {
  std::atomic<int> failure = 0;
  runtime::cpuThreads().run({.count = static_cast<std::uint64_t>(std::max(count, 0)),
                             .body = [&](std::uint64_t from, std::uint64_t to) {
                               for (; from < to && failure == 0; ++from)
                                 if (const int code =
                                         task(context, first + static_cast<int>(from), closure))
                                   failure = code;
                             }});
  return failure;
}

void* findSymbol(const std::string& name) {
  const auto at = [](auto* function) { return reinterpret_cast<void*>(function); };
  static const std::map<std::string, void*> kRuntime{
      {"halide_malloc", at(+[](void*, std::size_t bytes) { return allocateAligned(bytes); })},
      {"halide_free", at(+[](void*, void* memory) { freeAligned(memory); })},
      {"halide_do_par_for", at(parallelFor)},
      {"crosswarp_report_v1", at(report)},
      {"crosswarp_check_v1", at(+[](void* context, const halide_buffer_t* buffer, int type,
                                    int dimensions, const char* label) {
         return checkBuffer(report, context, buffer, type, dimensions, label);
       })},
      {"crosswarp_to_host_v1", at(+[](void* context, halide_buffer_t* buffer, int willWrite) {
         return bringToHost(report, context, buffer, willWrite);
       })},
      {"crosswarp_release_v1", at(releaseBuffer)},
      {"crosswarp_launch_v1", at(+[](void* context, const LaunchV1* launch) {
         return launchV1(report, context, launch);
       })}};
  const auto found = kRuntime.find(name);
  return found != kRuntime.end() ? found->second : dlsym(RTLD_DEFAULT, name.c_str());
}

} // namespace

JitPipeline::JitPipeline(const Request& request) {
  std::string key = cat("pipeline ", request.processor.processor, request.processor.features,
                        request.onGpu, fingerprint(request.graph));
  for (const ParameterPtr& argument : request.arguments)
    key += " " + argument->name;
  // A kernel's source may include files that the key does not cover.
  bool isCacheable = true;
  for (const auto& [name, function] : request.graph.functions) {
    const std::optional<External>& external = function.external;
    if (external && !external->isKernel() && !findSymbol(external->name))
      refuse(function.location, "the function '", external->name,
             "' is not among this program's "
             "dynamic symbols; declare it extern \"C\", and link with -rdynamic");
    isCacheable &= !external || external->source.find("#include \"") == std::string::npos;
  }

  std::optional<Bytes> object = isCacheable ? diskCache().get(key) : std::nullopt;
  if (!object) {
    object = compileForJit(request);
    diskCache().put(key, *object);
  }
  const trace::Span span(trace::Chain::Compile, "load", request.graph.outputs[0]);
  object_ = std::make_unique<cpu::LoadedObject>(*object, kEntrySymbol, findSymbol);
}

JitPipeline::~JitPipeline() = default;

void JitPipeline::run(void** arguments) const {
  const trace::Span span(trace::Chain::Submit, "pipeline");
  Run run;
  if (const int code =
          reinterpret_cast<int (*)(void*, void**)>(object_->address())(&run, arguments))
    throw Halide::RuntimeError(run.error.empty() ? cat("the pipeline failed with the code ", code)
                                                 : run.error);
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
