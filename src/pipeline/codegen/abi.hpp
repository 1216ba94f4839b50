// What a compiled pipeline calls. The JIT and the runtime of static libraries each supply these,
// along with halide_malloc, halide_free, halide_do_par_for and halide_trace.
// A change needs a new version.
//
//   void crosswarp_report_v1(void* context, int code, const char* format, ...)
//       Prints, or reports an error unless the code is 0.
//   int crosswarp_check_v1(void* context, halide_buffer_t*, int type, int dimensions, const char*,
//                          int mayBeQuery)
//   int crosswarp_to_host_v1(void* context, halide_buffer_t*, int willWrite)
//   void crosswarp_release_v1(void* context, halide_buffer_t*)
//   int crosswarp_launch_v1(void* context, const LaunchV1*)
//   int crosswarp_has_v1(int sets)
//       Whether the processor has all of these kInstructionSets. Only static libraries ask.
//   int crosswarp_dump_v1(void* context, const char* file, halide_buffer_t*)
//   uint64_t crosswarp_digest_v1(void* context, halide_buffer_t*)
//   int crosswarp_recall_v1(void* context, halide_buffer_t* key, int element, halide_buffer_t*)
//   int crosswarp_remember_v1(void* context, halide_buffer_t* key, int element, halide_buffer_t*,
//                             int isEvictable, uint64_t evictionKey)
//       These three are memo_cache.hpp's.
#pragma once

#include <crosswarp-halide/halide/array_writers.h>
#include <sys/mman.h>

#include <cstdio>
#include <cstdlib>

