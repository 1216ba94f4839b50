/* What ahead-of-time pipelines and their callers share. This header is C as well as C++. */
#ifndef CROSSWARP_HALIDE_RUNTIME_H
#define CROSSWARP_HALIDE_RUNTIME_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define HALIDE_VERSION_MAJOR 21
#define HALIDE_VERSION_MINOR 0
#define HALIDE_VERSION_PATCH 0
#define HALIDE_EXPORT_SYMBOL __attribute__((visibility("default")))
#define HALIDE_ALWAYS_INLINE inline __attribute__((always_inline))
#define HALIDE_ATTRIBUTE_ALIGN(bytes) __attribute__((aligned(bytes)))
#define HALIDE_MUST_USE_RESULT __attribute__((warn_unused_result))
#define HALIDE_NEVER_INLINE __attribute__((noinline))

typedef enum halide_type_code_t {
  halide_type_int,
  halide_type_uint,
  halide_type_float,
  halide_type_handle,
  halide_type_bfloat
} halide_type_code_t;

typedef struct halide_type_t {
  uint8_t code;
  uint8_t bits;
  uint16_t lanes;
#ifdef __cplusplus
  constexpr halide_type_t(halide_type_code_t c = halide_type_int, int b = 0, int l = 1)
      : code(static_cast<uint8_t>(c)), bits(static_cast<uint8_t>(b)),
        lanes(static_cast<uint16_t>(l)) {}
  constexpr int bytes() const { return (bits + 7) / 8; }
  constexpr bool operator==(const halide_type_t& other) const {
    return code == other.code && bits == other.bits && lanes == other.lanes;
  }
  constexpr bool operator!=(const halide_type_t& other) const { return !(*this == other); }
#endif
} halide_type_t;

typedef struct halide_dimension_t {
  int32_t min, extent, stride;
  uint32_t flags;
#ifdef __cplusplus
  constexpr halide_dimension_t(int32_t m = 0, int32_t e = 0, int32_t s = 0, uint32_t f = 0)
      : min(m), extent(e), stride(s), flags(f) {}
  constexpr bool operator==(const halide_dimension_t& other) const {
    return min == other.min && extent == other.extent && stride == other.stride;
  }
  constexpr bool operator!=(const halide_dimension_t& other) const { return !(*this == other); }
#endif
} halide_dimension_t;

enum halide_buffer_flags { halide_buffer_flag_host_dirty = 1, halide_buffer_flag_device_dirty = 2 };

struct halide_buffer_t;

/* Set by the first pipeline that uses a buffer on a device. Each function returns an error code. */
typedef struct halide_device_interface_t {
  int (*device_retain)(void* user_context, struct halide_buffer_t* buffer);
  int (*device_free)(void* user_context, struct halide_buffer_t* buffer);
  int (*device_sync)(void* user_context, struct halide_buffer_t* buffer);
  int (*copy_to_host)(void* user_context, struct halide_buffer_t* buffer);
  int (*copy_to_device)(void* user_context, struct halide_buffer_t* buffer);
} halide_device_interface_t;

typedef struct halide_buffer_t {
  uint64_t device;
  const halide_device_interface_t* device_interface;
  uint8_t* host; /* The element at the least coordinates. */
  uint64_t flags;
  halide_type_t type;
  int32_t dimensions;
  halide_dimension_t* dim;
  void* padding;
#ifdef __cplusplus
  bool host_dirty() const { return flags & halide_buffer_flag_host_dirty; }
  bool device_dirty() const { return flags & halide_buffer_flag_device_dirty; }
  void set_host_dirty(bool dirty = true) { set_flag(halide_buffer_flag_host_dirty, dirty); }
  void set_device_dirty(bool dirty = true) { set_flag(halide_buffer_flag_device_dirty, dirty); }
  void set_flag(uint64_t flag, bool value) { flags = value ? flags | flag : flags & ~flag; }
  bool is_bounds_query() const { return !host && !device; }

  size_t number_of_elements() const {
    size_t count = 1;
    for (int d = 0; d < dimensions; ++d)
      count *= static_cast<size_t>(dim[d].extent);
    return count;
  }

  /* The offsets from `host`, in elements, of the lowest element and of one past the highest. */
  ptrdiff_t begin_offset() const { return reach(-1); }
  ptrdiff_t end_offset() const { return number_of_elements() ? reach(1) + 1 : begin_offset(); }
  uint8_t* begin() const { return host + begin_offset() * type.bytes(); }
  uint8_t* end() const { return host + end_offset() * type.bytes(); }
  size_t size_in_bytes() const {
    return static_cast<size_t>((end_offset() - begin_offset()) * type.bytes());
  }

  uint8_t* address_of(const int* at) const {
    ptrdiff_t offset = 0;
    for (int d = 0; d < dimensions; ++d)
      offset += static_cast<ptrdiff_t>(at[d] - dim[d].min) * dim[d].stride;
    return host + offset * type.bytes();
  }

private:
  ptrdiff_t reach(int direction) const {
    ptrdiff_t offset = 0;
    for (int d = 0; d < dimensions; ++d)
      if (dim[d].extent > 0 && (dim[d].stride > 0) == (direction > 0))
        offset += static_cast<ptrdiff_t>(dim[d].stride) * (dim[d].extent - 1);
    return offset;
  }
#endif
} halide_buffer_t;

