// The plain values that the pipeline language and its compiler share.
#pragma once

#include "../HalideRuntime.h"

#include <stdexcept>
#include <string>

namespace Halide {

struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};
/// A definition or a schedule is wrong.
struct CompileError : Error {
  using Error::Error;
};
/// A pipeline refused its arguments, or failed while it ran.
struct RuntimeError : Error {
  using Error::Error;
};
struct InternalError : Error {
  using Error::Error;
};

namespace Internal {

/// As a default argument, `Location::here()` is the caller's place in the source.
struct Location {
  const char* file = nullptr;
  int line = 0;
  static Location here(const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
    return {file, line};
  }
};

/// The library's way to the private parts of the public classes.
struct Access {
#define CW_HALIDE_PART(name)                                                                       \
  template <class T>                                                                               \
  static const auto& name(const T& owner) {                                                        \
    return owner.name##_;                                                                          \
  }
  CW_HALIDE_PART(address)
  CW_HALIDE_PART(extents)
  CW_HALIDE_PART(level)
  CW_HALIDE_PART(location)
  CW_HALIDE_PART(node)
  CW_HALIDE_PART(parameter)
  CW_HALIDE_PART(stage)
  CW_HALIDE_PART(state)
  CW_HALIDE_PART(values)
#undef CW_HALIDE_PART
  template <class T>
  static const auto& contents(const T& buffer) {
    return buffer.contents();
  }
};

} // namespace Internal

class Expr;
struct JITUserContext;

/// What a pipeline calls in place of the defaults, where it is not null. With `custom_error`, a
/// failure is not thrown.
struct JITHandlers {
  using Task = int (*)(JITUserContext*, int, uint8_t*);
  void (*custom_print)(JITUserContext*, const char*) = nullptr;
  void (*custom_error)(JITUserContext*, const char*) = nullptr;
  void* (*custom_malloc)(JITUserContext*, size_t) = nullptr;
  void (*custom_free)(JITUserContext*, void*) = nullptr;
  int (*custom_do_task)(JITUserContext*, Task, int, uint8_t*) = nullptr;
  int (*custom_do_par_for)(JITUserContext*, Task, int, int, uint8_t*) = nullptr;
  int32_t (*custom_trace)(JITUserContext*, const halide_trace_event_t*) = nullptr;
};

/// Given to one run at a time. Its handlers come before the pipeline's own.
struct JITUserContext {
  void* run = nullptr;
  JITHandlers handlers;
};

/// The type of a scalar. Vectors arise only from schedules.
class Type {
public:
  static constexpr halide_type_code_t Int = halide_type_int, UInt = halide_type_uint,
                                      Float = halide_type_float, Handle = halide_type_handle;

  constexpr Type() = default;
  constexpr Type(halide_type_t type) : type_(type) {}
  constexpr Type(halide_type_code_t code, int bits) : type_(code, bits) {}
  constexpr operator halide_type_t() const { return type_; }

  constexpr halide_type_code_t code() const { return static_cast<halide_type_code_t>(type_.code); }
  constexpr int bits() const { return type_.bits; }
  constexpr int bytes() const { return type_.bytes(); }
  constexpr int lanes() const { return 1; }
  constexpr Type with_bits(int bits) const { return {code(), bits}; }
  constexpr Type with_code(halide_type_code_t code) const { return {code, bits()}; }
  constexpr Type widen() const { return with_bits(bits() == 1 ? 8 : bits() * 2); }
  constexpr Type narrow() const { return with_bits(bits() / 2); }
  constexpr Type element_of() const { return *this; }

  constexpr bool is_bool() const { return is_uint() && bits() == 1; }
  constexpr bool is_int() const { return code() == Int; }
  constexpr bool is_uint() const { return code() == UInt; }
  constexpr bool is_int_or_uint() const { return is_int() || is_uint(); }
  constexpr bool is_float() const { return code() == Float; }
  constexpr bool is_bfloat() const { return code() == halide_type_bfloat; }
  constexpr bool is_handle() const { return code() == Handle; }
  constexpr bool is_scalar() const { return true; }
  constexpr bool is_vector() const { return false; }

  constexpr bool can_represent(Type other) const {
    if (code() == other.code())
      return bits() >= other.bits();
    if (is_float())
      return other.bits() < bits();
    return is_int() && other.is_uint() && bits() > other.bits();
  }

  Expr min() const;
  Expr max() const;

  constexpr bool operator==(const Type& other) const { return type_ == other.type_; }
  constexpr bool operator!=(const Type& other) const { return type_ != other.type_; }

private:
  halide_type_t type_;
};

constexpr Type Int(int bits) {
  return {Type::Int, bits};
}
constexpr Type UInt(int bits) {
  return {Type::UInt, bits};
}
constexpr Type Float(int bits) {
  return {Type::Float, bits};
}
constexpr Type BFloat(int bits) {
  return {halide_type_bfloat, bits};
}
constexpr Type Bool() {
  return UInt(1);
}
constexpr Type Handle() {
  return {Type::Handle, 64};
}
template <class T>
constexpr Type type_of() {
  return halide_type_of<T>();
}

enum class TailStrategy {
  RoundUp,
  GuardWithIf,
  Predicate,
  PredicateLoads,
  PredicateStores,
  ShiftInwards,
  ShiftInwardsAndBlend,
  RoundUpAndBlend,
  Auto
};
enum class MemoryType { Auto, Heap, Stack, Register, GPUShared, GPUTexture, LockedCache, VTCM };
enum class Partition { Auto, Never, Always };
enum class LoopAlignStrategy { AlignStart, AlignEnd, NoAlign, Auto };
enum class PrefetchBoundStrategy { Clamp, GuardWithIf, NonFaulting };
enum class DeviceAPI {
  None,
  Host,
  Default_GPU,
  CUDA,
  OpenCL,
  Metal,
  Vulkan,
  D3D12Compute,
  WebGPU,
  Hexagon
};
enum class NameMangling { Default, C, CPlusPlus };
enum StmtOutputFormat { Text, HTML };

} // namespace Halide