namespace cw::pipeline {

using Report = void (*)(void* context, int code, const char* format, ...);

/// By bit. Each stands also for the lesser sets that a Target takes it to imply.
inline constexpr const char* kInstructionSets[] = {"sse4.1", "avx",     "fma",
                                                   "avx2",   "avx512f", "avx512vbmi"};

struct LaunchV1 {
  const char* core;    ///< Where the core library was when the pipeline was compiled.
  void** loaded;       ///< At first null; the core keeps the loaded program here.
  const char* program; ///< A program binary.
  int64_t programBytes;
  const char* kernel;
  int64_t grid[3];
  int64_t group[3]; ///< 0 to leave it to the device.
  /// For each of the kernel's: a halide_buffer_t, or the address of a value or of a size in bytes.
  void** arguments;
};

/// Unlike aligned_alloc, this leaves no fragments that stop the allocator from reusing a block.
inline void* allocateAligned(size_t bytes) {
  constexpr size_t kAlignment = 128;
  void* block = malloc(bytes + kAlignment);
  if (!block)
    return nullptr;
  void* memory =
      reinterpret_cast<void*>((reinterpret_cast<size_t>(block) + kAlignment) & -kAlignment);
  static_cast<void**>(memory)[-1] = block;
  // The first touch of a large block costs more than most stages, unless its pages are large.
  constexpr size_t kPage = 4096;
  if (bytes >= size_t{4} << 20)
    madvise(reinterpret_cast<void*>(reinterpret_cast<size_t>(block) & -kPage), bytes,
            MADV_HUGEPAGE);
  return memory;
}

inline void freeAligned(void* memory) {
  free(static_cast<void**>(memory)[-1]);
}

inline int checkBuffer(Report report, void* context, const halide_buffer_t* buffer, int type,
                       int dimensions, const char* name, int mayBeQuery) {
  const char* const codes[] = {"int", "uint", "float", "handle"};
  if (!buffer || (buffer->is_bounds_query() && !mayBeQuery)) {
    report(context, halide_error_code_buffer_argument_is_null, "'%s' has no memory", name);
    return halide_error_code_buffer_argument_is_null;
  }
  if (((buffer->type.code << 8) | buffer->type.bits) != type || buffer->dimensions != dimensions) {
    const int code = buffer->dimensions != dimensions ? halide_error_code_bad_dimensions
                                                      : halide_error_code_bad_type;
    report(context, code, "'%s' must be %s%d in %d dimensions, but it is %s%d in %d", name,
           codes[type >> 8], type & 255, dimensions, codes[buffer->type.code & 3],
           buffer->type.bits, buffer->dimensions);
    return code;
  }
  for (int d = 0; d < dimensions; ++d) {
    if (buffer->dim[d].extent < 0) {
      report(context, halide_error_code_buffer_extents_negative, "'%s' has the extent %d", name,
             buffer->dim[d].extent);
      return halide_error_code_buffer_extents_negative;
    }
  }
  if (buffer->end_offset() - buffer->begin_offset() > INT32_MAX) {
    report(context, halide_error_code_buffer_allocation_too_large,
           "'%s' spans more than 2147483647 elements", name);
    return halide_error_code_buffer_allocation_too_large;
  }
  return 0;
}

/// Prints an event as "Store f.0(<0, 1>, <5, 5>) = <7, 8>".
inline void printTrace(Report report, void* context, const halide_trace_event_t& event) {
  const char* const words[] = {
      "Load",        "Store",   "Begin realization", "End realization", "Produce",
      "End produce", "Consume", "End consume",       "Begin pipeline",  "End pipeline"};
  char* line = nullptr;
  size_t length = 0;
  FILE* out = open_memstream(&line, &length);
  if (!out)
    return;
  const auto print = [&](const void* values, halide_type_t type) {
    for (int lane = 0; lane < type.lanes; ++lane) {
      uint64_t bits = 0;
      memcpy(&bits, static_cast<const char*>(values) + (lane * type.bytes()), type.bytes());
      fputs(lane > 0 ? ", " : type.lanes > 1 ? "<" : "", out);
      if (type.code == halide_type_float && type.bits > 16)
        fprintf(out, "%f",
                type.bits == 64 ? __builtin_bit_cast(double, bits)
                                : __builtin_bit_cast(float, static_cast<uint32_t>(bits)));
      else if (const int spare = 64 - type.bits; type.code == halide_type_int)
        fprintf(out, "%ld", static_cast<int64_t>(bits << spare) >> spare);
      else
        fprintf(out, "%lu", bits);
    }
    fputs(type.lanes > 1 ? ">" : "", out);
  };
  fprintf(out, "%s %s.%d(", words[event.event], event.func, event.value_index);
  for (int i = 0; i < event.dimensions; i += event.type.lanes) {
    fputs(i > 0 ? ", " : "", out);
    print(event.coordinates + i, {halide_type_int, 32, event.type.lanes});
  }
  fputs(event.event <= halide_trace_store ? ") = " : ")", out);
  if (event.event <= halide_trace_store)
    print(event.value, event.type);
  fclose(out);
  report(context, 0, "%s\n", line);
  free(line);
}

inline int bringToHost(Report report, void* context, halide_buffer_t* buffer, int willWrite) {
  if (const int code =
          buffer->device_dirty() ? buffer->device_interface->copy_to_host(context, buffer) : 0) {
    report(context, code, "a buffer could not be copied back from the device");
    return code;
  }
  if (willWrite)
    buffer->set_host_dirty();
  return 0;
}

inline int dumpBuffer(Report report, void* context, const char* file,
                      const halide_buffer_t& buffer) {
  const char* problem = Halide::Tools::Internal::writeArray(buffer, file);
  if (problem)
    report(context, halide_error_code_debug_to_file_failed, "'%s' %s", file, problem);
  return problem ? halide_error_code_debug_to_file_failed : 0;
}

inline void releaseBuffer(void* context, halide_buffer_t* buffer) {
  if (buffer && buffer->device)
    buffer->device_interface->device_free(context, buffer);
}

/// The core's side of crosswarp_launch_v1. A static library finds it by this name.
int launchV1(Report report, void* context, const LaunchV1* launch) noexcept;
inline constexpr const char* kLaunchSymbol =
    "_ZN2cw8pipeline8launchV1EPFvPviPKczES1_PKNS0_8LaunchV1E";

/// How a buffer is moved to and from the selected device.
const halide_device_interface_t* deviceInterfaceV1();
inline constexpr const char* kDeviceSymbol = "_ZN2cw8pipeline17deviceInterfaceV1Ev";

/// A pipeline with GPU stages defines LaunchV1::core weakly by this name.
inline constexpr const char* kCorePathSymbol = "crosswarp_core_v1";

} // namespace cw::pipeline