enum halide_error_code_t {
  halide_error_code_success = 0,
  halide_error_code_generic_error = -1,
  halide_error_code_explicit_bounds_too_small = -2,
  halide_error_code_bad_type = -3,
  halide_error_code_access_out_of_bounds = -4,
  halide_error_code_buffer_allocation_too_large = -5,
  halide_error_code_buffer_extents_too_large = -6,
  halide_error_code_constraint_violated = -8,
  halide_error_code_param_too_small = -9,
  halide_error_code_param_too_large = -10,
  halide_error_code_out_of_memory = -11,
  halide_error_code_buffer_argument_is_null = -12,
  halide_error_code_debug_to_file_failed = -13,
  halide_error_code_no_device_interface = -19,
  halide_error_code_device_run_failed = -23,
  halide_error_code_requirement_failed = -27,
  halide_error_code_buffer_extents_negative = -28,
  halide_error_code_specialize_fail = -31,
  halide_error_code_host_is_null = -34,
  halide_error_code_bad_dimensions = -43
};

enum halide_trace_event_code_t {
  halide_trace_load,
  halide_trace_store,
  halide_trace_begin_realization,
  halide_trace_end_realization,
  halide_trace_produce,
  halide_trace_end_produce,
  halide_trace_consume,
  halide_trace_end_consume,
  halide_trace_begin_pipeline,
  halide_trace_end_pipeline,
  halide_trace_tag
};

typedef struct halide_trace_event_t {
  const char* func;
  void* value;
  /* Of a load or store, all lanes of each coordinate in turn; or else a min and an extent each. */
  int32_t* coordinates;
  const char* trace_tag;
  halide_type_t type;
  enum halide_trace_event_code_t event;
  int32_t parent_id;
  int32_t value_index;
  int32_t dimensions; /* The length of `coordinates`. */
} halide_trace_event_t;

enum halide_argument_kind_t {
  halide_argument_kind_input_scalar,
  halide_argument_kind_input_buffer,
  halide_argument_kind_output_buffer
};

typedef struct halide_scalar_value_t {
  union {
    bool b;
    int8_t i8;
    int16_t i16;
    int32_t i32;
    int64_t i64;
    uint8_t u8;
    uint16_t u16;
    uint32_t u32;
    uint64_t u64;
    float f32;
    double f64;
    void* handle;
  } u;
} halide_scalar_value_t;

/* Each pointer but the name is null unless the pipeline gives a constant for it. */
typedef struct halide_filter_argument_t {
  const char* name;
  int32_t kind;
  int32_t dimensions;
  halide_type_t type;
  const halide_scalar_value_t *scalar_def, *scalar_min, *scalar_max, *scalar_estimate;
  const int64_t* const* buffer_estimates; /* A min and an extent for each dimension. */
} halide_filter_argument_t;

typedef struct halide_filter_metadata_t {
  int32_t version;
  int32_t num_arguments;
  const halide_filter_argument_t* arguments;
  const char* target;
  const char* name;
} halide_filter_metadata_t;

