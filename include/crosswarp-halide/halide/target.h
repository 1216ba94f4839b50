#pragma once

#include "expr.h"

#include <bitset>
#include <iosfwd>
#include <vector>

// (enumerator, name in a target's string). Those from NoNEON on are only for programs to test.
// Compiled programs hold their numbers, so a new one goes last.
// clang-format off
#define CW_HALIDE_FEATURES(X)                                                                      \
  X(JIT, "jit") X(Debug, "debug") X(NoAsserts, "no_asserts") X(NoBoundsQuery, "no_bounds_query")   \
  X(NoRuntime, "no_runtime") X(StrictFloat, "strict_float") X(UserContext, "user_context")         \
  X(LargeBuffers, "large_buffers") X(CPlusPlusMangling, "c_plus_plus_name_mangling")               \
  X(TraceLoads, "trace_loads") X(TraceStores, "trace_stores")                                      \
  X(TraceRealizations, "trace_realizations") X(TracePipeline, "trace_pipeline") X(SSE41, "sse41")  \
  X(AVX, "avx") X(AVX2, "avx2") X(FMA, "fma") X(F16C, "f16c") X(AVXVNNI, "avxvnni")                \
  X(AVX512, "avx512") X(AVX512_KNL, "avx512_knl") X(AVX512_Skylake, "avx512_skylake")              \
  X(AVX512_Cannonlake, "avx512_cannonlake") X(AVX512_Zen4, "avx512_zen4")                          \
  X(AVX512_Zen5, "avx512_zen5") X(AVX512_SapphireRapids, "avx512_sapphirerapids") X(CUDA, "cuda")  \
  X(OpenCL, "opencl") X(Metal, "metal") X(Vulkan, "vulkan") X(D3D12Compute, "d3d12compute")        \
  X(WebGPU, "webgpu") X(CLDoubles, "cl_doubles") X(CLHalf, "cl_half")                              \
  X(CLAtomics64, "cl_atomics64") X(CUDACapability30, "cuda_capability_30")                         \
  X(CUDACapability32, "cuda_capability_32") X(CUDACapability35, "cuda_capability_35")              \
  X(CUDACapability50, "cuda_capability_50") X(CUDACapability61, "cuda_capability_61")              \
  X(CUDACapability70, "cuda_capability_70") X(CUDACapability75, "cuda_capability_75")              \
  X(CUDACapability80, "cuda_capability_80") X(CUDACapability86, "cuda_capability_86")              \
  X(VulkanInt8, "vk_int8") X(VulkanInt16, "vk_int16") X(VulkanInt64, "vk_int64")                   \
  X(VulkanFloat16, "vk_float16") X(VulkanFloat64, "vk_float64") X(VulkanV10, "vk_v10")             \
  X(VulkanV12, "vk_v12") X(VulkanV13, "vk_v13")                                                    \
  X(EnableLLVMLoopOpt, "enable_llvm_loop_opt") X(NoNEON, "no_neon") X(ARMv7s, "armv7s")            \
  X(ARMv81a, "armv81a") X(ARMDotProd, "arm_dot_prod") X(ARMFp16, "arm_fp16") X(SVE, "sve")         \
  X(SVE2, "sve2") X(VSX, "vsx") X(WasmSimd128, "wasm_simd128") X(WasmThreads, "wasm_threads")      \
  X(HVX, "hvx") X(HVX_v62, "hvx_v62") X(HVX_v65, "hvx_v65") X(HVX_v66, "hvx_v66")                  \
  X(HVX_v68, "hvx_v68") X(Profile, "profile") X(ProfileByTimer, "profile_by_timer")                \
  X(MSAN, "msan") X(ASAN, "asan") X(TSAN, "tsan") X(SanitizerCoverage, "sanitizer_coverage")       \
  X(CheckUnsafePromises, "check_unsafe_promises") X(FuzzFloatStores, "fuzz_float_stores")          \
  X(FMA4, "fma4") X(AVX10_1, "avx10_1") X(X86APX, "x86apx") X(ARMv8a, "armv8a")                    \
  X(ARMv82a, "armv82a") X(SoftFloatABI, "soft_float_abi") X(POWER_ARCH_2_07, "power_arch_2_07")    \
  X(RVV, "rvv") X(HexagonDma, "hexagon_dma") X(WasmBulkMemory, "wasm_bulk_memory") X(EGL, "egl")