#ifdef __cplusplus
extern "C" {
#endif

/* A static library defines these weakly, so a program may define its own. Each setter returns the
   previous value. */
typedef void (*halide_print_t)(void* user_context, const char* text);
typedef void (*halide_error_handler_t)(void* user_context, const char* message);
typedef void* (*halide_malloc_t)(void* user_context, size_t bytes);
typedef void (*halide_free_t)(void* user_context, void* memory);
typedef int (*halide_task_t)(void* user_context, int index, uint8_t* closure);
typedef int (*halide_do_task_t)(void* user_context, halide_task_t task, int index,
                                uint8_t* closure);
typedef int (*halide_do_par_for_t)(void* user_context, halide_task_t task, int min, int size,
                                   uint8_t* closure);
typedef int32_t (*halide_trace_t)(void* user_context, const halide_trace_event_t* event);

int32_t halide_trace(void* user_context, const halide_trace_event_t* event);
halide_trace_t halide_set_custom_trace(halide_trace_t trace);
void halide_print(void* user_context, const char* text);
void halide_error(void* user_context, const char* message);
void* halide_malloc(void* user_context, size_t bytes);
void halide_free(void* user_context, void* memory);
void halide_default_print(void* user_context, const char* text);
void halide_default_error(void* user_context, const char* message);
void* halide_default_malloc(void* user_context, size_t bytes);
void halide_default_free(void* user_context, void* memory);
int halide_do_par_for(void* user_context, halide_task_t task, int min, int size, uint8_t* closure);
int halide_do_task(void* user_context, halide_task_t task, int index, uint8_t* closure);
int halide_default_do_par_for(void* user_context, halide_task_t task, int min, int size,
                              uint8_t* closure);
int halide_default_do_task(void* user_context, halide_task_t task, int index, uint8_t* closure);
halide_do_par_for_t halide_set_custom_do_par_for(halide_do_par_for_t parallel_for);
halide_do_task_t halide_set_custom_do_task(halide_do_task_t task);
halide_print_t halide_set_custom_print(halide_print_t print);
halide_error_handler_t halide_set_error_handler(halide_error_handler_t handler);
halide_malloc_t halide_set_custom_malloc(halide_malloc_t allocate);
halide_free_t halide_set_custom_free(halide_free_t release);
int halide_set_num_threads(int threads);
int halide_get_num_threads(void);
/* No pipeline may be running. The next one starts the threads again. */
void halide_shutdown_thread_pool(void);
/* 0 means the default. */
void halide_memoization_cache_set_size(int64_t bytes);
void halide_memoization_cache_evict(void* user_context, uint64_t eviction_key);
void halide_memoization_cache_cleanup(void);
int halide_copy_to_host(void* user_context, halide_buffer_t* buffer);
int halide_copy_to_device(void* user_context, halide_buffer_t* buffer,
                          const halide_device_interface_t* device);
int halide_device_malloc(void* user_context, halide_buffer_t* buffer,
                         const halide_device_interface_t* device);
int halide_device_sync(void* user_context, halide_buffer_t* buffer);
int halide_device_free(void* user_context, halide_buffer_t* buffer);
/* Waits for the device, which stays open until the process ends. */
void halide_device_release(void* user_context, const halide_device_interface_t* device);
/* Each means the device that CROSSWARP_DEVICE selects, and is null if Crosswarp cannot be loaded.
 */
const halide_device_interface_t* halide_cuda_device_interface(void);
const halide_device_interface_t* halide_metal_device_interface(void);
const halide_device_interface_t* halide_opencl_device_interface(void);
const halide_device_interface_t* halide_vulkan_device_interface(void);

#ifdef __cplusplus
}

#include <type_traits>

template <class T>
constexpr halide_type_t halide_type_of() {
  static_assert(std::is_arithmetic_v<T> || std::is_pointer_v<T>, "pipelines have no such type");
  if constexpr (std::is_pointer_v<T>)
    return {halide_type_handle, 64};
  else if constexpr (std::is_same_v<std::remove_cv_t<T>, bool>)
    return {halide_type_uint, 1};
  else if constexpr (std::is_floating_point_v<T>)
    return {halide_type_float, sizeof(T) * 8};
  else
    return {std::is_signed_v<T> ? halide_type_int : halide_type_uint, sizeof(T) * 8};
}
#endif

#endif