// clang-format on

namespace Halide {

/// Any GPU feature means the device that CROSSWARP_DEVICE selects. A target for another system can
/// be described, but compiling for it is refused.
struct Target {
  enum OS { OSUnknown, Linux, Windows, OSX, Android, IOS, QuRT, NoOS, Fuchsia, WebAssemblyRuntime };
  enum Arch { ArchUnknown, X86, ARM, Hexagon, POWERPC, WebAssembly, RISCV };
  enum Feature {
#define CW_HALIDE_ENUMERATE(name, text) name,
    CW_HALIDE_FEATURES(CW_HALIDE_ENUMERATE) FeatureEnd
#undef CW_HALIDE_ENUMERATE
    ,
    HVX_128 = HVX
  };

  Target() = default;
  Target(OS o, Arch a, int b, const std::vector<Feature>& features = {}) : os(o), arch(a), bits(b) {
    set_features(features);
  }
  /// "host-cuda", "x86-64-linux-avx2".
  explicit Target(const std::string& text);
  explicit Target(const char* text) : Target(std::string(text)) {}

  bool has_feature(Feature f) const { return features_[f]; }
  void set_feature(Feature f, bool value = true) { features_[f] = value; }
  void set_features(const std::vector<Feature>& features, bool value = true) {
    for (const Feature f : features)
      set_feature(f, value);
  }
  Target with_feature(Feature f, bool value = true) const {
    Target copy = *this;
    copy.set_feature(f, value);
    return copy;
  }
  Target without_feature(Feature f) const { return with_feature(f, false); }
  bool features_any_of(const std::vector<Feature>& features) const {
    return (Target(os, arch, bits, features).features_ & features_).any();
  }
  bool features_all_of(const std::vector<Feature>& features) const {
    return (Target(os, arch, bits, features).features_ & ~features_).none();
  }
  bool has_large_buffers() const { return has_feature(LargeBuffers); }
  int64_t maximum_buffer_size() const { return INT32_MAX; }
  int get_cuda_capability_lower_bound() const;
  static bool validate_target_string(const std::string& text);
  bool supported() const;
  bool supports_device_api(DeviceAPI api) const {
    return api <= DeviceAPI::Host || (api != DeviceAPI::Hexagon && has_gpu_feature());
  }
  DeviceAPI get_required_device_api() const {
    return !has_gpu_feature()  ? DeviceAPI::None
           : has_feature(CUDA) ? DeviceAPI::CUDA
                               : DeviceAPI::Default_GPU;
  }
  bool has_gpu_feature() const {
    return features_any_of({CUDA, OpenCL, Metal, Vulkan, D3D12Compute, WebGPU});
  }
  bool has_unknowns() const { return os == OSUnknown || arch == ArchUnknown || bits == 0; }
  bool supports_type(Type type, DeviceAPI = {}) const { return !type.is_bfloat(); }

  int natural_vector_size(Type type) const;
  template <class T>
  int natural_vector_size() const {
    return natural_vector_size(type_of<T>());
  }

  std::string to_string() const;
  bool operator==(const Target& other) const {
    return os == other.os && arch == other.arch && bits == other.bits &&
           features_ == other.features_;
  }
  bool operator!=(const Target& other) const { return !(*this == other); }

  OS os = OSUnknown;
  Arch arch = ArchUnknown;
  int bits = 0;

private:
  std::bitset<256> features_; ///< With room for those of later releases.
};

std::ostream& operator<<(std::ostream& stream, const Target& target);
Target get_host_target();
/// From HL_TARGET and HL_JIT_TARGET, or else the host.
Target get_target_from_environment();
Target get_jit_target_from_environment();
bool host_supports_target_device(const Target& target);

/// Constants of the target that the pipeline is later compiled for.
Expr target_arch_is(Target::Arch arch);
Expr target_os_is(Target::OS os);
Expr target_has_feature(Target::Feature feature);
Expr target_bits();
Expr target_natural_vector_size(Type type);
template <class T>
Expr target_natural_vector_size() {
  return target_natural_vector_size(type_of<T>());
}

inline DeviceAPI get_default_device_api_for_target(const Target& target) {
  return target.has_gpu_feature() ? target.get_required_device_api() : DeviceAPI::Host;
}

} // namespace Halide
